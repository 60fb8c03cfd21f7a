// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "config/config.h"
#include "monitor.h"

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

void monitor_start_with(struct monitor *monitor, struct reading *reading,
			const struct section *sections)
{
	*monitor = (struct monitor){
		.policy = must(hwcnt_policy_new()),
		.flags = *reading->device_globs || reading->excludes ? HWCNT_CHECK_SELECTION : 0,
	};
	monitor->history = must(hwcnt_monitor_new(monitor->policy, monitor->flags));
	reading_add_origin(reading, HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP);
	config_fill_policy(sections, monitor->policy);
}

bool monitor_start(struct monitor *monitor, struct reading *reading, const char *path)
{
	monitor_start_with(monitor, reading, NULL);
	if (path)
		return read_policy(monitor->policy, path, false);
	return reading->sysfs || read_policy(monitor->policy, CONFIG_PATH, true);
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

void monitor_keep(struct monitor *monitor, struct hwcnt_snapshot *snapshot)
{
	require_judged(hwcnt_monitor_keep(monitor->history, snapshot));
}

struct hwcnt_findings *monitor_judge(const struct monitor *monitor,
				     const struct hwcnt_snapshot *now)
{
	struct hwcnt_findings *findings = NULL;

	require_judged(hwcnt_monitor_check(monitor->history, now, &findings));
	return findings;
}

void monitor_finish(struct monitor *monitor)
{
	hwcnt_monitor_free(monitor->history);
	hwcnt_policy_free(monitor->policy);
}
