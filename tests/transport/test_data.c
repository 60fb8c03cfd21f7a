// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each operation moves the right bytes, and completes as it should. */
#include "pair.h"

static const uint32_t sizes[] = {
	0, 1, 3, MTU - 1, MTU, MTU + 1, 2 * MTU, 2 * MTU + 1, 9 * MTU + 2
};

static size_t count_sizes(void)
{
	return settings.type == IBV_QPT_UD ? 5 : COUNT_OF(sizes);
}

static void sends_of_each_size_arrive(void **state)
{
	open_pair();
	for (size_t i = 0; i < count_sizes(); i++)
		exchange(i, 100 + 3 * i, sizes[i]);
}

static void sends_carry_an_immediate(void **state)
{
	open_pair();
	for (size_t i = 0; i < count_sizes(); i++) {
		struct work *work = make_work(IBV_WR_SEND_WITH_IMM, i, 0, sizes[i]);
		uint64_t receive = post_receive(&responder, 100, 10 * MTU);
		struct ibv_wc wc;

		assert_int_equal(expect_sent(post(work)).opcode, IBV_WC_SEND);
		wc = expect_received(receive, i, 100, sizes[i]);
		assert_int_equal(wc.opcode, IBV_WC_RECV);
		assert_true(wc.wc_flags & IBV_WC_WITH_IMM);
		assert_int_equal(wc.imm_data, work->wr.imm_data);
	}
}

/* Each ends with its region. */
static void writes_of_each_size_arrive_and_take_no_receive(void **state)
{
	open_pair();
	for (size_t i = 0; i < count_sizes(); i++) {
		size_t to = REGION_SIZE - sizes[i];
		uint64_t receive = post_receive(&responder, 0, 8);
		uint64_t write = post(make_work(IBV_WR_RDMA_WRITE, i, to, sizes[i]));

		assert_int_equal(expect_sent(write).opcode, IBV_WC_RDMA_WRITE);
		expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 8)));
		expect_received(receive, 0, 0, 8);
		expect_copy(&responder, to, &requester, i, sizes[i]);
	}
}

static void writes_with_an_immediate_leave_the_receive_buffer_alone(void **state)
{
	open_pair();
	for (size_t i = 0; i < count_sizes(); i++) {
		struct work *work = make_work(IBV_WR_RDMA_WRITE_WITH_IMM, i, 101, sizes[i]);
		uint64_t receive = post_receive(&responder, 0, i % 2 * 16);
		struct ibv_wc wc;

		assert_int_equal(expect_sent(post(work)).opcode, IBV_WC_RDMA_WRITE);
		wc = expect_received(receive, i, 101, sizes[i]);
		assert_int_equal(wc.opcode, IBV_WC_RECV_RDMA_WITH_IMM);
		assert_true(wc.wc_flags & IBV_WC_WITH_IMM);
		assert_int_equal(wc.imm_data, work->wr.imm_data);
	}
}

static void reads_of_each_size_arrive(void **state)
{
	open_pair();
	for (size_t i = 0; i < count_sizes(); i++) {
		size_t from = REGION_SIZE - sizes[i];
		struct ibv_wc wc =
			expect_sent(post(make_work(IBV_WR_RDMA_READ, i, from, sizes[i])));

		assert_int_equal(wc.opcode, IBV_WC_RDMA_READ);
		assert_int_equal(wc.byte_len, sizes[i]);
		expect_copy(&requester, i, &responder, from, sizes[i]);
	}
}

static void no_bytes_need_no_key(void **state)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ };

	open_pair();
	for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
		struct work *work = make_work(opcodes[i], 0, 0, 0);

		work->wr.wr.rdma.rkey = 0;
		work->wr.wr.rdma.remote_addr = 0;
		expect_sent(post(work));
	}
}

/* The pieces are out of order in memory, and none ends with a packet. */
static struct work *make_split_work(enum ibv_wr_opcode opcode, uint32_t unit)
{
	struct work *work = make_work(opcode, 20000, 0, unit);

	work->pieces[1] = piece_of(&requester, 9000, 1);
	work->pieces[2] = piece_of(&requester, 3, 2 * unit);
	work->wr.num_sge = 3;
	return work;
}

