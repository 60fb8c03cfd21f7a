/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A provider with no device behind it, under the real libibverbs. The caller gives the data path.
 */
#ifndef STUB_PROVIDER_H
#define STUB_PROVIDER_H

#include "abi/private.h"

/* The caller's part of each is its cq_context or qp_context. */
struct stub_qp {
	union {
		struct ibv_qp ibv;
		char room[ABI_QP_SIZE];
	};
	struct ibv_qp_init_attr attr;
};

/* The number that the next QP of this thread gets. */
extern _Thread_local uint32_t stub_next_qp_number;
/* The enum rdma_driver_id that the next context gets. */
extern uint32_t stub_driver_id;

/* @data_path has poll_cq, post_send and post_recv. Aborts if it fails. */
struct ibv_context *stub_open(const struct abi_ops *data_path);
/* The same, but no preload library sees it. It must not be closed. */
struct ibv_context *stub_open_unseen(const struct abi_ops *data_path);

#endif
