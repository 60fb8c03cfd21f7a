// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/param.h>

#include "lines.h"

static size_t leading_digits(const char *text, size_t length)
{
	size_t count = 0;

	while (count < MIN(length, FRAME_DIGITS) && is_hex_digit(text[count]))
		count++;
	return count;
}

static size_t trailing_digits(const char *text, size_t length)
{
	size_t count = 0;

	while (count < MIN(length, FRAME_DIGITS) && is_hex_digit(text[length - count - 1]))
		count++;
	return count;
}

static void remove_head(struct lines *lines, size_t index)
{
	lines->head_count--;
	memmove(&lines->heads[index], &lines->heads[index + 1],
		(lines->head_count - index) * sizeof(struct head));
}

static void add_head(struct lines *lines, const char *digits, size_t length)
{
	struct head *head;

	if (lines->head_count == MAX_HEADS)
		remove_head(lines, 0);
	head = &lines->heads[lines->head_count++];
	memcpy(head->digits, digits, length);
	head->length = length;
}

/*
 * Whether some of the @available digits before @end complete @head. Other hosts' digits
 * may follow a head and precede a tail, so only the CRC tells where the line was split.
 */
static bool complete(const struct head *head, const char *end, size_t available,
		     struct frame *frame)
{
	char digits[FRAME_DIGITS];

	memcpy(digits, head->digits, head->length);
	for (size_t tail = MAX(FRAME_DIGITS - head->length, 1); tail <= available; tail++) {
		memcpy(digits + FRAME_DIGITS - tail, end - tail, tail);
		if (frame_parse(frame, digits))
			return true;
	}
	return false;
}

/* If @text ends with the rest of a split line, delivers that frame and returns true. */
static bool take_tail(struct lines *lines, const char *text, size_t length)
{
	size_t available = trailing_digits(text, length);
	struct frame frame;

	for (size_t i = lines->head_count; available && i--;) {
		if (!complete(&lines->heads[i], text + length, available, &frame))
			continue;
		remove_head(lines, i);
		lines->on_frame(lines->context, &frame, "");
		return true;
	}
	return false;
}

static void end_marked_piece(struct lines *lines)
{
	size_t length = lines->length;
	struct frame frame;

	if (length >= FRAME_DIGITS && frame_parse(&frame, lines->piece)) {
		lines->on_frame(lines->context, &frame, lines->prefix);
		take_tail(lines, lines->piece + FRAME_DIGITS, length - FRAME_DIGITS);
	} else {
		add_head(lines, lines->piece, leading_digits(lines->piece, length));
		take_tail(lines, lines->piece, length);
	}
	lines->prefix[0] = '\0';
}

static void end_piece(struct lines *lines, bool is_at_mark)
{
	lines->piece[lines->length] = '\0';
	if (lines->is_after_mark) {
		end_marked_piece(lines);
	} else if (take_tail(lines, lines->piece, lines->length)) {
		lines->prefix[0] = '\0';
	} else if (is_at_mark) {
		snprintf(lines->prefix, sizeof(lines->prefix), "%.*s",
			 (int)sizeof(lines->prefix) - 1, lines->piece);
	} else if (lines->length && lines->on_text) {
		lines->on_text(lines->context, lines->piece);
	}
	lines->length = 0;
	lines->is_after_mark = is_at_mark;
}

void lines_feed(struct lines *lines, const char *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (data[i] == '\n' || data[i] == FRAME_MARK)
			end_piece(lines, data[i] == FRAME_MARK);
		else if (data[i] != '\r' && lines->length < sizeof(lines->piece) - 1)
			lines->piece[lines->length++] = data[i];
	}
}
