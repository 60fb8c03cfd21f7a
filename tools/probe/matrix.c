// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include "matrix.h"

#define MOST_GROUPS 128
#define MOST_PAIRS 200

json_object *add_counts(json_object *list, const struct probe_pair *counts)
{
	json_object *row = json_add_array(list, NULL);

	json_add_number(row, NULL, counts->from);
	json_add_number(row, NULL, counts->to);
	json_add_number(row, NULL, counts->sent);
	json_add_number(row, NULL, counts->lost);
	return row;
}

/* Gives each port the number of its host, or its own if there is one host. Returns how many. */
static size_t number_members(const struct probe_report *report, bool by_port, uint32_t *members)
{
	size_t count = 0;

	for (size_t i = 0; i < report->port_count; i++) {
		if (by_port || !i || strcmp(report->ports[i].host, report->ports[i - 1].host) != 0)
			count++;
		members[i] = count - 1;
	}
	return count;
}

/* Puts neighbours into groups, and lists the first port of each. Returns how many. */
static size_t add_groups(json_object *matrix, const struct probe_report *report, uint32_t *groups)
{
	const struct probe_port *ports = report->ports;
	bool by_port = !strcmp(ports[0].host, ports[report->port_count - 1].host);
	size_t size = 1 + (number_members(report, by_port, groups) - 1) / MOST_GROUPS;
	json_object *starts = json_add_array(matrix, "starts");

	json_add(matrix, "by_port", json_object_new_boolean(by_port));
	json_add_number(matrix, "group_size", size);
	for (size_t i = 0; i < report->port_count; i++) {
		groups[i] /= size;
		if (!i || groups[i] != groups[i - 1])
			json_add_number(starts, NULL, i);
	}
	return json_object_array_length(starts);
}

static void add_cells(json_object *matrix, const struct probe_report *report)
{
	const struct probe_result *result = report->result;
	uint32_t *groups = must(calloc(report->port_count, sizeof(*groups)));
	size_t count = add_groups(matrix, report, groups);
	struct probe_pair *cells = must(calloc(count * count, sizeof(*cells)));
	json_object *list = json_add_array(matrix, "cells");

	for (size_t i = 0; i < result->pair_count; i++) {
		const struct probe_pair *pair = &result->pairs[i];
		struct probe_pair *cell = &cells[groups[pair->from] * count + groups[pair->to]];

		cell->from = groups[pair->from];
		cell->to = groups[pair->to];
		cell->sent += pair->sent;
		cell->lost += pair->lost;
	}
	for (size_t i = 0; i < count * count; i++)
		if (cells[i].sent)
			add_counts(list, &cells[i]);
	free(cells);
	free(groups);
}

static int compare_lost(const void *first, const void *second)
{
	const struct probe_pair *a = first, *b = second;

	return (a->lost < b->lost) - (a->lost > b->lost);
}

/* A cell is a sum, in which one bad pair of ports may not show. */
static void add_worst_pairs(json_object *data, const struct probe_result *result)
{
	struct probe_pair *lossy = must(calloc(result->pair_count + 1, sizeof(*lossy)));
	json_object *list = json_add_array(data, "pairs");
	size_t count = 0;

	for (size_t i = 0; i < result->pair_count; i++)
		if (result->pairs[i].lost)
			lossy[count++] = result->pairs[i];
	qsort(lossy, count, sizeof(*lossy), compare_lost);
	for (size_t i = 0; i < count && i < MOST_PAIRS; i++)
		add_counts(list, &lossy[i]);
	json_add_number(data, "lossy_pairs", count);
	free(lossy);
}

void add_matrix(json_object *data, const struct probe_report *report)
{
	if (!report->port_count || !report->result->pair_count)
		return;
	add_cells(json_add_object(data, "matrix"), report);
	add_worst_pairs(data, report->result);
}
