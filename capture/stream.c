// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * libarchive is loaded only for a file that needs it. It brings a dozen libraries with it, and the
 * embedded device lives in a process that may have its own versions of them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <archive.h>

#include "stream.h"

#define LIBARCHIVE "libarchive.so.13"
/* Large enough to make system calls cheap, and small enough for a CPU's cache. */
#define READ_SIZE (128 << 10)

/* clang-format off */
#define ARCHIVE_CALLS(X) \
	X(read_new) X(read_support_filter_gzip) X(read_support_filter_zstd) \
	X(read_support_filter_xz) X(read_support_filter_bzip2) X(read_support_filter_lz4) \
	X(read_support_format_raw) X(read_support_format_empty) X(read_open) X(read_next_header) \
	X(read_data_block) X(read_free) X(error_string)
/* clang-format on */
#define DECLARE(name) __typeof__(archive_##name) *(name);
#define LOAD(name) \
	is_whole = is_whole && (unpacker->name = dlsym(library, "archive_" #name)) != NULL;

struct unpacker {
	ARCHIVE_CALLS(DECLARE)
	struct archive *archive;
	u8 *packed;
	size_t unread; /* at the start of @packed, from before it was known to be packed */
	const void *block;
	size_t block_size;
};

bool stream_fail(struct stream *stream, const char *format, ...)
{
	va_list arguments;

	if (stream->status == CAPTURE_FAILED)
		return false;
	va_start(arguments, format);
	vsnprintf(stream->error, sizeof(stream->error), format, arguments);
	va_end(arguments);
	stream->status = CAPTURE_FAILED;
	return false;
}

static ssize_t read_input(struct stream *stream, void *buffer, size_t size)
{
	ssize_t length;

	if (stream->input_has_ended)
		return 0;
	do
		length = stream->input.read(stream->input.cookie, buffer, size);
	while (length < 0 && errno == EINTR);
	if (length < 0)
		stream_fail(stream, "%m");
	stream->input_has_ended = !length;
	return length;
}

static la_ssize_t feed_archive(struct archive *archive, void *argument, const void **buffer)
{
	struct stream *stream = argument;
	struct unpacker *unpacker = stream->unpacker;
	ssize_t unread = unpacker->unread;

	unpacker->unread = 0;
	*buffer = unpacker->packed;
	return unread ?: read_input(stream, unpacker->packed, READ_SIZE);
}

static bool fail_to_unpack(struct stream *stream)
{
	const char *cause = stream->unpacker->error_string(stream->unpacker->archive);

	return stream_fail(stream, "cannot decompress: %s", cause ?: "it is damaged or truncated");
}

static ssize_t read_unpacked(struct stream *stream, void *buffer, size_t size)
{
	struct unpacker *unpacker = stream->unpacker;
	la_int64_t offset;

	while (!unpacker->block_size) {
		int status = unpacker->read_data_block(unpacker->archive, &unpacker->block,
						       &unpacker->block_size, &offset);

		if (status == ARCHIVE_OK)
			continue;
		unpacker->block_size = 0;
		if (status == ARCHIVE_EOF)
			return 0;
		if (stream->input_has_ended)
			stream->status = CAPTURE_TRUNCATED;
		else
			fail_to_unpack(stream);
		return -1;
	}
	size = MIN(size, unpacker->block_size);
	memcpy(buffer, unpacker->block, size);
	unpacker->block = (const u8 *)unpacker->block + size;
	unpacker->block_size -= size;
	return size;
}

bool stream_unpack(struct stream *stream)
{
	void *library = dlopen(LIBARCHIVE, RTLD_NOW | RTLD_LOCAL);
	struct unpacker *unpacker = stream->unpacker = calloc(1, sizeof(*unpacker));
	struct archive_entry *entry;
	struct archive *archive;
	bool is_whole = library;

	if (!unpacker)
		return stream_fail(stream, "%m");
	ARCHIVE_CALLS(LOAD)
	if (!is_whole)
		return stream_fail(stream, "unknown file format; if it is compressed, install %s",
				   LIBARCHIVE);
	unpacker->packed = stream->buffer;
	unpacker->unread = stream->end;
	stream->buffer = NULL;
	stream->size = stream->end = 0;

	archive = unpacker->archive = unpacker->read_new();
	if (!archive)
		return stream_fail(stream, "%m");
	unpacker->read_support_filter_gzip(archive);
	unpacker->read_support_filter_zstd(archive);
	unpacker->read_support_filter_xz(archive);
	unpacker->read_support_filter_bzip2(archive);
	unpacker->read_support_filter_lz4(archive);
	unpacker->read_support_format_raw(archive);
	unpacker->read_support_format_empty(archive);
	if (unpacker->read_open(archive, stream, NULL, feed_archive, NULL) != ARCHIVE_OK)
		return fail_to_unpack(stream);
	switch (unpacker->read_next_header(archive, &entry)) {
	case ARCHIVE_OK:
		return true;
	case ARCHIVE_EOF:
		return stream_fail(stream, "it is empty");
	default:
		return fail_to_unpack(stream);
	}
}

const u8 *stream_refill(struct stream *stream, size_t size)
{
	if (stream->status != CAPTURE_RECORD)
		return NULL;
	if (stream->size < MAX(size, READ_SIZE)) {
		u8 *larger = realloc(stream->buffer, MAX(size, READ_SIZE));

		if (!larger) {
			stream_fail(stream, "%m");
			return NULL;
		}
		stream->buffer = larger;
		stream->size = MAX(size, READ_SIZE);
	}
	stream->end -= stream->start;
	memmove(stream->buffer, stream->buffer + stream->start, stream->end);
	stream->start = 0;
	while (stream->end < size) {
		ssize_t length = (stream->unpacker ? read_unpacked : read_input)(
			stream, stream->buffer + stream->end, stream->size - stream->end);

		if (!length)
			stream->status = stream->end ? CAPTURE_TRUNCATED : CAPTURE_END;
		if (length <= 0)
			return NULL;
		stream->end += length;
	}
	return stream->buffer;
}

void stream_close(struct stream *stream)
{
	if (stream->unpacker) {
		if (stream->unpacker->archive)
			stream->unpacker->read_free(stream->unpacker->archive);
		free(stream->unpacker->packed);
		free(stream->unpacker);
	}
	if (stream->input.close)
		stream->input.close(stream->input.cookie);
	free(stream->buffer);
}
