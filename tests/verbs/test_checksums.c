// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checksums are filled in on the way out, and verified on the way in. */
#include <string.h>
#include <sys/mman.h>

#include "judge.h"
#include "queue_rig.h"

#define OFFLOAD (IBV_SEND_IP_CSUM | IBV_SEND_SIGNALED)
#define PORT 9

/* Of an untagged frame. */
enum offset {
	ETHER_TYPE = 12,
	NETWORK = 14,
	IPV4_LENGTH = NETWORK + 2,
	IPV4_FRAGMENT = NETWORK + 6,
	IPV4_CHECKSUM = NETWORK + 10,
	IPV4_END = NETWORK + 20,
	UDP_CHECKSUM = IPV4_END + 6,
	UDP_END = IPV4_END + 8,
	IPV6_LENGTH = NETWORK + 4,
	IPV6_NEXT = NETWORK + 6,
	IPV6_ADDRESSES = NETWORK + 8,
	IPV6_END = NETWORK + 40,
};

enum variant {
	IPV6 = 1,
	TCP = 2,
	TAGGED = 4,
	VARIANTS = 8
};

/* Multicast, so that the device's other QPs get it too. */
static struct frame build(unsigned int variant, size_t length)
{
	uint32_t address = variant & IPV6 ? JUDGE_IPV6 : JUDGE_IPV4;
	struct frame frame;

	frame_build(&frame, FRAME(.length = length, .multicast = true, .ipv6 = variant & IPV6,
				  .tcp = variant & TCP, .vlan_tag = variant & TAGGED ? 5 : 0,
				  .src_ip = address, .dst_ip = address, .src_port = PORT,
				  .dst_port = PORT));
	for (size_t i = 80; i < length; i++)
		frame.data[i] = 255 - i % 7;
	return frame;
}

static void insert(struct frame *frame, size_t offset, const uint8_t *bytes, size_t size)
{
	memmove(frame->data + offset + size, frame->data + offset, frame->length - offset);
	memcpy(frame->data + offset, bytes, size);
	frame->length += size;
}

static struct frame send_pieces(struct ibv_sge *pieces, int count, unsigned int flags)
{
	struct ibv_send_wr *bad, wr = {
		.sg_list = pieces, .num_sge = count, .opcode = IBV_WR_SEND, .send_flags = flags
	};
	struct frame sent;

	assert_int_equal(ibv_post_send(near.qp, &wr, &bad), 0);
	assert_completes(&near, 0, IBV_WC_SUCCESS);
	wire_take_sent(&sent);
	return sent;
}

static struct frame send_whole(const struct frame *frame, unsigned int flags)
{
	struct ibv_sge sge = endpoint_sge(&near, 0, frame->length);
	struct frame sent;

	memcpy(near.slots[0], frame->data, frame->length);
	sent = send_pieces(&sge, 1, flags);
	assert_memory_equal(near.slots[0], frame->data, frame->length);
	return sent;
}

/* The peer's socket has lost the outermost tag, so the frames are compared from their ends. */
static void assert_filled(const struct frame *sent, const struct frame *original)
{
	size_t changed = 0;

	assert_in_range(original->length - sent->length, 0, 4);
	for (size_t i = 1; i <= sent->length - ETHER_TYPE; i++)
		changed += sent->data[sent->length - i] != original->data[original->length - i];
	assert_in_range(changed, 1, 4);
	assert_false(judge_answers(original, 0));
	assert_true(judge_answers(sent, DEADLINE_MS));
}

static void the_offload_is_advertised(void **state)
{
	struct ibv_device_attr_ex attr;

	assert_int_equal(ibv_query_device_ex(rig.context, NULL, &attr), 0);
	assert_int_equal(attr.raw_packet_caps, IBV_RAW_PACKET_CAP_IP_CSUM);
	assert_true(attr.orig_attr.device_cap_flags & IBV_DEVICE_RAW_IP_CSUM);
	assert_true(attr.orig_attr.device_cap_flags & IBV_DEVICE_UD_IP_CSUM);
}

static void the_kernel_accepts_what_is_filled_in(void **state)
{
	const size_t lengths[] = { 90, 101, 102, 103, 1513, 1514 };

	for (unsigned int variant = 0; variant < VARIANTS; variant++)
		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
			struct frame frame = build(variant, lengths[i]);
			struct frame sent = send_whole(&frame, OFFLOAD);

			assert_filled(&sent, &frame);
		}
}

