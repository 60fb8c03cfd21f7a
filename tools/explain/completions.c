// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "completions.h"

#define SHOWN_PEERS 5

static void print_field(const char *label, const char *value)
{
	if (value && *value)
		printf("  %-15s%s\n", text_format("%s:", label).chars, value);
}

static void add_field(json_object *object, const char *key, const char *value)
{
	if (value && *value)
		json_add_text(object, key, value);
}

static void print_heading(uint32_t number)
{
	const struct wc_status *status = wc_status_get(number);

	if (status)
		printf("%s (status %u, \"%s\"): %s\n", status->name, number, status->words,
		       status->meaning);
	else
		printf("Status %u: libibverbs has no such status\n", number);
}

static void print_causes(const struct wc_status *status)
{
	if (!status)
		return;
	print_field("Usual causes", status->cause);
	print_field("Next", status->advice);
}

static void add_status(json_object *object, uint32_t number)
{
	const struct wc_status *status = wc_status_get(number);

	json_add_number(object, "status", number);
	if (!status)
		return;
	json_add_text(object, "name", status->name);
	json_add_text(object, "words", status->words);
	json_add_text(object, "description", status->meaning);
	json_add_text(object, "cause", status->cause);
	json_add_text(object, "advice", status->advice);
}

void explain_status(uint32_t number, json_object *document)
{
	if (document) {
		add_status(json_add_object(json_object_object_get(document, "statuses"), NULL),
			   number);
		return;
	}
	print_heading(number);
	print_causes(wc_status_get(number));
}

size_t explain_statuses(const char *name, json_object *document)
{
	const struct wc_status *status;
	size_t count = 0;
	uint32_t number;

	if (wc_status_parse(name, &number)) {
		if (!wc_status_get(number))
			errx(EXIT_FAILURE,
			     "'%s' is no completion status; 'IBV_WC_*' lists those. A vendor's code needs its status, so give the whole line",
			     text_printable(name).chars);
		explain_status(number, document);
		return 1;
	}
	/* Other globs are for counters. */
	if (strncmp(name, "IBV_WC_", strlen("IBV_WC_")) != 0)
		return 0;
	for (number = 0; (status = wc_status_get(number)); number++) {
		if (!fnmatch(name, status->name, 0)) {
			explain_status(number, document);
			count++;
		}
	}
	return count;
}

struct error_log read_log(FILE *stream)
{
	struct error_log log;
	int error = log_read(stream, &log);

	if (error == E2BIG)
		errx(EXIT_FAILURE, "the log has more than %d errors; give its start, as with head",
		     LOG_MAX_ERRORS);
	if (error)
		errx(EXIT_FAILURE, "cannot read the log: %s", strerror(error));
	return log;
}

struct error_log read_pasted_log(char *text)
{
	FILE *stream = must(fmemopen(text, strlen(text) + 1, "r"));
	struct error_log log = read_log(stream);

	fclose(stream);
	return log;
}

/* If the log does not name the card, it may be any vendor's. */
static const char *meaning_on(enum vendor vendor, const struct logged_error *error)
{
	if (error->vendor != VENDOR_UNKNOWN && error->vendor != vendor)
		return NULL;
	return vendor_code_meaning(vendor, error->status, error->vendor_code);
}

static void print_vendor_code(const struct logged_error *error)
{
	const char *label = "Vendor's code";
	struct text code = text_format("%u (0x%x)", error->vendor_code, error->vendor_code);
	bool is_known = false;

	for (enum vendor vendor = 0; vendor < VENDORS; vendor++) {
		const char *meaning = meaning_on(vendor, error);

		if (!meaning)
			continue;
		print_field(label, text_format("%s; on %s, %s", code.chars, vendor_drivers(vendor),
					       meaning)
					   .chars);
		is_known = true;
	}
	if (!is_known)
		print_field(label, text_format("%s; no public meaning is known", code.chars).chars);
}

static void print_peers(const struct error_group *group)
{
	printf("  The log has %zu such errors, and the above is the first.", group->count);
	if (group->peer_count)
		printf(" They name %zu peer%s:", group->peer_count, plural(group->peer_count));
	for (size_t i = 0; i < group->peer_count && i < SHOWN_PEERS; i++)
		printf("%s %s (%zu)", i ? "," : "", group->peers[i].peer, group->peers[i].count);
	puts(group->peer_count > SHOWN_PEERS ? ", ..." : "");
}

static void print_group(const struct error_group *group)
{
	const struct logged_error *error = group->first;

	if (group->is_consequence) {
		printf("%zu flushed request%s (status %u) probably followed from the above.\n",
		       group->count, plural(group->count), error->status);
		return;
	}
	if (error->call)
		printf("%s failed with \"%s\": %s\n", error->call->call, error->call->error,
		       error->call->meaning);
	else
		print_heading(error->status);
	print_field("Host", error->host);
	print_field("Device", error->device);
	print_field("GID", error->gid);
	print_field("QP", error->qp);
	print_field("Operation", error->operation);
	print_field("Peer", error->peer);
	print_field("Peer's GID", error->peer_gid);
	print_field("Peer's QP", error->peer_qp);
	if (error->has_vendor_code && error->vendor_code)
		print_vendor_code(error);
	if (error->call) {
		print_field("Usual causes", error->call->cause);
		print_field("Next", error->call->advice);
	} else {
		print_causes(wc_status_get(error->status));
	}
	print_field("Also", log_writer_advice(error));
	if (group->count > 1)
		print_peers(group);
}

static void add_vendor_code(json_object *object, const struct logged_error *error)
{
	json_object *meanings;

	json_add_number(object, "vendor_code", error->vendor_code);
	meanings = json_add_object(object, "vendor_meanings");
	for (enum vendor vendor = VENDOR_UNKNOWN + 1; vendor < VENDORS; vendor++)
		add_field(meanings, vendor_drivers(vendor), meaning_on(vendor, error));
}

static void add_group(json_object *list, const struct error_group *group)
{
	json_object *object = json_add_object(list, NULL), *peers;
	const struct logged_error *error = group->first;

	if (error->call) {
		json_add_text(object, "call", error->call->call);
		json_add_text(object, "error", error->call->error);
		json_add_text(object, "description", error->call->meaning);
		json_add_text(object, "cause", error->call->cause);
		json_add_text(object, "advice", error->call->advice);
	} else {
		add_status(object, error->status);
	}
	add_field(object, "library_advice", log_writer_advice(error));
	add_field(object, "host", error->host);
	add_field(object, "device", error->device);
	add_field(object, "gid", error->gid);
	add_field(object, "qp", error->qp);
	add_field(object, "operation", error->operation);
	add_field(object, "peer", error->peer);
	add_field(object, "peer_gid", error->peer_gid);
	add_field(object, "peer_qp", error->peer_qp);
	if (error->has_vendor_code)
		add_vendor_code(object, error);
	json_add_number(object, "count", group->count);
	peers = json_add_object(object, "peers");
	for (size_t i = 0; i < group->peer_count; i++)
		json_add_number(peers, group->peers[i].peer, group->peers[i].count);
}

void explain_log(struct error_log *log, json_object *document)
{
	struct error_group *groups;
	size_t count;

	if (log_group(log, &groups, &count))
		errx(EXIT_FAILURE, "out of memory");
	for (size_t i = 0; i < count; i++) {
		if (document) {
			add_group(json_object_object_get(document, "errors"), &groups[i]);
			continue;
		}
		if (i)
			putchar('\n');
		print_group(&groups[i]);
	}
	log_free_groups(groups, count);
	free(log->errors);
}
