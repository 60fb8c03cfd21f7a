// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "common/output.h"
#include "common/text.h"
#include "survey/namesakes.h"
#include "table.h"

#define AT_LEAST (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)

static void add_name(struct table *table, const struct namesakes *namesakes,
		     const struct hwcnt_port *end)
{
	if (end)
		table_add(table, "%s", namesakes_end(namesakes, end).chars);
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
	const struct hwcnt_value *value;
	uint32_t flags = 0;
	uint64_t sum = 0;
	bool is_known = false;

	for (size_t i = 0; end && (value = hwcnt_values_get(hwcnt_port_get_values(end), i)); i++) {
		const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);

		if (!definition || definition->group != HWCNT_GROUP_LINK_ERRORS ||
		    value->unavailable)
			continue;
		if (__builtin_add_overflow(sum, value->value, &sum))
			sum = UINT64_MAX;
		flags |= value->flags;
		is_known = true;
	}
	if (is_known)
		table_add(table, "%" PRIu64 "%s", sum, flags & AT_LEAST ? "+" : "");
	else
		table_add(table, "-");
}

void print_cables(const struct hwcnt_snapshot *sweep, bool has_rates)
{
	struct table table =
		table_create((const char *[]){ "A", "B", "STATE", ">WIDTH", ">RATE", ">A SENT",
					       ">B SENT", ">A ERRORS", ">B ERRORS", NULL });
	struct namesakes namesakes = namesakes_find(sweep);
	const struct hwcnt_port *a, *b;

	for (size_t i = 0; (a = hwcnt_snapshot_get_link(sweep, i)); i++) {
		b = hwcnt_port_get_peer(a);
		add_name(&table, &namesakes, a);
		add_name(&table, &namesakes, b);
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
	namesakes_free(&namesakes);
}
