/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges one reader's snapshots as they come, by the configuration's policy. */
#ifndef HWCNT_MONITOR_H
#define HWCNT_MONITOR_H

#include "reading/reading.h"

/* clang-format off */
#define CONFIG_OPTION(value) { "config", required_argument, NULL, value }
#define CONFIG_USAGE "      --config FILE    what is expected; the default is /etc/hwcnt/hwcnt.conf\n"
/* clang-format on */

struct section;

struct monitor {
	struct hwcnt_policy *policy;
	unsigned int flags; /* for hwcnt_check() */
	struct hwcnt_monitor *history;
};

/* Adds a configuration's right lines to @policy. Reports each wrong one, and then returns false. */
bool read_policy(struct hwcnt_policy *policy, const char *path, bool may_be_absent);
/* Exits with the cause if @error, which is of hwcnt_check(), is not 0. */
void require_judged(int error);

/*
 * Before @reading has taken a snapshot. Without @path it reads the host's own configuration, if
 * there is one and this host is being read. Returns as read_policy() does.
 */
bool monitor_start(struct monitor *monitor, struct reading *reading, const char *path);
/* The same, for a caller that has read the configuration itself. */
void monitor_start_with(struct monitor *monitor, struct reading *reading,
			const struct section *sections);
/* Takes @snapshot over, once the caller has done with it. */
void monitor_keep(struct monitor *monitor, struct hwcnt_snapshot *snapshot);
/* @now is later than all that were kept. */
struct hwcnt_findings *monitor_judge(const struct monitor *monitor,
				     const struct hwcnt_snapshot *now);
void monitor_finish(struct monitor *monitor);

#endif
