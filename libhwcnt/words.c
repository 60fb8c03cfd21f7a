// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The vocabulary, with each word's sources in order of preference. */
#include "vocabulary.h"

/* clang-format off */
#define HW(driver, raw)		{ { #driver, HW_COUNTERS "/" raw, NULL, 1, false }, DRIVER_##driver }
#define ROUGHLY(driver, raw)	{ { #driver, HW_COUNTERS "/" raw, NULL, 1, true }, DRIVER_##driver }
#define SUM(driver, raw, plus) \
	{ { #driver, HW_COUNTERS "/" raw, HW_COUNTERS "/" plus, 1, false }, DRIVER_##driver }
#define ANY(raw, scale)		{ { NULL, raw, NULL, scale, false }, DRIVER_UNKNOWN }
#define PMA(raw)		ANY(PMA_COUNTERS "/" raw, 1)
#define LEGACY(raw)		ANY(LEGACY_COUNTERS "/" raw, 1)
#define ETHTOOL(raw)		ANY(ETHTOOL_COUNTERS "/" raw, 1)

/* PMA data is in 4-byte words, whatever the width of the link. */
#define PMA_DATA(raw)		ANY(PMA_COUNTERS "/" raw, 4), ANY(LEGACY_COUNTERS "/" raw "_64", 4)

#define WORD(name, unit, group, is_gauge, description, ...) \
	{ { name, unit, description, HWCNT_GROUP_##group, is_gauge }, \
	  (const struct source[]){ __VA_ARGS__, {} } }
#define COUNTER(name, unit, group, ...)	WORD(name, unit, group, false, __VA_ARGS__)
#define GAUGE(name, unit, group, ...)	WORD(name, unit, group, true, __VA_ARGS__)

/* The names are those of mlx5, mlx4, ice, bnxt and ionic. */
#define PFC(way, verb, priority) \
	COUNTER(way "_pfc_prio" priority, "frames", CONGESTION, \
		"PFC pause frames " verb " for priority " priority, \
		ETHTOOL(way "_prio" priority "_pause"), ETHTOOL(way "_pause_prio_" priority), \
		ETHTOOL(way "_priority_" priority "_xoff.nic"), \
		ETHTOOL(way "_pfc_ena_frames_pri" priority), ETHTOOL("frames_" way "_pri_" priority))
#define PAUSE(way, verb) \
	COUNTER(way "_pause", "frames", CONGESTION, "Pause frames " verb, \
		ETHTOOL(way "_pause_ctrl_phy"), ETHTOOL(way "_pause"), \
		ETHTOOL("link_xoff_" way ".nic"), ETHTOOL(way "_pause_frames"), \
		ETHTOOL("frames_" way "_pause")), \
	PFC(way, verb, "0"), PFC(way, verb, "1"), PFC(way, verb, "2"), PFC(way, verb, "3"), \
	PFC(way, verb, "4"), PFC(way, verb, "5"), PFC(way, verb, "6"), PFC(way, verb, "7")

const struct word words[] = {
	COUNTER("tx_bytes", "bytes", TRAFFIC, "Bytes of RDMA traffic sent",
		HW(hwcnt, "tx_bytes"), HW(bnxt_re, "tx_bytes"), HW(efa, "tx_bytes"),
		HW(mana, "tx_bytes"), HW(erdma, "tx_bytes_cnt"), HW(erdma, "hw_tx_bytes_cnt"),
		SUM(irdma, "ip4OutOctets", "ip6OutOctets"),
		SUM(ionic, "tx_rdma_ucast_bytes", "tx_rdma_mcast_bytes"),
		ROUGHLY(ionic, "tx_rdma_ucast_bytes"), PMA_DATA("port_xmit_data")),
	COUNTER("rx_bytes", "bytes", TRAFFIC, "Bytes of RDMA traffic received",
		HW(hwcnt, "rx_bytes"), HW(bnxt_re, "rx_bytes"), HW(efa, "rx_bytes"),
		HW(mana, "rx_bytes"), HW(erdma, "rx_bytes_cnt"), HW(erdma, "hw_rx_bytes_cnt"),
		SUM(irdma, "ip4InOctets", "ip6InOctets"),
		SUM(ionic, "rx_rdma_ucast_bytes", "rx_rdma_mcast_bytes"),
		ROUGHLY(ionic, "rx_rdma_ucast_bytes"), PMA_DATA("port_rcv_data")),
	COUNTER("tx_packets", "packets", TRAFFIC, "RDMA packets sent",
		HW(hwcnt, "tx_pkt"), HW(hns, "tx_pkt"), HW(bnxt_re, "tx_pkts"), HW(efa, "tx_pkts"),
		HW(mana, "tx_packets"), HW(rxe, "sent_pkts"), HW(erdma, "tx_packets_cnt"),
		HW(erdma, "hw_tx_packets_cnt"), SUM(irdma, "ip4OutPkts", "ip6OutPkts"),
		SUM(ionic, "tx_rdma_ucast_pkts", "tx_rdma_mcast_pkts"),
		ROUGHLY(ionic, "tx_rdma_ucast_pkts"), PMA("port_xmit_packets"),
		LEGACY("port_xmit_packets_64")),
	COUNTER("rx_packets", "packets", TRAFFIC, "RDMA packets received",
		HW(hwcnt, "rx_pkt"), HW(hns, "rx_pkt"), HW(bnxt_re, "rx_pkts"), HW(efa, "rx_pkts"),
		HW(mana, "rx_packets"), HW(rxe, "rcvd_pkts"), HW(erdma, "rx_packets_cnt"),
		HW(erdma, "hw_rx_packets_cnt"), SUM(irdma, "ip4InPkts", "ip6InPkts"),
		SUM(ionic, "rx_rdma_ucast_pkts", "rx_rdma_mcast_pkts"),
		ROUGHLY(ionic, "rx_rdma_ucast_pkts"), PMA("port_rcv_packets"),
		LEGACY("port_rcv_packets_64")),
	COUNTER("tx_multicast_packets", "packets", TRAFFIC, "Multicast RDMA packets sent",
		HW(hwcnt, "tx_mcast_pkt"), HW(ionic, "tx_rdma_mcast_pkts"),
		SUM(irdma, "ip4OutMcastPkts", "ip6OutMcastPkts"), PMA("multicast_xmit_packets"),
		LEGACY("port_multicast_xmit_packets")),
	COUNTER("rx_multicast_packets", "packets", TRAFFIC, "Multicast RDMA packets received",
		HW(hwcnt, "rx_mcast_pkt"), HW(ionic, "rx_rdma_mcast_pkts"),
		SUM(irdma, "ip4InMcastPkts", "ip6InMcastPkts"), PMA("multicast_rcv_packets"),
		LEGACY("port_multicast_rcv_packets")),
	COUNTER("rx_write_requests", "requests", TRAFFIC, "RDMA write requests received",
		HW(mlx5, "rx_write_requests"), HW(hwcnt, "rx_write_requests"),
		HW(mana, "rx_write_requests"), HW(bnxt_re, "rx_write_req"),
		HW(irdma, "iwInRdmaWrites")),
	COUNTER("rx_read_requests", "requests", TRAFFIC, "RDMA read requests received",
		HW(mlx5, "rx_read_requests"), HW(hwcnt, "rx_read_requests"),
		HW(mana, "rx_read_requests"), HW(bnxt_re, "rx_read_req"),
		HW(irdma, "iwInRdmaReads")),
	COUNTER("rx_atomic_requests", "requests", TRAFFIC, "Atomic requests received",
		HW(mlx5, "rx_atomic_requests"), HW(hwcnt, "rx_atomic_requests"),
		HW(bnxt_re, "rx_atomic_req")),

	COUNTER("cnp_sent", "packets", CONGESTION, "Congestion notifications sent",
		HW(mlx5, "np_cnp_sent"), HW(bnxt_re, "tx_cnp_pkts"), HW(bnxt_re, "np_cnp_sent"),
		HW(ionic, "tx_rdma_cnp_pkts"), HW(mana, "sent_cnps"), HW(irdma, "cnpSent"),
		HW(hns, "tx_cnp_pkt"), HW(hwcnt, "tx_cnp_pkt")),
	COUNTER("cnp_received", "packets", CONGESTION, "Congestion notifications received",
		SUM(mlx5, "rp_cnp_handled", "rp_cnp_ignored"), HW(bnxt_re, "rx_cnp_pkts"),
		ROUGHLY(bnxt_re, "rp_cnp_handled"), HW(ionic, "rx_rdma_cnp_pkts"),
		HW(mana, "received_cnps"), SUM(irdma, "cnpHandled", "cnpIgnored"),
		HW(hns, "rx_cnp_pkt"), HW(hwcnt, "rx_cnp_pkt")),
	COUNTER("cnp_handled", "packets", CONGESTION, "Congestion notifications that slowed a QP",
		HW(mlx5, "rp_cnp_handled"), HW(bnxt_re, "rp_cnp_handled"), HW(irdma, "cnpHandled"),
		HW(hwcnt, "rp_cnp_handled")),
	COUNTER("cnp_ignored", "packets", CONGESTION,
		"Congestion notifications received and ignored",
		HW(mlx5, "rp_cnp_ignored"), HW(irdma, "cnpIgnored"), HW(hwcnt, "rp_cnp_ignored")),
	COUNTER("ecn_marked", "packets", CONGESTION, "Packets received with a congestion mark",
		HW(mlx5, "np_ecn_marked_roce_packets"), HW(bnxt_re, "rx_ecn_marked_pkts"),
		HW(ionic, "rx_rdma_ecn_pkts"), HW(mana, "received_ecns"), HW(irdma, "RxECNMrkd"),
		HW(hwcnt, "ecn_doorbell")),
	COUNTER("tx_wait", "ticks", CONGESTION,
		"Ticks in which the port had data and could not send",
		PMA("port_xmit_wait")),
	PAUSE("tx", "sent"),
	PAUSE("rx", "received"),

	COUNTER("out_of_sequence", "events", TRANSPORT_ERRORS,
		"Requests that reached this responder after a gap",
		HW(mlx5, "out_of_sequence"), HW(hwcnt, "out_of_sequence"), HW(mlx4, "rq_num_oos"),
		HW(bnxt_re, "oos_drop_count"), HW(ionic, "resp_rx_outouf_seq"),
		HW(mana, "responder_oos"), ROUGHLY(rxe, "out_of_seq_request"),
		ROUGHLY(hfi1, "RcSeqNak")),
	COUNTER("seq_nak_received", "packets", TRANSPORT_ERRORS,
		"Sequence error NAKs that this requester received",
		HW(mlx5, "packet_seq_err"), HW(hwcnt, "rx_seq_nak"), HW(mlx4, "sq_num_oos"),
		HW(bnxt_re, "seq_err_naks_rcvd"), HW(ionic, "req_rx_pkt_seq_err"),
		HW(mana, "requester_oos_nak"), ROUGHLY(rxe, "rcvd_seq_err"), HW(hfi1, "SeqNak")),
	COUNTER("implied_nak", "events", TRANSPORT_ERRORS,
		"Responses that showed an earlier one to be lost",
		HW(mlx5, "implied_nak_seq_err"), ROUGHLY(bnxt_re, "missing_resp"),
		HW(ionic, "req_rx_impl_nak_seq_err"), HW(mana, "requester_implicit_nak")),
	COUNTER("duplicate_requests", "packets", TRANSPORT_ERRORS,
		"Requests that this responder had seen before",
		HW(mlx5, "duplicate_request"), HW(hwcnt, "duplicate_request"),
		HW(rxe, "duplicate_request"), HW(mlx4, "rq_num_dup"), HW(bnxt_re, "dup_req"),
		HW(ionic, "resp_rx_dup_request"), HW(mana, "responder_dup_request"),
		HW(hfi1, "RcDupRew")),
	COUNTER("ack_timeouts", "events", TRANSPORT_ERRORS,
		"Times that an acknowledgement did not come in time",
		HW(mlx5, "local_ack_timeout_err"), HW(mlx4, "sq_num_to"),
		HW(bnxt_re, "to_retransmits"), HW(ionic, "tx_rdma_ack_timeout"),
		HW(mana, "requester_timeout"), ROUGHLY(rxe, "completer_retry_err"),
		HW(hfi1, "RcTimeOut"), ROUGHLY(efa, "retrans_timeout_events")),
	COUNTER("retransmitted_packets", "packets", TRANSPORT_ERRORS, "Packets sent again",
		HW(ionic, "tx_rdma_retx_pkts"), HW(efa, "retrans_pkts"), ROUGHLY(hfi1, "RcResend"),
		ROUGHLY(irdma, "tcpRetransSegs")),
	COUNTER("rnr_nak_received", "packets", TRANSPORT_ERRORS,
		"Receiver-not-ready NAKs received",
		HW(mlx5, "rnr_nak_retry_err"), HW(hwcnt, "rx_rnr_nak"), HW(mlx4, "sq_num_rnr"),
		HW(bnxt_re, "rnr_naks_rcvd"), HW(ionic, "req_rx_rnr_retry_err"),
		HW(mana, "requester_rnr_nak"), HW(rxe, "rcvd_rnr_err"), HW(hfi1, "RnrNak")),
	COUNTER("out_of_buffer", "packets", TRANSPORT_ERRORS,
		"Packets that found no receive buffer",
		HW(mlx5, "out_of_buffer"), SUM(hwcnt, "out_of_buffer", "tx_rnr_nak"),
		ROUGHLY(hwcnt, "tx_rnr_nak"), ROUGHLY(mlx4, "rq_num_rnr"),
		HW(bnxt_re, "rx_out_of_buffer"), HW(ionic, "resp_rx_outof_buf"),
		ROUGHLY(mana, "responder_rnr_nak"), ROUGHLY(rxe, "send_rnr_err")),
	COUNTER("retries_exceeded", "events", TRANSPORT_ERRORS,
		"QPs that failed after their last retry",
		HW(mlx5, "req_transport_retries_exceeded"), HW(mlx4, "sq_num_tree"),
		HW(bnxt_re, "max_retry_exceeded"), HW(ionic, "req_tx_retry_excd_err"),
		HW(mana, "requester_retries_exceeded"), HW(rxe, "retry_exceeded_err")),
	COUNTER("rnr_retries_exceeded", "events", TRANSPORT_ERRORS,
		"QPs that failed after their last receiver-not-ready retry",
		HW(mlx5, "req_rnr_retries_exceeded"), HW(mlx4, "sq_num_rree"),
		HW(mana, "requester_rnr_nak_retries_exceeded"), HW(rxe, "retry_rnr_exceeded_err")),
	COUNTER("remote_access_errors", "events", TRANSPORT_ERRORS,
		"Requests that the peer refused for lack of access",
		HW(mlx5, "req_remote_access_errors"), HW(hwcnt, "rx_access_nak"),
		HW(mlx4, "sq_num_rae"), HW(bnxt_re, "remote_access_err"),
		HW(ionic, "req_rx_rmt_acc_err"), ROUGHLY(mana, "nak_access_error")),
	COUNTER("responder_access_errors", "events", TRANSPORT_ERRORS,
		"Requests that this responder refused for lack of access",
		HW(mlx5, "resp_remote_access_errors"), HW(hwcnt, "tx_access_nak"),
		HW(mlx4, "rq_num_rae"), HW(ionic, "resp_tx_rmt_acc_err"),
		HW(mana, "responder_rem_access_error")),

	COUNTER("icrc_errors", "packets", LINK_ERRORS, "Packets received with a wrong ICRC",
		HW(mlx5, "rx_icrc_encapsulated"), HW(hwcnt, "rx_icrc_errors")),
	COUNTER("rx_errors", "packets", LINK_ERRORS, "Packets received with an error",
		HW(hns, "rx_err_pkt"), HW(bnxt_re, "rx_roce_errors"), PMA("port_rcv_errors")),
	COUNTER("tx_discards", "packets", LINK_ERRORS,
		"Packets that the port dropped and did not send",
		HW(bnxt_re, "tx_roce_discards"), PMA("port_xmit_discards")),
	COUNTER("rx_discards", "packets", LINK_ERRORS,
		"Packets that the port received and dropped",
		HW(bnxt_re, "rx_roce_discards"), HW(efa, "rx_drops"),
		SUM(irdma, "ip4InDiscards", "ip6InDiscards")),
	COUNTER("symbol_errors", "events", LINK_ERRORS, "Errors on the physical lanes",
		PMA("symbol_error")),
	COUNTER("link_recoveries", "events", LINK_ERRORS,
		"Times that the link recovered from an error",
		PMA("link_error_recovery")),
	COUNTER("link_downs", "events", LINK_ERRORS, "Times that the link went down",
		HW(rxe, "link_downed"), PMA("link_downed")),
	COUNTER("link_integrity_errors", "events", LINK_ERRORS,
		"Times that physical errors passed their threshold",
		PMA("local_link_integrity_errors")),
	COUNTER("buffer_overruns", "events", LINK_ERRORS,
		"Times that the receive buffer kept overflowing",
		PMA("excessive_buffer_overrun_errors")),

	GAUGE("active_qps", "QPs", RESOURCES, "Queue pairs in use",
		HW(bnxt_re, "active_qps")),
};
/* clang-format on */

const size_t word_count = ARRAY_SIZE(words);
_Static_assert(ARRAY_SIZE(words) <= MAX_WORDS, "a word_set has room for every word");
