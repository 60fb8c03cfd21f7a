/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Times an operation several times over, and reports the median and the spread. */
#ifndef TIMING_H
#define TIMING_H

#include <stddef.h>

#define TIMING_SAMPLES 15

/* Nanoseconds for one operation. Half of the samples lie between the quartiles. */
struct timing {
	double lower_quartile;
	double median;
	double upper_quartile;
};

double timing_now_ns(void);
/* Of this thread. */
double timing_cpu_ns(void);

/* Sorts @samples. */
struct timing timing_summarize(double samples[TIMING_SAMPLES]);
/* Leaves them in their order. */
struct timing timing_of(const double samples[TIMING_SAMPLES]);

/* @repeat does the operation @count times. The count is chosen to dwarf the clock's own cost. */
struct timing timing_measure(void (*repeat)(void *arg, size_t count), void *arg);

void timing_print(struct timing timing, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Prints how many times @fast's median goes into @slow's, and returns that. */
double timing_print_ratio(const char *label, struct timing slow, struct timing fast);

/*
 * For samples that were taken in turns. Prints both times, and the median and quartiles of the
 * peer's over ours, turn by turn. Notes a miss if that median is below @target.
 */
void timing_compare(const char *work, double ours[TIMING_SAMPLES], const char *peer,
		    double theirs[TIMING_SAMPLES], double target);

/* Prints a figure, and notes a miss if it is above @most. */
void timing_judge(const char *work, double figure, double most);

/* An exit status: 1 if a target was missed. */
int timing_status(void);

#endif