static void a_send_is_gathered_and_scattered(void **state)
{
	uint32_t header = settings.type == IBV_QPT_UD ? GRH_SIZE : 0, unit = header ? 300 : 1500;
	struct ibv_sge pieces[3];
	uint64_t receive;

	open_pair();
	pieces[0] = piece_of(&responder, 10000 - header, header + 7);
	pieces[1] = piece_of(&responder, 5, 2 * unit);
	pieces[2] = piece_of(&responder, 20000, 2 * unit);
	receive = post_pieces(&responder, pieces, 3);
	expect_sent(post(make_split_work(IBV_WR_SEND, unit)));
	assert_int_equal(expect_completion(responder.receive_cq, receive, IBV_WC_SUCCESS).byte_len,
			 header + 3 * unit + 1);
	allow_change(&responder, 10000 - header, header);
	expect_copy(&responder, 10000, &requester, 20000, 7);
	expect_copy(&responder, 5, &requester, 20007, unit - 7);
	expect_copy(&responder, unit - 2, &requester, 9000, 1);
	expect_copy(&responder, unit - 1, &requester, 3, unit + 6);
	expect_copy(&responder, 20000, &requester, unit + 9, unit - 6);
}

static void a_write_is_gathered(void **state)
{
	open_pair();
	expect_sent(post(make_split_work(IBV_WR_RDMA_WRITE, 1500)));
	exchange(0, 30000, 1);
	expect_copy(&responder, 0, &requester, 20000, 1500);
	expect_copy(&responder, 1500, &requester, 9000, 1);
	expect_copy(&responder, 1501, &requester, 3, 3000);
}

static void a_read_is_scattered(void **state)
{
	open_pair();
	expect_sent(post(make_split_work(IBV_WR_RDMA_READ, 1500)));
	expect_copy(&requester, 20000, &responder, 0, 1500);
	expect_copy(&requester, 9000, &responder, 1500, 1);
	expect_copy(&requester, 3, &responder, 1501, 3000);
}

static void assert_word(struct end *end, size_t offset, uint64_t value)
{
	assert_int_equal(*(uint64_t *)(end->memory + offset), value);
	allow_change(end, offset, sizeof(value));
}

static void run_atomic(enum ibv_wr_opcode opcode, uint64_t compare_or_add, uint64_t swap,
		       uint64_t before, uint64_t after)
{
	struct work *work = make_work(opcode, 16, REGION_SIZE - 8, 8);
	bool adds = opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
	struct ibv_wc wc;

	*(uint64_t *)(responder.memory + REGION_SIZE - 8) = before;
	work->wr.wr.atomic.compare_add = compare_or_add;
	work->wr.wr.atomic.swap = swap;
	wc = expect_sent(post(work));
	assert_int_equal(wc.opcode, adds ? IBV_WC_FETCH_ADD : IBV_WC_COMP_SWAP);
	assert_int_equal(wc.byte_len, 8);
	assert_word(&requester, 16, before);
	assert_word(&responder, REGION_SIZE - 8, after);
}

static void atomics_return_the_original(void **state)
{
	open_pair();
	run_atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, 1, 9, 0x1ffffffff, 0x200000000);
	run_atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, UINT64_MAX, 9, 5, 4);
	run_atomic(IBV_WR_ATOMIC_CMP_AND_SWP, 5, 0x0102030405060708, 5, 0x0102030405060708);
	run_atomic(IBV_WR_ATOMIC_CMP_AND_SWP, 5, 7, 0x100000005, 0x100000005);
}

static void atomics_beyond_the_limit_wait_their_turn(void **state)
{
	uint64_t ids[20];

	settings.reads = 1;
	open_pair();
	*(uint64_t *)responder.memory = 0;
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		ids[i] = post(make_work(IBV_WR_ATOMIC_FETCH_AND_ADD, 8 * i, 0, 8));
	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		expect_sent(ids[i]);
		assert_word(&requester, 8 * i, i);
	}
	assert_word(&responder, 0, COUNT_OF(ids));
}

static void inline_data_needs_no_key_and_is_taken_at_once(void **state)
{
	uint8_t bytes[INLINE_SIZE];
	uint64_t receive = 0, send;
	struct work *work;

	open_pair();
	memcpy(bytes, requester.memory, sizeof(bytes));
	work = make_work(IBV_WR_SEND, 0, 0, 1);
	work->pieces[0] = (struct ibv_sge){ (uintptr_t)bytes, 10, 0 };
	work->pieces[1] = (struct ibv_sge){ (uintptr_t)bytes + 10, sizeof(bytes) - 10, 0 };
	work->wr.num_sge = 2;
	work->wr.send_flags |= IBV_SEND_INLINE;
	/* An RC QP has to send it again, after the bytes have changed. */
	if (settings.type != IBV_QPT_RC)
		receive = post_receive(&responder, 100, sizeof(bytes));
	send = post(work);
	explicit_bzero(bytes, sizeof(bytes));
	if (!receive)
		receive = post_receive(&responder, 100, sizeof(bytes));
	expect_sent(send);
	expect_received(receive, 0, 100, sizeof(bytes));

	work = make_work(IBV_WR_SEND, 0, 0, requester.cap.max_inline_data + 1);
	work->wr.send_flags |= IBV_SEND_INLINE;
	assert_int_not_equal(try_post(work), 0);
}

