/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The changes of a QP's state that the InfiniBand specification allows, and their attributes. */
#ifndef HWCNT_STATES_TRANSITIONS_H
#define HWCNT_STATES_TRANSITIONS_H

#include <infiniband/verbs.h>
#include <stdbool.h>

#define ANY_STATE IBV_QPS_UNKNOWN

#define PLACE (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define PEER (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RETRIES (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)
#define RESPONSES (IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define RIGHTS_AND_PATHS (IBV_QP_ACCESS_FLAGS | IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE)
/* clang-format off */
#define FOR_INIT { PLACE | IBV_QP_ACCESS_FLAGS, PLACE | IBV_QP_ACCESS_FLAGS, PLACE | IBV_QP_QKEY }
#define FOR_RTS { IBV_QP_CUR_STATE | RIGHTS_AND_PATHS | IBV_QP_MIN_RNR_TIMER, \
		  IBV_QP_CUR_STATE | RIGHTS_AND_PATHS, IBV_QP_CUR_STATE | IBV_QP_QKEY }

/* The attributes of each transition, for RC, UC and UD. */
static const struct transition {
	enum ibv_qp_state from, to;
	int required[3];
	int optional[3];
} transitions[] = {
	{ ANY_STATE, IBV_QPS_RESET, {}, {} },
	{ ANY_STATE, IBV_QPS_ERR, {}, {} },
	{ IBV_QPS_RESET, IBV_QPS_INIT, FOR_INIT, {} },
	{ IBV_QPS_INIT, IBV_QPS_INIT, {}, FOR_INIT },
	{ IBV_QPS_INIT, IBV_QPS_RTR, { PEER | RESPONSES, PEER, 0 },
	  { IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS | IBV_QP_ALT_PATH,
	    IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS | IBV_QP_ALT_PATH,
	    IBV_QP_PKEY_INDEX | IBV_QP_QKEY } },
	{ IBV_QPS_RTR, IBV_QPS_RTS, { IBV_QP_SQ_PSN | RETRIES, IBV_QP_SQ_PSN, IBV_QP_SQ_PSN }, FOR_RTS },
	{ IBV_QPS_RTS, IBV_QPS_RTS, {}, FOR_RTS },
	{ IBV_QPS_RTS, IBV_QPS_SQD, {},
	  { IBV_QP_EN_SQD_ASYNC_NOTIFY, IBV_QP_EN_SQD_ASYNC_NOTIFY, IBV_QP_EN_SQD_ASYNC_NOTIFY } },
	{ IBV_QPS_SQD, IBV_QPS_RTS, {}, FOR_RTS },
	{ IBV_QPS_SQD, IBV_QPS_SQD, {},
	  { PLACE | IBV_QP_AV | RIGHTS_AND_PATHS | RETRIES | RESPONSES,
	    IBV_QP_PKEY_INDEX | IBV_QP_AV | RIGHTS_AND_PATHS, IBV_QP_PKEY_INDEX | IBV_QP_QKEY } },
	{ IBV_QPS_SQE, IBV_QPS_RTS, {},
	  { 0, IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS, IBV_QP_CUR_STATE | IBV_QP_QKEY } },
};
/* clang-format on */

/* Each is an enum ibv_qp_attr_mask. */
struct transition_masks {
	int required;
	int allowed;
};

/* @type is RC, UC or UD. Returns false if there is no such transition. */
static inline bool find_transition(enum ibv_qp_type type, enum ibv_qp_state from,
				   enum ibv_qp_state to, struct transition_masks *masks)
{
	if (from == IBV_QPS_RESET && to == IBV_QPS_ERR)
		return false;
	for (size_t i = 0; i < sizeof(transitions) / sizeof(*transitions); i++) {
		const struct transition *each = &transitions[i];

		if (each->to != to || (each->from != from && each->from != ANY_STATE))
			continue;
		masks->required = each->required[type - IBV_QPT_RC];
		masks->allowed = IBV_QP_STATE | masks->required | each->optional[type - IBV_QPT_RC];
		return true;
	}
	return false;
}

#endif
