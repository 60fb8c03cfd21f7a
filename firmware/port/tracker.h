/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Sorts packets into streams. A stream is the packets from one address to one QP at another, or the
 * datagrams that a local QP sends or receives. Each has an account in the ledger. That of a
 * reliable connection also keeps the PSN that the QP expects, and which QP the packets come from,
 * which no header says.
 */
#ifndef FW_TRACKER_H
#define FW_TRACKER_H

#include "hwcnt_psn.h"
#include "ledger.h"

/*
 * A stream goes into the emptier of two buckets, which lie in one group and so share its lock. With
 * room for twice FW_TRACKER_STREAMS, both are all but never full before there are that many.
 */
#define FW_TRACKER_STREAMS (FW_LEDGER_ACCOUNTS / 2)
#define FW_TRACKER_GROUPS 64
#define FW_TRACKER_WAYS 8
#define FW_TRACKER_BUCKETS (2 * FW_TRACKER_STREAMS / FW_TRACKER_GROUPS / FW_TRACKER_WAYS)
#define FW_TRACKER_CLUES 8192

struct fw_stream {
	u32 last_use;
	u32 source_qp : 24; /* 0 until paired */
	u32 direction : 8;
	u32 account; /* its number, which stays with the place in the bucket */
	u32 furthest_psn : 24; /* of the requests sent */
	u32 has_sent : 1;
	struct hwcnt_responder responder;
};

struct fw_stream_bucket {
	u64 names[FW_TRACKER_WAYS]; /* keyed hashes of the addresses and the QP; 0 if vacant */
	struct fw_stream streams[FW_TRACKER_WAYS];
};

struct fw_stream_group {
	fw_spinlock_t lock;
	u32 uses;
	struct fw_stream_bucket buckets[FW_TRACKER_BUCKETS]
		__attribute__((__aligned__(FW_CACHE_LINE)));
};

struct fw_tracker {
	u64 seeds[5];
	struct fw_ledger *ledger;
	struct fw_stream_group groups[FW_TRACKER_GROUPS];
	/* Recent requests of unpaired streams, by PSN, for their responses to find. */
	u64 clues[FW_TRACKER_CLUES];
};

struct fw_tracking {
	u32 source_qp; /* of the packet, or 0 if unknown */
	/* A NAK revealed a gap in the opposite stream, whose direction this is; else -1. */
	int opposite_gap;
};

struct fw_tracker *fw_tracker_create(void);
/* Accepts NULL. */
void fw_tracker_destroy(struct fw_tracker *tracker);

/* Packet path. For any packet that is not malformed. Adds what it finds to the packet's events. */
struct fw_tracking fw_tracker_follow(struct fw_tracker *tracker, struct fw_packet *packet);

#endif
