// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>

#include "common/text.h"
#include "common/ticker.h"
#include "watch.h"

/* Enough to empty a pipe, and few enough to end beside a writer that goes on. */
#define MOST_LAST_READS 16

static void start(struct watch *watch)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	watch->signals = signalfd(-1, &stop, SFD_CLOEXEC);
	if (watch->signals < 0)
		err(EXIT_FAILURE, "cannot wait for signals");
	watch->due_ns = monotonic_ns() + watch->interval_ns;
	watch->has_started = true;
}

/* Returns the time until the next. Those that were missed are skipped. */
static struct timespec report_if_due(struct watch *watch)
{
	uint64_t now = monotonic_ns(), left;

	if (now >= watch->due_ns) {
		watch->report(watch->argument);
		now = monotonic_ns();
		watch->due_ns +=
			((now - watch->due_ns) / watch->interval_ns + 1) * watch->interval_ns;
	}
	left = watch->due_ns - now;
	return as_timespec(left);
}

bool watch_wait(struct watch *watch, int fd)
{
	struct pollfd polled[2] = { { .fd = fd, .events = POLLIN }, { .events = POLLIN } };

	if (!watch->has_started)
		start(watch);
	polled[1].fd = watch->signals;
	while (!watch->is_interrupted) {
		struct timespec left =
			watch->interval_ns ? report_if_due(watch) : (struct timespec){};

		if (ppoll(polled, 2, watch->interval_ns ? &left : NULL, NULL) < 0 && errno != EINTR)
			err(EXIT_FAILURE, "cannot wait for input");
		watch->is_interrupted = polled[1].revents;
		if (polled[0].revents || watch->wakes_at_reports)
			return true;
	}
	return watch->last_reads++ < MOST_LAST_READS && poll(polled, 1, 0) > 0;
}
