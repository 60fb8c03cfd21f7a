/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A capture's bytes, which are looked at where they were read to. */
#ifndef CAPTURE_STREAM_H
#define CAPTURE_STREAM_H

#include "hwcnt_capture.h"

struct byte_stream {
	struct capture_input input;
	u8 *buffer;
	size_t size, start, end;
	bool input_has_ended;
	bool is_held; /* no byte may move, so a peek past those that were read just gives NULL */
	enum capture_status status; /* CAPTURE_RECORD until no more can be read */
	char error[CAPTURE_ERROR_SIZE];
};

const u8 *stream_refill(struct byte_stream *stream, size_t size);

/* The next @size bytes, which last until the next call. If it is NULL, the status says why. */
static inline const u8 *stream_peek(struct byte_stream *stream, size_t size)
{
	return stream->end - stream->start >= size ? stream->buffer + stream->start :
						     stream_refill(stream, size);
}

/* Trades its buffer for *@buffer, which may be NULL, and takes the unread bytes along. */
bool stream_exchange(struct byte_stream *stream, u8 **buffer, size_t *size);
/* Ends @stream for the reason that ended the one that it is made from. */
void stream_inherit(struct byte_stream *stream, const struct byte_stream *from);
/* Returns false. */
bool stream_fail(struct byte_stream *stream, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void stream_close(struct byte_stream *stream);

#endif
