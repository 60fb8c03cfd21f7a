/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Stands in for the firmware's clock and timers, in a program that is linked with --wrap for them.
 */
#ifndef VIRTUAL_TIME_H
#define VIRTUAL_TIME_H

#include "hwcnt_platform.h"

extern u64 virtual_ns;

/* Runs each timer that falls due meanwhile, at its own time. */
void virtual_sleep_us(u64 time);

/* With virtual_work.c: how long work waits for a CPU once it is due, and how often any has run. */
extern u32 virtual_lateness_us;
extern u64 virtual_works_run;

#endif
