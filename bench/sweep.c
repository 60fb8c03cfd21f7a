// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sweeps once, and again for each line of input. Prints ns, ns of CPU, datagrams and peak kB. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include <hwcnt.h>

static uint64_t now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

int main(void)
{
	struct hwcnt_fabric *fabric = hwcnt_fabric_new();
	char cause[HWCNT_CAUSE_SIZE] = "out of memory";

	do {
		uint64_t start_ns = now_ns(CLOCK_MONOTONIC),
			 cpu_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID);
		struct hwcnt_snapshot *sweep;
		struct rusage usage;

		if (!fabric || hwcnt_fabric_sweep(fabric, &sweep, cause))
			errx(EXIT_FAILURE, "%s", cause);
		getrusage(RUSAGE_SELF, &usage);
		printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %ld\n",
		       now_ns(CLOCK_MONOTONIC) - start_ns,
		       now_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns,
		       hwcnt_snapshot_get_sweep(sweep)->datagrams, usage.ru_maxrss);
		fflush(stdout);
		hwcnt_snapshot_free(sweep);
	} while (getchar() != EOF);
	hwcnt_fabric_free(fabric);
	return 0;
}
