/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What one line carries: FRAME_MARK, and a frame in hexadecimal. All lines have one length and a
 * CRC, so that one which a launcher has split can be joined again. The layout is the same in every
 * release, or a host of another release could not say that it is one.
 */
#ifndef HWCNT_LAUNCHER_FRAME_H
#define HWCNT_LAUNCHER_FRAME_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define FRAME_MARK '^'
/* A line fits the 1,024 bytes that srun keeps together, with a prefix. */
#define FRAME_DIGITS 512
/* The first of them name the agent, and the last do so again. */
#define AGENT_DIGITS 16
#define FRAME_DATA_SIZE 229
#define EVERY_AGENT 0

enum frame_type {
	FRAME_HELLO, /* the agent's release, and then its host's names; each ends with a NUL */
	FRAME_FROM_AGENT,
	FRAME_FAILURE, /* why the agent has ended */
	FRAME_TO_AGENT,
};

/* The integers are little-endian. */
struct frame {
	uint64_t agent; /* a random number that the agent has chosen */
	uint32_t sequence;
	uint8_t type;
	uint8_t is_last; /* of its message */
	uint8_t size;
	uint8_t data[FRAME_DATA_SIZE];
	uint32_t crc;
	uint64_t agent_again; /* tells to which start the rest of a split line belongs */
};

void frame_write(struct frame *frame, FILE *stream);
/* Whether @digits is a sound frame. Its last AGENT_DIGITS are not read. */
bool frame_parse(struct frame *frame, const char *digits);

/* @digits gets 2 * @size characters, and no NUL. */
void hex_encode(char *digits, const void *data, size_t size);
bool hex_decode(void *data, const char *digits, size_t size);
bool is_hex_digit(char character);

#endif
