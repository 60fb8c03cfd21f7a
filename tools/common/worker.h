/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A thread that does one piece of work again and again, and takes no signal. */
#ifndef HWCNT_WORKER_H
#define HWCNT_WORKER_H

#include <stdint.h>

struct worker;

/* @work returns when it is next due, as by monotonic_ns(). */
struct worker *worker_start(uint64_t (*work)(void *argument), void *argument);
/* Work that hangs has nothing to save, and so the process then ends here, with success. */
void worker_stop(struct worker *worker);

#endif
