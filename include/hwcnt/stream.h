/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The records of a port's "streams" file, which docs/counters.md describes. This is ABI. */
#ifndef HWCNT_STREAM_H
#define HWCNT_STREAM_H

#include <hwcnt/types.h>

enum hwcnt_stream_count {
	HWCNT_STREAM_PACKETS,
	HWCNT_STREAM_BYTES,
	HWCNT_STREAM_MARKS, /* only when received */
	HWCNT_STREAM_CNPS,
	HWCNT_STREAM_REPEATS, /* resends when sent, and duplicates when received */
	HWCNT_STREAM_GAPS, /* only when received */
	HWCNT_STREAM_SEQUENCE_NAKS,
	HWCNT_STREAM_RNR_NAKS,
	HWCNT_STREAM_TAG_BYTES, /* those of BYTES that are VLAN tags */
	HWCNT_STREAM_COUNTS,
};

enum hwcnt_stream_flag {
	HWCNT_STREAM_SENT = 1 << 0,
	HWCNT_STREAM_DATAGRAM = 1 << 1,
	HWCNT_STREAM_REUSED = 1 << 2, /* its PSNs have restarted */
};

struct hwcnt_stream_record {
	u64 counts[HWCNT_STREAM_COUNTS];
	u64 serial; /* no other stream has had it */
	u8 peer[16]; /* IPv6 or mapped IPv4; zero for datagrams */
	u32 qp; /* where the packets go; of sent datagrams, where they come from */
	u32 flags; /* enum hwcnt_stream_flag */
};

#endif
