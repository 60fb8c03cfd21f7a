/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges one reader's snapshots as they come, by the configuration's policy. */
#ifndef HWCNT_VIGIL_H
#define HWCNT_VIGIL_H

#include "reading/reading.h"

/* clang-format off */
#define CONFIG_OPTION(value) { "config", required_argument, NULL, value }
#define CONFIG_USAGE "      --config FILE    what is expected; the default is /etc/hwcnt/hwcnt.conf\n"
/* clang-format on */

struct section;

struct vigil {
	struct hwcnt_policy *policy;
	unsigned int flags; /* for hwcnt_check() */
	struct hwcnt_monitor *monitor;
};

/* Adds a configuration's right lines to @policy. Reports each wrong one, and then returns false. */
bool read_policy(struct hwcnt_policy *policy, const char *path, bool may_be_absent);
/* Exits with the cause if @error, which is of hwcnt_check(), is not 0. */
void require_judged(int error);

/*
 * Before @reading has taken a snapshot. Without @path it reads the host's own configuration, if
 * there is one and this host is being read. Returns as read_policy() does.
 */
bool vigil_start(struct vigil *vigil, struct reading *reading, const char *path);
/* The same, for a caller that has read the configuration itself. */
void vigil_start_with(struct vigil *vigil, struct reading *reading, const struct section *sections);
/* Takes @snapshot over, once the caller has done with it. */
void vigil_keep(struct vigil *vigil, struct hwcnt_snapshot *snapshot);
/* @now is later than all that were kept. */
struct hwcnt_findings *vigil_judge(const struct vigil *vigil, const struct hwcnt_snapshot *now);
void vigil_finish(struct vigil *vigil);

#endif
