/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Completion counters for a test. These calls assert that they succeed. */
#ifndef CNTR_H
#define CNTR_H

#include <infiniband/verbs.h>

#define OP(name) IBV_QP_ATTACH_COMP_CNTR_OP_##name
#define REQUESTS IBV_COMP_CNTR_TYPE_WRS
#define BYTES IBV_COMP_CNTR_TYPE_BYTES

#define assert_cntr(cntr, completed, errors)                     \
	do {                                                     \
		assert_int_equal(completed_of(cntr), completed); \
		assert_int_equal(errors_of(cntr), errors);       \
	} while (0)

/* Returns as the verb does. */
int try_attach(struct ibv_qp *qp, struct ibv_comp_cntr *cntr, uint32_t ops);
/* A new counter, which lasts until destroy_cntrs(). */
struct ibv_comp_cntr *count_on(struct ibv_qp *qp, enum ibv_comp_cntr_type type, uint32_t ops);
/* After their QPs, and before their contexts. Returns how many could not be destroyed. */
int destroy_cntrs(void);

uint64_t completed_of(struct ibv_comp_cntr *cntr);
uint64_t errors_of(struct ibv_comp_cntr *cntr);
/* Polls no CQ. */
void await_completed(struct ibv_comp_cntr *cntr, uint64_t value);

#endif
