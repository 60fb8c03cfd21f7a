/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef TESTS_INSTRUMENT_DIRECT_PROVIDER_H
#define TESTS_INSTRUMENT_DIRECT_PROVIDER_H

#include <infiniband/verbs.h>

#define COMPLETIONS 4

/* The qp_context of a QP, and the cq_context of its CQ. */
struct queue_memory {
	uint32_t doorbells[2];
	uint32_t sends[16];
	uint32_t receives[4];
	uint8_t completions[COMPLETIONS][16];
};

/* Not in the headers of every release. */
struct efa_cq_attr {
	uint64_t comp_mask;
	void *buffer;
	uint32_t entry_size;
	uint32_t num_entries;
};

int efadv_query_cq(struct ibv_cq *cq, struct efa_cq_attr *attr, uint32_t size);

#endif
