/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The port's counters. A counter's number is ABI, so a new one goes at the end. The first 22 have
 * the names and the order of the hns driver's.
 */
#ifndef HWCNT_COUNTERS_H
#define HWCNT_COUNTERS_H

#include <hwcnt/types.h>

/* What HWCNT_OP_QUERY_COUNTER gives for a counter that has no meaning on the device. */
#define HWCNT_COUNTER_INVALID (~0ull)

enum hwcnt_counter_kind {
	HWCNT_ALWAYS,
	HWCNT_OPTIONAL, /* counts only while switched on */
	HWCNT_ABSENT,
};

/* clang-format off */
#define HWCNT_PORT_COUNTERS(X) \
X(rx_rc_pkt, ALWAYS, "packets", "RC packets received, acknowledgements and resends included") \
X(rx_uc_pkt, ALWAYS, "packets", "UC packets received") \
X(rx_ud_pkt, ALWAYS, "packets", "UD packets received, management datagrams included") \
X(rx_xrc_pkt, ALWAYS, "packets", "XRC packets received") \
X(rx_pkt, ALWAYS, "packets", "Well-formed RoCE packets received, CNPs included") \
X(rx_err_pkt, ALWAYS, "packets", "RoCE frames received with a bad length, version or opcode") \
X(rx_cnp_pkt, ALWAYS, "packets", "Congestion notifications received") \
X(tx_rc_pkt, ALWAYS, "packets", "RC packets sent, acknowledgements and resends included") \
X(tx_uc_pkt, ALWAYS, "packets", "UC packets sent") \
X(tx_ud_pkt, ALWAYS, "packets", "UD packets sent, management datagrams included") \
X(tx_xrc_pkt, ALWAYS, "packets", "XRC packets sent") \
X(tx_pkt, ALWAYS, "packets", "Well-formed RoCE packets sent, CNPs included") \
X(tx_err_pkt, ALWAYS, "packets", "RoCE frames sent with a bad length, version or opcode") \
X(tx_cnp_pkt, ALWAYS, "packets", "Congestion notifications sent") \
X(trp_get_mpt_err_pkt, ALWAYS, "packets", "Remote access NAKs sent, as tx_access_nak") \
X(trp_get_irrl_err_pkt, ABSENT, "packets", "Failed lookups of a read context") \
X(ecn_doorbell, ALWAYS, "packets", "Well-formed RoCEv2 packets received with a CE mark") \
X(rx_buffer, ALWAYS, "packets", "Frames given to a posted receive buffer of a raw packet QP") \
X(trp_rx_sof, ALWAYS, "packets", "RoCE frames received, before validation") \
X(cq_cqe, ALWAYS, "events", "Completions of raw packet QPs") \
X(cq_poe, ABSENT, "events", "Completions passed to a packet order engine") \
X(cq_notify, ALWAYS, "events", "Completion events raised") \
X(rx_bytes, ALWAYS, "bytes", "Bytes of the frames in rx_pkt") \
X(tx_bytes, ALWAYS, "bytes", "Bytes of the frames in tx_pkt") \
X(rx_mcast_pkt, ALWAYS, "packets", "Packets received for the multicast QP") \
X(tx_mcast_pkt, ALWAYS, "packets", "Packets sent to the multicast QP") \
X(rx_write_requests, ALWAYS, "requests", "RDMA writes received: first and only packets, resends included") \
X(tx_write_requests, ALWAYS, "requests", "RDMA writes sent: first and only packets, resends included") \
X(rx_read_requests, ALWAYS, "requests", "RDMA read requests received, resends included") \
X(tx_read_requests, ALWAYS, "requests", "RDMA read requests sent, resends included") \
X(rx_atomic_requests, ALWAYS, "requests", "Atomic requests received, resends included") \
X(tx_atomic_requests, ALWAYS, "requests", "Atomic requests sent, resends included") \
X(rx_seq_nak, ALWAYS, "packets", "Sequence error NAKs received") \
X(tx_seq_nak, ALWAYS, "packets", "Sequence error NAKs sent") \
X(rx_rnr_nak, ALWAYS, "packets", "Receiver-not-ready NAKs received") \
X(tx_rnr_nak, ALWAYS, "packets", "Receiver-not-ready NAKs sent") \
X(rx_access_nak, ALWAYS, "packets", "Remote access NAKs received") \
X(tx_access_nak, ALWAYS, "packets", "Remote access NAKs sent") \
X(out_of_sequence, ALWAYS, "events", "Gaps in the PSNs of the RC and XRC requests received, once a gap") \
X(duplicate_request, ALWAYS, "packets", "RC and XRC requests received with a PSN already accepted") \
X(qp_evictions, ALWAYS, "events", "QPs forgotten to make room in the table that follows PSNs") \
X(cc_rx_ce_pkts, OPTIONAL, "packets", "RoCEv2 frames received with a CE mark") \
X(cc_rx_cnp_pkts, OPTIONAL, "packets", "RoCE frames received with the CNP opcode") \
X(cc_tx_cnp_pkts, OPTIONAL, "packets", "RoCE frames sent with the CNP opcode") \
X(rx_icrc_errors, OPTIONAL, "packets", "Well-formed RoCE packets received with a wrong ICRC") \
X(rp_cnp_handled, ALWAYS, "packets", "CNPs that reached a QP's rate limiter") \
X(rp_cnp_ignored, ALWAYS, "packets", "CNPs received that did not, as all are while DCQCN is off") \
X(np_ecn_marked_roce_packets, ALWAYS, "packets", "As ecn_doorbell, under mlx5's name") \
X(np_cnp_sent, ALWAYS, "packets", "CNPs that the notification point sent") \
X(out_of_buffer, ALWAYS, "packets", "Frames for a ready raw packet QP that had no buffer or no room") \
X(rx_pause, ALWAYS, "packets", "Pause frames received, if the host sees them") \
X(rx_pfc_prio0, ALWAYS, "packets", "PFC frames received for priority 0, if the host sees them") \
X(rx_pfc_prio1, ALWAYS, "packets", "PFC frames received for priority 1, if the host sees them") \
X(rx_pfc_prio2, ALWAYS, "packets", "PFC frames received for priority 2, if the host sees them") \
X(rx_pfc_prio3, ALWAYS, "packets", "PFC frames received for priority 3, if the host sees them") \
X(rx_pfc_prio4, ALWAYS, "packets", "PFC frames received for priority 4, if the host sees them") \
X(rx_pfc_prio5, ALWAYS, "packets", "PFC frames received for priority 5, if the host sees them") \
X(rx_pfc_prio6, ALWAYS, "packets", "PFC frames received for priority 6, if the host sees them") \
X(rx_pfc_prio7, ALWAYS, "packets", "PFC frames received for priority 7, if the host sees them") \
X(tx_pause, ALWAYS, "packets", "Pause frames sent, if the host sees them") \
X(tx_pfc_prio0, ALWAYS, "packets", "PFC frames sent for priority 0, if the host sees them") \
X(tx_pfc_prio1, ALWAYS, "packets", "PFC frames sent for priority 1, if the host sees them") \
X(tx_pfc_prio2, ALWAYS, "packets", "PFC frames sent for priority 2, if the host sees them") \
X(tx_pfc_prio3, ALWAYS, "packets", "PFC frames sent for priority 3, if the host sees them") \
X(tx_pfc_prio4, ALWAYS, "packets", "PFC frames sent for priority 4, if the host sees them") \
X(tx_pfc_prio5, ALWAYS, "packets", "PFC frames sent for priority 5, if the host sees them") \
X(tx_pfc_prio6, ALWAYS, "packets", "PFC frames sent for priority 6, if the host sees them") \
X(tx_pfc_prio7, ALWAYS, "packets", "PFC frames sent for priority 7, if the host sees them")
/* clang-format on */

#define HWCNT_COUNTER_NUMBER(name, kind, unit, description) HWCNT_COUNTER_##name,
enum hwcnt_counter {
	HWCNT_PORT_COUNTERS(HWCNT_COUNTER_NUMBER) HWCNT_COUNTERS
};

struct hwcnt_counter_info {
	const char *name;
	const char *unit;
	const char *description;
	enum hwcnt_counter_kind kind;
};

#define HWCNT_COUNTER_INFO(name, kind, unit, description) \
	{ #name, unit, description, HWCNT_##kind },

static const struct hwcnt_counter_info hwcnt_counter_info[HWCNT_COUNTERS]
	__attribute__((__unused__)) = { HWCNT_PORT_COUNTERS(HWCNT_COUNTER_INFO) };

#endif
