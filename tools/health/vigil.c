// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "config/config.h"
#include "vigil.h"

bool read_policy(struct hwcnt_policy *policy, const char *path, bool may_be_absent)
{
	FILE *file = fopen(path, "re");
	struct section *sections;
	bool is_sound, may_have_export;

	if (!file && errno == ENOENT && may_be_absent)
		return true;
	if (!file) {
		warn("%s", text_printable(path).chars);
		return false;
	}
	is_sound = config_read_partly(file, path, &sections, &may_have_export);
	fclose(file);
	config_fill_policy(sections, policy);
	config_free(sections);
	return is_sound;
}

void vigil_start_with(struct vigil *vigil, struct reading *reading, const struct section *sections)
{
	*vigil = (struct vigil){
		.policy = must(hwcnt_policy_new()),
		.flags = *reading->device_globs || reading->excludes ? HWCNT_CHECK_SELECTION : 0,
	};
	vigil->monitor = must(hwcnt_monitor_new(vigil->policy, vigil->flags));
	reading_add_origin(reading, HWCNT_FROM_HARDWARE);
	config_fill_policy(sections, vigil->policy);
}

bool vigil_start(struct vigil *vigil, struct reading *reading, const char *path)
{
	vigil_start_with(vigil, reading, NULL);
	if (path)
		return read_policy(vigil->policy, path, false);
	return reading->sysfs || read_policy(vigil->policy, CONFIG_PATH, true);
}

void require_judged(int error)
{
	if (error == -ERANGE)
		errx(EXIT_FAILURE, "the earlier snapshot has a later time than this host's clock");
	if (error == -EINVAL)
		errx(EXIT_FAILURE,
		     "a difference is no snapshot; save one with 'hwcnt show --json'");
	if (error == -EXDEV)
		errx(EXIT_FAILURE, "a fabric's sweep and a host's snapshot cannot be compared");
	if (error)
		errx(EXIT_FAILURE, "cannot judge the ports: %s", strerror(-error));
}

void vigil_keep(struct vigil *vigil, struct hwcnt_snapshot *snapshot)
{
	require_judged(hwcnt_monitor_keep(vigil->monitor, snapshot));
}

struct hwcnt_findings *vigil_judge(const struct vigil *vigil, const struct hwcnt_snapshot *now)
{
	struct hwcnt_findings *findings = NULL;

	require_judged(hwcnt_monitor_check(vigil->monitor, now, &findings));
	return findings;
}

void vigil_finish(struct vigil *vigil)
{
	hwcnt_monitor_free(vigil->monitor);
	hwcnt_policy_free(vigil->policy);
}
