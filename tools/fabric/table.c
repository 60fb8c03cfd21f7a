// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "common/output.h"
#include "common/text.h"
#include "fabric_options/fabric_options.h"
#include "table.h"

#define AT_LEAST (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)

static void add_name(struct table *table, const struct hwcnt_port *end)
{
	if (end)
		table_add(table, "%s", fabric_end_name(end).chars);
	else
		table_add(table, "?");
}

static void add_sent(struct table *table, const struct hwcnt_port *end, bool has_rates)
{
	const struct hwcnt_value *sent =
		end ? hwcnt_values_find(hwcnt_port_get_values(end), "tx_bytes") : NULL;

	if (!sent || sent->unavailable || (has_rates && !(sent->flags & HWCNT_VALUE_HAS_RATE)))
		table_add(table, "-");
	else if (has_rates)
		table_add(table, "%sb/s", text_scaled(8 * sent->rate).chars);
	else
		table_add(table, "%sB%s", text_scaled((double)sent->value).chars,
			  sent->flags & AT_LEAST ? "+" : "");
}

static void add_errors(struct table *table, const struct hwcnt_port *end)
{
	struct hwcnt_sum sum;

	if (end && hwcnt_port_sum(end, NULL, HWCNT_SUM_ERRORS, &sum))
		table_add(table, "%" PRIu64 "%s", sum.value, sum.flags & AT_LEAST ? "+" : "");
	else
		table_add(table, "-");
}

void print_cables(const struct hwcnt_snapshot *sweep, bool has_rates)
{
	struct table table =
		table_create((const char *[]){ "A", "B", "STATE", ">WIDTH", ">RATE", ">A SENT",
					       ">B SENT", ">A ERRORS", ">B ERRORS", NULL });
	const struct hwcnt_port *a, *b;

	for (size_t i = 0; (a = hwcnt_snapshot_get_link(sweep, i)); i++) {
		b = hwcnt_port_get_peer(a);
		add_name(&table, a);
		add_name(&table, b);
		table_add(&table, "%s", hwcnt_port_get_state(a) ?: "-");
		if (hwcnt_port_get_rate_bps(a)) {
			table_add(&table, "%uX", hwcnt_port_get_width(a));
			table_add(&table, "%g Gb/s", (double)hwcnt_port_get_rate_bps(a) / 1e9);
		} else {
			table_add(&table, "-");
			table_add(&table, "-");
		}
		add_sent(&table, a, has_rates);
		add_sent(&table, b, has_rates);
		add_errors(&table, a);
		add_errors(&table, b);
	}
	table_print(&table);
}
