// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stream.h"

/* Large enough to make system calls cheap, and small enough for a CPU's cache. */
#define READ_SIZE (128 << 10)

bool stream_fail(struct byte_stream *stream, const char *format, ...)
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

void stream_inherit(struct byte_stream *stream, const struct byte_stream *from)
{
	stream->status = from->status;
	memcpy(stream->error, from->error, sizeof(stream->error));
}

static bool read_more(struct byte_stream *stream)
{
	ssize_t length = stream->input.read(stream->input.cookie, stream->buffer + stream->end,
					    stream->size - stream->end);

	if (length > 0)
		stream->end += length;
	else if (!length)
		stream->status = stream->end ? CAPTURE_TRUNCATED : CAPTURE_END;
	else if (stream->status == CAPTURE_RECORD && errno != EINTR)
		stream_fail(stream, "%m");
	stream->input_has_ended = stream->status != CAPTURE_RECORD;
	return !stream->input_has_ended;
}

const u8 *stream_refill(struct byte_stream *stream, size_t size)
{
	if (stream->status != CAPTURE_RECORD || stream->is_held)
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
	while (stream->end < size)
		if (!read_more(stream))
			return NULL;
	return stream->buffer;
}

bool stream_exchange(struct byte_stream *stream, u8 **buffer, size_t *size)
{
	u8 *other = *size == stream->size ? *buffer : realloc(*buffer, stream->size);

	if (!other)
		return stream_fail(stream, "%m");
	stream->end -= stream->start;
	memcpy(other, stream->buffer + stream->start, stream->end);
	stream->start = 0;
	*buffer = stream->buffer;
	*size = stream->size;
	stream->buffer = other;
	return true;
}

void stream_close(struct byte_stream *stream)
{
	if (stream->input.close)
		stream->input.close(stream->input.cookie);
	free(stream->buffer);
}
