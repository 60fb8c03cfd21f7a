/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Counts a capture's packets by QP, and follows its reliable connections. The result depends only
 * on the packets. Memory grows with the QPs, and not with the packets.
 */
#ifndef HWCNT_ANALYSIS_H
#define HWCNT_ANALYSIS_H

#include "hwcnt_fw.h"

/* Of rows, of connections, and of connections' set-ups. */
#define ANALYSIS_LIMIT 1048576

struct analysis;

/*
 * Whether a clock was set between two frames, or they have different clocks. Less than a second
 * back is only disorder, and less than a year on may be silence.
 */
static inline bool is_clock_jump(u64 earlier_ns, u64 later_ns)
{
	const u64 second = 1000000000, year = second * 3600 * 24 * 365;

	return later_ns < earlier_ns ? earlier_ns - later_ns > second :
				       later_ns - earlier_ns > year;
}

/* The packets from one address to one QP. */
struct qp_row {
	union hwcnt_address source;
	union hwcnt_address destination;
	u32 dest_qp;
	u32 source_qp; /* the latest, or 0 if unknown */
	u8 kind; /* enum hwcnt_roce_kind */
	u8 direction;
	u16 vlan; /* its ID, or 0 */
	u32 vni; /* or 0 */
	u64 packets;
	u64 bytes;
	u64 events[HWCNT_ROCE_EVENTS];
};

enum operation {
	OPERATION_SEND,
	OPERATION_WRITE,
	OPERATION_READ,
	OPERATION_ATOMIC,
	OPERATION_FLUSH,
	OPERATIONS,
};

/* Why a requester went back to an earlier PSN. */
enum rewind_cause {
	CAUSE_SEQ_NAK,
	CAUSE_RNR_NAK,
	CAUSE_TIMEOUT,
	CAUSE_IMPLIED_NAK, /* a later response showed that one to a read or an atomic was lost */
	CAUSE_UNEXPLAINED, /* the capture lacks the responses that would tell */
	CAUSES,
};

enum pairing {
	UNPAIRED,
	PAIRED_BY_CM,
	PAIRED_BY_PORT,
	PAIRED_BY_PSN,
};

enum setup_outcome {
	SETUP_UNANSWERED,
	SETUP_REPLIED, /* and neither confirmed nor used */
	SETUP_ESTABLISHED,
	SETUP_REJECTED,
	SETUP_DISCONNECTED,
};

struct endpoint {
	union hwcnt_address address;
	u32 qp; /* 0 if unknown */
};

/* What the connection manager did. */
struct setup {
	struct endpoint active;
	struct endpoint passive;
	u64 service_id;
	u64 start_ns;
	u32 requests; /* the copies of its REQ */
	u16 reject_reason;
	u16 path_mtu; /* or 0 */
	enum setup_outcome outcome;
};

/* In nanoseconds. The quantiles are within 2%. */
struct latencies {
	u64 count;
	u64 min, p50, p99, max;
};

struct operation_counts {
	u64 messages;
	u64 bytes;
	u32 min_size, max_size; /* of those whose size was seen; min is the larger if none was */
};

/* Each message and byte counts once, however often it was sent. */
struct connection_counts {
	struct operation_counts operations[OPERATIONS];
	u64 packets; /* requests, as captured */
	u64 resent_packets;
	u64 resent_bytes;
	u64 rewinds[CAUSES];
	u64 selective_rewinds; /* that left out the requests after the lost one */
	u64 reordering_rewinds; /* to a request that came out of order, or whose response did */
	u64 possible_reuses; /* rewinds that may start another connection, or another capture */
	u64 naks;
	u64 stalled_ns[CAUSES];
	u64 lost_before; /* losses before the capture point, one for each NAK or lost ACK */
	u64 lost_after;
	u64 late_answers; /* timeouts after a slow answer, which need not have been lost */
	u64 lost_requests; /* these two count rewinds, where both ends were captured */
	u64 lost_responses;
	u64 reordered_packets;
	u64 missed_packets; /* acknowledged, and not in the capture */
	u64 damaged_packets; /* requests and responses with a wrong ICRC */
	bool lacks_messages; /* among those missed */
	bool lacks_bytes;
	bool lacks_answers; /* a snap length has hidden whether an acknowledgement is a NAK */
	bool lacks_stall; /* a stall began earlier than is remembered */
	bool lacks_times; /* its clock jumped, so it has no duration, stall or latency */
};

/* Where a connection seems to have been captured. */
enum vantage {
	VANTAGE_UNKNOWN,
	VANTAGE_REQUESTER,
	VANTAGE_RESPONDER,
	VANTAGE_BOTH,
	VANTAGES,
};

/* Pauses before a new request. Away from the requester, each may hide a loss and its timeout. */
struct silences {
	u64 count, ns;
	u64 like_timeouts, like_timeouts_ns; /* as long as a timeout that a QP can have */
};

/* The latest rewinds in a row to one PSN. */
struct retries {
	u32 count;
	u32 at_one_interval; /* the latest of them, which a timer with a fixed period has caused */
	u64 last_ns, interval_ns;
	bool is_answered; /* the capture has a response to the latest */
};

/* As a connection's reads show it. */
enum mtu_mismatch {
	MTUS_AGREE, /* or may */
	MTU_OF_REQUESTER_IS_SMALLER,
	MTU_OF_REQUESTER_IS_LARGER,
};

