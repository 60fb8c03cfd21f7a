// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <assert.h>
#include <endian.h>
#include <stddef.h>
#include <zlib.h>

#include "frame.h"

static_assert(2 * sizeof(struct frame) == FRAME_DIGITS, "a frame has no padding");

bool is_hex_digit(char character)
{
	return (character >= '0' && character <= '9') || (character >= 'a' && character <= 'f');
}

static int digit_value(char digit)
{
	return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

void hex_encode(char *digits, const void *data, size_t size)
{
	static const char alphabet[] = "0123456789abcdef";
	const uint8_t *bytes = data;

	for (size_t i = 0; i < size; i++) {
		digits[2 * i] = alphabet[bytes[i] >> 4];
		digits[2 * i + 1] = alphabet[bytes[i] & 15];
	}
}

bool hex_decode(void *data, const char *digits, size_t size)
{
	uint8_t *bytes = data;

	for (size_t i = 0; i < size; i++, digits += 2) {
		if (!is_hex_digit(digits[0]) || !is_hex_digit(digits[1]))
			return false;
		bytes[i] = digit_value(digits[0]) << 4 | digit_value(digits[1]);
	}
	return true;
}

static uint32_t crc_of(const struct frame *frame)
{
	return htole32(crc32(0, (const Bytef *)frame, offsetof(struct frame, crc)));
}

void frame_write(struct frame *frame, FILE *stream)
{
	char digits[FRAME_DIGITS];

	frame->crc = crc_of(frame);
	frame->agent_again = frame->agent;
	hex_encode(digits, frame, sizeof(*frame));
	fprintf(stream, "%c%.*s\n", FRAME_MARK, FRAME_DIGITS, digits);
}

bool frame_parse(struct frame *frame, const char *digits)
{
	return hex_decode(frame, digits, offsetof(struct frame, agent_again)) &&
	       frame->crc == crc_of(frame) && frame->size <= FRAME_DATA_SIZE;
}
