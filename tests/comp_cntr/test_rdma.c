// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion counters on the embedded device's RC, UC and UD QPs. An argument selects tests. */
#include "cntr.h"
#include "pair.h"
#include "random.h"

#define LOCAL_OPS (OP(SEND) | OP(RDMA_READ) | OP(RDMA_WRITE))
#define REMOTE_OPS (OP(REMOTE_RDMA_READ) | OP(REMOTE_RDMA_WRITE))
#define ALL_OPS (LOCAL_OPS | REMOTE_OPS | OP(RECV))
#define AT 64 /* leaves room for a GRH */

static void destroy_qp(struct end *end)
{
	if (end->qp)
		assert_int_equal(ibv_destroy_qp(end->qp), 0);
	end->qp = NULL;
}

static int tear_down_with_cntrs(void **state)
{
	int failed;

	destroy_qp(&requester);
	destroy_qp(&responder);
	failed = destroy_cntrs();
	return failed + tear_down(state);
}

static uint64_t post_unsignalled(struct work *work)
{
	work->wr.send_flags = 0;
	return post(work);
}

static void the_caps_name_every_operation(void **state)
{
	struct ibv_comp_cntr_caps caps;

	create_pair();
	assert_int_equal(ibv_query_comp_cntr_caps(requester.context, &caps), 0);
	assert_int_equal(caps.supported_qp_attach_ops, ALL_OPS);
	assert_int_equal(caps.max_value, UINT64_MAX);
}

static void sends_count_with_no_poll(void **state)
{
	uint32_t header = settings.type == IBV_QPT_UD ? GRH_SIZE : 0;
	struct ibv_comp_cntr *sent, *received, *others;
	uint64_t receives[3];

	create_pair();
	sent = count_on(requester.qp, REQUESTS, OP(SEND));
	others = count_on(requester.qp, REQUESTS, ALL_OPS & ~OP(SEND));
	received = count_on(responder.qp, BYTES, OP(RECV));
	connect_pair();
	for (int i = 0; i < 3; i++) {
		receives[i] = post_receive(&responder, AT + i * MTU, 200);
		post_unsignalled(make_work(i ? IBV_WR_SEND : IBV_WR_SEND_WITH_IMM, 0, 0, 100));
	}
	await_completed(received, 3 * (100 + header));
	expect_copy(&responder, AT + 2 * MTU, &requester, 0, 100);
	await_completed(sent, 3);
	assert_empty(requester.send_cq);
	for (int i = 0; i < 3; i++)
		expect_received(receives[i], 0, AT + i * MTU, 100);
	assert_cntr(received, 3 * (100 + header), 0);
	assert_cntr(others, 0, 0);
}

static void receives_count_through_an_srq(void **state)
{
	settings.has_srq = true;
	sends_count_with_no_poll(state);
}

static void writes_count_at_both_ends(void **state)
{
	struct ibv_comp_cntr *written, *landed, *received;

	create_pair();
	written = count_on(requester.qp, BYTES, OP(RDMA_WRITE));
	landed = count_on(responder.qp, REQUESTS, OP(REMOTE_RDMA_WRITE));
	received = count_on(responder.qp, REQUESTS, OP(RECV));
	connect_pair();
	post(make_work(IBV_WR_RDMA_WRITE, 0, 0, 5 * MTU + 1));
	await_completed(landed, 1);
	expect_copy(&responder, 0, &requester, 0, 5 * MTU + 1);
	assert_cntr(received, 0, 0);

	post_receive(&responder, 0, 0);
	post(make_work(IBV_WR_RDMA_WRITE_WITH_IMM, 0, 0, 7));
	await_completed(received, 1);
	assert_cntr(landed, 2, 0);
	await_completed(written, 5 * MTU + 8);
}

static void a_target_may_reuse_what_was_read(void **state)
{
	struct ibv_comp_cntr *fetched, *served;

	create_pair();
	fetched = count_on(requester.qp, REQUESTS, OP(RDMA_READ));
	served = count_on(responder.qp, BYTES, OP(REMOTE_RDMA_READ));
	connect_pair();
	post(make_work(IBV_WR_RDMA_READ, 0, 0, REGION_SIZE));
	await_completed(served, REGION_SIZE);
	memset(responder.memory, 0, REGION_SIZE);
	await_completed(fetched, 1);
	expect_copy(&requester, 0, &responder, 0, REGION_SIZE);
	allow_change(&responder, 0, REGION_SIZE);
}

static void atomics_do_not_count(void **state)
{
	struct ibv_comp_cntr *local, *remote;

	create_pair();
	local = count_on(requester.qp, REQUESTS, ALL_OPS);
	remote = count_on(responder.qp, REQUESTS, ALL_OPS);
	connect_pair();
	expect_sent(post(make_work(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 0, 8)));
	allow_change(&requester, 0, 8);
	allow_change(&responder, 0, 8);
	assert_cntr(local, 0, 0);
	assert_cntr(remote, 0, 0);
}

