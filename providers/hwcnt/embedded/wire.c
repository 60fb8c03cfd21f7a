// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The source of frames for `hwcnt run --wire`: what the run's other processes send. A frame stays
 * on the bus until every QP that it is for has room, so a slow receiver holds up the senders.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shm_bus.h"
#include "hwcnt_environment.h"

struct wire {
	struct bus_endpoint endpoint;
	u8 frame[BUS_MAX_FRAME];
};

/* Bounds catch_up() while senders go on. The bus holds fewer, so no earlier frame is left. */
#define MOST_FRAMES (1 << 20)

static void catch_up(struct embedded_device *device)
{
	struct wire *wire = device->source;
	int length = 0;

	pthread_mutex_lock(&device->source_lock);
	bus_try_slot(&wire->endpoint);
	device->defers_failure_message = !wire->endpoint.has_slot;
	for (u32 left = MOST_FRAMES; left && (length = bus_peek(&wire->endpoint, wire->frame)) > 0;
	     left--) {
		struct hwcnt_frame frame = hwcnt_whole_frame(wire->frame, length, HWCNT_RX);

		if (!embedded_receive(device, &frame, !device->gone))
			break;
		bus_skip(&wire->endpoint, length);
	}
	if (length < 0)
		embedded_device_lose(device, "it has fallen behind the wire, which waits for a "
					     "forked child only once its parent has ended");
	pthread_mutex_unlock(&device->source_lock);
}

static void *listen_forever(void *argument)
{
	struct embedded_device *device = argument;
	struct wire *wire = device->source;

	/* Keep reading even after the device has failed, or senders would wait for its slot. */
	for (;;) {
		u32 known = bus_generation(&wire->endpoint);

		catch_up(device);
		bus_await_change(&wire->endpoint, known);
	}
	return NULL;
}

static void want_frames(struct embedded_device *device, bool is_idle)
{
	catch_up(device);
}

static int note_sleeper(struct embedded_device *device)
{
	catch_up(device);
	return 0;
}

/* A frame is recorded first, since the process may be ended at any point. */
static void put(struct embedded_device *device, struct bus_endpoint *endpoint,
		const struct iovec *frame)
{
	bool is_lost;
	u32 copies = embedded_apply_faults(device, frame, &is_lost);

	while (copies-- && bus_await_room(endpoint, frame->iov_len) &&
	       embedded_record(device, frame))
		if (!is_lost)
			bus_put(endpoint, frame);
}

static u32 transmit(struct embedded_device *device, struct mmsghdr *messages, u32 count)
{
	struct bus_endpoint *endpoint = &((struct wire *)device->source)->endpoint;
	u32 done;

	bus_begin_sending(endpoint);
	for (done = 0; done < count; done++) {
		const struct iovec *frame = messages[done].msg_hdr.msg_iov;

		if (!bus_await_room(endpoint, frame->iov_len))
			break;
		if (!embedded_count_sent(device, frame))
			continue;
		put(device, endpoint, frame);
		messages[done].msg_len = frame->iov_len;
	}
	bus_end_sending(endpoint);
	return done;
}

static int attach(struct bus_endpoint *endpoint)
{
	int file = run_file_open(HWCNT_ENV_WIRE), error;

	if (file < 0) {
		run_complain(
			"this process has closed the wire's file, and cannot open the server's");
		return EIO;
	}
	error = bus_attach(endpoint, file);
	close(file);
	if (error == EUSERS)
		run_complain("the wire joins at most %d processes", BUS_READER_SLOTS);
	else if (error)
		run_complain("cannot join the wire: %s", strerror(error));
	return error;
}

static int open_wire(struct embedded_device *device)
{
	struct wire *wire = calloc(1, sizeof(*wire));
	int error = wire ? attach(&wire->endpoint) : ENOMEM;

	device->source = wire;
	if (!error) {
		error = run_start_thread(listen_forever, device);
		if (error)
			bus_detach(&wire->endpoint);
	}
	if (error)
		free(wire);
	return error;
}

static int resume_in_child(struct embedded_device *device)
{
	return run_start_thread(listen_forever, device);
}

static void part_from_parent(struct embedded_device *device)
{
	bus_inherit_endpoint(&((struct wire *)device->source)->endpoint);
}

const struct source_ops wire_source = {
	.caps = HWCNT_CAP_DROP,
	.applies_faults = true,
	.open = open_wire,
	.part_from_parent = part_from_parent,
	.resume_in_child = resume_in_child,
	.catch_up = catch_up,
	.note_sleeper = note_sleeper,
	.want_frames = want_frames,
	.transmit = transmit,
};
