// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* show_streams DEVICE: prints the streams as libhwcnt reads them, one JSON object in each line. */
#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sources/streams.h"

static const char *const names[STREAM_COUNTS] = {
	[STREAM_PACKETS] = "packets",
	[STREAM_BYTES] = "bytes",
	[STREAM_MARKS] = "marks",
	[STREAM_CNPS] = "cnps",
	[STREAM_REPEATS] = "repeats",
	[STREAM_GAPS] = "gaps",
	[STREAM_SEQUENCE_NAKS] = "sequence_naks",
	[STREAM_RNR_NAKS] = "rnr_naks",
	[STREAM_TAG_BYTES] = "tag_bytes",
};

static void show(const struct stream_counts *stream)
{
	char peer[INET6_ADDRSTRLEN];

	printf("{\"peer\": \"%s\", \"qp\": %" PRIu32 ", \"sent\": %d, \"datagram\": %d",
	       inet_ntop(AF_INET6, stream->peer, peer, sizeof(peer)), stream->qp, stream->is_sent,
	       stream->is_datagram);
	for (int i = 0; i < STREAM_COUNTS; i++)
		printf(", \"%s\": %" PRIu64, names[i], stream->counts[i]);
	puts("}");
}

int main(int argc, char **argv)
{
	struct stream_counts *streams;
	size_t count;
	int error;

	if (argc != 2)
		errx(2, "usage: show_streams DEVICE");
	error = streams_read(argv[1], &streams, &count);
	if (error)
		errx(1, "%s: %s", argv[1], strerror(-error));
	for (size_t i = 0; i < count; i++)
		show(&streams[i]);
	free(streams);
	return 0;
}
