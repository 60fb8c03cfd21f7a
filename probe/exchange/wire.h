/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The values of a message. A number takes seven bits in each byte, since a launcher copies every
 * order to every host. After a failure all further calls do nothing, so only the end is checked.
 */
#ifndef HWCNT_EXCHANGE_WIRE_H
#define HWCNT_EXCHANGE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as zeros. The caller frees @data. */
struct writer {
	uint8_t *data;
	size_t size;
	size_t room;
	bool has_failed;
};

void put_bytes(struct writer *writer, const void *bytes, size_t size);
void put_number(struct writer *writer, uint64_t number);
void put_text(struct writer *writer, const char *text);
/* Appends @part with its size, and empties it. */
void put_part(struct writer *writer, struct writer *part);

struct reader {
	const uint8_t *data;
	size_t size;
	bool has_failed;
};

/* Each gives zeros if it fails. */
void get_bytes(struct reader *reader, void *bytes, size_t size);
uint64_t get_number(struct reader *reader, uint64_t most);
/* Of things that follow, so that no more is allocated than the message can fill. */
size_t get_count(struct reader *reader);
/* What is not printable ASCII becomes '?'. */
void get_text(struct reader *reader, char *text, size_t room);
struct reader get_part(struct reader *reader);
void require(struct reader *reader, bool condition);
/* Whether all was sound, and nothing is left. */
bool is_read_whole(const struct reader *reader);

#endif