static void options_tags_padding_and_stale_sums_are_allowed_for(void **state)
{
	struct frame frames[] = { build(0, 100), build(IPV6, 100), build(TAGGED, 100),
				  build(TCP, 100), build(0, 100) };

	insert(&frames[0], IPV4_END, (uint8_t[]){ 1, 1, 1, 0 }, 4);
	frames[0].data[NETWORK]++;
	frames[0].data[IPV4_LENGTH + 1] += 4;

	insert(&frames[1], IPV6_END, (uint8_t[8]){ frames[1].data[IPV6_NEXT], 0, 1, 4 }, 8);
	frames[1].data[IPV6_NEXT] = 60;
	frames[1].data[IPV6_LENGTH + 1] += 8;

	insert(&frames[2], ETHER_TYPE, (uint8_t[]){ 0x88, 0xa8, 0, 7 }, 4);
	insert(&frames[3], frames[3].length, (uint8_t[]){ 1, 2, 3 }, 3);
	frames[4].data[IPV4_CHECKSUM] = frames[4].data[UDP_CHECKSUM] = 0x5a;

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		struct frame sent = send_whole(&frames[i], OFFLOAD);

		assert_filled(&sent, &frames[i]);
	}
}

static void pieces_may_be_read_only_or_inline(void **state)
{
	struct frame frame = build(TCP, 101), sent;
	char *page =
		mmap(NULL, SLOT_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ibv_mr *mr;

	memcpy(page, frame.data, frame.length);
	assert_return_code(mprotect(page, SLOT_SIZE, PROT_READ), errno);
	mr = ibv_reg_mr(near.qp->pd, page, SLOT_SIZE, 0);
	assert_non_null(mr);
	for (uint32_t split = 0; split < 60; split++) {
		bool is_inline = split % 3 == 0;
		uint32_t key = is_inline ? 0 : mr->lkey;
		struct ibv_sge pieces[] = { { (uintptr_t)page, split, key },
					    { (uintptr_t)page + split, 1, key },
					    { (uintptr_t)page + split + 1, 100 - split, key } };

		sent = send_pieces(pieces, 3, OFFLOAD | (is_inline ? IBV_SEND_INLINE : 0));
		assert_filled(&sent, &frame);
	}
	assert_int_equal(ibv_dereg_mr(mr) || munmap(page, SLOT_SIZE), 0);
}

static void a_udp_sum_of_zero_is_sent_as_ones(void **state)
{
	struct frame frame = build(0, 100), sent = send_whole(&frame, OFFLOAD);

	memcpy(frame.data + UDP_END, sent.data + UDP_CHECKSUM, 2);
	sent = send_whole(&frame, OFFLOAD);
	assert_memory_equal(sent.data + UDP_CHECKSUM, "\xff\xff", 2);
	assert_filled(&sent, &frame);
}

static void what_has_no_whole_datagram_keeps_its_payload(void **state)
{
	struct frame frames[] = { build(0, 100), build(0, 100), build(0, 100), build(IPV6, 100) };

	frames[0].data[IPV4_FRAGMENT] = 0x20;
	frames[1].length--;
	frames[2].data[ETHER_TYPE + 1] = 0x06;
	frames[3].length--;
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		struct frame sent = send_whole(&frames[i], OFFLOAD);

		if (i < 2) {
			assert_memory_not_equal(sent.data + IPV4_CHECKSUM, "\0", 2);
			memset(sent.data + IPV4_CHECKSUM, 0, 2);
		}
		assert_int_equal(sent.length, frames[i].length);
		assert_memory_equal(sent.data, frames[i].data, sent.length);
	}
}

static bool is_verified(struct endpoint *receiver, const struct frame *frame, bool is_extended)
{
	unsigned int flags;

	assert_int_equal(endpoint_post(receiver, 0, 1), 0);
	send_whole(frame, IBV_SEND_SIGNALED);
	if (!is_extended)
		return await_completion(receiver).wc_flags == IBV_WC_IP_CSUM_OK;
	assert_int_equal(ibv_start_poll(receiver->cq_ex, &(struct ibv_poll_cq_attr){}), 0);
	flags = ibv_wc_read_wc_flags(receiver->cq_ex);
	ibv_end_poll(receiver->cq_ex);
	return flags == IBV_WC_IP_CSUM_OK;
}

