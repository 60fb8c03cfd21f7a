// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Frames from a capture file, which plays once: all at once, or at its recorded pace. */
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

#include "capture.h"
#include "embedded.h"
#include "environment.h"

#define CAPTURE_MTU 9000

struct playback {
	pthread_mutex_t lock;
	pcap_t *pcap; /* NULL after the last frame */
	bool realtime;
	bool started;

	/* The frame that is next. */
	struct pcap_pkthdr *header;
	const u8 *data;
	struct timeval to_clock; /* from its timestamp to the monotonic time when it is due */
};

/* "hwcnt run" has reported a truncated file. Any other failure means that the file has changed. */
static void advance(struct embedded_device *device)
{
	struct playback *playback = device->source;
	int status = pcap_next_ex(playback->pcap, &playback->header, &playback->data);

	if (status == 1)
		return;
	if (status == PCAP_ERROR && !capture_is_truncated(playback->pcap))
		embedded_device_lose(device);
	pcap_close(playback->pcap);
	playback->pcap = NULL;
}

static void play_next(struct embedded_device *device)
{
	struct playback *playback = device->source;
	struct hwcnt_frame frame;

	capture_frame(&frame, pcap_datalink(playback->pcap), playback->header, playback->data);
	hwcnt_fw_batch_begin();
	hwcnt_fw_process(device->fw, EMBEDDED_LANE, &frame);
	hwcnt_fw_batch_end();
	advance(device);
}

static void *play_in_real_time(void *argument)
{
	struct embedded_device *device = argument;
	struct playback *playback = device->source;

	while (playback->pcap) {
		struct timespec wake;
		struct timeval due;

		timeradd(&playback->header->ts, &playback->to_clock, &due);
		TIMEVAL_TO_TIMESPEC(&due, &wake);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
		play_next(device);
	}
	return NULL;
}

static int start_clock(struct embedded_device *device)
{
	struct playback *playback = device->source;
	struct timespec clock;
	struct timeval now;

	clock_gettime(CLOCK_MONOTONIC, &clock);
	TIMESPEC_TO_TIMEVAL(&now, &clock);
	timersub(&now, &playback->header->ts, &playback->to_clock);
	return embedded_start_thread(play_in_real_time, device);
}

static int start(struct embedded_device *device)
{
	struct playback *playback = device->source;
	int error = 0;

	pthread_mutex_lock(&playback->lock);
	if (!playback->started && playback->pcap && playback->realtime)
		error = start_clock(device);
	while (!playback->realtime && playback->pcap)
		play_next(device);
	playback->started = !error;
	pthread_mutex_unlock(&playback->lock);
	return error;
}

static int open_playback(struct embedded_device *device)
{
	const char *path = getenv(HWCNT_ENV_PCAP);
	char cause[PCAP_ERRBUF_SIZE];
	struct playback *playback;

	playback = calloc(1, sizeof(*playback));
	if (!playback)
		return ENOMEM;
	playback->pcap = path ? capture_open(path, cause) : NULL;
	if (!playback->pcap) {
		free(playback);
		return EIO;
	}
	pthread_mutex_init(&playback->lock, NULL);
	playback->realtime = getenv(HWCNT_ENV_REALTIME);
	device->source = playback;
	advance(device);
	return 0;
}

static int query_link(struct embedded_device *device, struct hwcnt_link *link)
{
	*link = (struct hwcnt_link){ .mtu = CAPTURE_MTU, .enabled = true, .running = true };
	return 0;
}

const struct source_ops playback_source = {
	.caps = HWCNT_CAP_DROP,
	.open = open_playback,
	.query_link = query_link,
	.start = start,
};
