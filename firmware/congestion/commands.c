// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "commands.h"
#include "pacer.h"
#include "qp_table.h"

#define BOUNDS(name, unit, minimum, maximum, preset, ...) { minimum, maximum, preset },
static const struct bounds {
	u32 minimum;
	u32 maximum;
	u32 preset;
} bounds[HWCNT_CC_PARAMETER_COUNT] = { HWCNT_CC_PARAMETERS(BOUNDS) };

void hwcnt_fw_template_init(struct hwcnt_cc_template *template)
{
	fw_spin_init(&template->lock);
	for (u32 i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++)
		template->parameters[i] = bounds[i].preset;
}

static bool selects(const struct hwcnt_cmd_cc_parameters *cmd, u32 number)
{
	return cmd->select >> number & 1;
}

int fw_cc_query(const struct fw_congestion *congestion, struct hwcnt_cmd_cc_parameters *cmd)
{
	struct hwcnt_cc_template *template = congestion->template;

	fw_assert_locked(congestion->core);
	if (cmd->select & ~HWCNT_CC_EVERY_PARAMETER)
		return -EINVAL;
	fw_spin_lock(&template->lock);
	__builtin_memcpy(cmd->values, template->parameters, sizeof(template->parameters));
	fw_spin_unlock(&template->lock);
	cmd->values[HWCNT_CC_rp_enable] = congestion->rp_priorities;
	cmd->values[HWCNT_CC_np_enable] = congestion->np_priorities;
	for (u32 i = 0; i < FW_ARRAY_SIZE(cmd->values); i++)
		if (!selects(cmd, i))
			cmd->values[i] = 0;
	return 0;
}

int hwcnt_fw_check_cc(const struct hwcnt_cmd_cc_parameters *cmd)
{
	if (cmd->select & ~HWCNT_CC_EVERY_PARAMETER)
		return -EINVAL;
	for (u32 i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++)
		if (selects(cmd, i) &&
		    (cmd->values[i] < bounds[i].minimum || cmd->values[i] > bounds[i].maximum))
			return -ERANGE;
	return 0;
}

void hwcnt_fw_store_cc(u32 parameters[HWCNT_CC_PARAMETER_COUNT],
		       const struct hwcnt_cmd_cc_parameters *cmd)
{
	if (selects(cmd, HWCNT_CC_np_cnp_prio) && !selects(cmd, HWCNT_CC_np_cnp_prio_mode))
		hwcnt_store(&parameters[HWCNT_CC_np_cnp_prio_mode], 0);
	for (u32 i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++)
		if (selects(cmd, i))
			hwcnt_store(&parameters[i], cmd->values[i]);
}

/* Its copies of the enables are never read, since each device has its own. */
static void store_template(struct hwcnt_cc_template *template,
			   const struct hwcnt_cmd_cc_parameters *cmd)
{
	fw_spin_lock(&template->lock);
	hwcnt_fw_store_cc(template->parameters, cmd);
	fw_spin_unlock(&template->lock);
}

int fw_cc_modify(struct fw_congestion *congestion, const struct hwcnt_cmd_cc_parameters *cmd)
{
	bool starts = (selects(cmd, HWCNT_CC_rp_enable) && cmd->values[HWCNT_CC_rp_enable]) ||
		      (selects(cmd, HWCNT_CC_np_enable) && cmd->values[HWCNT_CC_np_enable]);
	int err = hwcnt_fw_check_cc(cmd);

	fw_assert_locked(congestion->core);
	if (!err && starts)
		err = congestion->core->config.ops->admit_congestion(congestion->core->config.host);
	if (!err && starts && !congestion->table)
		err = fw_pacer_start(congestion);
	if (err)
		return err;

	store_template(congestion->template, cmd);
	if (selects(cmd, HWCNT_CC_rp_enable)) {
		u8 stopped = congestion->rp_priorities & ~cmd->values[HWCNT_CC_rp_enable];

		hwcnt_store_release(&congestion->rp_priorities, cmd->values[HWCNT_CC_rp_enable]);
		if (stopped)
			fw_pacer_flush(congestion->table, stopped);
	}
	if (selects(cmd, HWCNT_CC_np_enable))
		hwcnt_store_release(&congestion->np_priorities, cmd->values[HWCNT_CC_np_enable]);
	return 0;
}

