/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one run of "hwcnt probe" has found, and the forms in which it is given. */
#ifndef HWCNT_PROBE_REPORT_H
#define HWCNT_PROBE_REPORT_H

#include <probe_hosts.h>

#include "common/output.h"

struct probe_report {
	enum hwcnt_verdict verdict;
	const char *summary;
	const struct hwcnt_findings *findings; /* finished */
	/* Never NULL. Its first nodes are @ports, of which there may be none. */
	const struct probe_result *result;
	const struct probe_port *ports; /* by host, in the natural order of their names */
	size_t port_count;
	size_t host_count; /* that were asked, the silent ones included */
	const struct probe_options *options;
	const struct probe_skip *skips;
	size_t skip_count;
};

/* Sentences on what was covered and what could not be seen, each on a line. The caller frees it. */
char *probe_describe_coverage(const struct probe_report *report);
void probe_print_text(const struct probe_report *report);
/*
 * What --json prints: "status", "summary", "ports", "hosts", "findings", "skipped", "coverage" (the
 * members of struct probe_coverage), "routers" (name, addresses, tier) and "links" (from, to, sent,
 * lost).
 */
json_object *probe_json(const struct probe_report *report);

/* Each exits if @path cannot be written. */
void probe_write_html(const struct probe_report *report, const char *path);
void probe_write_metrics(const struct probe_report *report, const char *path);

#endif
