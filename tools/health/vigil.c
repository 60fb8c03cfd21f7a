// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "common/ticker.h"
#include "config/config.h"
#include "vigil.h"

#define WINDOW_NS (300 * NS_PER_SECOND)

bool read_policy(struct hwcnt_policy *policy, const char *path, bool may_be_absent)
{
	FILE *file = fopen(path, "re");
	struct section *sections;
	bool is_sound;

	if (!file && errno == ENOENT && may_be_absent)
		return true;
	if (!file) {
		warn("%s", text_printable(path).chars);
		return false;
	}
	is_sound = config_read(file, path, &sections);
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
	reading_add_origin(reading, HWCNT_FROM_HARDWARE);
	config_fill_policy(sections, vigil->policy);
}

void vigil_start(struct vigil *vigil, struct reading *reading, const char *path, bool is_strict)
{
	vigil_start_with(vigil, reading, NULL);
	if ((!path && reading->sysfs) || read_policy(vigil->policy, path ?: CONFIG_PATH, !path))
		return;
	if (path || is_strict)
		exit(EXIT_FAILURE);
	warnx("findings go by the defaults");
}

void vigil_keep(struct vigil *vigil, struct hwcnt_snapshot *snapshot)
{
	uint64_t now_ns = monotonic_ns();

	if (vigil->first && now_ns - vigil->newer_ns < WINDOW_NS) {
		hwcnt_snapshot_free(snapshot);
		return;
	}
	vigil->newer_ns = now_ns;
	if (!vigil->first) {
		vigil->first = snapshot;
		return;
	}
	hwcnt_snapshot_free(vigil->older);
	vigil->older = vigil->newer;
	vigil->newer = snapshot;
}

struct hwcnt_findings *vigil_judge(const struct vigil *vigil, const struct hwcnt_snapshot *now)
{
	struct hwcnt_findings *findings;
	int error = hwcnt_check(vigil->policy, vigil->first, vigil->older ?: vigil->first, now,
				vigil->flags, &findings);

	if (error == -ERANGE)
		errx(EXIT_FAILURE, "the earlier snapshot has a later time than this host's clock");
	if (error == -EINVAL)
		errx(EXIT_FAILURE,
		     "a difference is no snapshot; save one with 'hwcnt show --json'");
	if (error == -EXDEV)
		errx(EXIT_FAILURE, "a fabric's sweep and a host's snapshot cannot be compared");
	if (error)
		errx(EXIT_FAILURE, "cannot judge the ports: %s", strerror(-error));
	return findings;
}

void vigil_finish(struct vigil *vigil)
{
	hwcnt_snapshot_free(vigil->first);
	hwcnt_snapshot_free(vigil->older);
	hwcnt_snapshot_free(vigil->newer);
	hwcnt_policy_free(vigil->policy);
}
