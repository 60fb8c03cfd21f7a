// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a fork, or a thread that is cancelled, leaves of the counting. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <infiniband/hwcntdv.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "calls/calls.h"
#include "stub_provider.h"

#define DEPTH 4
/* A lock that stays taken ends the test with SIGALRM. */
#define HUNG_SECONDS 120

static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static struct tracked_context *context;
static struct tracked_qp *tracked;

/* Like rxe's, which rings its doorbell with write() and holds no lock then. */
static int post_send(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	pthread_testcancel();
	return 0;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	return 0;
}

static int poll_cq(struct ibv_cq *ibv, int entries, struct ibv_wc *wc)
{
	*wc = (struct ibv_wc){ .opcode = IBV_WC_RECV, .qp_num = qp->qp_num };
	return 1;
}

/* Like the preload library, which opens a file to map its records. */
static void *map_record(size_t size)
{
	pthread_testcancel();
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static struct qp_record *open_qp(struct tracked_qp *opened)
{
	return map_record(sizeof(struct qp_record));
}

static void close_qp(struct tracked_qp *closed)
{
}

static struct cq_record *open_cq(struct tracked_cq *opened)
{
	return map_record(sizeof(struct cq_record));
}

static void close_cq(struct tracked_cq *closed)
{
}

static void extend_context(struct tracked_context *extended)
{
}

static const struct recorder recorder = {
	.clock = RECORD_CLOCK_MONOTONIC,
	.open_qp = open_qp,
	.close_qp = close_qp,
	.open_cq = open_cq,
	.close_cq = close_cq,
	.is_shared = true,
	.extend_context = extend_context,
	.extension_size = 1,
};

static void *add_qp(void *unused)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = DEPTH, .max_recv_wr = DEPTH },
		.qp_type = IBV_QPT_RC,
	};

	qp = ibv_create_qp(pd, &attr);
	track_qp(context, qp, &attr, &tracked);
	return NULL;
}

static int start(void **state)
{
	static const struct abi_ops ops = { .poll_cq = poll_cq,
					    .post_recv = post_recv,
					    .post_send = post_send };

	alarm(HUNG_SECONDS);
	stub_driver_id = RDMA_DRIVER_RXE;
	pd = ibv_alloc_pd(stub_open(&ops));
	cq = ibv_create_cq(pd->context, DEPTH, NULL, NULL, 0);
	return track_context(pd->context, &recorder, &context);
}

static int finish(void **state)
{
	struct ibv_context *ibv = pd->context;

	return ibv_destroy_qp(qp) || ibv_destroy_cq(cq) || ibv_dealloc_pd(pd) ||
	       ibv_close_device(ibv);
}

static void run_in_child(bool (*holds)(void))
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(!holds());
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static bool receives_first_message(void)
{
	struct ibv_wc wc;

	return ibv_poll_cq(cq, 1, &wc) == 1 &&
	       tracked->record->tallies[OPERATION_RECEIVE].messages == 1;
}

static void test_child_that_only_polls_counts_in_its_own_record(void **state)
{
	struct ibv_recv_wr second = {}, first = { .next = &second }, *bad;

	add_qp(NULL);
	assert_int_equal(ibv_post_recv(qp, &first, &bad), 0);
	assert_true(receives_first_message());
	run_in_child(receives_first_message);
	assert_int_equal(tracked->record->tallies[OPERATION_RECEIVE].messages, 1);
}

static bool gives_new_qp_own_cq_record(void)
{
	const struct cq_record *parents = tracked->send_cq->record;

	add_qp(NULL);
	return tracked->send_cq->record != parents;
}

static void test_childs_qp_on_an_inherited_cq_leaves_the_parents_record(void **state)
{
	add_qp(NULL);
	run_in_child(gives_new_qp_own_cq_record);
}

static void *(*cancelled_work)(void *argument);

static void *cancel_and_work(void *argument)
{
	pthread_cancel(pthread_self());
	return cancelled_work(argument);
}

/* Returns whether @work has acted on the cancellation. */
static bool run_cancelled(void *(*work)(void *argument), void *argument)
{
	pthread_t thread;
	void *result;

	cancelled_work = work;
	assert_int_equal(pthread_create(&thread, NULL, cancel_and_work, argument), 0);
	assert_int_equal(pthread_join(thread, &result), 0);
	return result == PTHREAD_CANCELED;
}

static void test_making_a_qp_is_no_cancellation_point(void **state)
{
	assert_false(run_cancelled(add_qp, NULL));
}

static void *post(void *unused)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND }, *bad;

	ibv_post_send(qp, &wr, &bad);
	return NULL;
}

static void test_thread_that_is_cancelled_in_a_post_frees_the_queue(void **state)
{
	add_qp(NULL);
	assert_true(run_cancelled(post, NULL));
	post(NULL);
	assert_int_equal(tracked->record->send.posted, 2);
}

static void *attach_port(void *set)
{
	hwcntdv_attach_port_counter(set, 1, "tx_packets", 0);
	return NULL;
}

static void test_reading_a_port_is_no_cancellation_point(void **state)
{
	struct ibv_counters *set = hwcntdv_create_counters(pd->context);

	add_qp(NULL);
	assert_non_null(set);
	assert_false(run_cancelled(attach_port, set));
	assert_int_equal(ibv_destroy_counters(set), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_child_that_only_polls_counts_in_its_own_record),
		TEST(test_childs_qp_on_an_inherited_cq_leaves_the_parents_record),
		TEST(test_reading_a_port_is_no_cancellation_point),
		TEST(test_thread_that_is_cancelled_in_a_post_frees_the_queue),
		TEST(test_making_a_qp_is_no_cancellation_point),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
