// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "health/verdict.h"
#include "survey.h"

struct text survey_end_name(const struct hwcnt_port *end)
{
	const struct hwcnt_device *device = hwcnt_port_get_device(end);
	const struct hwcnt_node *node = hwcnt_device_get_node(device);
	uint32_t port = hwcnt_port_get_number(end);

	if (node->has_namesake)
		return text_format("%s (%s)/%u", node->name, hwcnt_device_get_name(device), port);
	return text_format("%s/%u", node->name, port);
}

struct text survey_summary(const struct hwcnt_snapshot *sweep,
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

static json_object *saved_form(const struct hwcnt_snapshot *sweep)
{
	json_object *document;
	char *text = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));
	int error = hwcnt_snapshot_save(sweep, stream, HWCNT_SAVE_ONE_LINE | HWCNT_SAVE_BRIEF);

	if (error)
		errx(EXIT_FAILURE, "cannot write the sweep: %s", strerror(-error));
	fclose(stream);
	document = must(json_tokener_parse(text));
	free(text);
	return document;
}

static void add_growth(json_object *end, const struct hwcnt_port *port)
{
	json_object *growth = json_add_object(end, "growth"),
		    *rates = json_add_object(end, "rates");
	json_object *at_least = json_add_array(end, "at_least");
	const struct hwcnt_value *value;

	for (size_t i = 0; (value = hwcnt_values_get(hwcnt_port_get_values(port), i)); i++) {
		if (value->unavailable || value->flags & HWCNT_VALUE_SOURCE)
			continue;
		json_add_number(growth, value->name, value->value);
		if (value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET))
			json_add_text(at_least, NULL, value->name);
		if (value->flags & HWCNT_VALUE_HAS_RATE)
			json_add(rates, value->name, json_object_new_double(value->rate));
	}
}

json_object *survey_json(const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
			 const struct hwcnt_findings *findings)
{
	const struct hwcnt_sweep *size = hwcnt_snapshot_get_sweep(sweep);
	json_object *document = saved_form(sweep), *cost;
	json_object *links = json_object_object_get(document, "links");
	const struct hwcnt_port *port;

	for (size_t i = 0; growth && (port = hwcnt_snapshot_get_link(growth, i)); i++) {
		json_object *ends =
			json_object_object_get(json_object_array_get_idx(links, i), "ends");

		add_growth(json_object_array_get_idx(ends, 0), port);
		if (hwcnt_port_get_peer(port))
			add_growth(json_object_array_get_idx(ends, 1), hwcnt_port_get_peer(port));
	}
	/* "interval_ns" would make this a difference, which cannot be the start of another. */
	if (growth)
		json_add_number(document, "growth_ns", hwcnt_snapshot_get_interval_ns(growth));
	cost = json_add_object(document, "sweep");
	json_add_number(cost, "duration_ns", size->duration_ns);
	json_add_number(cost, "datagrams", size->datagrams);
	json_add(cost, "discovered", json_object_new_boolean(size->has_discovered));
	json_add_text(document, "status", hwcnt_verdict_name(hwcnt_findings_get_verdict(findings)));
	json_add_text(document, "summary", survey_summary(sweep, findings).chars);
	json_add_findings(document, findings);
	return document;
}
