// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes and maps struct run. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hwcnt_run.h"

/* The highest number is the multicast QP's. */
#define USABLE_QP_NUMBERS (RUN_QP_NUMBERS - 1 - RUN_FIRST_QP)

static struct run *_Atomic mapped;

static struct run *map(int file)
{
	struct run *run = mmap(NULL, sizeof(*run), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	return run == MAP_FAILED ? NULL : run;
}

struct run *run_create(void)
{
	int file = run_file_create(HWCNT_ENV_RUN, sizeof(struct run));
	struct run *run = file < 0 ? NULL : map(file);

	if (!run)
		return NULL;
	run->start_ns = run_clock_ns();
	run_set_addresses(run, 0, run_default_mac);
	run_reset_cc(run);
	run_prepare_recording(run);
	mapped = run;
	return run;
}

struct run *run_get(void)
{
	struct run *known = mapped, *run;
	int file;

	if (known)
		return known;
	file = run_file_open(HWCNT_ENV_RUN);
	if (file < 0)
		return NULL;
	run = map(file);
	close(file);
	if (!run || atomic_compare_exchange_strong(&mapped, &known, run))
		return run;
	munmap(run, sizeof(*run));
	return known;
}

u32 run_next_qp_number(struct run *run)
{
	return RUN_FIRST_QP +
	       __atomic_fetch_add(&run->qps_numbered, 1, __ATOMIC_RELAXED) % USABLE_QP_NUMBERS;
}
