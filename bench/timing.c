// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "timing.h"

#define MIN_SAMPLE_NS 20e6
#define LABEL_WIDTH 44

static int misses;

double timing_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double timing_cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

struct timing timing_summarize(double samples[TIMING_SAMPLES])
{
	qsort(samples, TIMING_SAMPLES, sizeof(*samples), compare_doubles);
	return (struct timing){
		.lower_quartile = samples[TIMING_SAMPLES / 4],
		.median = samples[TIMING_SAMPLES / 2],
		.upper_quartile = samples[TIMING_SAMPLES * 3 / 4],
	};
}

struct timing timing_of(const double samples[TIMING_SAMPLES])
{
	double copy[TIMING_SAMPLES];

	return timing_summarize(memcpy(copy, samples, sizeof(copy)));
}

static double elapsed_ns(void (*repeat)(void *, size_t), void *arg, size_t count)
{
	double start = timing_now_ns();

	repeat(arg, count);
	return timing_now_ns() - start;
}

struct timing timing_measure(void (*repeat)(void *arg, size_t count), void *arg)
{
	double samples[TIMING_SAMPLES];
	size_t count = 1;

	/* A first call can be slow enough to end the calibration at once. */
	repeat(arg, count);
	while (elapsed_ns(repeat, arg, count) < MIN_SAMPLE_NS)
		count *= 2;
	for (size_t i = 0; i < TIMING_SAMPLES; i++)
		samples[i] = elapsed_ns(repeat, arg, count) / (double)count;
	return timing_summarize(samples);
}

void timing_print(struct timing timing, const char *format, ...)
{
	char label[2 * LABEL_WIDTH];
	va_list args;

	va_start(args, format);
	vsnprintf(label, sizeof(label), format, args);
	va_end(args);
	printf("%-*s %12.1f ns  (%.1f to %.1f)\n", LABEL_WIDTH, label, timing.median,
	       timing.lower_quartile, timing.upper_quartile);
}

double timing_print_ratio(const char *label, struct timing slow, struct timing fast)
{
	double ratio = slow.median / fast.median;

	printf("%-*s %12.1f x\n", LABEL_WIDTH, label, ratio);
	return ratio;
}

void timing_compare(const char *work, double ours[TIMING_SAMPLES], const char *peer,
		    double theirs[TIMING_SAMPLES], double target)
{
	double ratios[TIMING_SAMPLES];
	struct timing ratio;

	for (size_t i = 0; i < TIMING_SAMPLES; i++)
		ratios[i] = theirs[i] / ours[i];
	ratio = timing_summarize(ratios);
	timing_print(timing_of(ours), "%s", work);
	timing_print(timing_of(theirs), "  %s", peer);
	printf("%-*s %12.2f x   (%.2f to %.2f)", LABEL_WIDTH, "  that over ours", ratio.median,
	       ratio.lower_quartile, ratio.upper_quartile);
	if (target > 0)
		printf(", target %.3g%s", target, ratio.median < target ? ", MISSED" : "");
	putchar('\n');
	fflush(stdout);
	misses += ratio.median < target;
}

void timing_judge(const char *work, double figure, double most)
{
	printf("%-*s %12.2f     at most %.3g%s\n", LABEL_WIDTH, work, figure, most,
	       figure > most ? ", MISSED" : "");
	fflush(stdout);
	misses += figure > most;
}

int timing_status(void)
{
	return misses != 0;
}
