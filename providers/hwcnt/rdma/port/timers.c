// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Timers, in a sorted list. Nearly all are the earliest or the latest, so it is searched from both
 * ends.
 */
#include <utlist.h>

#include "state.h"

static void insert(struct roce_port *port, struct roce_timer *timer)
{
	struct roce_timer *early = port->timers, *late = early ? early->prev : NULL;

	while (early && early->due_ns <= timer->due_ns && late->due_ns > timer->due_ns) {
		early = early->next;
		late = late->prev;
	}
	if (early && early->due_ns > timer->due_ns)
		DL_PREPEND_ELEM(port->timers, early, timer);
	else
		DL_APPEND_ELEM(port->timers, late, timer);
}

void roce_timer_start(struct roce_port *port, struct roce_timer *timer, u64 due_ns)
{
	if (timer->due_ns == due_ns)
		return;
	roce_timer_stop(port, timer);
	timer->due_ns = due_ns;
	insert(port, timer);
}

void roce_timer_stop(struct roce_port *port, struct roce_timer *timer)
{
	if (!timer->due_ns)
		return;
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds a timer that runs
	DL_DELETE(port->timers, timer);
	timer->due_ns = 0;
}

void timers_run(struct roce_port *port)
{
	u64 now_ns = port->now_ns;

	while (port->timers && port->timers->due_ns <= now_ns) {
		struct roce_timer *timer = port->timers;

		roce_timer_stop(port, timer);
		timer->fire(timer);
	}
}
