// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The commands of congestion control, whose settings and statistics are the whole run's. */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "hwcnt_run.h"

/* After so many, the entry's process has been stopped in the middle of writing it. */
#define FLOW_TRIES 1000

#define BOUNDS(name, unit, minimum, maximum, preset, ...) { minimum, maximum, preset },
static const struct {
	u32 minimum;
	u32 maximum;
	u32 preset;
} bounds[HWCNT_CC_PARAMETER_COUNT] = { HWCNT_CC_PARAMETERS(BOUNDS) };

void run_reset_cc(struct run *run)
{
	for (u32 i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++)
		run->congestion.parameters[i] = bounds[i].preset;
	run->congestion.cleared_ns = run_clock_ns();
}

void run_read_cc_parameters(const struct run *run, u32 parameters[HWCNT_CC_PARAMETER_COUNT])
{
	for (u32 i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++) {
		u32 value = hwcnt_load(&run->congestion.parameters[i]);

		parameters[i] = MIN(MAX(value, bounds[i].minimum), bounds[i].maximum);
	}
}

static int query(const struct run *run, struct hwcnt_cmd_cc_parameters *cmd)
{
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];

	if (cmd->select & ~HWCNT_CC_EVERY_PARAMETER)
		return EINVAL;
	run_read_cc_parameters(run, parameters);
	memset(cmd->values, 0, sizeof(cmd->values));
	for (u32 i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++)
		if (cmd->select >> i & 1)
			cmd->values[i] = parameters[i];
	return 0;
}

static int modify(struct run *run, const struct hwcnt_cmd_cc_parameters *cmd)
{
	int error = -hwcnt_fw_check_cc(cmd);

	if (error)
		return error;
	hwcnt_fw_store_cc(run->congestion.parameters, cmd);
	__atomic_add_fetch(&run->congestion.changes, 1, __ATOMIC_SEQ_CST);
	return 0;
}

bool run_flow_is_owned(const struct run *run, u64 owner)
{
	u32 slot = (u32)owner - 1;

	return slot < RUN_SLOTS &&
	       owner == RUN_FLOW_OWNER(slot, hwcnt_load(&run->slots[slot].generation)) &&
	       run_byte_is_locked(slot);
}

static bool copy_flow(const struct run_flow *flow, struct run_paced_qp *qp)
{
	for (u32 tries = 0; tries < FLOW_TRIES; tries++) {
		u32 sequence = hwcnt_load_acquire(&flow->sequence);

		*qp = flow->qp;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (!(sequence & 1) && hwcnt_load(&flow->sequence) == sequence)
			return true;
		sched_yield();
	}
	return false;
}

/* A QP's process updates the entry only when the QP sends, so the limiter is advanced here. */
static struct hwcnt_cc_slot read_flow(const struct run *run, const u32 *parameters, u32 number)
{
	const struct hwcnt_dcqcn_settings settings = { parameters, HWCNT_CC_ASSUMED_MBPS * 1000 };
	const struct run_flow *flow = &run->congestion.flows[number];
	struct hwcnt_cc_slot slot = {};
	struct run_paced_qp qp;

	if (!run_flow_is_owned(run, hwcnt_load(&flow->owner)) || !copy_flow(flow, &qp) ||
	    !(parameters[HWCNT_CC_rp_enable] >> qp.priority % 8 & 1))
		return slot;
	hwcnt_limiter_advance(&qp.limiter, &settings, run_clock_ns());
	if (!qp.limiter.rate_kbps)
		return slot;
	memcpy(slot.peer, &qp.peer, sizeof(slot.peer));
	slot.qp = qp.number;
	slot.peer_qp = qp.peer_qp;
	slot.rate_kbps = qp.limiter.rate_kbps;
	slot.alpha = hwcnt_limiter_alpha(&qp.limiter);
	return slot;
}

