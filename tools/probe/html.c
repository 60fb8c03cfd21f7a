// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The data of the page. Links are lists of numbers, since there may be a hundred thousand. */
#include <stdlib.h>
#include <time.h>

#include "embedded_files.h"
#include "health/verdict.h"
#include "matrix.h"
#include "page/page.h"

enum direction {
	HAS_SENT = 1 << 0,
	WAS_ADDRESSED = 1 << 1,
};

static json_object *add_node(json_object *list, const struct probe_node *node)
{
	json_object *object = json_add_object(list, NULL);
	json_object *addresses = json_add_array(object, "addresses");

	json_add_text(object, "name", node->name);
	for (const char **address = node->addresses; *address; address++)
		json_add_text(addresses, NULL, *address);
	if (node->tier)
		json_add_number(object, "tier", node->tier);
	return object;
}

static void add_nodes(json_object *list, const struct probe_report *report)
{
	const struct probe_result *result = report->result;
	uint8_t *directions = must(calloc(result->node_count + 1, sizeof(*directions)));

	for (size_t i = 0; i < result->pair_count; i++) {
		if (result->pairs[i].sent) {
			directions[result->pairs[i].from] |= HAS_SENT;
			directions[result->pairs[i].to] |= WAS_ADDRESSED;
		}
	}
	for (size_t i = 0; i < result->node_count; i++) {
		json_object *object = add_node(list, &result->nodes[i]);
		bool is_seen = result->nodes[i].type == PROBE_NODE_ROUTER ||
			       directions[i] == (HAS_SENT | WAS_ADDRESSED);

		if (!is_seen)
			json_add(object, "is_unseen", json_object_new_boolean(true));
		if (result->nodes[i].type != PROBE_NODE_PORT)
			continue;
		json_add_text(object, "host", report->ports[i].host);
		json_add_text(object, "device", report->ports[i].device);
		json_add_number(object, "port", report->ports[i].number);
	}
	free(directions);
}

static void add_links(json_object *list, const struct probe_result *result)
{
	for (size_t i = 0; i < result->link_count; i++) {
		const struct probe_link *link = &result->links[i];
		const struct probe_pair counts = { link->from, link->to, link->sent, link->lost };
		json_object *row = add_counts(list, &counts);

		if (link->is_blamed)
			json_add(row, NULL, json_object_new_double(link->loss));
	}
}

/* The findings' JSON has addresses, and not the names that they were given. */
static void add_places(json_object *list, const struct hwcnt_findings *findings)
{
	const struct hwcnt_finding *finding;

	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)); i++)
		json_add_text(list, NULL, finding->place ?: "");
}

void probe_write_html(const struct probe_report *report, const char *path)
{
	char *coverage = probe_describe_coverage(report);
	json_object *data = json_document();

	json_add_text(data, "status", hwcnt_verdict_name(report->verdict));
	json_add_text(data, "summary", report->summary);
	json_add_number(data, "time_s", time(NULL));
	json_add_text(data, "coverage", coverage);
	free(coverage);
	json_add_findings(data, report->findings);
	add_places(json_add_array(data, "places"), report->findings);
	add_nodes(json_add_array(data, "nodes"), report);
	add_links(json_add_array(data, "links"), report->result);
	add_matrix(data, report);
	page_write_fabric(path, EMBEDDED_MATRIX_JS EMBEDDED_HTML_JS, data);
}
