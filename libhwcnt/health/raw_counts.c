// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "phrase.h"
#include "raw_counts.h"

#define ALARMING_NAMES \
	"*@(err|drop|discard|fail|timeout|nak|retr|crc|overflow|overrun|loss|lost|bad)*"
#define EXPLAIN "'hwcnt explain' gives the meaning and the usual cause of each."

static const struct diagnosis device_failed = {
	KIND_device_failed, "host",
	"Look in the kernel's log. Restart the host, and replace it or its card if that recurs."
};
static const struct diagnosis program_error = {
	KIND_connections_failed, "application",
	"The program here or on the peer posted a request that cannot be carried out. " EXPLAIN
};
static const struct diagnosis qp_error = { KIND_connections_failed, "unknown", EXPLAIN };
static const struct diagnosis failed_request = {
	KIND_connections_failed, "unknown",
	"The program's log has the status of the completion, which tells a silent peer from a mistake."
};
static const struct diagnosis other = { KIND_other_errors, "unknown", EXPLAIN };
static const struct diagnosis refused = {
	KIND_other_errors, "switch",
	"Compare the partitions that the subnet manager gives with those that the hosts use."
};
static const struct diagnosis unknown = {
	KIND_unknown_counter, "unknown",
	"This release of hwcnt does not know what it counts. See the driver's documentation."
};

enum error_class {
	CLASS_DEVICE,
	CLASS_PROGRAM,
	CLASS_QP,
	CLASS_OTHER,
	ERROR_CLASSES,
};

static const struct {
	const struct diagnosis *diagnosis;
	enum hwcnt_severity severity;
	const char *summary;
} classes[ERROR_CLASSES] = {
	[CLASS_DEVICE] = { &device_failed, HWCNT_CRITICAL, "the card does not answer its driver" },
	[CLASS_PROGRAM] = { &program_error, HWCNT_WARNING, "invalid requests ended QPs" },
	[CLASS_QP] = { &qp_error, HWCNT_WARNING, "errors ended QPs" },
	[CLASS_OTHER] = { &other, HWCNT_WARNING, "the card counts errors" },
};

static enum error_class classify(const struct driver *driver, const struct hwcnt_value *value)
{
	const char *const globs[] = { [CLASS_DEVICE] = driver->device_errors,
				      [CLASS_PROGRAM] = driver->program_errors,
				      [CLASS_QP] = driver->qp_errors };
	enum error_class class = 0;

	while (class < CLASS_OTHER &&
	       !(globs[class] && extended_glob_matches(globs[class], basename(value->name))))
		class ++;
	return class;
}

/* Returns whether any of them has ended a QP. */
static bool judge_other_errors(const struct subject *subject, const struct hwcnt_values *growth,
			       uint64_t interval_ns)
{
	struct phrase figures[ERROR_CLASSES] = {};

	FOR_EACH_RAW(value, growth) {
		enum error_class class;

		if (!(value->flags & HWCNT_VALUE_OTHER_ERROR) || value->unavailable ||
		    !value->value)
			continue;
		class = classify(drivers[subject->driver], value);
		if ((double)value_upper_bound(value) >=
		    terms_limit(&subject->terms, classes[class].diagnosis->kind, interval_ns))
			phrase_add_growth(&figures[class], value);
	}
	/* A card counts one mistake under its own name and in its totals. */
	if (figures[CLASS_PROGRAM].length)
		figures[CLASS_QP].length = 0;
	for (enum error_class class = 0; class < ERROR_CLASSES; class ++)
		if (figures[class].length)
			report(subject, classes[class].severity, classes[class].diagnosis,
			       "%s: %s %s", classes[class].summary, figures[class].text,
			       describe_interval(subject, interval_ns).text);
	return figures[CLASS_PROGRAM].length || figures[CLASS_QP].length;
}

/* The completions with an error, but for those that were only flushed. */
static uint64_t count_failed(const struct hwcnt_values *growth, const char *all,
			     const char *flushed)
{
	const struct hwcnt_value *errors = values_find_raw(growth, all);
	const struct hwcnt_value *flushes = values_find_raw(growth, flushed);

	if (!errors || !flushes || errors->unavailable || flushes->unavailable ||
	    (errors->flags | flushes->flags) & HWCNT_VALUE_IN_DOUBT ||
	    errors->value <= flushes->value)
		return 0;
	return errors->value - flushes->value;
}

/* Before Linux 6.11, mlx5 has no other sign of a QP that ran out of retries. */
static void judge_completions(const struct subject *subject, const struct hwcnt_values *growth,
			      uint64_t interval_ns)
{
	static const char *const named[] = { "retries_exceeded", "rnr_retries_exceeded",
					     "remote_access_errors", "responder_access_errors" };
	uint64_t failed = count_failed(growth, HW_COUNTERS "/req_cqe_error",
				       HW_COUNTERS "/req_cqe_flush_error") +
			  count_failed(growth, HW_COUNTERS "/resp_cqe_error",
				       HW_COUNTERS "/resp_cqe_flush_error");

	if ((double)failed < subject->terms.values[KIND_connections_failed])
		return;
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (values_find_grown(growth, named[i]))
			return;
	report_explaining(
		subject, HWCNT_WARNING, &failed_request, KIND_BIT(timeouts),
		"requests failed, which ends their QPs: completions with an error other than a flush +%" PRIu64
		" %s",
		failed, describe_interval(subject, interval_ns).text);
}

/* A switch enforces the partitions, and no common name has what it drops for them. */
static void judge_constraints(const struct subject *subject, const struct hwcnt_values *growth,
			      uint64_t interval_ns)
{
	static const char *const names[] = { PMA_COUNTERS "/port_xmit_constraint_errors",
					     PMA_COUNTERS "/port_rcv_constraint_errors" };
	struct phrase figures = {};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct hwcnt_value *value = values_find_raw(growth, names[i]);

		if (value && !value->unavailable && value->value &&
		    (double)value->value >=
			    terms_limit(&subject->terms, KIND_other_errors, interval_ns))
			phrase_add_growth(&figures, value);
	}
	if (figures.length)
		report(subject, HWCNT_WARNING, &refused,
		       "the port drops packets of a partition that it is not in: %s %s",
		       figures.text, describe_interval(subject, interval_ns).text);
}

static void judge_unknown(const struct subject *subject, const struct hwcnt_values *growth,
			  uint64_t interval_ns)
{
	struct phrase alarming = {}, others = {};

	FOR_EACH_RAW(value, growth) {
		if (!(value->flags & HWCNT_VALUE_UNKNOWN) || value->flags & HWCNT_VALUE_GAUGE ||
		    value->unavailable || !value->value)
			continue;
		if (fnmatch(ALARMING_NAMES, value->name, FNM_EXTMATCH | FNM_CASEFOLD))
			phrase_add_growth(&others, value);
		else
			phrase_add_growth(&alarming, value);
	}
	if (alarming.length || others.length)
		report(subject, alarming.length ? HWCNT_WARNING : HWCNT_NOTE, &unknown,
		       "%s %s, and hwcnt does not know what that counts",
		       alarming.length ? alarming.text : others.text,
		       describe_interval(subject, interval_ns).text);
}

void judge_raw_growth(const struct subject *subject, const struct hwcnt_values *growth,
		      uint64_t interval_ns)
{
	if (!judge_other_errors(subject, growth, interval_ns))
		judge_completions(subject, growth, interval_ns);
	judge_unknown(subject, growth, interval_ns);
	if (subject->end)
		judge_constraints(subject, growth, interval_ns);
}
