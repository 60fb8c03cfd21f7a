// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sweeps once, and again for each line of input. Prints nanoseconds, datagrams and peak kB. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include <hwcnt.h>

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

int main(void)
{
	struct hwcnt_fabric *fabric = hwcnt_fabric_new();
	char cause[HWCNT_CAUSE_SIZE] = "out of memory";

	do {
		uint64_t start_ns = now_ns();
		struct hwcnt_snapshot *sweep;
		struct rusage usage;

		if (!fabric || hwcnt_fabric_sweep(fabric, &sweep, cause))
			errx(EXIT_FAILURE, "%s", cause);
		getrusage(RUSAGE_SELF, &usage);
		printf("%" PRIu64 " %" PRIu64 " %ld\n", now_ns() - start_ns,
		       hwcnt_snapshot_get_sweep(sweep)->datagrams, usage.ru_maxrss);
		fflush(stdout);
		hwcnt_snapshot_free(sweep);
	} while (getchar() != EOF);
	hwcnt_fabric_free(fabric);
	return 0;
}
