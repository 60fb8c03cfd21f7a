/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The queues of the kernel's MAD layer. That layer sends even a request to its own port through
 * QP1, so QP1 loops back. QP0 only has to exist, and discards what it is given.
 */
#ifndef HWCNT_LOOPBACK_H
#define HWCNT_LOOPBACK_H

#include <linux/kfifo.h>
#include <rdma/ib_verbs.h>

struct hwcnt_mad_cq {
	spinlock_t lock; /* nests inside a QP's */
	DECLARE_KFIFO_PTR(completions, struct ib_wc);
	void *storage;
	bool armed;
};

struct hwcnt_mad_buffer {
	struct ib_cqe *cqe;
	void *address;
	u32 length;
};

struct hwcnt_mad_qp {
	spinlock_t lock;
	DECLARE_KFIFO_PTR(buffers, struct hwcnt_mad_buffer);
};

int hwcnt_mad_cq_init(struct hwcnt_mad_cq *cq, unsigned int entries);
void hwcnt_mad_cq_destroy(struct hwcnt_mad_cq *cq);
int hwcnt_mad_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags notify);
int hwcnt_mad_qp_init(struct hwcnt_mad_qp *qp, unsigned int buffers);
void hwcnt_mad_qp_destroy(struct hwcnt_mad_qp *qp);

/* The device's uverbs_cmd_mask keeps these from userspace. */
extern const struct ib_device_ops hwcnt_loopback_ops;

#endif
