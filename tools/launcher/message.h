/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A message is compressed, and cut into frames that are numbered for each sender and receiver. */
#ifndef HWCNT_LAUNCHER_MESSAGE_H
#define HWCNT_LAUNCHER_MESSAGE_H

#include "frame.h"

/* Far above any snapshot. It keeps one host from using up the memory of the one that asks. */
#define MESSAGE_LIMIT (256 << 20)
#define AGENT_OPTION "--agent="

struct sender {
	uint64_t agent;
	uint32_t sequence;
};

void message_write(struct sender *sender, enum frame_type type, const void *data, size_t size,
		   FILE *stream);

/* Starts as zeros. */
struct receiver {
	uint32_t sequence;
	uint8_t *packed;
	size_t size;
	bool is_damaged; /* a frame was lost, and so nothing more is received */
};

/* Returns the message that @frame completes, or NULL. A NUL follows it, and the caller frees it. */
char *message_add_frame(struct receiver *receiver, const struct frame *frame, size_t *size);
void receiver_finish(struct receiver *receiver);

#endif
