// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ways of the cards' providers that would mislead the counting, as their sources show them. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "private_recorder.h"
#include "records/figures.h"
#include "stub_provider.h"

#define DRIVER_IONIC 21
#define DEPTH 4

static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static const struct qp_record *record;
/* What the next poll gives. */
static struct ibv_wc current;

static int post_send(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	return 0;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	return 0;
}

static int poll_cq(struct ibv_cq *ibv, int entries, struct ibv_wc *wc)
{
	*wc = current;
	return 1;
}

static int start_poll(struct ibv_cq_ex *ex, struct ibv_poll_cq_attr *attr)
{
	ex->wr_id = current.wr_id;
	ex->status = current.status;
	return 0;
}

static int next_poll(struct ibv_cq_ex *ex)
{
	return ENOENT;
}

static void end_poll(struct ibv_cq_ex *ex)
{
}

static enum ibv_wc_opcode read_opcode(struct ibv_cq_ex *ex)
{
	return current.opcode;
}

static unsigned int read_wc_flags(struct ibv_cq_ex *ex)
{
	return current.wc_flags;
}

static uint32_t read_qp_num(struct ibv_cq_ex *ex)
{
	return current.qp_num;
}

static uint32_t read_byte_len(struct ibv_cq_ex *ex)
{
	return current.byte_len;
}

/* These two are only there to be found. */
static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	return NULL;
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	return NULL;
}

/* The CQ has the calls of an extended one, with @wc_flags. */
static void open_device(uint32_t driver_id, uint64_t wc_flags)
{
	static const struct abi_ops ops = { .create_cq_ex = create_cq_ex,
					    .create_qp_ex = create_qp_ex,
					    .poll_cq = poll_cq,
					    .post_recv = post_recv,
					    .post_send = post_send };
	struct ibv_cq_ex *ex;

	stub_driver_id = driver_id;
	pd = ibv_alloc_pd(stub_open(&ops));
	cq = ibv_create_cq(pd->context, DEPTH, NULL, NULL, 0);
	ex = (struct ibv_cq_ex *)cq;
	ex->start_poll = start_poll;
	ex->next_poll = next_poll;
	ex->end_poll = end_poll;
	ex->read_opcode = read_opcode;
	ex->read_wc_flags = read_wc_flags;
	if (wc_flags & IBV_WC_EX_WITH_QP_NUM)
		ex->read_qp_num = read_qp_num;
	if (wc_flags & IBV_WC_EX_WITH_BYTE_LEN)
		ex->read_byte_len = read_byte_len;
}

static struct ibv_qp *create_qp(enum ibv_qp_type type, struct ibv_cq *receive_cq,
				struct ibv_srq *srq)
{
	struct ibv_qp_init_attr attr = { .send_cq = cq,
					 .recv_cq = receive_cq,
					 .srq = srq,
					 .cap = { DEPTH, DEPTH, 1, 1 },
					 .qp_type = type };

	return ibv_create_qp(pd, &attr);
}

static void start(uint32_t driver_id, uint64_t wc_flags)
{
	open_device(driver_id, wc_flags);
	qp = create_qp(IBV_QPT_RC, cq, NULL);
	record = count_qp(qp, NULL);
}

static int finish(void **state)
{
	struct ibv_context *context = pd->context;

	return ibv_destroy_qp(qp) || ibv_destroy_cq(cq) || ibv_dealloc_pd(pd) ||
	       ibv_close_device(context);
}

static void send_bytes(uint64_t wr_id, uint32_t length, unsigned int flags)
{
	struct ibv_sge sge = { .length = length };
	struct ibv_send_wr wr = { .wr_id = wr_id,
				  .sg_list = &sge,
				  .num_sge = 1,
				  .opcode = IBV_WR_SEND,
				  .send_flags = flags };
	struct ibv_send_wr *bad;

	assert_int_equal(ibv_post_send(qp, &wr, &bad), 0);
}

static void post_receive(uint64_t wr_id)
{
	struct ibv_recv_wr wr = { .wr_id = wr_id }, *bad;

	assert_int_equal(ibv_post_recv(qp, &wr, &bad), 0);
}

