// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Frames from a capture, which plays once: as fast as QPs take them, or at its recorded pace. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "hwcnt_capture.h"
#include "embedded.h"
#include "hwcnt_environment.h"

#define COPY_SIZE 1600
#define US_PER_SECOND 1000000ull
#define SETUP_PAUSE_US 250000
#define NEVER (1ull << 62)

struct playback {
	struct capture *capture; /* NULL after the last frame */
	u64 frames_left; /* of those that "hwcnt run" saw */
	u64 first_us; /* as recorded */
	bool realtime;
	bool has_started;
	bool has_ended;
	bool has_thread;
	u64 start_us; /* when the first frame is due, if the program does not ask sooner */
	pthread_cond_t changed;

	struct capture_record next;
	u8 copies[HWCNT_MAX_BURST][COPY_SIZE];
};

/* "hwcnt run" has reported a truncated file. Any other failure means that the file has changed. */
static void advance(struct embedded_device *device)
{
	struct playback *playback = device->source;
	enum capture_status status;

	do
		status = capture_next(playback->capture, &playback->next);
	while (status == CAPTURE_RECORD && !capture_knows_link_type(playback->next.link_type));
	if (status == CAPTURE_RECORD) {
		playback->frames_left -= playback->frames_left != 0;
		return;
	}
	if (status == CAPTURE_FAILED)
		embedded_device_lose(device, "its capture has changed: %s",
				     capture_error(playback->capture));
	else if (playback->frames_left)
		embedded_device_lose(device, "its capture was cut short, by %llu frames",
				     (unsigned long long)playback->frames_left);
	capture_close(playback->capture);
	playback->capture = NULL;
}

/* Returns false if the frame has to wait for a QP. */
static bool play_next(struct embedded_device *device)
{
	struct playback *playback = device->source;
	struct hwcnt_frame frame;

	capture_frame(&frame, &playback->next);
	if (!embedded_receive(device, &frame, !playback->realtime))
		return false;
	advance(device);
	return true;
}

/* The reader reuses its buffer, so a burst is of copies. The next frame must be short enough. */
static void play_burst(struct embedded_device *device)
{
	struct playback *playback = device->source;
	struct hwcnt_frame frames[HWCNT_MAX_BURST];
	u32 count = 0;

	do {
		struct capture_record copy = playback->next;

		copy.data = memcpy(playback->copies[count], copy.data, copy.captured);
		capture_frame(&frames[count], &copy);
		advance(device);
	} while (++count < HWCNT_MAX_BURST && playback->capture &&
		 playback->next.captured <= COPY_SIZE);
	embedded_enter_lane(device);
	hwcnt_fw_process_burst(device->fw, EMBEDDED_LANE, frames, count);
	embedded_leave_lane(device);
}

/* With the source's lock held. */
static void note_end(struct embedded_device *device)
{
	struct playback *playback = device->source;

	if (playback->capture || playback->has_ended)
		return;
	playback->has_ended = true;
	embedded_stop_later(device);
}

static void catch_up(struct embedded_device *device)
{
	struct playback *playback = device->source;

	pthread_mutex_lock(&device->source_lock);
	while (!playback->realtime && playback->has_started && playback->capture) {
		if (!device->has_rings && playback->next.captured <= COPY_SIZE)
			play_burst(device);
		else if (!play_next(device))
			break;
	}
	if (playback->has_started)
		note_end(device);
	pthread_mutex_unlock(&device->source_lock);
}

static u64 clock_us(void)
{
	return run_clock_ns() / 1000;
}

static struct timespec clock_time(u64 us)
{
	return (struct timespec){ us / US_PER_SECOND, us % US_PER_SECOND * 1000 };
}

static u64 await_start(struct embedded_device *device)
{
	struct playback *playback = device->source;
	u64 start;

	pthread_mutex_lock(&device->source_lock);
	while (playback->start_us > clock_us()) {
		struct timespec start_time = clock_time(playback->start_us);

		pthread_cond_clockwait(&playback->changed, &device->source_lock, CLOCK_MONOTONIC,
				       &start_time);
	}
	start = playback->start_us;
	pthread_mutex_unlock(&device->source_lock);
	return start;
}

