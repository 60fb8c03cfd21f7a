/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The driver's own uverbs object, which carries firmware commands. This is ABI. */
#ifndef HWCNT_IOCTL_H
#define HWCNT_IOCTL_H

#include <linux/types.h>

/* Far above the ids in the kernel's enum rdma_driver_id. */
#define HWCNT_DRIVER_ID 0x68776300
#define HWCNT_ABI_VERSION 2

/* Where uverbs numbers a driver's objects, methods and attributes. */
#define HWCNT_UVERBS_ID(n) (0x1000 + (n))

enum hwcnt_uverbs_object {
	HWCNT_OBJECT_CMDQ = HWCNT_UVERBS_ID(0),
};

/*
 * A context has one command queue, which owns its counter sets and rules and lasts until the
 * context closes. Its snapshot arenas are mapped from the context's file.
 */
enum hwcnt_cmdq_method {
	HWCNT_METHOD_CMDQ_CREATE = HWCNT_UVERBS_ID(0),
	HWCNT_METHOD_CMDQ_EXEC,
	HWCNT_METHOD_CMDQ_SEND,
};

enum hwcnt_cmdq_create_attr {
	HWCNT_ATTR_CMDQ_CREATE_HANDLE = HWCNT_UVERBS_ID(0),
};

/* A failed command fails the ioctl with its errno, and writes no reply. */
enum hwcnt_cmdq_exec_attr {
	HWCNT_ATTR_CMDQ_EXEC_HANDLE = HWCNT_UVERBS_ID(0),
	HWCNT_ATTR_CMDQ_EXEC_CHAIN, /* in: whole descriptors */
	HWCNT_ATTR_CMDQ_EXEC_REPLY, /* optional, out: as much of the chain as fits */
	HWCNT_ATTR_CMDQ_EXEC_QP, /* optional: the QP that the command names */
};

/* A QP's receive ring is mapped from the context's file too. */
#define HWCNT_RING_OFFSET_SHIFT 38
#define HWCNT_RING_OFFSET(qp_number) ((__u64)(qp_number) << HWCNT_RING_OFFSET_SHIFT)

/* Sends frames on a QP that is in RTS, until one fails. */
enum hwcnt_cmdq_send_attr {
	HWCNT_ATTR_CMDQ_SEND_QP = HWCNT_UVERBS_ID(0),
	HWCNT_ATTR_CMDQ_SEND_REQUEST,
	HWCNT_ATTR_CMDQ_SEND_REPLY,
};

enum hwcnt_send_flag {
	HWCNT_SEND_LAST = 1 << 0, /* of its frame */
	HWCNT_SEND_SIGNALED = 1 << 1, /* with HWCNT_SEND_LAST: the frame will have a completion */
};

struct hwcnt_send_piece {
	__aligned_u64 address;
	__u32 length;
	__u32 flags; /* enum hwcnt_send_flag */
};

struct hwcnt_send_request {
	__aligned_u64 pieces;
	__u32 count;
	__u32 reserved;
};

struct hwcnt_send_reply {
	__u32 frames;
	__u32 error; /* of the next frame: EMSGSIZE, EFAULT, EINVAL, or one that may pass */
};

#endif