/* What is special about the request that was retried last, or refused. */
struct obstacle {
	u32 first_psn, expected_psn; /* with @has_other_first_psn */
	u32 size; /* of its payload or a read's responses, if none before were so large; or 0 */
	bool is_read; /* with responses that depend on the path MTU */
	bool is_first_request;
	bool is_first_full; /* the first to fill the path MTU */
	bool is_missing; /* no copy of it has reached the capture point */
	bool has_other_first_psn; /* the responder has only named PSNs that were not sent */
};

#define VLAN_ID_MASK 0xfff

/* What selects the path and the queue of a connection's requests. */
struct network_path {
	u32 vni; /* or 0 */
	u16 vlan_tci;
	u16 source_port; /* the first, or 0 without UDP */
	u8 traffic_class;
	bool has_vlan;
	bool has_many_ports;
};

static inline u32 path_dscp(const struct network_path *path)
{
	return path->traffic_class >> 2;
}

static inline bool path_is_ecn_capable(const struct network_path *path)
{
	return path->traffic_class & 3;
}

static inline u32 path_vlan(const struct network_path *path)
{
	return path->vlan_tci & VLAN_ID_MASK;
}

static inline u32 path_priority(const struct network_path *path)
{
	return path->vlan_tci >> 13;
}

/* One end that sends requests. */
struct connection {
	struct endpoint requester;
	struct endpoint responder;
	enum pairing pairing;
	const struct setup *setup; /* or NULL */
	u64 first_ns, last_ns;
	u32 path_mtu; /* or 0 */
	u32 return_path_mtu; /* of the requests that go the other way, or 0 */
	struct network_path path;
	enum vantage vantage;
	struct connection_counts counts;
	u64 messages, payload_bytes, stalled_ns; /* the sums */
	struct latencies rtt, read_first, read_last;
	/* On its way, and on the way back, where a read's data goes. CNPs answer those marks. */
	u64 ce_marks, cnps, return_ce_marks, return_cnps;
	struct silences silences;
	struct retries retries;
	struct obstacle obstacle;
	enum mtu_mismatch mtu_mismatch;
	bool ends_within_message; /* whose rest is neither captured nor acknowledged */
	bool is_responder_retrying; /* with requests of its own, meanwhile and also in vain */
	bool is_unaligned; /* its packets have the times of different clocks */
	bool may_have_responses; /* it is unpaired, and so are some responses between its addresses
				  */
	u8 fatal_nak; /* its syndrome, or 0 */
};

enum trace_mark {
	TRACE_NEW,
	TRACE_RESENT,
	TRACE_ACK,
	TRACE_NAK,
	TRACE_MARKS,
};

struct trace_point {
	u64 time_ns;
	s64 psn : 56; /* from the connection's first */
	u64 mark : 8;
};

#define TIMELINE_BINS 512

enum timeline_series {
	TIMELINE_GOODPUT, /* bytes */
	TIMELINE_RESENT,
	TIMELINE_MARKS,
	TIMELINE_PAUSES,
	TIMELINE_SERIES,
};

struct timeline {
	u64 start_ns;
	u64 bin_ns; /* a power of two; 0 while it is empty */
	u32 used;
	u64 bins[TIMELINE_BINS][TIMELINE_SERIES];
};

struct analysis_totals {
	u64 gaps; /* these two are of received requests, as the port counts them */
	u64 duplicates;
	u64 unlisted_packets; /* beyond ANALYSIS_LIMIT rows or connections */
	u64 unlisted_setups;
	u64 cut_headers; /* packets that end before their PSN, a NAK's code or a read's length */
	u64 untimed_connections; /* that have lacks_times, and are not unaligned */
	bool has_unchecked_icrcs; /* of packets that were captured whole */
	bool are_gaps_in_doubt; /* and duplicates: what some responder made of them is unknown */
	bool are_marks_in_doubt; /* some were made between two capture points */
	size_t rows, connections, setups;
	struct timeline timeline;
};

/* Returns NULL if memory or entropy runs out. Only @with_traces does it keep PSNs against time. */
struct analysis *analysis_new(bool with_traces);
void analysis_free(struct analysis *analysis);

/* Where a packet was captured. */
struct capture_point {
	u32 file; /* its number among the inputs */
	u32 clock; /* the times of files with one number here can be compared */
	/* These three are of a packet's first sighting, also in its copies. */
	u32 vni; /* of the innermost VXLAN or Geneve tunnel, or 0 */
	u16 vlan_tci; /* of the innermost tag */
	bool has_vlan;
	u8 lane; /* files that were captured at the same time have different ones */
	bool is_copy; /* of a packet that another lane has shown already */
	bool is_covered; /* another lane with this clock was capturing then */
};

/*
 * Takes a frame that is in one piece, as the firmware reads it. Copies within a lane are left out.
 */
void analysis_add(struct analysis *analysis, const struct hwcnt_frame *frame,
		  const struct hwcnt_roce_packet *packet, const struct capture_point *point);
void analysis_add_pause(struct analysis *analysis, u64 time_ns);
/* The capture's clock has jumped since the last frame. */
void analysis_add_clock_jump(struct analysis *analysis);
/*
 * Brings the results up to date, for the calls below. More packets may follow. Returns NULL if
 * memory has run out at any time.
 */
const struct analysis_totals *analysis_settle(struct analysis *analysis);

/* The most bytes first. */
const struct qp_row *analysis_row(const struct analysis *analysis, size_t index);
/* The worst first. */
void analysis_connection(const struct analysis *analysis, size_t index,
			 struct connection *connection);
/* A sample of that connection's packets, in their order. Returns how many. */
size_t analysis_trace(const struct analysis *analysis, size_t index,
		      const struct trace_point **points);
const struct setup *analysis_setup(const struct analysis *analysis, size_t index);

#endif