static void only_right_checksums_are_reported_as_verified(void **state)
{
	struct endpoint receiver =
		endpoint_open(rig.context, (struct endpoint_options){ .depth = 1 });
	struct ibv_flow *flow;
	struct frame frames[TAGGED];

	for (unsigned int variant = 0; variant < TAGGED; variant++) {
		struct frame blank = build(variant, 101);

		frames[variant] = send_whole(&blank, OFFLOAD);
		assert_filled(&frames[variant], &blank);
	}
	flow = steer(&receiver, "trap");
	for (unsigned int variant = 0; variant < TAGGED; variant++) {
		struct frame frame = frames[variant];

		assert_true(is_verified(&receiver, &frame, false));
		assert_true(is_verified(&receiver, &frame, true));
		for (size_t i = variant & IPV6 ? IPV6_ADDRESSES : NETWORK; i < frame.length; i++) {
			frame.data[i] ^= 0x10;
			assert_false(is_verified(&receiver, &frame, i % 2));
			frame.data[i] ^= 0x10;
		}
		insert(&frame, ETHER_TYPE, (uint8_t[]){ 0x81, 0, 0, 7 }, 4);
		assert_true(is_verified(&receiver, &frame, false));
		frame.length--;
		assert_false(is_verified(&receiver, &frame, false));
	}
	memset(frames[0].data + UDP_CHECKSUM, 0, 2);
	assert_false(is_verified(&receiver, &frames[0], false));
	assert_int_equal(ibv_destroy_flow(flow) || endpoint_close(&receiver), 0);
}

static void a_long_list_is_filled_in_where_it_asks(void **state)
{
	enum {
		COUNT = 200
	};
	const struct endpoint_options options = { .depth = COUNT };
	struct endpoint sender = endpoint_open(rig.context, options);
	struct endpoint receiver = endpoint_open(rig.context, options);
	struct ibv_flow *flow = steer(&receiver, "trap");
	struct ibv_send_wr list[COUNT], *bad;
	struct ibv_sge pieces[COUNT];

	for (int i = 0; i < COUNT; i++) {
		struct frame frame = build(TCP, FRAME_MAX_LENGTH - i);

		memcpy(sender.slots[i], frame.data, frame.length);
		pieces[i] = endpoint_sge(&sender, i, frame.length);
		list[i] = (struct ibv_send_wr){ .next = i + 1 < COUNT ? &list[i + 1] : NULL,
						.sg_list = &pieces[i],
						.num_sge = 1,
						.opcode = IBV_WR_SEND,
						.send_flags = i % 10 ? IBV_SEND_IP_CSUM : 0 };
	}
	assert_int_equal(endpoint_post(&receiver, 0, COUNT), 0);
	assert_int_equal(ibv_post_send(sender.qp, list, &bad), 0);
	for (int i = 0; i < COUNT; i++) {
		struct ibv_wc wc = await_completion(&receiver);

		assert_int_equal(wc.byte_len, FRAME_MAX_LENGTH - i);
		assert_int_equal(wc.wc_flags, i % 10 ? IBV_WC_IP_CSUM_OK : 0);
	}
	assert_int_equal(
		ibv_destroy_flow(flow) || endpoint_close(&receiver) || endpoint_close(&sender), 0);
}

int run_checksum_tests(void)
{
	const struct CMUnitTest checksums[] = {
		RIG_TEST(the_offload_is_advertised),
		QUEUE_TEST(the_kernel_accepts_what_is_filled_in),
		QUEUE_TEST(options_tags_padding_and_stale_sums_are_allowed_for),
		QUEUE_TEST(pieces_may_be_read_only_or_inline),
		QUEUE_TEST(a_udp_sum_of_zero_is_sent_as_ones),
		QUEUE_TEST(what_has_no_whole_datagram_keeps_its_payload),
		QUEUE_TEST(only_right_checksums_are_reported_as_verified),
		QUEUE_TEST(a_long_list_is_filled_in_where_it_asks),
	};

	/* Earlier tests' frames are still at the peer. */
	wire_forget();
	return cmocka_run_group_tests(checksums, judge_open, judge_close);
}
