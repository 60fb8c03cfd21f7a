// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Hands management datagrams to the firmware, and has what else the MAD layer asks of a port. */
#include <rdma/ib_mad.h>

#include "driver.h"

static int hwcnt_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
			     const struct ib_grh *grh, const struct ib_mad *request,
			     struct ib_mad *reply, size_t *reply_size, u16 *pkey_index)
{
	int err;

	BUILD_BUG_ON(sizeof(*request) != HWCNT_MAD_SIZE);
	err = hwcnt_fw_answer_mad(to_hwcnt_device(ibdev)->fw, port, (const u8 *)request,
				  (u8 *)reply);
	/* Replies come past here too, on their way to the agent that asked. */
	if (err == -ENOMSG)
		return IB_MAD_RESULT_SUCCESS;
	return err ? IB_MAD_RESULT_FAILURE : IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

/* Every address leads back to this port. */
static int hwcnt_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata)
{
	return 0;
}

static int hwcnt_destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

/* The MAD layer matches no reply to its request without this. */
static int hwcnt_query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = (struct rdma_ah_attr){ .type = ah->type, .port_num = HWCNT_PORT };
	return 0;
}

static int hwcnt_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey)
{
	if (index)
		return -EINVAL;
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

const struct ib_device_ops hwcnt_mad_ops = {
	.create_ah = hwcnt_create_ah,
	.destroy_ah = hwcnt_destroy_ah,
	.process_mad = hwcnt_process_mad,
	.query_ah = hwcnt_query_ah,
	.query_pkey = hwcnt_query_pkey,

	INIT_RDMA_OBJ_SIZE(ib_ah, hwcnt_ah, ibah),
};
