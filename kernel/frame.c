// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Presents a socket buffer to the firmware as the frames that it is on the wire. */
#include <linux/if_vlan.h>

#include "driver.h"
#include "gso.h"

struct hwcnt_skb_frame {
	struct hwcnt_frame frame;
	struct sk_buff *skb;
	int start; /* from skb->data: negative at ingress, where the MAC header has been pulled */

	/* In a later segment, @skipped bytes of the buffer lie between headers and payload. */
	u32 headers;
	u32 skipped;
	struct hwcnt_wire_copy *copy;
};

/* A buffer's packets as on the wire, which are made only if a queue is to get one. */
struct hwcnt_wire_copy {
	struct sk_buff *packets; /* NULL before the first try, and an error if that failed */
	struct sk_buff *cursor;
	u32 cursor_index;
	struct hwcnt_skb_frame view; /* of the cursor */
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

static __always_inline void hwcnt_describe_skb(struct hwcnt_skb_frame *view, struct sk_buff *skb,
					       enum hwcnt_direction direction)
{
	/* tc can redirect a packet here from an interface that has no MAC header. */
	bool has_mac = direction == HWCNT_TX ||
		       (skb_mac_header_was_set(skb) && skb_mac_offset(skb) <= -ETH_HLEN);
	int start = direction == HWCNT_RX && has_mac ? skb_mac_offset(skb) : 0;
	bool has_vlan = skb_vlan_tag_present(skb);

	/* With every member named, the compiler does not clear the whole first. */
	*view = (struct hwcnt_skb_frame){
		.frame = {
			.data = skb->data + start,
			.linear = skb_headlen(skb) - start,
			.captured = skb->len - start,
			.length = skb->len - start,
			.packets = 1,
			.bytes = skb->len - start + (has_vlan ? VLAN_HLEN : 0) + (has_mac ? 0 : ETH_HLEN),
			.direction = direction,
			.framing = has_mac ? HWCNT_FRAMING_ETHERNET : HWCNT_FRAMING_NETWORK,
			.is_segment = false,
			.has_vlan = has_vlan,
			.is_for_others = skb->pkt_type != PACKET_HOST,
			.vlan_type = has_vlan ? ntohs(skb->vlan_proto) : 0,
			.vlan_tci = has_vlan ? skb_vlan_tag_get(skb) : 0,
			.ether_type = has_mac ? 0 : ntohs(skb->protocol),
			.src_mac = NULL,
			.time_ns = 0,
			.treatment = NULL,
			.read = hwcnt_read_frame,
			.as_on_wire = NULL,
		},
		.skb = skb,
		.start = start,
		.headers = 0,
		.skipped = 0,
		.copy = NULL,
	};
}

/* The buffer goes on its way unchanged, so all is done to a copy with headers of its own. */
static struct sk_buff *hwcnt_make_packets(const struct hwcnt_skb_frame *view)
{
	struct sk_buff *copy = view->frame.framing == HWCNT_FRAMING_ETHERNET ?
				       skb_clone(view->skb, GFP_ATOMIC) :
				       NULL;
	struct sk_buff *packets;

	if (!copy)
		return ERR_PTR(-ENOMEM);
	__skb_push(copy, -view->start);
	if (skb_unclone(copy, GFP_ATOMIC))
		packets = NULL;
	else if (skb_is_gso(copy))
		packets = __skb_gso_segment(copy, 0, view->frame.direction == HWCNT_TX);
	else
		packets = skb_get(copy);
	/* Segments that start with the copy itself hold a reference of their own too. */
	consume_skb(copy);
	return packets ? packets : ERR_PTR(-ENOMEM);
}

static const struct hwcnt_frame *hwcnt_as_on_wire(const struct hwcnt_frame *frame, u32 index)
{
	const struct hwcnt_skb_frame *view = container_of(frame, struct hwcnt_skb_frame, frame);
	struct hwcnt_wire_copy *copy = view->copy;

	if (frame->is_segment)
		index = view->skipped / skb_shinfo(view->skb)->gso_size;
	if (!copy->packets) {
		copy->packets = hwcnt_make_packets(view);
		copy->cursor_index = U32_MAX;
	}
	if (IS_ERR(copy->packets))
		return NULL;
	if (index < copy->cursor_index) {
		copy->cursor = copy->packets;
		copy->cursor_index = 0;
	}
	for (; copy->cursor && copy->cursor_index < index; copy->cursor_index++)
		copy->cursor = copy->cursor->next;
	if (!copy->cursor || (copy->cursor->ip_summed == CHECKSUM_PARTIAL &&
			      skb_csum_hwoffload_help(copy->cursor, 0)))
		return NULL;
	hwcnt_describe_skb(&copy->view, copy->cursor, HWCNT_TX);
	return &copy->view.frame;
}

/*
 * Each datagram starts with headers of its own, such as RoCE's, which rules can tell apart. The
 * buffer still has one fate: it is dropped if any of its datagrams is.
 */
static enum hwcnt_frame_verdict hwcnt_process_datagrams(struct hwcnt_fw *fw, u32 lane,
							struct hwcnt_skb_frame *view, u32 payload)
{
	u32 size = skb_shinfo(view->skb)->gso_size;
	struct hwcnt_frame *frame = &view->frame;
	u32 absent = frame->bytes - frame->length; /* on the wire, but not in the buffer */
	enum hwcnt_frame_verdict verdict = HWCNT_PASS;

