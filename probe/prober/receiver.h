/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's receiving QP. */
#ifndef HWCNT_PROBER_RECEIVER_H
#define HWCNT_PROBER_RECEIVER_H

#include "port.h"
#include "tally.h"

struct receiver {
	struct port *port;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct receive_buffers *buffers;
	uint32_t depth;

	/* Receives complete in order, so these two tell which are posted. */
	uint64_t posted;
	uint64_t completed;
	uint64_t posted_when_drained; /* when the CQ was last seen empty */

	/* What is counted. */
	struct cmac_aes128_ctx *key; /* NULL between rounds */
	uint32_t round;
	uint32_t index;
	struct tally tally;
};

/* It must be closed even if this fails. The host's @port_count ports share the memlock limit. */
bool receiver_open(struct receiver *receiver, struct port *port, size_t port_count);
void receiver_close(struct receiver *receiver);
/* Counts what has come, and posts receives again. Marks the port busy if they may have run out. */
void receiver_work(struct receiver *receiver);
/* How long the receiver may be left alone, if each sender keeps to this rate. */
uint64_t receiver_period_ns(const struct receiver *receiver, uint32_t packets_per_second);

#endif