static void complete(struct ibv_wc wc)
{
	current = wc;
	current.qp_num = qp->qp_num;
	assert_int_equal(ibv_poll_cq(cq, 1, &wc), 1);
}

static void complete_extended(struct ibv_wc wc)
{
	struct ibv_poll_cq_attr attr = {};

	current = wc;
	current.qp_num = qp->qp_num;
	assert_int_equal(ibv_start_poll((struct ibv_cq_ex *)cq, &attr), 0);
	ibv_end_poll((struct ibv_cq_ex *)cq);
}

static void check_plain_cq(uint32_t driver_id)
{
	struct ibv_qp *later;

	start(driver_id, 0);
	send_bytes(1, 100, IBV_SEND_SIGNALED);
	complete((struct ibv_wc){ .wr_id = 1 });
	assert_int_equal(record->tallies[OPERATION_SEND].bytes, 100);
	assert_int_equal(record->gaps, 0);

	send_bytes(2, 100, IBV_SEND_SIGNALED);
	complete_extended((struct ibv_wc){ .wr_id = 2 });
	assert_int_equal(record->gaps, GAP_NO_QP_NUMBERS);
	later = create_qp(IBV_QPT_RC, cq, NULL);
	assert_int_equal(count_qp(later, NULL)->gaps, GAP_NO_QP_NUMBERS);
	assert_int_equal(ibv_destroy_qp(later), 0);
}

static void test_plain_cq_of_efa_has_no_gap_until_polled_as_extended(void **state)
{
	check_plain_cq(RDMA_DRIVER_EFA);
}

static void test_plain_cq_of_ionic_has_no_gap_until_polled_as_extended(void **state)
{
	check_plain_cq(DRIVER_IONIC);
}

static void test_extended_cq_without_numbers_has_a_gap_at_once(void **state)
{
	start(RDMA_DRIVER_HNS, 0);
	assert_int_equal(record->gaps, GAP_NO_QP_NUMBERS);
}

static void test_qps_that_receive_elsewhere_have_a_gap(void **state)
{
	struct ibv_qp *xrc_target, *rss;

	open_device(RDMA_DRIVER_MLX5, IBV_WC_STANDARD_FLAGS);
	qp = create_qp(IBV_QPT_XRC_SEND, NULL, NULL);
	xrc_target = create_qp(IBV_QPT_XRC_RECV, cq, NULL);
	rss = create_qp(IBV_QPT_RAW_PACKET, NULL, NULL);
	assert_int_equal(count_qp(qp, NULL)->gaps, 0);
	assert_int_equal(count_qp(xrc_target, NULL)->gaps, GAP_NO_QP_NUMBERS);
	assert_int_equal(count_qp(rss, NULL)->gaps, GAP_NO_QP_NUMBERS);
	assert_int_equal(ibv_destroy_qp(xrc_target), 0);
	assert_int_equal(ibv_destroy_qp(rss), 0);
}

static void test_irdma_gives_a_receive_the_opcode_of_a_send(void **state)
{
	start(RDMA_DRIVER_I40IW, IBV_WC_STANDARD_FLAGS);
	send_bytes(1, 100, IBV_SEND_SIGNALED);
	post_receive(2);
	complete_extended((struct ibv_wc){ .wr_id = 2, .opcode = IBV_WC_SEND, .byte_len = 7 });
	complete_extended((struct ibv_wc){ .wr_id = 1, .opcode = IBV_WC_SEND, .byte_len = 9 });
	assert_int_equal(record->tallies[OPERATION_RECEIVE].bytes, 7);
	assert_int_equal(record->tallies[OPERATION_SEND].bytes, 100);
	assert_int_equal(record->gaps, 0);

	send_bytes(3, 100, IBV_SEND_SIGNALED);
	post_receive(3);
	complete_extended((struct ibv_wc){ .wr_id = 3, .opcode = IBV_WC_SEND });
	assert_int_equal(record->gaps, GAP_LOST_REQUESTS);
}

