// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "common/output.h"
#include "listing.h"

#define US_PER_SECOND 1e6

bool listing_wants(const struct reading *reading, const struct hwcnt_value *value)
{
	if (value->flags & HWCNT_VALUE_ABSENT)
		return false;
	if (is_unreadable_part(value) || reading->raw)
		return true;
	if (*reading->counter_globs)
		return !(value->flags & HWCNT_VALUE_INDIRECT);
	return !(value->flags & (HWCNT_VALUE_SOURCE | HWCNT_VALUE_UNFILLED));
}

const char *unit_of(const struct hwcnt_value *value)
{
	const struct hwcnt_definition *definition = definition_of(value);

	return definition ? definition->unit : "";
}

const char *note_of(const struct hwcnt_value *value)
{
	bool is_approximate = value->flags & HWCNT_VALUE_APPROXIMATE;

	if (value->unavailable)
		return value->unavailable;
	if (value->flags & HWCNT_VALUE_UNFILLED)
		return "never filled";
	if (value->flags & HWCNT_VALUE_SATURATED)
		return is_approximate ? "saturated, approximate" : "saturated";
	if (value->flags & HWCNT_VALUE_IN_DOUBT)
		return "may have been reset";
	if (value->flags & HWCNT_VALUE_RESET)
		return is_approximate ? "since a reset, approximate" : "since a reset";
	if (value->flags & HWCNT_VALUE_GAUGE)
		return "a level";
	if (value->flags & HWCNT_VALUE_UNKNOWN)
		return "unknown meaning";
	return is_approximate ? "approximate" : "";
}

struct text note_with_share(const struct hwcnt_value *value)
{
	const char *note = note_of(value);

	if (!(value->flags & HWCNT_VALUE_HAS_RATE) || strcmp(unit_of(value), "microseconds") != 0)
		return text_format("%s", note);
	return text_format("%.3g%% of the time%s%s", 100 * value->rate / US_PER_SECOND,
			   *note ? ", " : "", note);
}

struct text marked(double number, uint32_t flags)
{
	struct text text = text_format(
		"%s%s%s%s%s", flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET) ? ">" : "",
		flags & HWCNT_VALUE_APPROXIMATE && number >= 0 ? "~" : "",
		number >= 0 ? text_scaled(number).chars : "",
		flags & HWCNT_VALUE_OTHER_ERROR ? "+" : "", flags & HWCNT_VALUE_UNKNOWN ? "?" : "");

	return *text.chars ? text : text_format("-");
}

static void add_row(struct table *table, const struct scope *scope, const struct hwcnt_value *value,
		    bool with_rate)
{
	table_add(table, "%s", scope_name(scope).chars);
	table_add(table, "%s", value->name);
	if (value->unavailable)
		table_add(table, "unavailable");
	else if (value->flags & HWCNT_VALUE_IN_DOUBT)
		table_add(table, "%" PRIu64 " to %" PRIu64, value->value, value->reading);
	else
		table_add_number(table, value->value);
	if (with_rate)
		table_add(table, "%s",
			  value->flags & HWCNT_VALUE_HAS_RATE ? text_scaled(value->rate).chars :
								"-");
	table_add(table, "%s", unit_of(value));
	table_add(table, "%s", note_with_share(value).chars);
	if (value->value && (is_error_counter(value) || value->flags & HWCNT_VALUE_OTHER_ERROR))
		table_highlight(table);
}

void list_values(const struct reading *reading, const struct hwcnt_snapshot *snapshot)
{
	struct table table =
		table_create((const char *[]){ "PORT", "COUNTER", ">VALUE", "UNIT", "NOTE", NULL });

	for_each_scope(scope, snapshot)
		for_each_value(value, scope.values)
			if (listing_wants(reading, value))
				add_row(&table, &scope, value, false);
	table_print(&table);
}

/* A counter that is stuck or unreadable may have changed, so it is never passed over. */
static bool is_news(const struct hwcnt_value *value)
{
	return value->unavailable || value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET) ||
	       (value->value && !(value->flags & HWCNT_VALUE_GAUGE));
}

static struct text change_place(const struct hwcnt_snapshot *difference,
				const struct hwcnt_change *change)
{
	struct scope scope = {};

	if (change->device)
		scope.device = hwcnt_snapshot_find_device(difference, change->device);
	if (!scope.device)
		return text_format("host");
	scope.port = hwcnt_device_find_port(scope.device, change->port);
	return scope_name(&scope);
}

static void list_other_changes(const struct hwcnt_snapshot *difference, FILE *stream)
{
	struct table table =
		table_create((const char *[]){ "PORT", "CHANGED", "FROM", "TO", NULL });
	const struct hwcnt_change *change;

	for (size_t i = 0; (change = hwcnt_snapshot_get_change(difference, i)); i++) {
		table_add(&table, "%s", change_place(difference, change).chars);
		table_add(&table, "%s", change->name);
		table_add(&table, "%s", change->before);
		table_add(&table, "%s", change->after);
	}
	table_print_to(&table, stream);
}

void list_changes(const struct reading *reading, const struct hwcnt_snapshot *difference,
		  FILE *stream)
{
	struct table table = table_create((const char *[]){ "PORT", "COUNTER", ">CHANGE",
							    ">PER SECOND", "UNIT", "NOTE", NULL });
	bool has_other_changes = hwcnt_snapshot_get_change(difference, 0);
	bool all = reading->all || *reading->counter_globs;

	for_each_scope(scope, difference)
		for_each_value(value, scope.values)
			if (listing_wants(reading, value) && (all || is_news(value)))
				add_row(&table, &scope, value, true);
	list_other_changes(difference, stream);
	if (table.cells && has_other_changes)
		putc('\n', stream);
	if (!table.cells && !has_other_changes)
		fputs("No counter changed.\n", stream);
	table_print_to(&table, stream);
}
