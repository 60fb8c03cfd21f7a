// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "loop.h"
#include "util/container.h"

static int epoll;

int loop_open(void)
{
	epoll = epoll_create1(EPOLL_CLOEXEC);
	return epoll < 0 ? errno : 0;
}

int loop_add(struct watch *watch)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = watch };

	return epoll_ctl(epoll, EPOLL_CTL_ADD, watch->fd, &event) ? errno : 0;
}

void loop_remove(struct watch *watch)
{
	epoll_ctl(epoll, EPOLL_CTL_DEL, watch->fd, NULL);
	close(watch->fd);
}

static void expire(struct watch *watch)
{
	struct loop_timer *timer = CONTAINER_OF(watch, struct loop_timer, watch);
	u64 expirations;

	if (read(watch->fd, &expirations, sizeof(expirations)) > 0)
		timer->fire(timer);
}

int loop_add_timer(struct loop_timer *timer)
{
	timer->watch.ready = expire;
	timer->watch.fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	return timer->watch.fd < 0 ? errno : loop_add(&timer->watch);
}

void loop_set_timer(struct loop_timer *timer, u64 due_ns)
{
	const struct itimerspec setting = { .it_value = { due_ns / NS_PER_SECOND,
							  due_ns % NS_PER_SECOND } };

	timerfd_settime(timer->watch.fd, TFD_TIMER_ABSTIME, &setting, NULL);
}

/* One event at a time, since its handler may free the watch of the next. */
void loop_run(void)
{
	for (;;) {
		struct epoll_event event;
		struct watch *watch;

		if (epoll_wait(epoll, &event, 1, -1) != 1)
			continue;
		watch = event.data.ptr;
		watch->ready(watch);
	}
}
