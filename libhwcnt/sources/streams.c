// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include <hwcnt/stream.h>

#include "base/util.h"
#include "streams.h"

/* sysfs gives a page at most. */
#define RECORDS_PER_READ (4096 / sizeof(struct hwcnt_stream_record))

static void convert(struct stream_counts *stream, const struct hwcnt_stream_record *record)
{
	*stream = (struct stream_counts){
		.qp = record->qp,
		.is_sent = record->flags & HWCNT_STREAM_SENT,
		.is_datagram = record->flags & HWCNT_STREAM_DATAGRAM,
		.is_reused = record->flags & HWCNT_STREAM_REUSED,
		.serial = record->serial,
		.counts = {
			[STREAM_PACKETS] = record->counts[HWCNT_STREAM_PACKETS],
			[STREAM_BYTES] = record->counts[HWCNT_STREAM_BYTES],
			[STREAM_MARKS] = record->counts[HWCNT_STREAM_MARKS],
			[STREAM_CNPS] = record->counts[HWCNT_STREAM_CNPS],
			[STREAM_REPEATS] = record->counts[HWCNT_STREAM_REPEATS],
			[STREAM_GAPS] = record->counts[HWCNT_STREAM_GAPS],
			[STREAM_SEQUENCE_NAKS] = record->counts[HWCNT_STREAM_SEQUENCE_NAKS],
			[STREAM_RNR_NAKS] = record->counts[HWCNT_STREAM_RNR_NAKS],
			[STREAM_TAG_BYTES] = record->counts[HWCNT_STREAM_TAG_BYTES],
		},
	};
	memcpy(stream->peer, record->peer, sizeof(stream->peer));
}

static int read_records(int fd, struct stream_counts **streams, size_t *count)
{
	struct hwcnt_stream_record records[RECORDS_PER_READ];
	ssize_t size;

	while ((size = read(fd, records, sizeof(records))) > 0) {
		if (size % sizeof(*records))
			return -EPROTO;
		FOR_EACH(record, records, size / sizeof(*records)) {
			struct stream_counts *stream = APPEND(*streams, *count);

			if (!stream)
				return -ENOMEM;
			convert(stream, record);
		}
	}
	return size < 0 ? -errno : 0;
}

int streams_read(const char *device, struct stream_counts **streams, size_t *count)
{
	char path[PATH_MAX];
	int fd, error;

	*streams = NULL;
	*count = 0;
	if (snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/1/streams", device) >=
	    (int)sizeof(path))
		return -ENAMETOOLONG;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = read_records(fd, streams, count);
	close(fd);
	if (error) {
		free(*streams);
		*streams = NULL;
		*count = 0;
	}
	return error;
}
