/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Notices that the kernel has removed a QP's device, as drivers do to recover from a fatal error.
 * A program that only polls sees nothing of that: its CQs just stay empty.
 */
#ifndef HWCNT_COLLECTOR_DEVICES_H
#define HWCNT_COLLECTOR_DEVICES_H

#include "records/clock.h"
#include "records/records.h"

#define MOST_DEVICES 256

struct devices {
	struct watched_device {
		char name[DEVICE_NAME_SIZE];
		int fd; /* of a file in sysfs, or -1 until the next check */
		uint64_t last_seen;
		uint64_t removed; /* when that was noticed, or 0 */
	} all[MOST_DEVICES];
	size_t count;
};

void devices_check(struct devices *devices, enum record_clock clock);
/* @record is of a QP that is known to have existed after the last devices_check(). */
void devices_note_qp(struct devices *devices, struct qp_record *record);
void devices_close(struct devices *devices);

#endif
