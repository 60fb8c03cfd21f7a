// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <endian.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "common/output.h"
#include "message.h"

/* The message's own size comes before its compressed bytes. */
#define HEADER_SIZE sizeof(uint32_t)

static uint8_t *pack(const void *data, size_t size, size_t *packed_size)
{
	uLongf room = compressBound(size);
	uint8_t *packed = must(malloc(HEADER_SIZE + room));
	uint32_t header = htole32(size);

	memcpy(packed, &header, HEADER_SIZE);
	if (compress(packed + HEADER_SIZE, &room, data, size) != Z_OK)
		errx(EXIT_FAILURE, "out of memory");
	*packed_size = HEADER_SIZE + room;
	return packed;
}

void message_write(struct sender *sender, enum frame_type type, const void *data, size_t size,
		   FILE *stream)
{
	uint8_t *packed;

	if (size > MESSAGE_LIMIT)
		errx(EXIT_FAILURE, "a message has more than %d MiB", MESSAGE_LIMIT >> 20);
	packed = pack(data, size, &size);
	for (size_t at = 0; at < size; at += FRAME_DATA_SIZE) {
		struct frame frame = {
			.agent = htole64(sender->agent),
			.sequence = htole32(sender->sequence++),
			.type = type,
			.is_last = size - at <= FRAME_DATA_SIZE,
			.size = MIN(size - at, FRAME_DATA_SIZE),
		};

		memcpy(frame.data, packed + at, frame.size);
		frame_write(&frame, stream);
	}
	free(packed);
}

static char *unpack(const uint8_t *packed, size_t packed_size, size_t *size)
{
	uint32_t header;
	uLongf room;
	char *data;

	if (packed_size < HEADER_SIZE)
		return NULL;
	memcpy(&header, packed, HEADER_SIZE);
	room = le32toh(header);
	if (room > MESSAGE_LIMIT)
		return NULL;
	data = must(malloc(room + 1));
	if (uncompress((Bytef *)data, &room, packed + HEADER_SIZE, packed_size - HEADER_SIZE) ||
	    room != le32toh(header)) {
		free(data);
		return NULL;
	}
	data[room] = '\0';
	*size = room;
	return data;
}

char *message_add_frame(struct receiver *receiver, const struct frame *frame, size_t *size)
{
	char *message;

	/* A launcher may show a line twice, such as in a log of its own. */
	if (le32toh(frame->sequence) < receiver->sequence)
		return NULL;
	if (le32toh(frame->sequence) > receiver->sequence ||
	    receiver->size > compressBound(MESSAGE_LIMIT))
		receiver->is_damaged = true;
	if (receiver->is_damaged)
		return NULL;

	receiver->sequence++;
	receiver->packed = must(realloc(receiver->packed, receiver->size + FRAME_DATA_SIZE));
	memcpy(receiver->packed + receiver->size, frame->data, frame->size);
	receiver->size += frame->size;
	if (!frame->is_last)
		return NULL;

	message = unpack(receiver->packed, receiver->size, size);
	receiver->is_damaged = !message;
	receiver_finish(receiver);
	return message;
}

void receiver_finish(struct receiver *receiver)
{
	free(receiver->packed);
	receiver->packed = NULL;
	receiver->size = 0;
}
