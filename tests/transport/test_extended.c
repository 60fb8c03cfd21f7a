// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ibv_wr_*() calls, and the polling of an extended CQ. */
#include "pair.h"

#define SENDS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define WRITES (IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMICS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

static struct ibv_qp_ex *open_extended(uint64_t send_ops)
{
	struct ibv_qp_ex *qp;

	settings.send_ops = send_ops;
	open_pair();
	qp = ibv_qp_to_qp_ex(requester.qp);
	assert_non_null(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	return qp;
}

static void set_piece(struct ibv_qp_ex *qp, size_t offset, uint32_t length)
{
	ibv_wr_set_sge(qp, requester.mr->lkey, (uintptr_t)requester.memory + offset, length);
}

static void set_address(struct ibv_qp_ex *qp)
{
	if (settings.type == IBV_QPT_UD)
		ibv_wr_set_ud_addr(qp, requester.ah, responder.qp->qp_num, QKEY);
}

/* For a send of 50 bytes that lacks only its data. */
static struct ibv_qp_ex *begin_send(uint64_t *receive)
{
	struct ibv_qp_ex *qp = open_extended(SENDS);

	*receive = post_receive(&responder, 100, 50);
	ibv_wr_start(qp);
	qp->wr_id = 7;
	ibv_wr_send(qp);
	set_address(qp);
	return qp;
}

static void finish_send(struct ibv_qp_ex *qp, uint64_t receive)
{
	assert_int_equal(ibv_wr_complete(qp), 0);
	expect_sent(7);
	expect_received(receive, 0, 100, 50);
}

static void a_built_send_takes_inline_data(void **state)
{
	struct ibv_qp_ex *qp;
	uint64_t receive;

	soft_roce_departs("needs IBV_SEND_INLINE as well as the setter");
	qp = begin_send(&receive);
	ibv_wr_set_inline_data(qp, requester.memory, 50);
	finish_send(qp, receive);
}

static void a_built_send_takes_a_list(void **state)
{
	struct ibv_sge pieces[2];
	struct ibv_qp_ex *qp;
	uint64_t receive;

	soft_roce_departs("counts the first piece's length for each");
	qp = begin_send(&receive);
	pieces[0] = piece_of(&requester, 0, 20);
	pieces[1] = piece_of(&requester, 20, 30);
	ibv_wr_set_sge_list(qp, 2, pieces);
	finish_send(qp, receive);
}

static void each_remote_operation_can_be_built(void **state)
{
	struct ibv_qp_ex *qp = open_extended(WRITES | IBV_QP_EX_WITH_RDMA_READ | ATOMICS);
	uint64_t *word = (uint64_t *)responder.memory, *results = (uint64_t *)requester.memory;
	uint64_t remote = (uintptr_t)responder.memory, receive = post_receive(&responder, 0, 0);
	uint32_t rkey = responder.mr->rkey;

	*word = 5;
	qp->wr_id = 1;
	ibv_wr_start(qp);
	ibv_wr_rdma_write(qp, rkey, remote + 100);
	set_piece(qp, 100, 2000);
	ibv_wr_rdma_write_imm(qp, rkey, remote + 3000, 77);
	set_piece(qp, 3000, 2000);
	ibv_wr_rdma_read(qp, rkey, remote + 6000);
	set_piece(qp, 6000, 2000);
	ibv_wr_atomic_fetch_add(qp, rkey, remote, 2);
	set_piece(qp, 0, 8);
	ibv_wr_atomic_cmp_swp(qp, rkey, remote, 7, 11);
	set_piece(qp, 8, 8);
	assert_int_equal(ibv_wr_complete(qp), 0);

	assert_int_equal(expect_sent(1).opcode, IBV_WC_RDMA_WRITE);
	assert_int_equal(expect_sent(1).opcode, IBV_WC_RDMA_WRITE);
	assert_int_equal(expect_sent(1).opcode, IBV_WC_RDMA_READ);
	assert_int_equal(expect_sent(1).opcode, IBV_WC_FETCH_ADD);
	assert_int_equal(expect_sent(1).opcode, IBV_WC_COMP_SWAP);
	assert_int_equal(expect_received(receive, 3000, 3000, 2000).imm_data, 77);
	expect_copy(&responder, 100, &requester, 100, 2000);
	expect_copy(&requester, 6000, &responder, 6000, 2000);
	assert_int_equal(results[0], 5);
	assert_int_equal(results[1], 7);
	assert_int_equal(*word, 11);
	allow_change(&requester, 0, 16);
	allow_change(&responder, 0, 8);
}

static void an_aborted_list_sends_nothing(void **state)
{
	struct ibv_qp_ex *qp = open_extended(SENDS | WRITES);

	ibv_wr_start(qp);
	ibv_wr_rdma_write(qp, responder.mr->rkey, (uintptr_t)responder.memory);
	set_piece(qp, 0, 50);
	ibv_wr_abort(qp);
	exchange(0, 100, 10);
}

static void an_extended_cq_gives_each_field(void **state)
{
	struct ibv_qp_ex *qp = open_extended(SENDS);
	struct ibv_cq_ex *cq = (struct ibv_cq_ex *)responder.receive_cq;
	uint32_t header = settings.type == IBV_QPT_UD ? GRH_SIZE : 0;
	uint64_t receive = post_receive(&responder, 100, 50);
	struct ibv_poll_cq_attr attr = {};
	int64_t start_ms = 0;
	struct ibv_wc wc;
	int error;

	assert_int_equal(ibv_start_poll(cq, &attr), ENOENT);
	ibv_wr_start(qp);
	ibv_wr_send_imm(qp, htobe32(77));
	set_address(qp);
	set_piece(qp, 0, 30);
	assert_int_equal(ibv_wr_complete(qp), 0);
	while ((error = ibv_start_poll(cq, &attr)) == ENOENT)
		keep_waiting(&start_ms);
	assert_int_equal(error, 0);
	wc = (struct ibv_wc){ .wr_id = cq->wr_id,
			      .status = cq->status,
			      .opcode = ibv_wc_read_opcode(cq),
			      .byte_len = ibv_wc_read_byte_len(cq),
			      .imm_data = ibv_wc_read_imm_data(cq),
			      .qp_num = ibv_wc_read_qp_num(cq),
			      .src_qp = ibv_wc_read_src_qp(cq),
			      .wc_flags = ibv_wc_read_wc_flags(cq) };
	error = ibv_next_poll(cq);
	ibv_end_poll(cq);

	assert_int_equal(error, ENOENT);
	assert_int_equal(wc.wr_id, receive);
	assert_int_equal(wc.status, IBV_WC_SUCCESS);
	assert_int_equal(wc.opcode, IBV_WC_RECV);
	assert_int_equal(wc.byte_len, header + 30);
	assert_int_equal(be32toh(wc.imm_data), 77);
	assert_int_equal(wc.qp_num, responder.qp->qp_num);
	assert_true(wc.wc_flags & IBV_WC_WITH_IMM);
	if (header)
		assert_int_equal(wc.src_qp, requester.qp->qp_num);
	allow_change(&responder, 100 - header, header);
	expect_copy(&responder, 100, &requester, 0, 30);
}

int run_extended_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON_ALL(a_built_send_takes_inline_data),	    ON_ALL(a_built_send_takes_a_list),
		ON(RC, each_remote_operation_can_be_built), ON(RC, an_aborted_list_sends_nothing),
		ON_ALL(an_extended_cq_gives_each_field),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
