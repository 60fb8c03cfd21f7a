// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "ports.h"
#include "reading/listing.h"

/* Adds the counter's marks to the column's. */
static double rate_of(struct row *row, enum column column, const char *name)
{
	const struct hwcnt_value *value = scope_find(&row->scope, name);

	row->marks[column] |= value ? value->flags : 0;
	return value && value->flags & HWCNT_VALUE_HAS_RATE ? value->rate : UNKNOWN;
}

static double sum_of_known(double a, double b)
{
	return a < 0 || b < 0 ? fmax(a, b) : a + b;
}

/* @growth is UNKNOWN if the port has no such counter. */
static void accumulate(struct row *row, const struct row *earlier, enum column column,
		       double growth)
{
	row->numbers[column] = sum_of_known(growth, earlier ? earlier->numbers[column] : UNKNOWN);
	row->marks[column] |= earlier ? earlier->marks[column] : 0;
}

static void fill_trouble(struct row *row, const struct row *earlier, double seconds)
{
	const struct hwcnt_value *failed = scope_find(&row->scope, "requester_errors");
	struct hwcnt_sum sum;
	bool has_sum = hwcnt_port_sum(row->scope.port, NULL, HWCNT_SUM_CONGESTION, &sum);

	row->numbers[COLUMN_CONGESTION] = has_sum ? (double)sum.value / seconds : UNKNOWN;
	row->marks[COLUMN_CONGESTION] = sum.flags;
	has_sum = hwcnt_port_sum(row->scope.port, NULL, HWCNT_SUM_ERRORS, &sum);
	row->marks[COLUMN_ERRORS] = sum.flags;
	row->has_new_errors = sum.value;
	accumulate(row, earlier, COLUMN_ERRORS, has_sum ? (double)sum.value : UNKNOWN);
	accumulate(row, earlier, COLUMN_FAILED_WORK, failed ? (double)failed->value : UNKNOWN);
	row->numbers[COLUMN_WAIT] = rate_of(row, COLUMN_WAIT, "tx_wait");
	row->numbers[COLUMN_ADAPTIVE] = rate_of(row, COLUMN_ADAPTIVE, "adaptive_retransmits");
}

static void fill(struct row *row, const struct row *earlier, double seconds)
{
	double link = (double)hwcnt_port_get_rate_bps(row->scope.port), *numbers = row->numbers;
	double busier, traffic;

	numbers[COLUMN_RX] = fmax(8 * rate_of(row, COLUMN_RX, "rx_bytes"), UNKNOWN);
	numbers[COLUMN_TX] = fmax(8 * rate_of(row, COLUMN_TX, "tx_bytes"), UNKNOWN);
	busier = fmax(numbers[COLUMN_RX], numbers[COLUMN_TX]);
	numbers[COLUMN_USE] = link > 0 && busier >= 0 ? busier / link : UNKNOWN;
	row->marks[COLUMN_USE] = row->marks[COLUMN_RX] | row->marks[COLUMN_TX];
	numbers[COLUMN_PACKETS] = sum_of_known(rate_of(row, COLUMN_PACKETS, "rx_packets"),
					       rate_of(row, COLUMN_PACKETS, "tx_packets"));
	fill_trouble(row, earlier, seconds);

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

bool ports_have_column(const struct ports *ports, enum column column)
{
	for (size_t i = 0; i < ports->count; i++)
		if (ports->rows[i].numbers[column] >= 0 || ports->rows[i].marks[column])
			return true;
	return column <= COLUMN_ERRORS;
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
