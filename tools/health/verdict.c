// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "verdict.h"

static bool is_expected;

/* Status 1 would read as a warning, and status 2 would drain a node for a mistyped option. */
static void end_as_unknown(int status, void *unused)
{
	if (!status || !is_expected)
		return;
	puts("UNKNOWN: hwcnt could not do the check; its error says why");
	fflush(stdout);
	_exit(HWCNT_VERDICT_UNKNOWN);
}

void verdict_expect(void)
{
	is_expected = true;
	on_exit(end_as_unknown, NULL);
}

void verdict_reached(void)
{
	is_expected = fflush(stdout) || ferror(stdout);
}

enum hwcnt_verdict parse_fail_on(const char *text)
{
	if (!strcasecmp(text, "warning"))
		return HWCNT_VERDICT_WARNING;
	if (!strcasecmp(text, "critical"))
		return HWCNT_VERDICT_CRITICAL;
	errx(EXIT_USAGE, "--fail-on: '%s' is neither warning nor critical",
	     text_printable(text).chars);
}

int verdict_exit_status(enum hwcnt_verdict verdict, enum hwcnt_verdict fail_on)
{
	if (fail_on == HWCNT_VERDICT_OK || verdict == HWCNT_VERDICT_UNKNOWN)
		return verdict;
	return verdict >= fail_on;
}

/* A scheduler runs this only on hosts that should have RDMA, so one with no port has failed. */
int check_exit_status(enum hwcnt_verdict verdict, const struct hwcnt_findings *findings,
		      enum hwcnt_verdict fail_on)
{
	const struct hwcnt_coverage *ports = hwcnt_findings_get_coverage(findings);

	if (fail_on && !ports->judged && !ports->unreadable && !ports->unused)
		return EXIT_FAILURE;
	return verdict_exit_status(verdict, fail_on);
}

json_object *json_verdict(enum hwcnt_verdict verdict, const char *summary,
			  const struct hwcnt_findings *findings)
{
	const struct hwcnt_coverage *coverage = hwcnt_findings_get_coverage(findings);
	json_object *document = json_document(), *ports;

	json_add_text(document, "status", hwcnt_verdict_name(verdict));
	json_add_text(document, "summary", summary);
	ports = json_add_object(document, "ports");
	json_add_number(ports, "judged", coverage->judged);
	json_add_number(ports, "unused", coverage->unused);
	json_add_number(ports, "unreadable", coverage->unreadable);
	return document;
}

void json_add_findings(json_object *document, const struct hwcnt_findings *findings)
{
	char *text = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));

	if (hwcnt_findings_write_json(findings, stream) || fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	json_add(document, "findings", json_tokener_parse(text));
	free(text);
}