static void test_irdma_holds_many_more_small_requests_than_its_depth(void **state)
{
	start(RDMA_DRIVER_I40IW, IBV_WC_STANDARD_FLAGS);
	for (uint64_t i = 0; i < 250; i++)
		send_bytes(i, 1, 0);
	assert_int_equal(record->tallies[OPERATION_SEND].messages, 0);
	assert_int_equal(queue_outstanding(&record->send), 250);
}

static void test_tagged_message_counts_once_and_uses_no_receive(void **state)
{
	struct ibv_wc wc = { .opcode = IBV_WC_TM_RECV, .byte_len = 10 };
	static struct ibv_srq srq;

	open_device(RDMA_DRIVER_MLX5, IBV_WC_STANDARD_FLAGS);
	qp = create_qp(IBV_QPT_RC, cq, &srq);
	record = count_qp(qp, NULL);
	find_qp(qp)->srq->receives = 1;
	wc.wc_flags = IBV_WC_TM_MATCH;
	complete_extended(wc);
	wc.wc_flags = IBV_WC_TM_DATA_VALID;
	complete_extended(wc);
	wc.wc_flags = IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID;
	complete_extended(wc);
	assert_int_equal(record->tallies[OPERATION_RECEIVE].bytes, 20);
	assert_int_equal(record->ran_empty, 0);

	wc.wc_flags = 0;
	complete_extended(wc);
	assert_int_equal(record->tallies[OPERATION_RECEIVE].messages, 3);
	assert_int_equal(record->ran_empty, 1);
}

static void test_raw_request_of_mlx5_opens_a_gap(void **state)
{
	start(RDMA_DRIVER_MLX5, IBV_WC_STANDARD_FLAGS);
	complete((struct ibv_wc){ .opcode = IBV_WC_DRIVER1 });
	assert_int_equal(record->gaps, 0);
	complete((struct ibv_wc){ .opcode = IBV_WC_DRIVER2 });
	assert_int_equal(record->gaps, GAP_DIRECT_QUEUES);
}

static void do_nothing(struct ibv_qp_ex *ex)
{
}

static int refuse_batch(struct ibv_qp_ex *ex)
{
	return EINVAL;
}

static int accept_batch(struct ibv_qp_ex *ex)
{
	return 0;
}

static int post_batch(struct ibv_qp_ex *ex)
{
	ibv_wr_start(ex);
	ibv_wr_send(ex);
	return ibv_wr_complete(ex);
}

static void test_mlx5_replaces_wr_complete_outside_any_verb(void **state)
{
	struct ibv_qp_ex *ex;

	open_device(RDMA_DRIVER_MLX5, IBV_WC_STANDARD_FLAGS);
	qp = create_qp(IBV_QPT_RC, cq, NULL);
	ex = (struct ibv_qp_ex *)qp;
	ex->wr_start = do_nothing;
	ex->wr_send = do_nothing;
	ex->wr_complete = refuse_batch;
	ex->wr_flags = IBV_SEND_SIGNALED;
	record = count_qp(qp, NULL);
	assert_int_equal(post_batch(ex), EINVAL);

	ex->wr_complete = accept_batch;
	assert_int_equal(post_batch(ex), 0);
	assert_int_equal(post_batch(ex), 0);
	assert_int_equal(queue_outstanding(&record->send), 2);
}

#define TEST(name) cmocka_unit_test_teardown(name, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_plain_cq_of_efa_has_no_gap_until_polled_as_extended),
		TEST(test_plain_cq_of_ionic_has_no_gap_until_polled_as_extended),
		TEST(test_extended_cq_without_numbers_has_a_gap_at_once),
		TEST(test_qps_that_receive_elsewhere_have_a_gap),
		TEST(test_irdma_gives_a_receive_the_opcode_of_a_send),
		TEST(test_irdma_holds_many_more_small_requests_than_its_depth),
		TEST(test_tagged_message_counts_once_and_uses_no_receive),
		TEST(test_raw_request_of_mlx5_opens_a_gap),
		TEST(test_mlx5_replaces_wr_complete_outside_any_verb),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
