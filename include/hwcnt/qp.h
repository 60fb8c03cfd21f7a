/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a raw packet QP may ask for and send, whichever host carries it. */
#ifndef HWCNT_QP_H
#define HWCNT_QP_H

#include <hwcnt/types.h>

/* The host enforces these on verbs objects; the firmware reports them. */
#define HWCNT_MAX_PD 65536
#define HWCNT_MAX_CQ 65536
#define HWCNT_MAX_QP 65536
#define HWCNT_MAX_CQE 65536
#define HWCNT_MAX_QP_WR 32768
#define HWCNT_MAX_SGE 16
#define HWCNT_MAX_INLINE 1024

/* The longest tagged frame at the highest MTU. The interface's own MTU applies. */
#define HWCNT_MAX_MESSAGE (65535 + 18)

#define HWCNT_ETHERNET_SIZE 14
#define HWCNT_VLAN_SIZE 4

/* Takes the kernel's struct ib_qp_cap as well as libibverbs' struct ibv_qp_cap. */
#define hwcnt_qp_cap_fits(cap)                                                             \
	((cap)->max_send_wr <= HWCNT_MAX_QP_WR && (cap)->max_recv_wr <= HWCNT_MAX_QP_WR && \
	 (cap)->max_send_sge <= HWCNT_MAX_SGE && (cap)->max_recv_sge <= HWCNT_MAX_SGE &&   \
	 (cap)->max_inline_data <= HWCNT_MAX_INLINE)

static inline bool hwcnt_cq_size_fits(u32 entries)
{
	return entries && entries <= HWCNT_MAX_CQE;
}

/* RTR, RTS and SQD, which have these numbers in the kernel and in libibverbs. */
static inline bool hwcnt_qp_state_receives(u32 state)
{
	return state >= 2 && state <= 4;
}

/* Whether some frame of this length could be sent. Ask before the frame is copied. */
static inline bool hwcnt_send_length_fits(u64 length, u32 mtu)
{
	return length >= HWCNT_ETHERNET_SIZE &&
	       length <= (u64)mtu + HWCNT_ETHERNET_SIZE + HWCNT_VLAN_SIZE;
}

/* The largest of InfiniBand's MTUs that fits, by its code: 1 is 256 bytes, and 5 is 4096. */
static inline u8 hwcnt_mtu_within(u32 bytes)
{
	u8 code = 5;

	while (code > 1 && 128U << code > bytes)
		code--;
	return code;
}

/* What Linux takes off an interface's MTU for a RoCE packet's headers. */
#define HWCNT_ROCE_HEADERS 96

static inline u8 hwcnt_roce_mtu_within(u32 mtu)
{
	return hwcnt_mtu_within(mtu > HWCNT_ROCE_HEADERS ? mtu - HWCNT_ROCE_HEADERS : 0);
}

/* A frame may exceed the MTU by its header, and by one 802.1Q or 802.1ad tag. */
static inline bool hwcnt_send_frame_fits(const u8 *frame, u64 length, u32 mtu)
{
	u16 type;

	if (!hwcnt_send_length_fits(length, mtu))
		return false;
	type = frame[HWCNT_ETHERNET_SIZE - 2] << 8 | frame[HWCNT_ETHERNET_SIZE - 1];
	return length <= (u64)mtu + HWCNT_ETHERNET_SIZE || type == 0x8100 || type == 0x88a8;
}

#endif
