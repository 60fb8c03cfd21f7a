// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>
#include <time.h>

#include "text.h"
#include "ticker.h"

static sigset_t stop_signals;

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

struct timespec as_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

struct ticker ticker_start(uint64_t interval_ns)
{
	sigemptyset(&stop_signals);
	sigaddset(&stop_signals, SIGINT);
	sigaddset(&stop_signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop_signals, NULL);
	return (struct ticker){ .interval_ns = interval_ns, .due_ns = monotonic_ns() };
}

bool ticker_wait(struct ticker *ticker)
{
	uint64_t now = monotonic_ns();

	/* Ticks that were missed are skipped, and not made up for in a burst. */
	ticker->due_ns += ((now - ticker->due_ns) / ticker->interval_ns + 1) * ticker->interval_ns;
	for (; now < ticker->due_ns; now = monotonic_ns()) {
		uint64_t left = ticker->due_ns - now;
		struct timespec timeout = as_timespec(left);

		if (sigtimedwait(&stop_signals, NULL, &timeout) > 0)
			return false;
	}
	return true;
}
