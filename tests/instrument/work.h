/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Posting and polling for the cases of known_work. Whatever fails ends the program. */
#ifndef TESTS_INSTRUMENT_WORK_H
#define TESTS_INSTRUMENT_WORK_H

#include "connection.h"

#define SIGNALLED IBV_SEND_SIGNALED
#define UNSIGNALLED 0

/* Requests that are chained, for one call of ibv_post_send(). */
struct chain {
	const struct end *end;
	size_t count;
	struct ibv_send_wr requests[8 * QUEUE_DEPTH];
	struct ibv_sge pieces[8 * QUEUE_DEPTH][MAX_SGES + 1];
};

struct ibv_sge piece_of(const struct end *end, uint32_t length);
/* No two requests or receives get the same wr_id. */
struct ibv_send_wr *add_request(struct chain *chain, enum ibv_wr_opcode opcode, uint32_t length,
				unsigned int flags);
void add_piece(struct chain *chain, uint32_t length);
/* Returns how many were accepted, and empties the chain. */
size_t try_chain(struct chain *chain);
void post_chain(struct chain *chain);
void post(const struct end *end, enum ibv_wr_opcode opcode, uint32_t length, unsigned int flags);
/* To its SRQ, if it has one. */
void post_receives(const struct end *end, size_t count);

struct ibv_wc await_completion(struct ibv_cq *cq);
/* Returns the sum of their lengths, which is known only for receives. */
uint64_t await_successes(struct ibv_cq *cq, size_t count);
void await_flushes(struct ibv_cq *cq, size_t count);

/* Names the case in the lines below. */
extern const char *current_case;
/* Prints a line for compare_work.py, and compares the end's counter set with it. */
__attribute__((format(printf, 2, 3))) void expect(const struct end *end, const char *format, ...);
void skip(const char *reason);

#endif