/* Returns how many of the bucket's QPs are paced. */
static u32 read_bucket(const struct fw_congestion *congestion, u32 number,
		       struct hwcnt_cc_slot slots[FW_CC_WAYS])
{
	struct fw_cc_bucket *bucket = &congestion->table->buckets[number];
	u32 paced = 0;
	u64 now_ns;

	fw_spin_lock(&bucket->lock);
	now_ns = fw_clock_ns();
	for (u32 way = 0; way < FW_CC_WAYS; way++) {
		struct fw_cc_qp *qp = &bucket->qps[way];

		if (!fw_cc_qp_is_paced(congestion, qp, now_ns))
			continue;
		slots[way] = (struct hwcnt_cc_slot){ .qp = qp->number,
						     .peer_qp = qp->peer_qp,
						     .rate_kbps = qp->limiter.rate_kbps,
						     .alpha = hwcnt_limiter_alpha(&qp->limiter) };
		__builtin_memcpy(slots[way].peer, &qp->peer, sizeof(qp->peer));
		paced++;
	}
	fw_spin_unlock(&bucket->lock);
	return paced;
}

int fw_cc_query_flows(const struct fw_congestion *congestion, struct hwcnt_cmd_cc_flows *cmd)
{
	fw_assert_locked(congestion->core);
	if (cmd->first % HWCNT_CC_SLOTS_PER_QUERY || cmd->first >= HWCNT_CC_FLOW_SLOTS ||
	    cmd->reserved)
		return -EINVAL;
	__builtin_memset(cmd->slots, 0, sizeof(cmd->slots));
	for (u32 i = 0; congestion->table && i < HWCNT_CC_SLOTS_PER_QUERY; i += FW_CC_WAYS)
		read_bucket(congestion, (cmd->first + i) / FW_CC_WAYS, cmd->slots + i);
	return 0;
}

#define STATISTIC(name) cmd->values[HWCNT_CC_##name]

int fw_cc_statistics(struct fw_congestion *congestion, u64 marks,
		     struct hwcnt_cmd_cc_statistics *cmd, bool clear)
{
	u64 now_ns = fw_clock_ns();
	struct hwcnt_cc_slot slots[FW_CC_WAYS];
	u64 recent[FW_CC_EVENTS];

	fw_assert_locked(congestion->core);
	for (u32 event = 0; event < FW_CC_EVENTS; event++) {
		recent[event] = fw_cc_total(congestion, event) - congestion->cleared_events[event];
		if (event < HWCNT_CC_FAULTS && recent[event])
			STATISTIC(syndrome) |= 1u << event;
		if (clear)
			congestion->cleared_events[event] += recent[event];
	}
	for (u32 bucket = 0; congestion->table && bucket < FW_CC_BUCKETS; bucket++)
		STATISTIC(rp_cur_flows) += read_bucket(congestion, bucket, slots);
	STATISTIC(sum_flows) = recent[FW_CC_PACING_STARTED];
	STATISTIC(rp_cnp_handled) = recent[FW_CC_CNP_HANDLED];
	STATISTIC(rp_cnp_ignored) = recent[FW_CC_CNP_IGNORED];
	STATISTIC(np_cnp_sent) = recent[FW_CC_CNP_SENT];
	STATISTIC(np_ecn_marked_roce_packets) = marks - congestion->cleared_marks;
	STATISTIC(time_stamp) = now_ns / 1000;
	STATISTIC(accumulators_period) = (now_ns - congestion->cleared_ns) / 1000;
	if (clear) {
		congestion->cleared_marks = marks;
		congestion->cleared_ns = now_ns;
	}
	return 0;
}
