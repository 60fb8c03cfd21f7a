// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Works out what a merged buffer was on the wire. */
#include <net/ethernet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include "hwcnt_tap.h"

void tap_count_segments(struct hwcnt_frame *frame, u32 mtu)
{
	struct hwcnt_layout layout;
	u32 headers, room, payload;

	if (frame->length <= mtu + ETH_HLEN)
		return;
	hwcnt_fw_locate(frame, &layout);
	if (layout.protocol != IPPROTO_TCP ||
	    layout.transport + sizeof(struct tcphdr) > frame->captured)
		return;

	headers = layout.transport + 4 * (frame->data[layout.transport + 12] >> 4);
	if (headers >= frame->length || headers >= layout.network + mtu)
		return;
	room = layout.network + mtu - headers;
	payload = frame->length - headers;
	frame->packets = howmany(payload, room);
	frame->bytes =
		(u64)frame->packets * (headers + (frame->has_vlan ? HWCNT_VLAN_SIZE : 0)) + payload;
}