static void failures_and_flushes_are_errors(void **state)
{
	struct ibv_comp_cntr *writes, *sends, *receives, *remote;
	struct work *refused;
	uint64_t flushed;

	create_pair();
	writes = count_on(requester.qp, BYTES, OP(RDMA_WRITE));
	sends = count_on(requester.qp, REQUESTS, OP(SEND));
	receives = count_on(responder.qp, REQUESTS, OP(RECV));
	remote = count_on(responder.qp, REQUESTS, REMOTE_OPS);
	connect_pair();
	for (int i = 0; i < 3; i++)
		post_receive(&responder, 0, 10);
	refused = make_work(IBV_WR_RDMA_WRITE, 0, REGION_SIZE, 100);
	post_unsignalled(refused);
	flushed = post_unsignalled(make_work(IBV_WR_SEND, 0, 0, 10));
	expect_completion(requester.send_cq, refused->wr.wr_id, IBV_WC_REM_ACCESS_ERR);
	expect_completion(requester.send_cq, flushed, IBV_WC_WR_FLUSH_ERR);
	await_state(&responder, IBV_QPS_ERR);
	assert_cntr(writes, 0, 1);
	assert_cntr(sends, 0, 1);
	assert_cntr(receives, 0, 3);
	assert_cntr(remote, 0, 0);
}

static void an_attachment_outlasts_a_reset(void **state)
{
	struct ibv_comp_cntr *sent;

	create_pair();
	sent = count_on(requester.qp, REQUESTS, OP(SEND));
	for (int round = 1; round <= 2; round++) {
		connect_pair();
		exchange(0, AT, 10);
		assert_cntr(sent, round, 0);
		assert_int_equal(move_to(&requester, IBV_QPS_RESET), 0);
		assert_int_equal(move_to(&responder, IBV_QPS_RESET), 0);
	}
	assert_int_equal(try_attach(responder.qp, sent, OP(SEND)), EINVAL); /* another context */
	assert_int_equal(ibv_destroy_comp_cntr(sent), EBUSY);
	destroy_qp(&requester);
	assert_cntr(sent, 2, 0);
}

static const enum ibv_wr_opcode opcodes[] = { IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ };

/* Adds each request's length to the @totals of its opcode. */
static void do_random_burst(uint64_t *totals)
{
	uint64_t receives[16];
	int nreceives = 0;

	for (size_t i = 0; i < COUNT_OF(receives); i++) {
		uint32_t kind = random_below(COUNT_OF(opcodes));
		uint32_t length = random_below(8) ? random_below(4 * MTU) : 0;

		if (opcodes[kind] == IBV_WR_SEND)
			receives[nreceives++] = post_receive(&responder, 0, length);
		post_unsignalled(make_work(opcodes[kind], 0, 0, length));
		totals[kind] += length;
	}
	expect_sent(post(make_work(IBV_WR_RDMA_WRITE, 0, 0, 0)));
	for (int i = 0; i < nreceives; i++)
		expect_completion(responder.receive_cq, receives[i], IBV_WC_SUCCESS);
}

/* Also run with packets lost, repeated and reordered. */
static void random_work_counts_once(void **state)
{
	const uint32_t local_ops[] = { OP(SEND), OP(RDMA_WRITE), OP(RDMA_READ) };
	const uint32_t remote_ops[] = { OP(RECV), OP(REMOTE_RDMA_WRITE), OP(REMOTE_RDMA_READ) };
	struct ibv_comp_cntr *local[COUNT_OF(opcodes)], *remote[COUNT_OF(opcodes)];
	uint64_t totals[COUNT_OF(opcodes)] = {};

	settings.timeout = 10;
	settings.retries = 7;
	settings.psn = 0xffff00;
	create_pair();
	for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
		local[i] = count_on(requester.qp, BYTES, local_ops[i]);
		remote[i] = count_on(responder.qp, BYTES, remote_ops[i]);
	}
	connect_pair();
	random_seed();
	for (int burst = 0; burst < 100; burst++) {
		do_random_burst(totals);
		for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
			assert_cntr(local[i], totals[i], 0);
			assert_cntr(remote[i], totals[i], 0);
		}
	}
	allow_change(&requester, 0, 4 * MTU);
	allow_change(&responder, 0, 4 * MTU);
}

/* So many that responses queue up. A duplicate then displaces some that were never sent. */
static void long_reads_count_once(void **state)
{
	struct ibv_comp_cntr *served;

	settings.timeout = 10;
	settings.retries = 7;
	settings.reads = settings.depth;
	create_pair();
	served = count_on(responder.qp, REQUESTS, OP(REMOTE_RDMA_READ));
	connect_pair();
	for (uint32_t round = 1; round <= 3; round++) {
		struct work *last = make_work(IBV_WR_RDMA_READ, 0, 0, REGION_SIZE), *first = last;

		for (uint32_t i = 1; i < settings.depth; i++) {
			struct work *work = make_work(IBV_WR_RDMA_READ, 0, 0, REGION_SIZE);

			work->wr.send_flags = 0;
			work->wr.next = &first->wr;
			first = work;
		}
		post(first);
		expect_sent(last->wr.wr_id);
		assert_cntr(served, round * settings.depth, 0);
	}
	expect_copy(&requester, 0, &responder, 0, REGION_SIZE);
}

int main(int argc, char **argv)
{
	struct CMUnitTest tests[] = {
		ON(RC, the_caps_name_every_operation),	  ON_ALL(sends_count_with_no_poll),
		ON(RC, receives_count_through_an_srq),	  ON_CONNECTED(writes_count_at_both_ends),
		ON(RC, a_target_may_reuse_what_was_read), ON(RC, atomics_do_not_count),
		ON(RC, failures_and_flushes_are_errors),  ON(RC, an_attachment_outlasts_a_reset),
		ON(RC, random_work_counts_once),	  ON(RC, long_reads_count_once),
	};

	device_name = "hwcnt0";
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	for (size_t i = 0; i < COUNT_OF(tests); i++)
		tests[i].teardown_func = tear_down_with_cntrs;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
