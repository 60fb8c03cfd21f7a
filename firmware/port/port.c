// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "port.h"
#include "packet/roce.h"
#include "tracker.h"

#define OPCODE_PAUSE 0x0001
#define OPCODE_PFC 0x0101
/* In the order of their counters: the whole link's, and then each priority's. */
#define PAUSE_KINDS 9

struct fw_port_counts {
	struct fw_cell kinds[HWCNT_ROCE_KINDS];
	u64 events[HWCNT_ROCE_EVENTS];
};

struct fw_port_lane {
	struct fw_port_counts directions[HWCNT_DIRECTIONS];
	u64 pauses[HWCNT_DIRECTIONS][PAUSE_KINDS];
	u8 gap[FW_CACHE_LINE]; /* a CPU fetches lines in pairs */
} __attribute__((__aligned__(FW_CACHE_LINE)));

int fw_port_init(struct fw_port *port, const struct fw_core *core)
{
	port->core = core;
	port->lanes = fw_alloc_lanes(core, sizeof(*port->lanes));
	if (core->config.host_follows_psns)
		return port->lanes ? 0 : -ENOMEM;
	port->tracker = fw_tracker_create();
	return port->lanes && port->tracker ? 0 : -ENOMEM;
}

void fw_port_destroy(struct fw_port *port)
{
	fw_free(port->lanes);
	fw_tracker_destroy(port->tracker);
}

static void count_event(struct fw_port_counts *counts, u32 event)
{
	hwcnt_store(&counts->events[event], counts->events[event] + 1);
}

void fw_port_count(struct fw_port *port, struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	const struct hwcnt_frame *frame = packet->frame;
	const struct hwcnt_fw_config *config = &port->core->config;
	struct fw_port_lane *lane = &port->lanes[packet->lane];
	struct fw_port_counts *counts = &lane->directions[frame->direction];

	fw_roce_decode(packet);
	if (roce->kind != HWCNT_ROCE_MALFORMED && port->tracker) {
		struct fw_tracking tracking = fw_tracker_follow(port->tracker, packet);

		if (roce->role != HWCNT_ROLE_NONE)
			roce->source_qp = tracking.source_qp;
		roce->reveals_gap = tracking.opposite_gap >= 0;
		if (roce->reveals_gap)
			count_event(&lane->directions[tracking.opposite_gap], HWCNT_EVENT_GAP);
	}

	fw_cell_add(&counts->kinds[roce->kind], frame->packets, frame->bytes);
	for (u32 events = roce->events; events; events &= events - 1)
		count_event(counts, __builtin_ctz(events));
	if (config->ops->observe_roce)
		config->ops->observe_roce(config->host, frame, roce);
}

bool fw_port_count_pause(struct fw_port *port, const struct fw_packet *packet)
{
	u64 *counts = port->lanes[packet->lane].pauses[packet->frame->direction];
	const u8 *header;
	u8 buffer[4];
	u32 kinds;

	if (packet->key.outer.ether_type != FW_ETHER_MAC_CONTROL)
		return false;
	header = fw_frame_bytes(packet->frame, packet->layout.network, sizeof(buffer), buffer);
	if (!header)
		return false;
	kinds = fw_be16(header) == OPCODE_PFC ? header[3] << 1 : fw_be16(header) == OPCODE_PAUSE;
	for (u32 kind = 0; kind < PAUSE_KINDS; kind++)
		if (kinds >> kind & 1)
			hwcnt_store(&counts[kind], counts[kind] + 1);
	return kinds;
}

static void read_pauses(const struct fw_port *port, enum hwcnt_direction direction, u64 *values)
{
	for (u32 kind = 0; kind < PAUSE_KINDS; kind++) {
		values[kind] = 0;
		for (u32 lane = 0; lane < port->core->config.lanes; lane++)
			values[kind] +=
				hwcnt_load_acquire(&port->lanes[lane].pauses[direction][kind]);
	}
}

