// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "port_settings.h"
#include "reading/cc_settings.h"
#include "reading/workloads.h"

/* An optional counter that is not as the section wants it. */
struct change {
	struct text name;
	bool on;
};

struct comparison {
	const struct section *section;
	bool is_offered[CONFIG_MAX_OPTIONAL];
	struct change *changes;
	size_t change_count;
};

static bool complain(const char *path, int line, const struct scope *scope, const char *cause)
{
	warnx("%s:%d: %s: %s", path, line, text_printable(scope_name(scope).chars).chars,
	      text_printable(cause).chars);
	return false;
}

static void note_counter(const char *name, bool is_on, void *argument)
{
	struct comparison *comparison = argument;
	bool is_wanted = false;

	for (size_t i = 0; comparison->section->optional[i]; i++)
		if (!strcasecmp(comparison->section->optional[i], name))
			is_wanted = comparison->is_offered[i] = true;
	if (is_on == is_wanted)
		return;
	comparison->changes = must(reallocarray(comparison->changes, comparison->change_count + 1,
						sizeof(struct change)));
	comparison->changes[comparison->change_count++] =
		(struct change){ text_format("%s", name), is_wanted };
}

static bool compare_counters(const char *path, const struct scope *scope,
			     struct comparison *comparison)
{
	const struct section *section = comparison->section;
	int error = section->optional_line ?
			    hwcnt_port_list_optional(scope->port, note_counter, comparison) :
			    0;

	if (error)
		return complain(path, section->optional_line, scope,
				text_format("cannot list optional counters: %s",
					    optional_counter_error(error))
					.chars);
	for (size_t i = 0; section->optional[i]; i++)
		if (!comparison->is_offered[i])
			return complain(
				path, section->optional_line, scope,
				text_format("no optional counter '%s'", section->optional[i])
					.chars);
	return true;
}

bool port_settings_check(const char *path, const struct section *section, const struct scope *scope)
{
	struct comparison comparison = { .section = section };
	char cause[HWCNT_CAUSE_SIZE];
	uint64_t value;
	bool fits;

	for (size_t i = 0; hwcnt_cc_parameter_get(i); i++) {
		int line = section->parameter_lines[i] ? section->parameter_lines[i] :
							 section->preset_line;
		int error = line ? hwcnt_port_get_cc(scope->port, hwcnt_cc_parameter_get(i)->name,
						     &value, cause) :
				   0;

		/*
		 * A preset passes over what a card lacks. A lack of privilege is not the file's
		 * fault.
		 */
		if (error == -EOPNOTSUPP || (error == -ENOENT && section->parameter_lines[i]))
			return complain(path, line, scope, cause);
	}
	fits = compare_counters(path, scope, &comparison);
	free(comparison.changes);
	return fits;
}

static bool set_parameters(const char *path, const struct section *section,
			   const struct scope *scope)
{
	struct hwcnt_cc_setting *settings = must(calloc(count_parameters(), sizeof(*settings)));
	char cause[HWCNT_CAUSE_SIZE];
	size_t count = 0;
	uint64_t value;
	int error;

	for (size_t i = 0; hwcnt_cc_parameter_get(i); i++) {
		const struct hwcnt_cc_parameter *parameter = hwcnt_cc_parameter_get(i);

		if (section->parameter_lines[i])
			settings[count++] = (struct hwcnt_cc_setting){ parameter->name,
								       section->parameters[i] };
		else if (section->preset_line && !parameter->is_switch &&
			 hwcnt_port_get_cc(scope->port, parameter->name, &value, cause) != -ENOENT)
			settings[count++] =
				(struct hwcnt_cc_setting){ parameter->name,
							   parameter->presets[section->preset] };
	}
	error = count ? hwcnt_port_set_cc(scope->port, settings, count, cause) : 0;
	free(settings);
	return !error || complain(path, section->line, scope, cause);
}

static bool switch_counters(const char *path, const struct scope *scope,
			    const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->change_count; i++) {
		const struct change *change = &comparison->changes[i];
		int error = hwcnt_port_switch_optional(scope->port, change->name.chars, change->on);

		if (error)
			return complain(path, comparison->section->optional_line, scope,
					text_format("cannot switch %s: %s", change->name.chars,
						    optional_counter_error(error))
						.chars);
	}
	return true;
}

/* A glob may well match other vendors' devices too, so their lack of sets is no fault. */
static bool switch_sets(const char *path, const struct section *section, const struct scope *scope)
{
	int error = section->sets_line ?
			    hwcnt_port_switch_process_sets(scope->port, section->has_process_sets) :
			    0;

	if (error)
		complain(path, section->sets_line, scope, sets_failure(error).chars);
	return !error || error == -EOPNOTSUPP;
}

bool port_settings_apply(const char *path, const struct section *section, const struct scope *scope)
{
	struct comparison comparison = { .section = section };
	bool switched = compare_counters(path, scope, &comparison) &&
			switch_counters(path, scope, &comparison);

	free(comparison.changes);
	return switched && set_parameters(path, section, scope) &&
	       switch_sets(path, section, scope);
}
