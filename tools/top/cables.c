// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cables.h"
#include "common/output.h"

/* A port's errors. They outlast its link, which may flap, and its LID. */
struct tally {
	uint64_t guid_and_port[2];
	struct figure errors;
};

static const struct figure unknown = { UNKNOWN, 0 };

static struct figure rate_of(const struct hwcnt_port *port, const char *name, double scale)
{
	const struct hwcnt_value *value =
		port ? hwcnt_values_find(hwcnt_port_get_values(port), name) : NULL;

	if (!value || value->unavailable)
		return unknown;
	return (struct figure){ value->flags & HWCNT_VALUE_HAS_RATE ? scale * value->rate : UNKNOWN,
				value->flags };
}

/* What one end cannot tell, the other has received. */
static struct figure traffic(const struct hwcnt_port *from, const struct hwcnt_port *to)
{
	struct figure sent = rate_of(from, "tx_bytes", 8), received = rate_of(to, "rx_bytes", 8);

	return sent.number < 0 && received.number >= 0 ? received : sent;
}

/* If one of the two is unknown, the result is only a lower bound. */
static struct figure join(struct figure a, struct figure b, double number)
{
	bool is_partial = (a.number < 0) != (b.number < 0);

	return (struct figure){ is_partial || a.number < 0 ? fmax(a.number, b.number) : number,
				a.marks | b.marks | (is_partial ? HWCNT_VALUE_SATURATED : 0) };
}

static int compare_tallies(const void *first, const void *second)
{
	const struct tally *a = first, *b = second;

	return memcmp(a->guid_and_port, b->guid_and_port, sizeof(a->guid_and_port));
}

static struct tally *tally_of(struct cables *cables, const struct scope *scope)
{
	struct tally key = { { hwcnt_device_get_node(scope->device)->guid,
			       hwcnt_port_get_number(scope->port) },
			     unknown };
	struct tally **slot = must(tsearch(&key, &cables->tallies, compare_tallies));

	if (*slot == &key)
		*slot = memcpy(must(malloc(sizeof(key))), &key, sizeof(key));
	return *slot;
}

static struct figure count_errors(struct cables *cables, struct cable *cable, int end)
{
	struct scope scope;
	struct hwcnt_sum sum;
	struct tally *tally;

	if (!cable->ends[end])
		return unknown;
	scope = scope_of_port(cable->ends[end]);
	tally = tally_of(cables, &scope);
	if (!hwcnt_port_sum(scope.port, NULL, HWCNT_SUM_ERRORS, &sum)) {
		tally->errors.marks |= tally->errors.number < 0 ? 0 : HWCNT_VALUE_SATURATED;
		return tally->errors;
	}
	tally->errors.number = fmax(tally->errors.number, 0) + (double)sum.value;
	tally->errors.marks |= sum.flags;
	cable->has_new_errors |= sum.value > 0;
	return tally->errors;
}

static void fill(struct cables *cables, struct cable *cable)
{
	double link = (double)hwcnt_port_get_rate_bps(cable->ends[0]);
	struct figure waits[2], errors[2], *sent = cable->sent;

	for (int i = 0; i < 2; i++) {
		sent[i] = traffic(cable->ends[i], cable->ends[!i]);
		waits[i] = rate_of(cable->ends[i], "tx_wait", 1);
		errors[i] = count_errors(cables, cable, i);
	}
	cable->use = join(sent[0], sent[1], fmax(sent[0].number, sent[1].number));
	cable->use.number = link > 0 && cable->use.number >= 0 ? cable->use.number / link : UNKNOWN;
	cable->wait = join(waits[0], waits[1], fmax(waits[0].number, waits[1].number));
	cable->errors = join(errors[0], errors[1], errors[0].number + errors[1].number);
}

void cables_update(struct cables *cables, struct hwcnt_snapshot *difference)
{
	hwcnt_snapshot_free(cables->difference);
	free(cables->rows);
	cables->difference = difference;
	cables->count = hwcnt_snapshot_get_sweep(difference)->links;
	cables->rows = must(calloc(cables->count + 1, sizeof(*cables->rows)));
	for (size_t i = 0; i < cables->count; i++) {
		const struct hwcnt_port *port = hwcnt_snapshot_get_link(difference, i);

		cables->rows[i] = (struct cable){ { port, hwcnt_port_get_peer(port) }, .index = i };
		fill(cables, &cables->rows[i]);
	}
}

static int descending(double a, double b)
{
	return (a < b) - (a > b);
}

/* Equal rows keep their places from one picture to the next. */
static int by_index(const struct cable *a, const struct cable *b)
{
	return (a->index > b->index) - (a->index < b->index);
}

static int by_trouble(const void *first, const void *second)
{
	const struct cable *a = first, *b = second;

	return descending(fmax(a->errors.number, 0), fmax(b->errors.number, 0)) ?:
		       descending(a->wait.number, b->wait.number)		?:
										  by_index(a, b);
}

static int by_use(const void *first, const void *second)
{
	const struct cable *a = first, *b = second;

	return descending(a->use.number, b->use.number) ?: by_index(a, b);
}

size_t cables_rank_worst(struct cables *cables)
{
	const struct cable *rows = cables->rows;
	size_t count = 0;

	qsort(cables->rows, cables->count, sizeof(*rows), by_trouble);
	while (count < cables->count &&
	       (rows[count].errors.number > 0 || rows[count].wait.number > 0))
		count++;
	return count;
}

size_t cables_rank_busiest(struct cables *cables)
{
	qsort(cables->rows, cables->count, sizeof(*cables->rows), by_use);
	return cables->count;
}

void cables_free(struct cables *cables)
{
	tdestroy(cables->tallies, free);
	hwcnt_snapshot_free(cables->difference);
	free(cables->rows);
}
