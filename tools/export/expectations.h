/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Carries what the exporter expects of a host over its restart, and follows 'check --accept'. */
#ifndef HWCNT_EXPORT_EXPECTATIONS_H
#define HWCNT_EXPORT_EXPECTATIONS_H

#include "health/monitor.h"

struct expectations {
	bool are_loaded;
	uint64_t accepted; /* the number of the last acceptance */
	struct hwcnt_snapshot *seen; /* the best since then that the store was offered */
};

/* Before @now is judged. */
void expectations_update(struct expectations *expectations, const struct reading *reading,
			 struct monitor *monitor, const struct hwcnt_snapshot *now);
void expectations_finish(struct expectations *expectations);

#endif
