// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include "wire.h"

#define BITS 7
#define MORE (1 << BITS)

void put_bytes(struct writer *writer, const void *bytes, size_t size)
{
	if (writer->has_failed || !size)
		return;
	if (size > writer->room - writer->size) {
		size_t room = 2 * (writer->size + size);
		uint8_t *grown = realloc(writer->data, room);

		if (!grown) {
			writer->has_failed = true;
			return;
		}
		writer->data = grown;
		writer->room = room;
	}
	memcpy(writer->data + writer->size, bytes, size);
	writer->size += size;
}

void put_number(struct writer *writer, uint64_t number)
{
	for (; number >= MORE; number >>= BITS)
		put_bytes(writer, &(uint8_t){ number % MORE | MORE }, 1);
	put_bytes(writer, &(uint8_t){ number }, 1);
}

void put_text(struct writer *writer, const char *text)
{
	put_number(writer, strlen(text));
	put_bytes(writer, text, strlen(text));
}

void put_part(struct writer *writer, struct writer *part)
{
	writer->has_failed |= part->has_failed;
	put_number(writer, part->size);
	put_bytes(writer, part->data, part->size);
	part->size = 0;
}

void require(struct reader *reader, bool condition)
{
	reader->has_failed |= !condition;
}

static struct reader take(struct reader *reader, size_t size)
{
	struct reader taken = { .data = reader->data, .size = size };

	if (reader->has_failed || size > reader->size) {
		reader->has_failed = true;
		return (struct reader){ .has_failed = true };
	}
	reader->data += size;
	reader->size -= size;
	return taken;
}

void get_bytes(struct reader *reader, void *bytes, size_t size)
{
	struct reader taken = take(reader, size);

	if (taken.size)
		memcpy(bytes, taken.data, size);
	else
		memset(bytes, 0, size);
}

uint64_t get_number(struct reader *reader, uint64_t most)
{
	uint64_t number = 0;
	uint8_t byte = MORE;

	for (int shift = 0; shift < 64 && (byte & MORE); shift += BITS) {
		get_bytes(reader, &byte, 1);
		number |= (uint64_t)(byte % MORE) << shift;
	}
	require(reader, !(byte & MORE) && number <= most);
	return reader->has_failed ? 0 : number;
}

size_t get_count(struct reader *reader)
{
	return get_number(reader, reader->size);
}

void get_text(struct reader *reader, char *text, size_t room)
{
	size_t length = get_number(reader, room - 1);

	get_bytes(reader, text, length);
	text[length] = '\0';
	for (size_t i = 0; i < length; i++)
		if ((uint8_t)text[i] < ' ' || (uint8_t)text[i] > '~')
			text[i] = '?';
}

struct reader get_part(struct reader *reader)
{
	return take(reader, get_count(reader));
}

bool is_read_whole(const struct reader *reader)
{
	return !reader->has_failed && !reader->size;
}