static int query_flows(const struct run *run, struct hwcnt_cmd_cc_flows *cmd)
{
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];

	if (cmd->first % HWCNT_CC_SLOTS_PER_QUERY || cmd->first >= HWCNT_CC_FLOW_SLOTS ||
	    cmd->reserved)
		return EINVAL;
	run_read_cc_parameters(run, parameters);
	for (u32 i = 0; i < HWCNT_CC_SLOTS_PER_QUERY; i++)
		cmd->slots[i] = read_flow(run, parameters, cmd->first + i);
	return 0;
}

static u64 count_flows(const struct run *run)
{
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];
	u64 count = 0;

	run_read_cc_parameters(run, parameters);
	for (u32 number = 0; number < HWCNT_CC_FLOW_SLOTS; number++)
		count += read_flow(run, parameters, number).rate_kbps != 0;
	return count;
}

/* Another process may clear at the same time, with a later @total. */
static u64 take_growth(u64 *cleared, u64 total, bool clears)
{
	u64 before = hwcnt_load(cleared);

	while (clears && before < total &&
	       !__atomic_compare_exchange_n(cleared, &before, total, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_RELAXED))
		continue;
	return before < total ? total - before : 0;
}

#define STATISTIC(name) cmd->values[HWCNT_CC_##name]

static int read_statistics(struct run *run, struct hwcnt_cmd_cc_statistics *cmd, bool clears)
{
	struct run_congestion *congestion = &run->congestion;
	u64 recent[RUN_PORT_EVENTS], port[HWCNT_COUNTERS];
	u64 now_ns = run_clock_ns();

	for (u32 event = 0; event < RUN_PORT_EVENTS; event++)
		recent[event] = take_growth(&congestion->cleared_events[event],
					    run_read_port_event(run, event), clears);
	run_read_port_counters(run, port);

	memset(cmd, 0, sizeof(*cmd));
	STATISTIC(syndrome) = recent[RUN_FLOWS_FULL] ? 1u << HWCNT_CC_TABLE_FULL : 0;
	STATISTIC(rp_cur_flows) = count_flows(run);
	STATISTIC(sum_flows) = recent[RUN_PACING_STARTED];
	STATISTIC(rp_cnp_handled) = recent[RUN_CNP_HANDLED];
	STATISTIC(rp_cnp_ignored) = recent[RUN_CNP_IGNORED];
	STATISTIC(np_cnp_sent) = recent[RUN_CNP_SENT];
	STATISTIC(np_ecn_marked_roce_packets) =
		take_growth(&congestion->cleared_marks, port[HWCNT_COUNTER_ecn_doorbell], clears);
	STATISTIC(time_stamp) = now_ns / 1000;
	STATISTIC(accumulators_period) =
		take_growth(&congestion->cleared_ns, now_ns, clears) / 1000;
	if (clears)
		memcpy(congestion->cleared_statistics, cmd->values,
		       sizeof(congestion->cleared_statistics));
	return 0;
}

int run_execute_cc(struct run *run, u16 opcode, void *payload, size_t size)
{
	switch (opcode) {
	case HWCNT_OP_QUERY_CC:
		return size < sizeof(struct hwcnt_cmd_cc_parameters) ? EINVAL : query(run, payload);
	case HWCNT_OP_MODIFY_CC:
		return size < sizeof(struct hwcnt_cmd_cc_parameters) ? EINVAL :
								       modify(run, payload);
	case HWCNT_OP_QUERY_CC_STATISTICS:
	case HWCNT_OP_CLEAR_CC_STATISTICS:
		if (size < sizeof(struct hwcnt_cmd_cc_statistics))
			return EINVAL;
		return read_statistics(run, payload, opcode == HWCNT_OP_CLEAR_CC_STATISTICS);
	case HWCNT_OP_QUERY_CC_FLOWS:
		return size < sizeof(struct hwcnt_cmd_cc_flows) ? EINVAL :
								  query_flows(run, payload);
	default:
		return EOPNOTSUPP;
	}
}
