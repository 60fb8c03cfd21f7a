// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "embedded_files.h"
#include "health/verdict.h"
#include "html.h"
#include "page/page.h"
#include "reading/scope.h"
#include "fabric_options/fabric_options.h"

#define AT_LEAST (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)

static json_object *add_node(json_object *list, const struct hwcnt_device *device)
{
	const struct hwcnt_node *node = hwcnt_device_get_node(device);
	json_object *object = json_add_object(list, NULL);

	json_add_text(object, "node", node->name);
	json_add_text(object, "guid", hwcnt_device_get_name(device));
	if (node->is_switch)
		json_add(object, "is_switch", json_object_new_boolean(true));
	return object;
}

static void add_total(json_object *end, const char *key, const struct hwcnt_value *value)
{
	json_add_number(end, key, value->value);
	if (value->flags & AT_LEAST)
		json_add_text(json_object_object_get(end, "at_least") ?:
				      json_add_array(end, "at_least"),
			      NULL, key);
}

/* With a @scale of 0, the total. */
static void add_figure(json_object *end, const char *key, const struct hwcnt_value *value,
		       double scale)
{
	if (value && !scale)
		add_total(end, key, value);
	else if (value && value->flags & HWCNT_VALUE_HAS_RATE)
		json_add(end, key, json_object_new_double(scale * value->rate));
}

static void add_counts(json_object *end, const struct hwcnt_port *port, bool has_rates)
{
	const struct scope scope = scope_of_port(port);
	struct hwcnt_sum errors;

	add_figure(end, "sent", scope_find(&scope, "tx_bytes"), has_rates ? 8 : 0);
	add_figure(end, "wait", scope_find(&scope, "tx_wait"), has_rates ? 1 : 0);
	if (hwcnt_port_sum(port, NULL, HWCNT_SUM_ERRORS, &errors))
		add_total(end, "errors",
			  &(struct hwcnt_value){ .value = errors.value, .flags = errors.flags });
}

/* @shown is NULL for a cable that has gone. */
static void add_link(json_object *list, const struct hwcnt_port *first,
		     const struct hwcnt_snapshot *shown)
{
	const struct hwcnt_port *ports[] = { first, hwcnt_port_get_peer(first) };
	json_object *link = json_add_object(list, NULL), *ends = json_add_array(link, "ends");

	for (int i = 0; i < 2 && ports[i]; i++) {
		json_object *end = add_node(ends, hwcnt_port_get_device(ports[i]));

		json_add_number(end, "port", hwcnt_port_get_number(ports[i]));
		if (shown)
			add_counts(end, ports[i], hwcnt_snapshot_get_interval_ns(shown));
	}
	if (!shown)
		return;
	json_add_text(link, "state", hwcnt_port_get_state(first) ?: "unknown");
	json_add_number(link, "rate_bps", hwcnt_port_get_rate_bps(first));
	json_add_number(link, "width", hwcnt_port_get_width(first));
}

static bool has_gone(const struct hwcnt_port *port, const struct hwcnt_snapshot *shown)
{
	return !hwcnt_snapshot_find_device(shown,
					   hwcnt_device_get_name(hwcnt_port_get_device(port)));
}

static void add_links(json_object *list, const struct hwcnt_snapshot *shown,
		      const struct hwcnt_snapshot *earlier)
{
	const struct hwcnt_port *port, *peer;

	for (size_t i = 0; (port = hwcnt_snapshot_get_link(shown, i)); i++)
		add_link(list, port, shown);
	/* These put a node that has gone in its tier. */
	for (size_t i = 0; earlier && (port = hwcnt_snapshot_get_link(earlier, i)); i++) {
		peer = hwcnt_port_get_peer(port);
		if (peer && (has_gone(port, shown) || has_gone(peer, shown)))
			add_link(list, port, NULL);
	}
}

void draw_fabric(const struct hwcnt_snapshot *shown, const struct hwcnt_snapshot *earlier,
		 const struct hwcnt_findings *findings, const char *path)
{
	json_object *data = json_document(), *silent = json_add_array(data, "silent");
	const struct hwcnt_device *device;

	json_add_text(data, "status", hwcnt_verdict_name(hwcnt_findings_get_verdict(findings)));
	json_add_text(data, "summary", fabric_summary(shown, findings).chars);
	json_add_number(data, "time_s", hwcnt_snapshot_get_time_ns(shown) / NS_PER_SECOND);
	json_add_number(data, "interval_ns", hwcnt_snapshot_get_interval_ns(shown));
	for (size_t i = 0; (device = hwcnt_snapshot_get_device(shown, i)); i++)
		if (hwcnt_device_get_node(device)->silence)
			add_node(silent, device);
	add_links(json_add_array(data, "links"), shown, earlier);
	json_add_findings(data, findings);
	page_write_fabric(path, EMBEDDED_HTML_JS, data);
}
