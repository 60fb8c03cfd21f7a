// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "devices.h"
#include "util/phrase.h"

/* An open file of sysfs follows a new name, and fails even if the device has come back. */
static void check(struct watched_device *device, enum record_clock clock)
{
	uint64_t before = read_ticks(clock);
	char unused;

	if (pread(device->fd, &unused, 1, 0) >= 0) {
		device->last_seen = before;
	} else if (errno == ENODEV) {
		device->removed = read_ticks(clock);
		close(device->fd);
		device->fd = -1;
	}
}

void devices_check(struct devices *devices, enum record_clock clock)
{
	size_t kept = 0;

	for (size_t i = 0; i < devices->count; i++) {
		if (devices->all[i].fd < 0)
			continue;
		devices->all[kept] = devices->all[i];
		check(&devices->all[kept++], clock);
	}
	devices->count = kept;
}

/* The program can write to @shared_name, so it may have no end, or lead elsewhere. */
static const struct watched_device *find_or_watch(struct devices *devices, const char *shared_name)
{
	struct watched_device added = { .fd = -1 };

	memcpy(added.name, shared_name, sizeof(added.name) - 1);
	for (size_t i = 0; i < devices->count; i++)
		if (!strcmp(devices->all[i].name, added.name))
			return &devices->all[i];
	if (devices->count == MOST_DEVICES || strchr(added.name, '/'))
		return NULL;
	added.fd = open(phrase_format("/sys/class/infiniband/%s/node_type", added.name).chars,
			O_RDONLY | O_CLOEXEC);
	devices->all[devices->count] = added;
	return &devices->all[devices->count++];
}

void devices_note_qp(struct devices *devices, struct qp_record *record)
{
	const struct watched_device *device = find_or_watch(devices, record->identity.device);

	/* A later QP may be on a new device of the same name. */
	if (device && device->removed && record->created <= device->last_seen)
		record_device_failure(record, device->removed, DEVICE_WAS_REMOVED);
}

void devices_close(struct devices *devices)
{
	for (size_t i = 0; i < devices->count; i++)
		if (devices->all[i].fd >= 0)
			close(devices->all[i].fd);
}
