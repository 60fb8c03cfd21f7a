// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <string.h>

#include "port_settings.h"

struct survey {
	const struct section *section;
	bool is_offered[CONFIG_MAX_OPTIONAL];
	/* The counters that are not as the section wants them. */
	struct text wrong[CONFIG_MAX_OPTIONAL];
	bool should_be_on[CONFIG_MAX_OPTIONAL];
	size_t wrong_count;
};

static bool complain(const char *path, int line, const struct place *place, const char *cause)
{
	warnx("%s:%d: %s: %s", path, line, text_printable(place_name(place).chars).chars,
	      text_printable(cause).chars);
	return false;
}

static void note_counter(const char *name, bool is_on, void *argument)
{
	struct survey *survey = argument;
	bool is_wanted = false;

	for (size_t i = 0; survey->section->optional[i]; i++)
		if (!strcasecmp(survey->section->optional[i], name))
			is_wanted = survey->is_offered[i] = true;
	if (is_on != is_wanted && survey->wrong_count < CONFIG_MAX_OPTIONAL) {
		survey->wrong[survey->wrong_count] = text_format("%s", name);
		survey->should_be_on[survey->wrong_count++] = is_wanted;
	}
}

static bool survey_counters(const char *path, const struct place *place, struct survey *survey)
{
	const struct section *section = survey->section;
	int error = section->optional_line ?
			    hwcnt_port_list_optional(place->port, note_counter, survey) :
			    0;

	if (error)
		return complain(
			path, section->optional_line, place,
			text_format("cannot list optional counters: %s", strerror(-error)).chars);
	for (size_t i = 0; section->optional[i]; i++)
		if (!survey->is_offered[i])
			return complain(
				path, section->optional_line, place,
				text_format("no optional counter '%s'", section->optional[i])
					.chars);
	return true;
}

bool port_settings_check(const char *path, const struct section *section, const struct place *place)
{
	struct survey survey = { .section = section };
	char cause[HWCNT_CAUSE_SIZE];
	uint64_t value;

	for (size_t i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++) {
		int line = section->parameter_lines[i] ? section->parameter_lines[i] :
							 section->preset_line;
		int error = line ? hwcnt_port_get_cc(place->port, hwcnt_cc_parameter_get(i)->name,
						     &value, cause) :
				   0;

		/* A preset passes over what a card lacks. A lack of privilege is not the file's
		 * fault. */
		if (error == -EOPNOTSUPP || (error == -ENOENT && section->parameter_lines[i]))
			return complain(path, line, place, cause);
	}
	return survey_counters(path, place, &survey);
}

static bool set_parameters(const char *path, const struct section *section,
			   const struct place *place)
{
	struct hwcnt_cc_setting settings[HWCNT_CC_PARAMETER_COUNT];
	char cause[HWCNT_CAUSE_SIZE];
	size_t count = 0;
	uint64_t value;

	for (size_t i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++) {
		const struct hwcnt_cc_parameter *parameter = hwcnt_cc_parameter_get(i);

		if (section->parameter_lines[i])
			settings[count++] = (struct hwcnt_cc_setting){ parameter->name,
								       section->parameters[i] };
		else if (section->preset_line && !parameter->is_switch &&
			 hwcnt_port_get_cc(place->port, parameter->name, &value, cause) != -ENOENT)
			settings[count++] =
				(struct hwcnt_cc_setting){ parameter->name,
							   parameter->presets[section->preset] };
	}
	return !count || !hwcnt_port_set_cc(place->port, settings, count, cause) ||
	       complain(path, section->line, place, cause);
}

bool port_settings_apply(const char *path, const struct section *section, const struct place *place)
{
	struct survey survey = { .section = section };

	if (!survey_counters(path, place, &survey))
		return false;
	for (size_t i = 0; i < survey.wrong_count; i++) {
		int error = hwcnt_port_switch_optional(place->port, survey.wrong[i].chars,
						       survey.should_be_on[i]);

		if (error)
			return complain(path, section->optional_line, place,
					text_format("cannot switch %s: %s", survey.wrong[i].chars,
						    error == -EPERM ? "that needs CAP_NET_ADMIN" :
								      strerror(-error))
						.chars);
	}
	return set_parameters(path, section, place);
}
