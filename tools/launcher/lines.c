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
	for (size_t tail = MAX(FRAME_DIGITS - head->length, AGENT_DIGITS); tail <= available;
	     tail++) {
		memcpy(digits + FRAME_DIGITS - tail, end - tail, tail);
		if (!memcmp(digits, end - AGENT_DIGITS, AGENT_DIGITS) && frame_parse(frame, digits))
			return true;
	}
	return false;
}

/* If the piece ends with the rest of a split line, delivers that frame and returns true. */
static bool take_tail(struct lines *lines)
{
	size_t available = trailing_digits(lines->piece, lines->length);
	const char *end = lines->piece + lines->length;
	struct frame frame;

	for (size_t i = lines->head_count; available >= AGENT_DIGITS && i--;) {
		const struct head *head = &lines->heads[i];

		if (!complete(head, end, available, &frame))
			continue;
		/* A line that was split near its start fits any head, which may be another's. */
		if (head->length >= AGENT_DIGITS &&
		    !memcmp(head->digits, end - AGENT_DIGITS, AGENT_DIGITS))
			remove_head(lines, i);
		lines->on_frame(lines->context, &frame, "");
		return true;
	}
	return false;
}

static void end_marked_piece(struct lines *lines)
{
	size_t digits = leading_digits(lines->piece, lines->length);
	struct frame frame;
	bool is_sound = digits >= FRAME_DIGITS - AGENT_DIGITS && frame_parse(&frame, lines->piece);

	if (is_sound)
		lines->on_frame(lines->context, &frame, lines->prefix);
	else
		add_head(lines, lines->piece, digits);
	if (!is_sound || lines->length != FRAME_DIGITS ||
	    memcmp(lines->piece, lines->piece + FRAME_DIGITS - AGENT_DIGITS, AGENT_DIGITS) != 0)
		take_tail(lines);
	lines->prefix[0] = '\0';
}

static void end_piece(struct lines *lines, bool is_at_mark)
{
	lines->piece[lines->length] = '\0';
	if (lines->is_after_mark) {
		end_marked_piece(lines);
	} else if (take_tail(lines)) {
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
