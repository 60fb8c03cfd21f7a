// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include <utlist.h>

#include "virtual_time.h"

#define NEVER (~0ull)

struct fw_timer {
	void (*function)(void *argument);
	void *argument;
	u64 due_ns;
	struct fw_timer *prev, *next;
};

__typeof__(fw_clock_ns) __wrap_fw_clock_ns;
__typeof__(fw_timer_create) __wrap_fw_timer_create;
__typeof__(fw_timer_start) __wrap_fw_timer_start;
__typeof__(fw_timer_destroy) __wrap_fw_timer_destroy;

u64 virtual_ns = 1000000000;
static struct fw_timer *timers;

u64 __wrap_fw_clock_ns(void)
{
	return virtual_ns;
}

struct fw_timer *__wrap_fw_timer_create(void (*function)(void *argument), void *argument)
{
	struct fw_timer *timer = malloc(sizeof(*timer));

	if (!timer)
		return NULL;
	*timer = (struct fw_timer){ .function = function, .argument = argument, .due_ns = NEVER };
	DL_APPEND(timers, timer);
	return timer;
}

void __wrap_fw_timer_start(struct fw_timer *timer, u64 due_ns)
{
	timer->due_ns = due_ns;
}

void __wrap_fw_timer_destroy(struct fw_timer *timer)
{
	if (timer)
		DL_DELETE(timers, timer);
	free(timer);
}

void virtual_sleep_us(u64 time)
{
	u64 end = virtual_ns + time * 1000;

	for (;;) {
		struct fw_timer *timer, *first = NULL;

		DL_FOREACH(timers, timer)
			if (timer->due_ns <= end && (!first || timer->due_ns < first->due_ns))
				first = timer;
		if (!first)
			break;
		if (first->due_ns > virtual_ns)
			virtual_ns = first->due_ns;
		first->due_ns = NEVER;
		first->function(first->argument);
	}
	/* A timer's function may have taken time. */
	if (virtual_ns < end)
		virtual_ns = end;
}
