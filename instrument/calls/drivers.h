/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Where the providers of rdma-core 44 to 65, and their kernel drivers, differ from each other. */
#ifndef HWCNT_CALLS_DRIVERS_H
#define HWCNT_CALLS_DRIVERS_H

#include <stdbool.h>
#include <stdint.h>

#include <hwcnt/ioctl.h>
#include <rdma/ib_user_ioctl_verbs.h>

/* Not in the headers of every kernel. */
#define DRIVER_MANA 20
#define DRIVER_IONIC 21

/* A driver that leaves sq_sig_all out of a query, as siw does, seems to say that it is set. */
static inline bool reports_signalling(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_MLX5 || driver_id == RDMA_DRIVER_MLX4 ||
	       driver_id == RDMA_DRIVER_RXE || driver_id == HWCNT_DRIVER_ID;
}

static inline bool refuses_unsignalled_requests(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_EFA;
}

/* ibv_post_send() calls write() with no lock held, so a program may cancel a thread there. */
static inline bool has_cancellable_posts(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_RXE || driver_id == RDMA_DRIVER_HFI1 ||
	       driver_id == RDMA_DRIVER_QIB;
}

/* ibv_create_cq() makes an extended CQ with no wc_flags. mlx4 leaves that part uninitialised. */
static inline bool has_plain_cqs_that_look_extended(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_EFA || driver_id == DRIVER_IONIC ||
	       driver_id == RDMA_DRIVER_MLX4;
}

/* No verb can post to such a QP. */
static inline bool has_only_direct_raw_qps(uint32_t driver_id)
{
	return driver_id == DRIVER_MANA;
}

/* The depth is that for the largest requests, and many more small ones fit. */
static inline bool has_requests_of_varying_size(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_I40IW || driver_id == RDMA_DRIVER_BNXT_RE;
}

/* In irdma of rdma-core 65, ibv_wc_read_opcode() takes a receive's opcode for a request's. */
static inline bool misreads_receive_opcodes(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_I40IW;
}

/* mlx5 does so when a QP is reset or gets ready to send, in mlx5dv_devx_qp_modify() too. */
static inline bool replaces_wr_complete(uint32_t driver_id)
{
	return driver_id == RDMA_DRIVER_MLX5;
}

#endif
