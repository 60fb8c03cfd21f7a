/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The common names, in the order of display: X(name, unit, group, kind, description). */
#ifndef HWCNT_VOCABULARY_LIST_H
#define HWCNT_VOCABULARY_LIST_H

/* clang-format off */
#define PFC_DEFINITION(X, way, verb, priority) \
	X(way##_pfc_prio##priority, "frames", CONGESTION, COUNTER, \
	  "PFC pause frames " verb " for priority " #priority)
#define PFC_TIME_DEFINITION(X, way, who, priority) \
	X(way##_pfc_time_prio##priority, "microseconds", SIGNS, COUNTER, \
	  "Time for which " who " on priority " #priority)
#define PAUSE_TIME_DEFINITIONS(X, way, who) \
	X(way##_pause_time, "microseconds", SIGNS, COUNTER, "Time for which " who) \
	PFC_TIME_DEFINITION(X, way, who, 0) PFC_TIME_DEFINITION(X, way, who, 1) \
	PFC_TIME_DEFINITION(X, way, who, 2) PFC_TIME_DEFINITION(X, way, who, 3) \
	PFC_TIME_DEFINITION(X, way, who, 4) PFC_TIME_DEFINITION(X, way, who, 5) \
	PFC_TIME_DEFINITION(X, way, who, 6) PFC_TIME_DEFINITION(X, way, who, 7)
#define PAUSE_DEFINITIONS(X, way, verb) \
	X(way##_pause, "frames", CONGESTION, COUNTER, "Pause frames " verb) \
	PFC_DEFINITION(X, way, verb, 0) PFC_DEFINITION(X, way, verb, 1) \
	PFC_DEFINITION(X, way, verb, 2) PFC_DEFINITION(X, way, verb, 3) \
	PFC_DEFINITION(X, way, verb, 4) PFC_DEFINITION(X, way, verb, 5) \
	PFC_DEFINITION(X, way, verb, 6) PFC_DEFINITION(X, way, verb, 7)

#define DEFINITION_LIST(X) \
	X(tx_bytes, "bytes", TRAFFIC, COUNTER, "Bytes of RDMA traffic sent") \
	X(rx_bytes, "bytes", TRAFFIC, COUNTER, "Bytes of RDMA traffic received") \
	X(tx_packets, "packets", TRAFFIC, COUNTER, "RDMA packets sent") \
	X(rx_packets, "packets", TRAFFIC, COUNTER, "RDMA packets received") \
	X(tx_multicast_packets, "packets", TRAFFIC, COUNTER, "Multicast RDMA packets sent") \
	X(rx_multicast_packets, "packets", TRAFFIC, COUNTER, "Multicast RDMA packets received") \
	X(rx_write_requests, "requests", TRAFFIC, COUNTER, "RDMA write requests received") \
	X(rx_read_requests, "requests", TRAFFIC, COUNTER, "RDMA read requests received") \
	X(rx_atomic_requests, "requests", TRAFFIC, COUNTER, "Atomic requests received") \
	\
	X(cnp_sent, "packets", CONGESTION, COUNTER, "Congestion notifications sent") \
	X(cnp_received, "packets", CONGESTION, COUNTER, "Congestion notifications received") \
	X(cnp_handled, "packets", CONGESTION, COUNTER, \
	  "Congestion notifications that slowed a QP") \
	X(cnp_ignored, "packets", CONGESTION, COUNTER, \
	  "Congestion notifications received and ignored") \
	X(ecn_marked, "packets", CONGESTION, COUNTER, "Packets received with a congestion mark") \
	X(tx_wait, "ticks", CONGESTION, COUNTER, \
	  "Ticks in which the port had data and could not send") \
	PAUSE_DEFINITIONS(X, tx, "sent") \
	PAUSE_DEFINITIONS(X, rx, "received") \
	\
	X(out_of_sequence, "events", TRANSPORT_ERRORS, COUNTER, \
	  "Requests that reached this responder after a gap") \
	X(seq_nak_received, "packets", TRANSPORT_ERRORS, COUNTER, \
	  "Sequence error NAKs that this requester received") \
	X(implied_nak, "events", TRANSPORT_ERRORS, COUNTER, \
	  "Responses that showed an earlier one to be lost") \
	X(duplicate_requests, "packets", TRANSPORT_ERRORS, COUNTER, \
	  "Requests that this responder had seen before") \
	X(ack_timeouts, "events", TRANSPORT_ERRORS, COUNTER, \
	  "Times that an acknowledgement did not come in time") \
	X(retransmitted_packets, "packets", TRANSPORT_ERRORS, COUNTER, "Packets sent again") \
	X(rnr_nak_received, "packets", TRANSPORT_ERRORS, COUNTER, \
	  "Receiver-not-ready NAKs received") \
	X(out_of_buffer, "packets", TRANSPORT_ERRORS, COUNTER, \
	  "Packets that found no receive buffer") \
	X(retries_exceeded, "events", TRANSPORT_ERRORS, COUNTER, \
	  "QPs that failed after their last retry") \
	X(rnr_retries_exceeded, "events", TRANSPORT_ERRORS, COUNTER, \
	  "QPs that failed after their last receiver-not-ready retry") \
	X(remote_access_errors, "events", TRANSPORT_ERRORS, COUNTER, \
	  "Requests that the peer refused for lack of access") \
	X(responder_access_errors, "events", TRANSPORT_ERRORS, COUNTER, \
	  "Requests that this responder refused for lack of access") \
	\
	X(icrc_errors, "packets", LINK_ERRORS, COUNTER, "Packets received with a wrong ICRC") \
	X(rx_errors, "packets", LINK_ERRORS, COUNTER, "Packets received with an error") \
	X(tx_discards, "packets", LINK_ERRORS, COUNTER, \
	  "Packets that the port dropped and did not send") \
	X(rx_discards, "packets", LINK_ERRORS, COUNTER, \
	  "Packets that the port received and dropped") \
	X(symbol_errors, "events", LINK_ERRORS, COUNTER, "Errors on the physical lanes") \
	X(link_recoveries, "events", LINK_ERRORS, COUNTER, \
	  "Times that the link recovered from an error") \
	X(link_downs, "events", LINK_ERRORS, COUNTER, "Times that the link went down") \
	X(link_integrity_errors, "events", LINK_ERRORS, COUNTER, \
	  "Times that physical errors passed their threshold") \
	X(buffer_overruns, "events", LINK_ERRORS, COUNTER, \
	  "Times that the receive buffer kept overflowing") \
	\
	X(active_qps, "QPs", RESOURCES, GAUGE, "Queue pairs in use") \
	\
	X(adaptive_retransmits, "events", SIGNS, COUNTER, \
	  "Times that the card sent again before the QP's own timeout") \
	X(requester_errors, "completions", SIGNS, COUNTER, \
	  "Sends, writes and reads that completed with an error, flushed ones included") \
	X(responder_errors, "completions", SIGNS, COUNTER, \
	  "Receives that completed with an error, flushed ones included") \
	X(fec_corrected_bits, "bits", SIGNS, COUNTER, "Bits that error correction mended") \
	X(fec_uncorrected, "events", SIGNS, COUNTER, \
	  "Blocks or symbols that error correction could not mend") \
	X(pause_storms, "events", SIGNS, COUNTER, \
	  "Long stalls in which the card kept pausing its peer") \
	PAUSE_TIME_DEFINITIONS(X, tx, "this port paused its peer") \
	PAUSE_TIME_DEFINITIONS(X, rx, "the peer paused this port")
/* clang-format on */

#endif
