// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the device does for its source of frames. */
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <utlist.h>

#include "embedded.h"

u64 embedded_setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : 0;
}

u64 embedded_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

struct thread_start {
	void *(*function)(void *argument);
	void *argument;
	sem_t is_running;
};

static void *run_thread(void *shared)
{
	struct thread_start *start = shared;
	void *(*function)(void *argument) = start->function;
	void *argument = start->argument;

	sem_post(&start->is_running);
	return function(argument);
}

/*
 * It returns once the thread runs. AddressSanitizer holds its allocator's lock while a thread
 * starts, and a child that is forked then can never allocate.
 */
int embedded_start_thread(void *(*function)(void *argument), void *argument)
{
	struct thread_start start = { .function = function, .argument = argument };
	sigset_t all, previous;
	pthread_t thread;
	int error;

	/* The program's signals are not for this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	sem_init(&start.is_running, 0, 0);
	error = pthread_create(&thread, NULL, run_thread, &start);
	if (!error) {
		pthread_detach(thread);
		while (sem_wait(&start.is_running) && errno == EINTR)
			continue;
	}
	sem_destroy(&start.is_running);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return error;
}

void embedded_enter_lane(struct embedded_device *device)
{
	pthread_mutex_lock(&device->lane);
	hwcnt_fw_batch_begin();
}

void embedded_leave_lane(struct embedded_device *device)
{
	hwcnt_fw_batch_end();
	pthread_mutex_unlock(&device->lane);
}

struct hwcnt_frame embedded_whole_frame(const void *data, u32 length,
					enum hwcnt_direction direction)
{
	return (struct hwcnt_frame){
		.data = data,
		.linear = length,
		.captured = length,
		.length = length,
		.packets = 1,
		.bytes = length,
		.direction = direction,
	};
}

bool embedded_count_sent(struct embedded_device *device, const struct iovec *bytes)
{
	struct hwcnt_frame frame = embedded_whole_frame(bytes->iov_base, bytes->iov_len, HWCNT_TX);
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

void embedded_complain(const char *format, ...)
{
	char cause[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	dprintf(STDERR_FILENO, "hwcnt: %s\n", cause);
}

void embedded_tell_failure(struct embedded_device *device)
{
	if (device->has_untold_failure && atomic_exchange(&device->has_untold_failure, false))
		embedded_complain("the embedded device has failed: %s", device->failure);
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
