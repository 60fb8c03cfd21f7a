// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "ports.h"

static double rate_of(const struct scope *scope, const char *name, double scale)
{
	const struct hwcnt_value *value = scope_find(scope, name);

	return value && value->flags & HWCNT_VALUE_HAS_RATE ? value->rate * scale : UNKNOWN;
}

static double sum_of_known(double a, double b)
{
	return a < 0 || b < 0 ? fmax(a, b) : a + b;
}

static void fill(struct row *row, const struct row *earlier, double seconds)
{
	const struct scope *scope = &row->scope;
	double link = (double)hwcnt_port_get_rate_bps(scope->port), *numbers = row->numbers;
	double busier, traffic;
	struct hwcnt_value sum;

	numbers[COLUMN_RX] = rate_of(scope, "rx_bytes", 8);
	numbers[COLUMN_TX] = rate_of(scope, "tx_bytes", 8);
	busier = fmax(numbers[COLUMN_RX], numbers[COLUMN_TX]);
	numbers[COLUMN_USE] = link > 0 && busier >= 0 ? busier / link : UNKNOWN;
	numbers[COLUMN_PACKETS] =
		sum_of_known(rate_of(scope, "rx_packets", 1), rate_of(scope, "tx_packets", 1));
	numbers[COLUMN_CONGESTION] =
		scope_sum(scope, SYMPTOM_CONGESTION, &sum) ? (double)sum.value / seconds : UNKNOWN;
	numbers[COLUMN_ERRORS] =
		sum_of_known(scope_sum(scope, SYMPTOM_ERROR, &sum) ? (double)sum.value : UNKNOWN,
			     earlier ? earlier->numbers[COLUMN_ERRORS] : UNKNOWN);
	row->has_new_errors = sum.value;

	/* Some drivers count packets, and no bytes. */
	traffic = busier >= 0 ? busier : numbers[COLUMN_PACKETS];
	if (earlier)
		memcpy(row->trend, earlier->trend + 1, sizeof(row->trend) - sizeof(*row->trend));
	row->trend[TREND_LENGTH - 1] = fmax(traffic, 0);
}

void ports_update(struct ports *ports, struct hwcnt_snapshot *difference)
{
	double seconds = (double)hwcnt_snapshot_get_interval_ns(difference) / NS_PER_SECOND;
	struct row *rows, *row;
	size_t count = 0;

	for_each_scope(scope, difference)
		count += !!scope.port;
	row = rows = must(calloc(count + 1, sizeof(*rows)));
	for_each_scope(scope, difference) {
		if (!scope.port)
			continue;
		row->scope = scope;
		row->name = text_printable(scope_name(&scope).chars);
		fill(row, ports_find(ports, row->name.chars), seconds);
		row++;
	}
	ports_free(ports);
	ports->difference = difference;
	ports->rows = rows;
	ports->count = count;
	ports_sort(ports);
}

/* Names go up, and numbers down. */
static int compare(const void *first, const void *second, void *argument)
{
	const struct row *a = first, *b = second;
	const struct ports *ports = argument;
	double x = a->numbers[ports->order], y = b->numbers[ports->order];
	int order = x != y ? (x < y) - (x > y) : strverscmp(a->name.chars, b->name.chars);

	return ports->reversed ? -order : order;
}

void ports_sort(struct ports *ports)
{
	qsort_r(ports->rows, ports->count, sizeof(*ports->rows), compare, ports);
}

struct row *ports_find(const struct ports *ports, const char *name)
{
	for (size_t i = 0; i < ports->count; i++)
		if (!strcmp(ports->rows[i].name.chars, name))
			return &ports->rows[i];
	return NULL;
}

void ports_free(struct ports *ports)
{
	hwcnt_snapshot_free(ports->difference);
	free(ports->rows);
}
