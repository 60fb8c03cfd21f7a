// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verbs program behind "hwcnt flow". */
#include <err.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "common/array_size.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "common/ticker.h"
#include "flow_rule/flow_attr.h"
#include "hwcnt_environment.h"
#include "options.h"

enum {
	PACKETS,
	BYTES,
	INDEXES
};

_Static_assert(FLOW_MAX_LIVE_RULES <= HWCNTDV_MAX_READ_TOGETHER / INDEXES, "one read takes all");

struct rule {
	const char *text;
	struct flow_attr flow;
	struct ibv_flow *handle;
	struct ibv_counters *counters;
	uint64_t baseline[INDEXES];
	uint64_t totals[INDEXES]; /* since the baseline */
};

struct tally {
	struct ibv_context *context;
	struct rule *rules;
	struct hwcntdv_counters_read *reads; /* one for each rule */
	int count;
	uint32_t read_flags;
};

static void parse(struct rule *rule, const char *text)
{
	const char *wrong = flow_attr_parse_match(&rule->flow, text);

	rule->text = text;
	if (!*text)
		errx(EXIT_USAGE, "a rule is empty; 'all' matches every frame");
	if (wrong && !*wrong)
		errx(EXIT_USAGE, "rule '%s' has too many headers", text_printable(text).chars);
	if (wrong)
		errx(EXIT_USAGE, "rule '%s': '%s' %s; see 'hwcnt flow --help'",
		     text_printable(text).chars,
		     text_printable(text_format("%.*s", (int)strcspn(wrong, ", "), wrong).chars)
			     .chars,
		     rule->flow.complaint);
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
	struct ibv_context *context;

	while (device && *device &&
	       !(name ? !strcmp(ibv_get_device_name(*device), name) :
			hwcntdv_is_supported(*device)))
		device++;
	if ((!device || !*device) && name)
		errx(EXIT_FAILURE, "there is no RDMA device '%s'", text_printable(name).chars);
	if (!device || !*device)
		errx(EXIT_FAILURE,
		     "there is no hwcnt device; --netdev IF and --pcap FILE need none");
	if (!hwcntdv_is_supported(*device))
		errx(EXIT_FAILURE, "%s is not a hwcnt device", text_printable(name).chars);
	context = ibv_open_device(*device);
	if (!context)
		err(EXIT_FAILURE, "cannot open %s",
		    text_printable(ibv_get_device_name(*device)).chars);
	ibv_free_device_list(list);
	return context;
}

static const char *explain(int error)
{
	if (error == EPERM)
		return "that needs CAP_NET_RAW";
	if (error == EINVAL)
		return "its headers or values cannot be in one frame, or a header is there twice";
	return strerror(error);
}

static void install(struct rule *rule, struct ibv_context *context)
{
	struct ibv_counter_attach_attr points[] = {
		{ .counter_desc = IBV_COUNTER_PACKETS, .index = PACKETS },
		{ .counter_desc = IBV_COUNTER_BYTES, .index = BYTES },
	};

	rule->counters = ibv_create_counters(context, &(struct ibv_counters_init_attr){});
	if (!rule->counters)
		err(EXIT_FAILURE, "cannot create counters");
	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		errno = ibv_attach_counters_point_flow(rule->counters, &points[i], NULL);
		if (errno)
			err(EXIT_FAILURE, "cannot attach counters");
	}
	errno = EINVAL;
	if (flow_attr_add_count(&rule->flow, rule->counters))
		rule->handle = hwcntdv_create_count_rule(context, &rule->flow.attr);
	if (!rule->handle)
		errx(EXIT_FAILURE, "rule '%s': %s", text_printable(rule->text).chars,
		     explain(errno));
}

static void read_totals(const struct tally *tally)
{
	errno = hwcntdv_read_counters(tally->context, tally->reads, tally->count,
				      tally->read_flags);
	if (errno)
		err(EXIT_FAILURE, "cannot read the counters");
	for (int i = 0; i < tally->count; i++)
		for (int index = 0; index < INDEXES; index++)
			tally->rules[i].totals[index] -= tally->rules[i].baseline[index];
}

/* The rules were created one after another, so the earlier ones have a head start. */
static void take_baseline(const struct tally *tally)
{
	read_totals(tally);
	for (int i = 0; i < tally->count; i++)
		memcpy(tally->rules[i].baseline, tally->rules[i].totals,
		       sizeof(tally->rules[i].baseline));
}

static void print_json(const struct rule *rules, int count)
{
	json_object *document = json_document(), *list = json_add_array(document, "rules");

	for (int i = 0; i < count; i++) {
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "rule", rules[i].text);
		json_add_number(object, "packets", rules[i].totals[PACKETS]);
		json_add_number(object, "bytes", rules[i].totals[BYTES]);
	}
	json_print(document, false);
}

static void print_table(const struct rule *rules, int count)
{
	struct table table = table_create((const char *[]){ ">PACKETS", ">BYTES", "RULE", NULL });

	for (int i = 0; i < count; i++) {
		table_add_number(&table, rules[i].totals[PACKETS]);
		table_add_number(&table, rules[i].totals[BYTES]);
		table_add(&table, "%s", rules[i].text);
	}
	table_print(&table);
}

static void report(const struct tally *tally, const struct flow_options *options)
{
	read_totals(tally);
	(options->json ? print_json : print_table)(tally->rules, tally->count);
	if (fflush(stdout))
		err(EXIT_FAILURE, "cannot write the output");
}

/* An interrupt brings one last report, so that no frame goes untold. */
static void follow(struct tally *tally, const struct flow_options *options, struct ticker ticker)
{
	bool goes_on = true;

	tally->read_flags = HWCNTDV_READ_TOGETHER;
	/* A capture plays at the first read, so a baseline would swallow it. */
	if (!getenv(HWCNT_ENV_PCAP))
		take_baseline(tally);
	for (uint64_t i = 0; goes_on && i < options->count; i++) {
		goes_on = ticker_wait(&ticker);
		if (i && !options->json)
			putchar('\n');
		report(tally, options);
	}
}

int main(int argc, char **argv)
{
	struct flow_options options = flow_options_parse(argc, argv);
	struct rule *rules = must(calloc(options.rule_count, sizeof(*rules)));
	struct tally tally = {
		.rules = rules,
		.reads = must(calloc(options.rule_count, sizeof(*tally.reads))),
		.count = options.rule_count,
	};
	struct ticker ticker;

	setlocale(LC_CTYPE, "");
	for (int i = 0; i < options.rule_count; i++)
		parse(&rules[i], options.rules[i]);
	/* Before the device starts a thread, which must not take the signals. */
	if (!options.capture)
		ticker = ticker_start(options.interval_ns);
	tally.context = open_device(options.device);
	for (int i = 0; i < options.rule_count; i++) {
		install(&rules[i], tally.context);
		tally.reads[i] = (struct hwcntdv_counters_read){ rules[i].counters, rules[i].totals,
								 INDEXES };
	}

	if (options.capture)
		report(&tally, &options);
	else
		follow(&tally, &options, ticker);

	for (int i = 0; i < options.rule_count; i++) {
		ibv_destroy_flow(rules[i].handle);
		ibv_destroy_counters(rules[i].counters);
	}
	ibv_close_device(tally.context);
	free(tally.reads);
	free(rules);
	return EXIT_SUCCESS;
}