static void add_up(const struct fw_port *port, enum hwcnt_direction direction,
		   struct hwcnt_roce_totals *totals)
{
	*totals = (struct hwcnt_roce_totals){};
	for (u32 lane = 0; lane < port->core->config.lanes; lane++) {
		const struct fw_port_counts *counts = &port->lanes[lane].directions[direction];

		for (u32 event = 0; event < HWCNT_ROCE_EVENTS; event++)
			totals->events[event] += hwcnt_load_acquire(&counts->events[event]);
		for (u32 kind = 0; kind < HWCNT_ROCE_KINDS; kind++) {
			struct fw_traffic traffic = fw_cell_read(&counts->kinds[kind]);

			totals->packets[kind] += traffic.packets;
			if (kind == HWCNT_ROCE_MALFORMED)
				continue;
			totals->well_formed_packets += traffic.packets;
			totals->well_formed_bytes += traffic.bytes;
		}
	}
}

struct fw_traffic fw_port_traffic(const struct fw_port *port, enum hwcnt_direction direction)
{
	struct hwcnt_roce_totals totals;

	add_up(port, direction, &totals);
	return (struct fw_traffic){ .packets = totals.well_formed_packets,
				    .bytes = totals.well_formed_bytes };
}

int fw_port_read_streams(const struct fw_port *port, u64 first, struct hwcnt_stream_record *records,
			 u32 count)
{
	/* With one reader at a time, a frame waits for the copy of one record at most. */
	fw_assert_locked(port->core);
	if (!port->tracker)
		return -EOPNOTSUPP;
	return (int)fw_ledger_read(port->tracker->ledger, first, records, count);
}

#define VALUE(name) values[HWCNT_COUNTER_##name]
#define BOTH_WAYS(name, total)                \
	do {                                  \
		VALUE(rx_##name) = rx->total; \
		VALUE(tx_##name) = tx->total; \
	} while (0)

void hwcnt_fw_name_totals(u64 values[HWCNT_COUNTERS], const struct hwcnt_roce_totals *rx,
			  const struct hwcnt_roce_totals *tx)
{
	BOTH_WAYS(pkt, well_formed_packets);
	BOTH_WAYS(bytes, well_formed_bytes);
	BOTH_WAYS(rc_pkt, packets[HWCNT_ROCE_RC]);
	BOTH_WAYS(uc_pkt, packets[HWCNT_ROCE_UC]);
	BOTH_WAYS(ud_pkt, packets[HWCNT_ROCE_UD]);
	BOTH_WAYS(xrc_pkt, packets[HWCNT_ROCE_XRC]);
	BOTH_WAYS(cnp_pkt, packets[HWCNT_ROCE_CNP]);
	BOTH_WAYS(err_pkt, packets[HWCNT_ROCE_MALFORMED]);
	BOTH_WAYS(mcast_pkt, events[HWCNT_EVENT_MULTICAST]);
	BOTH_WAYS(write_requests, events[HWCNT_EVENT_WRITE]);
	BOTH_WAYS(read_requests, events[HWCNT_EVENT_READ]);
	BOTH_WAYS(atomic_requests, events[HWCNT_EVENT_ATOMIC]);
	BOTH_WAYS(seq_nak, events[HWCNT_EVENT_SEQUENCE_NAK]);
	BOTH_WAYS(rnr_nak, events[HWCNT_EVENT_RNR_NAK]);
	BOTH_WAYS(access_nak, events[HWCNT_EVENT_ACCESS_NAK]);
	VALUE(trp_get_mpt_err_pkt) = VALUE(tx_access_nak);
	VALUE(trp_rx_sof) = VALUE(rx_pkt) + VALUE(rx_err_pkt);
	VALUE(ecn_doorbell) = rx->events[HWCNT_EVENT_CE];
	VALUE(out_of_sequence) = rx->events[HWCNT_EVENT_GAP];
	VALUE(duplicate_request) = rx->events[HWCNT_EVENT_DUPLICATE];
	VALUE(qp_evictions) = rx->events[HWCNT_EVENT_EVICTION] + tx->events[HWCNT_EVENT_EVICTION];
}

void fw_port_read(const struct fw_port *port, u64 values[HWCNT_COUNTERS])
{
	struct hwcnt_roce_totals rx, tx;

	add_up(port, HWCNT_RX, &rx);
	add_up(port, HWCNT_TX, &tx);
	hwcnt_fw_name_totals(values, &rx, &tx);
	read_pauses(port, HWCNT_RX, &VALUE(rx_pause));
	read_pauses(port, HWCNT_TX, &VALUE(tx_pause));
}
