/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a hwcnt device has counted for each QP. docs/counters.md says what a stream is. */
#ifndef HWCNT_SOURCES_STREAMS_H
#define HWCNT_SOURCES_STREAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum stream_count {
	STREAM_PACKETS,
	STREAM_BYTES,
	STREAM_MARKS,
	STREAM_CNPS,
	STREAM_REPEATS,
	STREAM_GAPS,
	STREAM_SEQUENCE_NAKS,
	STREAM_RNR_NAKS,
	STREAM_TAG_BYTES,
	STREAM_COUNTS
};

struct stream_counts {
	uint8_t peer[16]; /* the other host: IPv6 or mapped IPv4; zero for datagrams */
	uint32_t qp; /* where the packets go; of sent datagrams, where they come from */
	bool is_sent;
	bool is_datagram;
	bool is_reused; /* its PSNs have restarted, so its counts span two connections */
	uint64_t serial; /* differs if the stream was evicted and made again */
	uint64_t counts[STREAM_COUNTS];
};

/*
 * Of the hwcnt device @device under /sys. Returns 0 or a negative errno (-ENOENT with an older
 * module). The caller frees *@streams.
 */
int streams_read(const char *device, struct stream_counts **streams, size_t *count);

#endif
