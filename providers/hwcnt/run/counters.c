// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Adds up what the run's processes have counted. */
#include <sys/param.h>

#include "hwcnt_run.h"

#define VALUE(name) values[HWCNT_COUNTER_##name]

static u32 count_slots(const struct run *run)
{
	u32 used = hwcnt_load_acquire(&run->slots_used);

	return MIN(used, RUN_SLOTS);
}

u64 run_read_transport_counter(const struct run *run, enum run_counter counter)
{
	u64 sum = 0;

	for (u32 slot = 0; slot < count_slots(run); slot++)
		sum += hwcnt_load(&run->slots[slot].transport_counters[counter]);
	return sum;
}

static u64 sum_event(const struct run *run, u32 ways, enum run_port_event event)
{
	u64 sum = 0;

	for (u32 slot = 0; slot < count_slots(run); slot++)
		for (u32 way = 0; way < ways; way++)
			sum += hwcnt_load(&run->slots[slot].port_counts[way].events[event]);
	return sum;
}

u64 run_read_port_event(const struct run *run, enum run_port_event event)
{
	return sum_event(run, RUN_WAYS, event);
}

static void add_totals(struct hwcnt_roce_totals *sum, const struct hwcnt_roce_totals *part)
{
	for (u32 kind = 0; kind < HWCNT_ROCE_KINDS; kind++)
		sum->packets[kind] += hwcnt_load(&part->packets[kind]);
	for (u32 event = 0; event < HWCNT_ROCE_EVENTS; event++)
		sum->events[event] += hwcnt_load(&part->events[event]);
	sum->well_formed_packets += hwcnt_load(&part->well_formed_packets);
	sum->well_formed_bytes += hwcnt_load(&part->well_formed_bytes);
}

static struct hwcnt_roce_totals sum_totals(const struct run *run, u32 ways,
					   enum hwcnt_direction direction)
{
	struct hwcnt_roce_totals sum = {};

	for (u32 slot = 0; slot < count_slots(run); slot++)
		for (u32 way = 0; way < ways; way++)
			add_totals(&sum, &run->slots[slot].port_counts[way].directions[direction]);
	return sum;
}

/* The packets are those of the first @ways ways. What the QPs did about them is of all. */
static void read_roce(const struct run *run, u32 ways, u64 values[HWCNT_COUNTERS])
{
	const struct hwcnt_roce_totals rx = sum_totals(run, ways, HWCNT_RX);
	const struct hwcnt_roce_totals tx = sum_totals(run, ways, HWCNT_TX);

	for (u32 counter = 0; counter < HWCNT_COUNTERS; counter++)
		values[counter] = HWCNT_COUNTER_INVALID;
	hwcnt_fw_name_totals(values, &rx, &tx);
	/* The QPs follow their own PSNs, so there is no table of them. */
	VALUE(qp_evictions) = HWCNT_COUNTER_INVALID;
	VALUE(cc_rx_ce_pkts) = VALUE(ecn_doorbell);
	VALUE(cc_rx_cnp_pkts) = VALUE(rx_cnp_pkt);
	VALUE(cc_tx_cnp_pkts) = VALUE(tx_cnp_pkt);
	VALUE(rx_icrc_errors) = sum_event(run, ways, RUN_WRONG_ICRC);
	VALUE(np_ecn_marked_roce_packets) = VALUE(ecn_doorbell);
	VALUE(rp_cnp_handled) = run_read_port_event(run, RUN_CNP_HANDLED);
	VALUE(rp_cnp_ignored) = run_read_port_event(run, RUN_CNP_IGNORED);
	VALUE(np_cnp_sent) = run_read_port_event(run, RUN_CNP_SENT);
	VALUE(out_of_buffer) = run_read_transport_counter(run, RUN_COUNTER_out_of_buffer);
}

static void add_value(u64 *value, u64 amount)
{
	*value = *value == HWCNT_COUNTER_INVALID ? amount : *value + amount;
}

void run_read_port_counters(const struct run *run, u64 values[HWCNT_COUNTERS])
{
	read_roce(run, RUN_WAYS, values);
	for (u32 kind = 0; kind < HWCNT_QUEUE_COUNTS; kind++)
		add_value(&values[hwcnt_queue_counters[kind]],
			  hwcnt_load(&run->queue_counts[kind]));
}

void run_add_port_counters(const struct run *run, bool hears_uplink, u64 values[HWCNT_COUNTERS])
{
	u64 shares[HWCNT_COUNTERS];

	VALUE(np_ecn_marked_roce_packets) = VALUE(ecn_doorbell);
	/* Only the uplink leads from a source of frames to a QP's limiter. */
	if (!hears_uplink)
		VALUE(rp_cnp_ignored) = VALUE(rx_cnp_pkt);
	read_roce(run, hears_uplink ? RUN_UPLINK : RUN_WAYS, shares);
	for (u32 counter = 0; counter < HWCNT_COUNTERS; counter++)
		if (shares[counter] != HWCNT_COUNTER_INVALID)
			add_value(&values[counter], shares[counter]);
}
