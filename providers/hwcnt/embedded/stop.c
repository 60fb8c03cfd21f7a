// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Interrupts a program that would wait for ever, once it has taken the last frame of a capture. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <utlist.h>

#include "embedded.h"
#include "hwcnt_environment.h"

#define POLL_US 1000

static bool holds_frames(struct embedded_device *device)
{
	struct hwcnt_session *session;
	bool holds = false;

	pthread_mutex_lock(&device->lock);
	DL_FOREACH(device->sessions, session)
		holds |= embedded_holds_frames(session);
	pthread_mutex_unlock(&device->lock);
	return holds;
}

static void *stop(void *argument)
{
	u64 delay = embedded_setting(HWCNT_ENV_STOP_AFTER_NS);
	struct embedded_device *device = argument;
	struct sigaction action;

	while (holds_frames(device))
		usleep(POLL_US);
	nanosleep(&(struct timespec){ delay / NS_PER_SECOND, delay % NS_PER_SECOND }, NULL);
	device->has_stopped = true;
	/* A shell starts its background jobs with SIGINT ignored. */
	sigaction(SIGINT, NULL, &action);
	kill(getpid(), action.sa_handler == SIG_IGN ? SIGTERM : SIGINT);
	return NULL;
}

void embedded_stop_later(struct embedded_device *device)
{
	int error = getenv(HWCNT_ENV_STOP_AFTER_NS) ? run_start_thread(stop, device) : 0;

	if (error)
		embedded_device_lose(device, "it cannot start a thread: %s", strerror(error));
}
