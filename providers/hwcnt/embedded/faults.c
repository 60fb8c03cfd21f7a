// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells the program of the run's faults, and applies them to raw frames. */
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "embedded.h"
#include "roce_faults.h"
#include "roce_port.h"

/* So that a corrupted frame keeps its headers, if it has any payload to speak of. */
#define CORRUPTIBLE_BYTES 4

static void lose_device(struct embedded_device *device, const struct run *run)
{
	int error = hwcnt_load(&run->recording.error);

	if (error)
		embedded_device_lose(device, "a sent frame cannot be saved: %s", strerror(error));
	else
		embedded_device_lose(device, "--fault device-fatal");
}

static void tell_link_changes(struct embedded_device *device, const struct run *run)
{
	u32 changes = run_count_link_changes(run);
	struct hwcnt_session *session;

	pthread_mutex_lock(&device->lock);
	for (; device->link_changes < changes; device->link_changes++) {
		enum ibv_event_type type =
			device->link_changes % 2 ? IBV_EVENT_PORT_ACTIVE : IBV_EVENT_PORT_ERR;

		/* The element of a port's event is its number. */
		DL_FOREACH(device->sessions, session)
			embedded_post_async(session, type, (void *)HWCNT_PORT);
	}
	pthread_mutex_unlock(&device->lock);
}

/* With no rule, the fault needs no packet to find its QPs. */
static void start_qp_errors(struct run *run, u64 since_ns, u64 now_ns)
{
	for (u32 i = 0; i < run_count_faults(run); i++) {
		struct run_fault *fault = &run->faults.all[i];
		u64 start_ns = run_fault_start_ns(run, fault);

		if (fault->kind == RUN_FAULT_QP_ERROR && !fault->has_rule && since_ns < start_ns &&
		    start_ns <= now_ns)
			roce_fail_endpoints(fault);
	}
}

static void *watch_faults(void *argument)
{
	struct embedded_device *device = argument;
	struct run_fault_watch watch = { .seen_ns = device->watched_since_ns };
	struct run *run = run_get();

	while (!run_device_has_failed(run)) {
		u64 since_ns = watch.seen_ns;

		run_await_fault_change(run, &watch);
		tell_link_changes(device, run);
		start_qp_errors(run, since_ns, watch.seen_ns);
	}
	lose_device(device, run);
	roce_fail_endpoints(NULL);
	return NULL;
}

void embedded_watch_faults(struct embedded_device *device)
{
	struct run *run = run_get();
	int error;

	if (!run || (!run_count_faults(run) && !run_variable(HWCNT_ENV_WRITE)))
		return;
	device->watched_since_ns = run_clock_ns();
	device->link_changes = run_count_link_changes(run);
	if (run_device_has_failed(run)) {
		lose_device(device, run);
		return;
	}
	error = run_start_thread(watch_faults, device);
	if (error)
		embedded_device_lose(device, "it cannot start a thread: %s", strerror(error));
}

u32 embedded_apply_faults(struct embedded_device *device, const struct iovec *frame, bool *is_lost)
{
	struct faulted_frame faulted = {
		.data = frame->iov_base,
		.length = frame->iov_len,
		.corruptible_start = frame->iov_len - CORRUPTIBLE_BYTES,
		.corruptible_end = frame->iov_len,
	};
	struct run *run = run_get();
	struct frame_fate fate = {};

	if (run && run_count_faults(run)) {
		faulted.name = device->raw_frames++;
		fate = faults_apply(run, &faulted, run_clock_ns());
	}
	*is_lost = fate.is_lost;
	return 1 + fate.is_duplicated;
}

bool embedded_port_is_down(void)
{
	const struct run *run = run_get();

	return run && run_port_is_down(run);
}
