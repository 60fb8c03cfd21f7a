// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Threads that post to one QP and poll one CQ, while other QPs of that CQ come and go. */
#include <errno.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "private_recorder.h"
#include "records/figures.h"
#include "stub_provider.h"

#define ROUNDS 40
#define POSTERS 2
#define POLLERS 2
#define BATCHES 300
#define DEPTH 64
#define PASSING_QPS 20

/* A card on which each request completes at once. */
static struct {
	pthread_mutex_t lock;
	struct ibv_wc entries[DEPTH];
	unsigned int head, tail;
} card = { .lock = PTHREAD_MUTEX_INITIALIZER };

static struct ibv_pd *pd;
static struct ibv_qp_init_attr attr;
static struct ibv_qp *shared;
static atomic_bool is_posted;

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	pthread_mutex_lock(&card.lock);
	for (; wr && card.head - card.tail < DEPTH; wr = wr->next)
		if (wr->send_flags & IBV_SEND_SIGNALED)
			card.entries[card.head++ % DEPTH] =
				(struct ibv_wc){ .wr_id = wr->wr_id, .qp_num = qp->qp_num };
	pthread_mutex_unlock(&card.lock);
	*bad_wr = wr;
	return wr ? ENOMEM : 0;
}

static int poll_cq(struct ibv_cq *cq, int entries, struct ibv_wc *wc)
{
	int count = 0;

	pthread_mutex_lock(&card.lock);
	while (count < entries && card.tail != card.head)
		wc[count++] = card.entries[card.tail++ % DEPTH];
	pthread_mutex_unlock(&card.lock);
	return count;
}

/* An unsignalled read of @length, and a signalled write of 1. All have the same wr_id. */
static void post_batch(struct ibv_qp *qp, uint32_t length)
{
	struct ibv_sge sges[] = { { .length = length }, { .length = 1 } };
	struct ibv_send_wr second = { .sg_list = &sges[1],
				      .num_sge = 1,
				      .opcode = IBV_WR_RDMA_WRITE,
				      .send_flags = IBV_SEND_SIGNALED };
	struct ibv_send_wr first = {
		.next = &second, .sg_list = sges, .num_sge = 1, .opcode = IBV_WR_RDMA_READ
	};
	struct ibv_send_wr *next = &first;

	while (ibv_post_send(qp, next, &next))
		sched_yield();
}

static void *post(void *unused)
{
	for (uint32_t i = 1; i <= BATCHES; i++)
		post_batch(shared, i);
	return NULL;
}

static void *poll_all(void *unused)
{
	struct ibv_wc wc[3];

	for (;;) {
		bool is_last = is_posted;

		if (ibv_poll_cq(attr.send_cq, 3, wc))
			continue;
		if (is_last)
			return NULL;
		sched_yield();
	}
}

/* Each is destroyed while its completion may be being counted. */
static void make_passing_qps(void)
{
	for (int i = 0; i < PASSING_QPS; i++) {
		struct ibv_qp *qp = ibv_create_qp(pd, &attr);

		count_qp(qp, &attr);
		post_batch(qp, 1000);
		assert_int_equal(ibv_destroy_qp(qp), 0);
	}
}

static void run_round(void)
{
	pthread_t posters[POSTERS], pollers[POLLERS];
	const struct qp_record *record;

	attr.send_cq = ibv_create_cq(pd->context, DEPTH, NULL, NULL, 0);
	attr.recv_cq = attr.send_cq;
	shared = ibv_create_qp(pd, &attr);
	record = count_qp(shared, &attr);
	is_posted = false;
	for (int i = 0; i < POLLERS; i++)
		assert_int_equal(pthread_create(&pollers[i], NULL, poll_all, NULL), 0);
	for (int i = 0; i < POSTERS; i++)
		assert_int_equal(pthread_create(&posters[i], NULL, post, NULL), 0);
	make_passing_qps();
	for (int i = 0; i < POSTERS; i++)
		pthread_join(posters[i], NULL);
	is_posted = true;
	for (int i = 0; i < POLLERS; i++)
		pthread_join(pollers[i], NULL);

	assert_int_equal(record->tallies[OPERATION_WRITE].messages, POSTERS * BATCHES);
	assert_int_equal(record->tallies[OPERATION_READ].messages, POSTERS * BATCHES);
	assert_int_equal(record->tallies[OPERATION_READ].bytes,
			 POSTERS * BATCHES * (BATCHES + 1) / 2);
	assert_int_equal(queue_outstanding(&record->send), 0);
	assert_int_equal(record->unmatched, 0);
	assert_int_equal(ibv_destroy_qp(shared), 0);
	assert_int_equal(ibv_destroy_cq(attr.send_cq), 0);
}

/* Each round has new locks, since a lock's bias ends only once. */
static void test_counts_are_exact(void **state)
{
	const struct abi_ops ops = { .poll_cq = poll_cq, .post_send = post_send };
	struct ibv_context *context = stub_open(&ops);

	pd = ibv_alloc_pd(context);
	attr.qp_type = IBV_QPT_RC;
	attr.cap = (struct ibv_qp_cap){ .max_send_wr = 2 * DEPTH, .max_send_sge = 1 };
	for (int i = 0; i < ROUNDS; i++)
		run_round();
	assert_int_equal(ibv_dealloc_pd(pd), 0);
	assert_int_equal(ibv_close_device(context), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_counts_are_exact) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
