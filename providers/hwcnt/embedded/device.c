// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the device does for its source of frames. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <utlist.h>

#include "embedded.h"

u64 embedded_setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : 0;
}

void embedded_enter_lane(struct embedded_device *device)
{
	pthread_mutex_lock(&device->lane);
	hwcnt_fw_batch_begin();
}

/* A child that ignores its copy of a QP would otherwise seem to lose that QP's frames. */
static void share_queue_counts(struct embedded_device *device)
{
	struct sharing *sharing = &device->sharing;

	if (!sharing->run || sharing->is_unused_copy)
		return;
	for (u32 kind = 0; kind < HWCNT_QUEUE_COUNTS; kind++) {
		u64 growth =
			hwcnt_fw_unbound_count(device->fw, kind) - sharing->shared_counts[kind];

		if (!growth)
			continue;
		sharing->shared_counts[kind] += growth;
		__atomic_add_fetch(&sharing->run->queue_counts[kind], growth, __ATOMIC_RELAXED);
	}
}

void embedded_leave_lane(struct embedded_device *device)
{
	share_queue_counts(device);
	hwcnt_fw_batch_end();
	pthread_mutex_unlock(&device->lane);
}

bool embedded_count_sent(struct embedded_device *device, const struct iovec *bytes)
{
	struct hwcnt_frame frame = hwcnt_whole_frame(bytes->iov_base, bytes->iov_len, HWCNT_TX);
	enum hwcnt_frame_verdict verdict;

	embedded_enter_lane(device);
	verdict = hwcnt_fw_process(device->fw, EMBEDDED_LANE, &frame);
	embedded_leave_lane(device);
	return verdict == HWCNT_PASS;
}

bool embedded_receive(struct embedded_device *device, const struct hwcnt_frame *frame, bool waits)
{
	bool is_due;

	embedded_enter_lane(device);
	is_due = !waits || !device->has_rings || hwcnt_fw_has_room(device->fw, frame);
	if (is_due)
		hwcnt_fw_process(device->fw, EMBEDDED_LANE, frame);
	embedded_leave_lane(device);
	return is_due;
}

void embedded_tell_failure(struct embedded_device *device)
{
	if (device->has_untold_failure && atomic_exchange(&device->has_untold_failure, false))
		run_complain("the embedded device has failed: %s", device->failure);
}

/* The cause is told first, so that it precedes whatever the program says of its errno. */
void embedded_device_lose(struct embedded_device *device, const char *format, ...)
{
	struct hwcnt_session *session;
	va_list arguments;

	pthread_mutex_lock(&device->lock);
	if (!device->gone) {
		va_start(arguments, format);
		vsnprintf(device->failure, sizeof(device->failure), format, arguments);
		va_end(arguments);
		device->has_untold_failure = true;
		if (device->sessions && !device->defers_failure_message)
			embedded_tell_failure(device);
		hwcnt_fw_halt(device->fw);
		DL_FOREACH(device->sessions, session)
			embedded_post_async(session, IBV_EVENT_DEVICE_FATAL, NULL);
	}
	device->gone = true;
	pthread_mutex_unlock(&device->lock);
}
