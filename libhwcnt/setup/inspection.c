// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glob.h>
#include <stdarg.h>
#include <unistd.h>

#include "findings/findings.h"
#include "inspection.h"

#define TEXT_SIZE 512

void record(const struct inspection *inspection, const char *check, enum outcome outcome,
	    const char *advice, const char *format, ...)
{
	enum kind kind = KIND_device_unusable;
	char text[TEXT_SIZE];
	struct hwcnt_finding draft = {
		.severity = HWCNT_CRITICAL,
		.cause = "host",
		.text = text,
		.advice = advice,
		.port = HWCNT_NO_PORT,
		/* Findings with one place would be folded, and each of these has its own cure. */
		.place = check,
	};
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (outcome == PASSED)
		draft.severity = HWCNT_NOTE;
	if (outcome == WARNING) {
		draft.severity = HWCNT_WARNING;
		kind = KIND_mistaken_for_card;
	}

	if (inspection->setup->visit)
		inspection->setup->visit(&draft, inspection->setup->argument);
	if (outcome == WARNING || outcome == PROBLEM)
		findings_add(inspection->findings, &draft, kind, 0);
}

bool device_is_hwcnt(const struct hwcnt_device *device)
{
	return !strcmp(hwcnt_device_get_driver(device), "hwcnt");
}

const char *sysfs_path(const struct inspection *inspection, const char *file, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", inspection->snapshot->sysfs, file);
	return path;
}

bool is_module_loaded(const struct inspection *inspection, const char *module)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/module/%s", inspection->snapshot->sysfs, module);
	return !access(path, F_OK);
}

static bool find_line(const char *pattern, const char *wanted, bool is_whole)
{
	bool found = false;
	char line[4096];
	glob_t files;

	if (glob(pattern, 0, NULL, &files))
		return false;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "re");

		while (file && fgets(line, sizeof(line), file)) {
			line[strcspn(line, "\n")] = '\0';
			found |= is_whole ? !strcmp(line, wanted) :
					    *line != '#' && strstr(line, wanted);
		}
		if (file)
			fclose(file);
	}
	globfree(&files);
	return found;
}

bool has_line(const char *pattern, const char *wanted)
{
	return find_line(pattern, wanted, true);
}

bool has_line_with(const char *pattern, const char *wanted)
{
	return find_line(pattern, wanted, false);
}