static void the_room_of_the_pieces_takes_inline_data_unasked(void **state)
{
	const uint32_t room = MAX_PIECES * sizeof(struct ibv_sge);
	struct work *work;
	uint64_t receive;

	settings.inline_size = 0;
	open_pair();
	assert_true(requester.cap.max_inline_data >= room);
	receive = post_receive(&responder, 100, room);
	work = make_work(IBV_WR_SEND, 0, 0, room);
	work->wr.send_flags |= IBV_SEND_INLINE;
	expect_sent(post(work));
	expect_received(receive, 0, 100, room);
}

static void a_fence_waits_for_the_read_before_it(void **state)
{
	struct work *read, *write;

	open_pair();
	read = make_work(IBV_WR_RDMA_READ, 0, 0, 12 * MTU);
	write = make_work(IBV_WR_RDMA_WRITE, 11 * MTU, 16 * MTU, MTU);
	write->wr.send_flags |= IBV_SEND_FENCE;
	read->wr.next = &write->wr;
	expect_sent(post(read));
	expect_sent(write->wr.wr_id);
	expect_copy(&requester, 0, &responder, 0, 12 * MTU);
	expect_copy(&responder, 16 * MTU, &requester, 11 * MTU, MTU);
}

static void a_read_sees_the_write_before_it(void **state)
{
	struct work *read, *write;

	open_pair();
	write = make_work(IBV_WR_RDMA_WRITE, 0, 0, 5 * MTU);
	read = make_work(IBV_WR_RDMA_READ, 16 * MTU, 0, 5 * MTU);
	write->wr.next = &read->wr;
	expect_sent(post(write));
	expect_sent(read->wr.wr_id);
	expect_copy(&responder, 0, &requester, 0, 5 * MTU);
	expect_copy(&requester, 16 * MTU, &responder, 0, 5 * MTU);
}

static void psns_wrap_within_a_send(void **state)
{
	settings.psn = 0xfffffe;
	open_pair();
	for (size_t i = 0; i < 4; i++)
		exchange(i, 100, settings.type == IBV_QPT_UD ? MTU : 4 * MTU);
}

static void psns_wrap_within_a_read(void **state)
{
	settings.psn = 0xfffffe;
	open_pair();
	expect_sent(post(make_work(IBV_WR_RDMA_READ, 0, 0, 5 * MTU)));
	expect_copy(&requester, 0, &responder, 0, 5 * MTU);
	exchange(9000, 100, 10);
}

static void a_region_is_addressed_by_its_iova(void **state)
{
	const uint64_t iova = 0x7000000000;
	struct work *work;

	open_pair();
	responder.other_mr =
		ibv_reg_mr_iova(responder.pd, responder.memory, REGION_SIZE, iova, ALL_ACCESS);
	assert_non_null(responder.other_mr);
	work = make_work(IBV_WR_RDMA_WRITE, 0, 0, 2000);
	work->wr.wr.rdma.remote_addr = iova + 5000;
	work->wr.wr.rdma.rkey = responder.other_mr->rkey;
	expect_sent(post(work));
	expect_copy(&responder, 5000, &requester, 0, 2000);
}

int run_data_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON_ALL(sends_of_each_size_arrive),
		ON_ALL(sends_carry_an_immediate),
		ON_CONNECTED(writes_of_each_size_arrive_and_take_no_receive),
		ON_CONNECTED(writes_with_an_immediate_leave_the_receive_buffer_alone),
		ON(RC, reads_of_each_size_arrive),
		ON(RC, no_bytes_need_no_key),
		ON_ALL(a_send_is_gathered_and_scattered),
		ON_CONNECTED(a_write_is_gathered),
		ON(RC, a_read_is_scattered),
		ON(RC, atomics_return_the_original),
		ON(RC, atomics_beyond_the_limit_wait_their_turn),
		ON_ALL(inline_data_needs_no_key_and_is_taken_at_once),
		ON(RC, the_room_of_the_pieces_takes_inline_data_unasked),
		ON(RC, a_fence_waits_for_the_read_before_it),
		ON(RC, a_read_sees_the_write_before_it),
		ON_ALL(psns_wrap_within_a_send),
		ON(RC, psns_wrap_within_a_read),
		ON(RC, a_region_is_addressed_by_its_iova),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
