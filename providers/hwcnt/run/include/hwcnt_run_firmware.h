/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The firmware's state that belongs to the whole run, and so lies in its shared memory. */
#ifndef HWCNT_RUN_FIRMWARE_H
#define HWCNT_RUN_FIRMWARE_H

#include "hwcnt_fw.h"
#include "hwcnt_limiter.h"

#define RUN_OBSERVERS 512

/*
 * A process that listens to the interface hears the uplink's packets itself, so they count apart.
 */
enum run_way {
	RUN_INSIDE,
	RUN_UPLINK,
	RUN_WAYS,
};

enum run_port_event {
	RUN_WRONG_ICRC,
	RUN_CNP_HANDLED,
	RUN_CNP_IGNORED,
	RUN_CNP_SENT,
	RUN_PACING_STARTED,
	RUN_FLOWS_FULL,
	RUN_PORT_EVENTS,
};

struct run_port_counts {
	struct hwcnt_roce_totals directions[HWCNT_DIRECTIONS];
	u64 events[RUN_PORT_EVENTS];
};

struct run_paced_qp {
	struct hwcnt_limiter limiter;
	union hwcnt_address peer;
	u32 number;
	u32 peer_qp;
	u8 priority;
};

/* A copy of what a QP's process has, for others to list. */
struct run_flow {
	u64 owner; /* 0, or RUN_FLOW_OWNER() */
	u32 sequence; /* odd while @qp is being written */
	struct run_paced_qp qp;
};

#define RUN_FLOW_OWNER(slot, generation) ((u64)(generation) << 32 | ((slot) + 1))

struct run_congestion {
	u32 changes; /* of the parameters */
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];

	/* As they were at the last clear. */
	u64 cleared_ns;
	u64 cleared_events[RUN_PORT_EVENTS];
	u64 cleared_marks;
	u64 cleared_statistics[HWCNT_CC_STATISTIC_COUNT];

	struct run_flow flows[HWCNT_CC_FLOW_SLOTS];
};

/*
 * An observer is a device that has rules, and so needs a copy of each packet. Number N holds an OFD
 * lock on the byte RUN_SLOTS + N.
 */
struct run_observers {
	u32 active; /* at least as many as are */
	u32 used; /* no number from this one on was ever taken */
	u32 activity; /* a futex. It is odd while someone waits for the port to count */
	u32 states[RUN_OBSERVERS]; /* each only grows, and is odd while its observer is active */
	bool drops[RUN_OBSERVERS]; /* it has a DROP rule, so a packet waits for its verdict */
	u64 copies; /* numbers them, so that an observer can put them in order */
};

#endif
