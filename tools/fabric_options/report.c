// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "health/verdict.h"
#include "fabric_options.h"

struct text fabric_end_name(const struct hwcnt_port *end)
{
	const struct hwcnt_device *device = hwcnt_port_get_device(end);
	const struct hwcnt_node *node = hwcnt_device_get_node(device);
	uint32_t port = hwcnt_port_get_number(end);

	if (node->has_namesake)
		return text_format("%s (%s)/%u", node->name, hwcnt_device_get_name(device), port);
	return text_format("%s/%u", node->name, port);
}

struct text fabric_summary(const struct hwcnt_snapshot *sweep,
			   const struct hwcnt_findings *findings)
{
	const struct hwcnt_sweep *size = hwcnt_snapshot_get_sweep(sweep);
	size_t unread = hwcnt_findings_get_coverage(findings)->unreadable, count = 0;
	const struct hwcnt_finding *finding;

	while ((finding = hwcnt_findings_get(findings, count)) && finding->severity != HWCNT_NOTE)
		count++;
	return text_format(
		"%zu finding%s among %zu cable%s and %zu node%s%s", count, plural(count),
		size->links, plural(size->links), size->nodes, plural(size->nodes),
		unread ? text_format("; %zu port%s not read", unread, plural(unread)).chars : "");
}

void fabric_print_json(const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
		       const struct hwcnt_findings *findings)
{
	const struct hwcnt_sweep *size = hwcnt_snapshot_get_sweep(sweep);
	json_object *more = must(json_object_new_object()), *cost = json_add_object(more, "sweep");
	int error;

	json_add_number(cost, "duration_ns", size->duration_ns);
	json_add_number(cost, "datagrams", size->datagrams);
	json_add(cost, "discovered", json_object_new_boolean(size->has_discovered));
	json_add_text(more, "status", hwcnt_verdict_name(hwcnt_findings_get_verdict(findings)));
	json_add_text(more, "summary", fabric_summary(sweep, findings).chars);
	json_add_findings(more, findings);
	error = hwcnt_sweep_save(sweep, growth, must((char *)json_object_to_json_string(more)),
				 stdout);
	if (error)
		errx(EXIT_FAILURE, "cannot write the sweep: %s", strerror(-error));
	json_object_put(more);
}
