// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "common/exit_status.h"
#include "common/text.h"
#include "faults.h"
#include "rule.h"

#define LONGEST_TEXT 1024

enum argument {
	NO_ARGUMENT,
	OPTIONAL_SHARE,
	TIME,
};

static const struct kind {
	const char *name;
	enum argument argument;
	const char *object; /* what it acts on, or NULL if it happens once */
	const char *hint; /* why it may never have acted */
} kinds[RUN_FAULT_KINDS] = {
	[RUN_FAULT_DROP] = { "drop", OPTIONAL_SHARE, "frame", "it picked no frame" },
	[RUN_FAULT_CORRUPT] = { "corrupt", OPTIONAL_SHARE, "frame", "it picked no frame" },
	[RUN_FAULT_DUPLICATE] = { "duplicate", OPTIONAL_SHARE, "frame", "it picked no frame" },
	[RUN_FAULT_REORDER] = { "reorder", OPTIONAL_SHARE, "frame",
				"it picked no RC, UC or UD packet that another one followed" },
	[RUN_FAULT_MARK] = { "mark", OPTIONAL_SHARE, "frame", "it picked no IP packet" },
	[RUN_FAULT_DELAY] = { "delay", TIME, "frame", "it met no RC, UC or UD packet" },
	[RUN_FAULT_NOT_READY] = { "not-ready", NO_ARGUMENT, "packet",
				  "it met no RC, UC or UD message that needs a receive request" },
	[RUN_FAULT_QP_ERROR] = { "qp-error", NO_ARGUMENT, "QP", "it met no RC, UC or UD QP" },
	[RUN_FAULT_PORT_DOWN] = { "port-down", NO_ARGUMENT, NULL, "no frame matched its rule" },
	[RUN_FAULT_DEVICE_FATAL] = { "device-fatal", NO_ARGUMENT, NULL,
				     "no frame matched its rule" },
};

static u64 parse_share(const char *option, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || strcmp(end, "%") != 0 || !(percent >= 0 && percent <= 100))
		errx(EXIT_USAGE, "%s: '%s' is not a percentage from 0%% to 100%%, such as 0.5%%",
		     option, text_printable(text).chars);
	return (u64)(percent / 100 * RUN_FAULT_CERTAIN + 0.5);
}

/* @word is NAME[=ARGUMENT]. */
static void parse_kind(const char *option, char *word, struct run_fault *fault)
{
	const char *name = strsep(&word, "=");
	const struct kind *kind = kinds;

	while (kind < kinds + RUN_FAULT_KINDS && strcmp(kind->name, name) != 0)
		kind++;
	if (kind == kinds + RUN_FAULT_KINDS)
		errx(EXIT_USAGE, "%s: '%s' is not a fault; see 'hwcnt run --help'", option,
		     text_printable(name).chars);
	fault->kind = kind - kinds;
	if (kind->argument == TIME && !word)
		errx(EXIT_USAGE, "%s: %s needs a time, as in %s=5ms", option, name, name);
	if (!word)
		return;
	if (kind->argument == NO_ARGUMENT)
		errx(EXIT_USAGE, "%s: %s takes no value", option, name);
	if (kind->argument == TIME)
		fault->delay_ns = parse_duration_ns(option, word, 1);
	else
		fault->chance = parse_share(option, word);
}

/* Returns false if @word is not NAME=TIME. */
static bool take_time(const char *option, const char *word, const char *name, const char **time)
{
	size_t length = strlen(name);

	if (strncmp(word, name, length) != 0 || word[length] != '=')
		return false;
	if (*time)
		errx(EXIT_USAGE, "%s: '%s=' is given twice", option, name);
	*time = word + length + 1;
	return true;
}

static void parse_words(const char *option, char *words, struct run_fault *fault)
{
	const char *after = NULL, *duration = NULL, *word;
	char rule[LONGEST_TEXT + 1] = "", *rule_end = rule;

	parse_kind(option, strsep(&words, ","), fault);
	while ((word = strsep(&words, ","))) {
		if (!word[strspn(word, " ")])
			errx(EXIT_USAGE, "%s: nothing follows a comma", option);
		if (!take_time(option, word, "after", &after) &&
		    !take_time(option, word, "for", &duration))
			rule_end = stpcpy(stpcpy(rule_end, word), ",");
	}
	if (duration && fault->kind == RUN_FAULT_DEVICE_FATAL)
		errx(EXIT_USAGE, "%s: a device that has failed stays so, and takes no 'for='",
		     option);
	if (after)
		fault->after_ns = parse_duration_ns(option, after, 0);
	if (duration)
		fault->duration_ns = parse_duration_ns(option, duration, 1);
	if (*rule)
		parse_fault_rule(option, rule, fault);
}

void parse_fault(struct fault_options *options, const char *text)
{
	struct run_fault fault = { .chance = RUN_FAULT_CERTAIN, .duration_ns = RUN_FAULT_FOREVER };
	struct run_faults *table = &options->table;
	char words[LONGEST_TEXT];

	if (table->count == RUN_MAX_FAULTS)
		errx(EXIT_USAGE, "--fault: a run can have at most %d faults", RUN_MAX_FAULTS);
	if (strlen(text) >= sizeof(words))
		errx(EXIT_USAGE, "--fault: a fault can have at most %d characters",
		     LONGEST_TEXT - 1);
	memcpy(words, text, strlen(text) + 1);
	parse_words(text_format("--fault '%s'", text_printable(text).chars).chars, words, &fault);
	options->texts[table->count] = text;
	table->all[table->count++] = fault;
}

void parse_seed(struct fault_options *options, const char *text)
{
	char *end;

	errno = 0;
	options->table.seed = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno)
		errx(EXIT_USAGE, "--seed: '%s' is not a whole number from 0 to 2^64 - 1",
		     text_printable(text).chars);
	options->has_seed = true;
}

void install_faults(const struct fault_options *options, struct run *run)
{
	u32 seed;

	run->faults = options->table;
	if (options->has_seed || !options->table.count)
		return;
	if (getrandom(&seed, sizeof(seed), 0) != sizeof(seed))
		err(EXIT_FAILURE, "cannot choose a seed");
	run->faults.seed = seed;
	warnx("the faults use --seed %u", seed);
}

void report_faults(const struct fault_options *options, const struct run *run)
{
	u64 now_ns = run_clock_ns();

	for (u32 i = 0; i < options->table.count; i++) {
		const struct run_fault *given = &options->table.all[i];
		const struct run_fault *fault = &run->faults.all[i];
		const struct kind *kind = &kinds[given->kind];
		struct text text = text_printable(options->texts[i]);
		u64 actions = hwcnt_load(&fault->actions);

		if (!kind->object && run_fault_start_ns(run, fault) <= now_ns)
			warnx("fault '%s' acted 1 time", text.chars);
		else if (kind->object && actions)
			warnx("fault '%s' acted on %llu %s%s", text.chars, actions, kind->object,
			      plural(actions));
		else
			warnx("warning: fault '%s' never acted: %s", text.chars,
			      now_ns < run->start_ns + given->after_ns ? "the program ended first" :
									 kind->hint);
	}
}