	view->headers = frame->length - payload;
	frame->linear = min(frame->linear, view->headers);
	frame->is_segment = true;
	for (view->skipped = 0; view->skipped < payload; view->skipped += size) {
		frame->length = view->headers + min(size, payload - view->skipped);
		frame->captured = frame->length;
		frame->bytes = frame->length + absent;
		if (hwcnt_fw_process(fw, lane, frame) == HWCNT_DROP)
			verdict = HWCNT_DROP;
	}
	return verdict;
}

static enum hwcnt_frame_verdict hwcnt_process_merged(struct hwcnt_fw *fw, u32 lane,
						     struct hwcnt_skb_frame *view)
{
	struct hwcnt_frame *frame = &view->frame;
	struct hwcnt_segments segments;

	if (skb_is_gso(view->skb) && hwcnt_find_segments(view->skb, &segments)) {
		u64 headers = frame->bytes - segments.payload + segments.header_growth;

		if (skb_shinfo(view->skb)->gso_type & SKB_GSO_UDP_L4)
			return hwcnt_process_datagrams(fw, lane, view, segments.payload);

		frame->packets = segments.count;
		frame->bytes = segments.count * headers + segments.payload;
	}
	return hwcnt_fw_process(fw, lane, frame);
}

/* For a buffer that is not as it is on the wire. */
static noinline enum hwcnt_frame_verdict hwcnt_process_offloaded(struct hwcnt_fw *fw, u32 lane,
								 struct hwcnt_skb_frame *view)
{
	struct hwcnt_wire_copy copy;
	enum hwcnt_frame_verdict verdict;

	copy.packets = NULL;
	view->copy = &copy;
	view->frame.as_on_wire = hwcnt_as_on_wire;
	verdict = hwcnt_process_merged(fw, lane, view);
	if (!IS_ERR_OR_NULL(copy.packets))
		kfree_skb_list(copy.packets);
	return verdict;
}

/* Under rcu_read_lock(), with bottom halves off. */
enum hwcnt_frame_verdict hwcnt_process_skb(struct hwcnt_fw *fw, struct sk_buff *skb,
					   enum hwcnt_direction direction,
					   struct hwcnt_treatment *treatment)
{
	u32 lane = smp_processor_id();
	struct hwcnt_skb_frame view fw_uninitialized;
	struct hwcnt_frame *frame = &view.frame;

	hwcnt_describe_skb(&view, skb, direction);
	frame->treatment = treatment;
	if (skb_is_gso(skb) || skb->ip_summed == CHECKSUM_PARTIAL)
		return hwcnt_process_offloaded(fw, lane, &view);
	return hwcnt_fw_process(fw, lane, frame);
}

/* @skb is as its QP sent it. */
void hwcnt_loop_back(struct hwcnt_fw_queue *sender, struct sk_buff *skb)
{
	struct hwcnt_skb_frame view;

	hwcnt_describe_skb(&view, skb, HWCNT_TX);
	view.frame.direction = HWCNT_RX;

	local_bh_disable();
	rcu_read_lock();
	hwcnt_fw_loop_back(sender, smp_processor_id(), &view.frame);
	rcu_read_unlock();
	local_bh_enable();
}