static void *play_in_real_time(void *argument)
{
	struct embedded_device *device = argument;
	struct playback *playback = device->source;
	u64 start = await_start(device);

	pthread_mutex_lock(&device->source_lock);
	while (playback->capture) {
		u64 recorded = MAX(playback->next.time_ns / 1000, playback->first_us);
		struct timespec due = clock_time(start + recorded - playback->first_us);

		pthread_mutex_unlock(&device->source_lock);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		pthread_mutex_lock(&device->source_lock);
		play_next(device);
	}
	note_end(device);
	pthread_mutex_unlock(&device->source_lock);
	return NULL;
}

static void start_clock(struct playback *playback, u64 delay_us)
{
	u64 now = clock_us();

	if (playback->start_us > now) {
		playback->start_us = now + delay_us;
		pthread_cond_signal(&playback->changed);
	}
}

/* A program that sets its flows up, sleeps and reads once also expects traffic meanwhile. */
static void note_rule(struct embedded_device *device)
{
	struct playback *playback = device->source;

	pthread_mutex_lock(&device->source_lock);
	start_clock(playback, SETUP_PAUSE_US);
	pthread_mutex_unlock(&device->source_lock);
}

static int start(struct embedded_device *device)
{
	struct playback *playback = device->source;

	pthread_mutex_lock(&device->source_lock);
	start_clock(playback, 0);
	playback->has_started = true;
	pthread_mutex_unlock(&device->source_lock);
	catch_up(device);
	return 0;
}

static void want_frames(struct embedded_device *device, bool is_idle)
{
	struct playback *playback = device->source;
	bool has_rules;

	pthread_mutex_lock(&device->source_lock);
	has_rules = playback->start_us != NEVER;
	pthread_mutex_unlock(&device->source_lock);
	if (is_idle && has_rules)
		start(device);
	else
		catch_up(device);
}

static void *start_later(void *argument)
{
	struct embedded_device *device = argument;

	await_start(device);
	start(device);
	return NULL;
}

static int note_sleeper(struct embedded_device *device)
{
	struct playback *playback = device->source;
	int error = 0;

	pthread_mutex_lock(&device->source_lock);
	if (!playback->realtime && !playback->has_thread) {
		error = run_start_thread(start_later, device);
		playback->has_thread = !error;
	}
	pthread_mutex_unlock(&device->source_lock);
	catch_up(device);
	return error;
}

static int open_playback(struct embedded_device *device)
{
	const char *path = getenv(HWCNT_ENV_PCAP);
	char cause[CAPTURE_ERROR_SIZE];
	struct playback *playback;
	int error;

	playback = calloc(1, sizeof(*playback));
	if (!playback)
		return ENOMEM;
	errno = 0;
	playback->capture = capture_open(path, cause);
	if (!playback->capture) {
		error = errno == ENOMEM ? ENOMEM : EIO;
		run_complain("%s: %s", path, cause);
		free(playback);
		return error;
	}
	pthread_cond_init(&playback->changed, NULL);
	playback->start_us = NEVER;
	playback->frames_left = embedded_setting(HWCNT_ENV_FRAMES);
	playback->realtime = getenv(HWCNT_ENV_REALTIME);
	device->source = playback;
	advance(device);
	if (playback->capture)
		playback->first_us = playback->next.time_ns / 1000;

	error = playback->realtime ? run_start_thread(play_in_real_time, device) : 0;
	if (error) {
		if (playback->capture)
			capture_close(playback->capture);
		free(playback);
	}
	return error;
}

/* The place in the file is in the child's own memory already. */
static int resume_in_child(struct embedded_device *device)
{
	struct playback *playback = device->source;

	playback->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	/* A daemon may make no further call, and its parent's countdown ends with its parent. */
	if (playback->has_ended && !device->has_stopped)
		embedded_stop_later(device);
	if (playback->realtime)
		return run_start_thread(play_in_real_time, device);
	return playback->has_thread ? run_start_thread(start_later, device) : 0;
}

static u32 transmit(struct embedded_device *device, struct mmsghdr *messages, u32 count)
{
	for (struct mmsghdr *message = messages; message < messages + count; message++)
		if (embedded_count_sent(device, message->msg_hdr.msg_iov))
			message->msg_len = message->msg_hdr.msg_iov->iov_len;
	return count;
}

const struct source_ops playback_source = {
	.caps = HWCNT_CAP_DROP,
	.open = open_playback,
	.resume_in_child = resume_in_child,
	.note_rule = note_rule,
	.start = start,
	.catch_up = catch_up,
	.note_sleeper = note_sleeper,
	.want_frames = want_frames,
	.transmit = transmit,
};
