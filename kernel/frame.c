// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Presents a socket buffer to the firmware as the frames that it is on the wire. */
#include <linux/if_vlan.h>

#include "driver.h"
#include "gso.h"

struct hwcnt_skb_frame {
	struct hwcnt_frame frame;
	const struct sk_buff *skb;
	int start; /* from skb->data: negative at ingress, where the MAC header has been pulled */

	/* In a later segment, @skipped bytes of the buffer lie between headers and payload. */
	u32 headers;
	u32 skipped;
};

static const void *hwcnt_read_frame(const struct hwcnt_frame *frame, u32 offset, u32 size,
				    void *buffer)
{
	const struct hwcnt_skb_frame *view = container_of(frame, struct hwcnt_skb_frame, frame);
	int from = view->start + offset;
	u32 before_gap;

	if (!view->skipped || offset + size <= view->headers)
		return skb_header_pointer(view->skb, from, size, buffer);
	if (offset >= view->headers)
		return skb_header_pointer(view->skb, from + view->skipped, size, buffer);

	before_gap = view->headers - offset;
	if (skb_copy_bits(view->skb, from, buffer, before_gap) ||
	    skb_copy_bits(view->skb, from + before_gap + view->skipped, buffer + before_gap,
			  size - before_gap))
		return NULL;
	return buffer;
}

static void hwcnt_describe_skb(struct hwcnt_skb_frame *view, const struct sk_buff *skb,
			       enum hwcnt_direction direction)
{
	struct hwcnt_frame *frame = &view->frame;

	*view = (struct hwcnt_skb_frame){ .skb = skb };
	if (direction == HWCNT_TX) {
		frame->framing = HWCNT_FRAMING_ETHERNET;
	} else if (skb_mac_header_was_set(skb) && skb_mac_offset(skb) <= -ETH_HLEN) {
		frame->framing = HWCNT_FRAMING_ETHERNET;
		view->start = skb_mac_offset(skb);
	} else {
		/* tc can redirect a packet here from an interface that has no MAC header. */
		frame->framing = HWCNT_FRAMING_NETWORK;
		frame->ether_type = ntohs(skb->protocol);
	}

	frame->direction = direction;
	frame->data = skb->data + view->start;
	frame->linear = skb_headlen(skb) - view->start;
	frame->length = skb->len - view->start;
	frame->captured = frame->length;
	frame->read = hwcnt_read_frame;
	frame->is_for_others = skb->pkt_type != PACKET_HOST;
	if (skb_vlan_tag_present(skb)) {
		frame->vlan_type = ntohs(skb->vlan_proto);
		frame->has_vlan = true;
		frame->vlan_tci = skb_vlan_tag_get(skb);
	}
}

/* What a frame has on the wire, but not in the buffer. */
static u32 hwcnt_absent_bytes(const struct hwcnt_frame *frame)
{
	return (frame->has_vlan ? VLAN_HLEN : 0) +
	       (frame->framing == HWCNT_FRAMING_NETWORK ? ETH_HLEN : 0);
}

/*
 * Each datagram starts with headers of its own, such as RoCE's, which rules can tell apart. The
 * buffer still has one fate: it is dropped if any of its datagrams is.
 */
static enum hwcnt_verdict hwcnt_process_datagrams(struct hwcnt_fw *fw, u32 lane,
						  struct hwcnt_skb_frame *view, u32 payload)
{
	u32 size = skb_shinfo(view->skb)->gso_size;
	struct hwcnt_frame *frame = &view->frame;
	enum hwcnt_verdict verdict = HWCNT_PASS;

	view->headers = frame->length - payload;
	frame->linear = min(frame->linear, view->headers);
	frame->packets = 1;
	frame->is_segment = true;
	for (view->skipped = 0; view->skipped < payload; view->skipped += size) {
		frame->length = view->headers + min(size, payload - view->skipped);
		frame->captured = frame->length;
		frame->bytes = frame->length + hwcnt_absent_bytes(frame);
		if (hwcnt_fw_process(fw, lane, frame) == HWCNT_DROP)
			verdict = HWCNT_DROP;
	}
	return verdict;
}

/* Under rcu_read_lock(), with bottom halves off. */
enum hwcnt_verdict hwcnt_process_skb(struct hwcnt_fw *fw, const struct sk_buff *skb,
				     enum hwcnt_direction direction,
				     struct hwcnt_treatment *treatment)
{
	u32 lane = smp_processor_id();
	struct hwcnt_segments segments;
	struct hwcnt_skb_frame view;
	struct hwcnt_frame *frame = &view.frame;

	hwcnt_describe_skb(&view, skb, direction);
	frame->treatment = treatment;
	frame->packets = 1;
	frame->bytes = frame->length + hwcnt_absent_bytes(frame);

	if (skb_is_gso(skb) && hwcnt_find_segments(skb, &segments)) {
		u64 headers = frame->bytes - segments.payload + segments.header_growth;

		if (skb_shinfo(skb)->gso_type & SKB_GSO_UDP_L4)
			return hwcnt_process_datagrams(fw, lane, &view, segments.payload);

		frame->packets = segments.count;
		frame->bytes = segments.count * headers + segments.payload;
	}
	return hwcnt_fw_process(fw, lane, frame);
}
