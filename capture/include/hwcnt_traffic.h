/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds the RDMA in recorded frames, wherever it is wrapped, and counts each packet once: on a port
 * of its own, and in an analysis. It is for one thread, which has one of these at a time.
 */
#ifndef HWCNT_TRAFFIC_H
#define HWCNT_TRAFFIC_H

#include "hwcnt_analysis.h"

/* Of tunnels and mirrors, one inside another. */
#define TRAFFIC_DEPTH 8

struct traffic;

struct traffic_options {
	struct analysis *analysis;
	bool checks_icrc;
	u64 rate_bps; /* of the link that pauses are for, or 0 if it is unknown */
	/* Optional. Gives the direction of the innermost frame. */
	bool (*is_sent)(void *argument, const struct hwcnt_frame *frame);
	void *argument;
};

/* What a frame was, if not RDMA. Some kinds come with a number. */
enum other_kind {
	OTHER_LINK_TYPE,
	OTHER_ETHER_TYPE,
	OTHER_IP_PROTOCOL,
	OTHER_GRE_TYPE,
	OTHER_ROCE_PORT, /* looks like RoCE, on this UDP port */
	OTHER_FRAGMENT,
	OTHER_CUT, /* ends within its headers */
	OTHER_TOO_DEEP,
	OTHER_SFLOW,
	OTHER_REST, /* for which the census had no room */
};

#define CENSUS_SIZE 64

struct census_entry {
	enum other_kind kind;
	u32 number;
	u64 frames;
};

/* The eight of PFC, and then the pause of the whole link. */
#define PAUSE_CLASSES 9
#define PAUSE_OF_LINK 8
/* What the worst pause is worked out for, if the rate is unknown. */
#define ASSUMED_RATE_BPS 100000000000ull

struct pause_totals {
	u64 frames;
	u64 quanta[HWCNT_DIRECTIONS][PAUSE_CLASSES]; /* as asked for */
	u64 ns[HWCNT_DIRECTIONS][PAUSE_CLASSES]; /* summed over the senders */
	bool has_untimed; /* there were too many senders */
	u64 end_ns; /* of the pause that ends last */
	struct {
		u8 sender[6];
		u8 direction;
		u8 priority;
		u64 ns;
	} worst;
};

#define RDMAP_OPCODES 16

enum rdmap_opcode {
	RDMAP_WRITE = 0,
	RDMAP_READ = 1,
	RDMAP_READ_RESPONSE = 2,
	RDMAP_SEND = 3, /* and three variants */
	RDMAP_TERMINATE = 7,
	RDMAP_ATOMIC = 10,
	RDMAP_ATOMIC_RESPONSE = 11,
};

#define IWARP_FAILURES 128

/* The connections between two ends that were rejected, or terminated for one reason. */
struct iwarp_failure {
	union hwcnt_address initiator, responder;
	u64 connections;
	u16 port; /* the responder's */
	bool is_rejected; /* by MPA's reply. Otherwise there was a Terminate message */
	bool is_by_responder;
	bool has_reason; /* the three below were captured */
	u8 layer, type, code;
};

struct iwarp_totals {
	struct {
		u64 units;
		u64 bytes; /* of the frames that brought them */
		u64 messages[RDMAP_OPCODES];
	} ways[HWCNT_DIRECTIONS];
	u64 streams; /* two to a connection */
	u64 repeated_segments;
	u64 breaks; /* places where units may have been missed */
	u32 failure_count;
	struct iwarp_failure failures[IWARP_FAILURES];
	u64 unlisted_rejects, unlisted_terminates; /* connections for which that had no room */
};

struct traffic_totals {
	struct hwcnt_cmd_counters port;
	u64 first_ns, last_ns;
	u64 clock_jumps;
	u64 rdma_frames;
	u64 roce_packets; /* that were not sampled */
	u64 unwrapped;
	u64 cut; /* by a switch, and counted at the length that their headers state */
	u64 copies; /* left out */
	u64 possible_copies; /* counted */
	u64 mirror_losses;
	u64 samples; /* of RoCE, from sFlow */
	bool is_joined; /* a file has two hosts' captures of the same packets, and both are counted
			 */
	bool may_be_joined; /* too few packets recur to tell */
	bool has_infiniband;
	struct pause_totals pauses;
	struct iwarp_totals iwarp;
	u64 others;
	u32 census_count;
	struct census_entry census[CENSUS_SIZE]; /* the most frames first */
};

/* These two return 0 or a negative errno. */
int traffic_new(const struct traffic_options *options, struct traffic **created);
/* Brings *@settled up to date, but for gaps and duplicates. Unless @is_last, more may follow. */
int traffic_settle(struct traffic *traffic, bool is_last, const struct traffic_totals **settled);
void traffic_free(struct traffic *traffic);

/* The file or interface that frames come from. All zeros do for the only one. */
struct traffic_source {
	u32 file, clock, lane; /* these four are as in struct capture_point */
	bool is_covered;
	bool is_recorded; /* its frames are those of capture_frame() */
	u32 interface; /* of pcapng */
	u64 shared_lanes; /* lane_bit() of each that is known to see the same packets */
	u64 longest_delay_ns; /* between any such lanes */
};

static inline u64 lane_bit(u32 lane)
{
	return 1ull << lane % 64;
}

/* @frame is in one piece, and is changed. @vantage tells a source's places of capture apart. */
void traffic_add(struct traffic *traffic, struct hwcnt_frame *frame, u64 vantage,
		 const struct traffic_source *source);
/* For a record that capture_frame() cannot describe. */
void traffic_add_unknown(struct traffic *traffic, int link_type);

/* What tells packets with equal headers apart, unless a snap length has cut it. */
struct packet_tail {
	u32 word; /* that follows the BTH */
	u32 icrc; /* or 0 if it was not captured */
	bool has_word;
};

static inline bool tails_agree(const struct packet_tail *a, const struct packet_tail *b)
{
	return (!a->has_word || !b->has_word || a->word == b->word) &&
	       (!a->icrc || !b->icrc || a->icrc == b->icrc);
}

struct packet_identity {
	u64 hash; /* of what no hop changes and no snap length cuts; the same on every run */
	struct packet_tail tail;
	u32 hosts; /* a hash of the two addresses, in either order */
	u32 place; /* a hash of what hops change */
	u16 ip_id;
	u8 ttl;
	bool is_upward; /* tells the two directions between those hosts apart */
	bool is_tcp;
};

/* Returns false unless @frame, which is changed, holds RoCE or TCP. */
bool traffic_identify(struct hwcnt_frame *frame, u64 vantage, struct packet_identity *identity);

#endif
