/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The faults of "hwcnt run --fault", as they lie in the run's memory. */
#ifndef HWCNT_RUN_FAULTS_H
#define HWCNT_RUN_FAULTS_H

#include <stdint.h>

#include <hwcnt/rule.h>

#define RUN_MAX_FAULTS 16
/* The chance of a fault that acts on all frames. */
#define RUN_FAULT_CERTAIN (1ull << 32)
#define RUN_FAULT_FOREVER UINT64_MAX

enum run_fault_kind {
	RUN_FAULT_DROP,
	RUN_FAULT_CORRUPT,
	RUN_FAULT_DUPLICATE,
	RUN_FAULT_REORDER,
	RUN_FAULT_MARK,
	RUN_FAULT_DELAY,
	RUN_FAULT_NOT_READY,
	RUN_FAULT_QP_ERROR,
	RUN_FAULT_PORT_DOWN,
	RUN_FAULT_DEVICE_FATAL,
	RUN_FAULT_KINDS,
};

struct run_fault {
	u32 kind; /* enum run_fault_kind */
	bool has_rule;
	bool is_egress; /* it leaves the frames of other machines alone */
	u64 chance; /* out of RUN_FAULT_CERTAIN */
	u64 delay_ns;
	u64 after_ns; /* from the start of the run */
	u64 duration_ns; /* or RUN_FAULT_FOREVER */
	union hwcnt_frame_key value; /* of the rule */
	union hwcnt_frame_key mask;

	/* Only these change once the program runs. */
	u64 triggered_ns; /* see run_fault_start_ns() */
	u64 actions; /* the frames or QPs that it has acted on */
};

struct run_faults {
	u32 count;
	u32 triggers; /* a futex, which changes when a fault starts that the clock did not foretell
		       */
	u64 seed;
	struct run_fault all[RUN_MAX_FAULTS];
};

#endif
