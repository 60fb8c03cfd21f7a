// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A launcher's output: any text, and amid it a message, one of whose lines is split. */
#include "launcher/lines.h"
#include "launcher/message.h"
#include "target.h"

#define AGENT 0x5555555555555555

struct expected {
	const uint8_t *data;
	size_t size;
	struct receiver receiver;
	unsigned int messages;
};

static void on_frame(void *context, const struct frame *frame, const char *prefix)
{
	struct expected *expected = context;
	char *message;
	size_t size;

	REQUIRE(frame->size <= FRAME_DATA_SIZE && !strchr(prefix, '\n'));
	if (frame->agent != AGENT)
		return;
	message = message_add_frame(&expected->receiver, frame, &size);
	if (!message)
		return;
	REQUIRE(size == expected->size && !memcmp(message, expected->data, size));
	expected->messages++;
	free(message);
}

/* Past the CRC, which a fuzzer cannot meet. */
static void receive_any_frame(const uint8_t *data, size_t size)
{
	struct frame frame = { .is_last = true };
	struct receiver receiver = {};

	frame.size = consume(frame.data, FRAME_DATA_SIZE, &data, &size);
	/* The stated size is kept small, since that much is allocated. */
	frame.data[2] = frame.data[3] = 0;
	free(message_add_frame(&receiver, &frame, &size));
	receiver_finish(&receiver);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct lines *lines = calloc(1, sizeof(*lines));
	struct sender sender = { .agent = AGENT };
	struct expected expected = {};
	size_t length;
	uint16_t cut;
	char *text;
	FILE *stream = open_memstream(&text, &length);

	REQUIRE(lines && stream);
	consume(&cut, sizeof(cut), &data, &size);
	receive_any_frame(data, size);
	size = size < MAX_HEADS ? size : MAX_HEADS - 1;
	expected.data = data;
	expected.size = size;
	message_write(&sender, FRAME_FROM_AGENT, data, size, stream);
	fclose(stream);
	cut %= length;

	lines->on_frame = on_frame;
	lines->context = &expected;
	lines_feed(lines, (const char *)data, size);
	lines_feed(lines, text, cut);
	lines_feed(lines, (const char *)data, size);
	lines_feed(lines, text + cut, length - cut);
	REQUIRE(expected.messages == 1);
	receiver_finish(&expected.receiver);
	free(text);
	free(lines);
	return 0;
}
