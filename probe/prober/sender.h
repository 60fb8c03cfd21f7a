/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's sending QPs, and its bursts of one round. */
#ifndef HWCNT_PROBER_SENDER_H
#define HWCNT_PROBER_SENDER_H

#include "packet.h"
#include "peer.h"
#include "schedule.h"

enum sender_phase {
	SENDER_IDLE,
	SENDER_RESOLVES,
	SENDER_SENDS,
	SENDER_AWAITS_COMPLETIONS,
};

struct sender {
	struct port *port;
	struct ibv_cq *cq;
	struct ibv_qp *qps[PROBE_MAX_SOURCES];
	uint32_t qp_count;
	struct ibv_mr *mr;
	struct send_buffers *buffers;
	uint32_t busy_slots; /* a bit for each send that has not completed */

	struct cmac_aes128_ctx *key;
	uint32_t round;
	struct pace pace;
	struct assignment *assignments;
	size_t assignment_count;
	struct schedule schedule; /* has PROBE_KINDS streams for each assignment */
	enum sender_phase phase;
	uint64_t duration_ns;
	uint64_t phase_end_ns;
	uint64_t next_batch_ns;
};

/* It must be closed even if this fails. */
bool sender_open(struct sender *sender, struct port *port);
void sender_close(struct sender *sender);
uint32_t sender_qp_number(const struct sender *sender, uint16_t source);

/* Each returns false if memory runs out. Set the key, the round and the pace before the start. */
bool sender_add(struct sender *sender, struct probe_burst *burst, struct peer *peer);
bool sender_start(struct sender *sender, uint64_t now_ns, uint64_t duration_ns);
/* Forgets the bursts. */
void sender_stop(struct sender *sender);
/* Returns when to call it again, or PROBER_FOREVER once the bursts are filled in. */
uint64_t sender_work(struct sender *sender, uint64_t now_ns);

#endif
