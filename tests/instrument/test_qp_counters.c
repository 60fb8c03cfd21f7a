// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: test_qp_counters DEVICE [GID_INDEX [PATTERN]]
 *
 * The sets of hwcntdv_create_counters(), on any RoCE device that nothing else is using.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <infiniband/hwcntdv.h>

#include "pair.h"

#define CACHED IBV_READ_COUNTERS_ATTR_PREFER_CACHED
#define PORT 1

static const char *const names[] = {
	"send_messages", "send_bytes", "write_messages",  "write_bytes",
	"read_messages", "read_bytes", "atomic_messages", "receive_messages",
	"receive_bytes", "errors",     "flushed",
};

enum {
	SENDS,
	SENT,
	WRITES,
	WRITTEN,
	READS,
	READ,
	ATOMICS,
	RECEIVES,
	RECEIVED,
	ERRORS,
	FLUSHED,
	ALL
};

static int gid_index = 1;
static struct ibv_counters *sets[4];
static size_t set_count;

static int start(void **state)
{
	set_up(state);
	settings.gid_index = gid_index;
	return 0;
}

static int finish(void **state)
{
	int faults = 0;

	while (set_count)
		faults += ibv_destroy_counters(sets[--set_count]) != 0;
	return faults + tear_down(state);
}

static struct ibv_counters *create_set(const struct end *end)
{
	struct ibv_counters *set = hwcntdv_create_counters(end->context);

	assert_non_null(set);
	assert_ptr_equal(set->context, end->context);
	sets[set_count++] = set;
	return set;
}

static void attach(struct ibv_counters *set, struct ibv_qp *qp, const char *name, uint32_t index)
{
	assert_int_equal(hwcntdv_attach_qp_counter(set, qp, name, index), 0);
}

static struct ibv_counters *attach_all(const struct end *end)
{
	struct ibv_counters *set = create_set(end);

	for (uint32_t i = 0; i < ALL; i++)
		attach(set, end->qp, names[i], i);
	return set;
}

static void expect_values(struct ibv_counters *set, const uint64_t expected[ALL])
{
	for (uint32_t flags = 0; flags <= CACHED; flags++) {
		uint64_t values[ALL];

		memset(values, 0xff, sizeof(values));
		assert_int_equal(ibv_read_counters(set, values, ALL, flags), 0);
		for (int i = 0; i < ALL; i++)
			if (values[i] != expected[i])
				fail_msg("index %d is %ju, not %ju", i, values[i], expected[i]);
	}
}

#define EXPECT(set, ...) expect_values(set, (const uint64_t[ALL]){ __VA_ARGS__ })

static uint64_t read_first(struct ibv_counters *set, uint32_t flags)
{
	uint64_t value;

	assert_int_equal(ibv_read_counters(set, &value, 1, flags), 0);
	return value;
}

static void write_once(uint32_t length)
{
	expect_sent(post(make_work(IBV_WR_RDMA_WRITE, 0, 0, length)));
	allow_change(&responder, 0, length);
}

/* Beside the end's own, and never connected. */
static struct ibv_qp *create_other_qp(const struct end *end, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .cap = { 4, 4, 1, 1 }, .qp_type = IBV_QPT_RC
	};
	struct ibv_qp *qp = ibv_create_qp(end->pd, &attr);

	assert_non_null(qp);
	return qp;
}

static void each_operation_has_its_counters(void **state)
{
	struct ibv_counters *near, *far;

	create_pair();
	near = attach_all(&requester);
	connect_pair();
	far = attach_all(&responder);
	EXPECT(near, 0);

	exchange(0, 100, 3000);
	exchange(0, 100, 0);
	write_once(70);
	expect_sent(post(make_work(IBV_WR_RDMA_READ, 0, 0, 5000)));
	expect_sent(post(make_work(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 0, 8)));
	allow_change(&requester, 0, 5000);
	allow_change(&responder, 0, 8);
	EXPECT(near, [SENDS] = 2, [SENT] = 3000, [WRITES] = 1, [WRITTEN] = 70, [READS] = 1,
	       [READ] = 5000, [ATOMICS] = 1);
	EXPECT(far, [RECEIVES] = 2, [RECEIVED] = 3000);
}

static void both_ends_count_the_payload(void **state)
{
	struct ibv_counters *near, *far;

	settings.has_srq = settings.type == IBV_QPT_RC;
	open_pair();
	near = attach_all(&requester);
	far = attach_all(&responder);
	exchange(0, 100, 500);
	EXPECT(near, [SENDS] = 1, [SENT] = 500);
	EXPECT(far, [RECEIVES] = 1, [RECEIVED] = 500);
}

static void post_unflagged_write(uint32_t length)
{
	struct work *work = make_work(IBV_WR_RDMA_WRITE, 0, 0, length);

	work->wr.send_flags = 0;
	post(work);
}

static void an_unsignalled_request_counts_with_a_later_one(void **state)
{
	struct ibv_counters *set;

	open_pair();
	set = attach_all(&requester);
	post_unflagged_write(10);
	post_unflagged_write(20);
	EXPECT(set, 0);
	write_once(40);
	EXPECT(set, [WRITES] = 3, [WRITTEN] = 70);
}

static void a_qp_may_signal_all(void **state)
{
	struct work *work;
	struct ibv_counters *set;

	settings.signals_all = true;
	open_pair();
	set = attach_all(&requester);
	work = make_work(IBV_WR_RDMA_WRITE, 0, 0, 10);
	work->wr.send_flags = 0;
	expect_sent(post(work));
	write_once(40);
	EXPECT(set, [WRITES] = 2, [WRITTEN] = 50);
}

static void extended_calls_count(void **state)
{
	struct ibv_poll_cq_attr attr = {};
	struct ibv_counters *set;
	struct ibv_qp_ex *qp;
	int64_t start_ms = 0;

	settings.send_ops = IBV_QP_EX_WITH_RDMA_WRITE;
	open_pair();
	qp = ibv_qp_to_qp_ex(requester.qp);
	set = attach_all(&requester);
	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_write(qp, responder.mr->rkey, (uintptr_t)responder.memory);
	ibv_wr_set_sge(qp, requester.mr->lkey, (uintptr_t)requester.memory, 90);
	assert_int_equal(ibv_wr_complete(qp), 0);
	while (ibv_start_poll((struct ibv_cq_ex *)requester.send_cq, &attr))
		keep_waiting(&start_ms);
	ibv_end_poll((struct ibv_cq_ex *)requester.send_cq);
	allow_change(&responder, 0, 90);
	EXPECT(set, [WRITES] = 1, [WRITTEN] = 90);
}

static void flushes_are_not_errors(void **state)
{
	struct ibv_counters *set;
	struct work *wrong;
	uint64_t receive;

	open_pair();
	set = attach_all(&requester);
	receive = post_receive(&requester, 0, 10);
	write_once(10);
	wrong = make_work(IBV_WR_RDMA_WRITE, 0, 0, 10);
	wrong->wr.wr.rdma.rkey ^= 0x5500;
	expect_completion(requester.send_cq, post(wrong), IBV_WC_REM_ACCESS_ERR);
	expect_completion(requester.receive_cq, receive, IBV_WC_WR_FLUSH_ERR);
	EXPECT(set, [WRITES] = 1, [WRITTEN] = 10, [ERRORS] = 1, [FLUSHED] = 1);
}

static void points_add_up_from_their_attachment(void **state)
{
	struct ibv_counters *first, *second;

	open_pair();
	first = create_set(&requester);
	second = create_set(&requester);
	attach(first, requester.qp, "write_bytes", 0);
	attach(first, requester.qp, "send_bytes", 0);
	write_once(100);
	attach(first, requester.qp, "write_bytes", 2);
	attach(second, requester.qp, "write_bytes", 1);
	write_once(20);
	exchange(0, 200, 3);
	EXPECT(first, 123, 0, 20);
	EXPECT(second, 0, 20);
	assert_int_equal(read_first(first, 0), 123);

	assert_int_equal(ibv_destroy_counters(sets[--set_count]), 0);
	write_once(1000);
	assert_int_equal(ibv_destroy_qp(requester.qp), 0);
	requester.qp = NULL;
	EXPECT(first, 1123, 0, 1020);
}

/* Has a new QP complete one receive, as flushed, on a CQ that other QPs use. */
static void flush_on_new_qp(struct ibv_counters *set)
{
	struct ibv_qp *qp = create_other_qp(&requester, requester.send_cq);
	struct ibv_recv_wr wr = {}, *bad;
	struct ibv_qp_attr attr;
	int mask = describe_step(&requester, IBV_QPS_INIT, &attr);
	int64_t start_ms = 0;
	struct ibv_wc wc;

	if (set)
		attach(set, qp, "flushed", FLUSHED);
	assert_int_equal(ibv_modify_qp(qp, &attr, mask), 0);
	assert_int_equal(ibv_post_recv(qp, &wr, &bad), 0);
	attr.qp_state = IBV_QPS_ERR;
	assert_int_equal(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
	while (!ibv_poll_cq(requester.send_cq, 1, &wc))
		keep_waiting(&start_ms);
	assert_int_equal(ibv_destroy_qp(qp), 0);
}

static void qps_come_and_go_in_constant_memory(void **state)
{
	const int rounds = 300;
	struct ibv_counters *set;
	size_t before = 0;

	open_pair();
	set = attach_all(&requester);
	for (int i = 0; i < 2 * rounds; i++) {
		if (i == rounds)
			before = mallinfo2().uordblks;
		flush_on_new_qp(set);
	}
	/* Less than the smallest allocation for each. */
	assert_in_range(mallinfo2().uordblks, 0, before + 16 * rounds);
	flush_on_new_qp(NULL);
	EXPECT(set, [FLUSHED] = 2 * rounds);
}

static void a_late_attachment_is_told(void **state)
{
	struct ibv_counters *set, *errors;
	uint64_t early, values[ALL];

	open_pair();
	early = post(make_work(IBV_WR_RDMA_WRITE, 0, 0, 10));
	set = attach_all(&requester);
	errors = create_set(&requester);
	attach(errors, requester.qp, "errors", 0);
	expect_sent(early);
	write_once(30);
	assert_int_equal(ibv_read_counters(set, values, ALL, 0), ENODATA);
	assert_int_equal(values[WRITTEN], 30);
	EXPECT(errors, 0);

	assert_int_equal(ibv_destroy_qp(requester.qp), 0);
	requester.qp = NULL;
	assert_int_equal(ibv_read_counters(set, values, ALL, CACHED), ENODATA);
}

/* mlx5 leaves out the calls for fields that were not asked for. Software devices have them all. */
static void a_cq_must_tell_what_a_counter_needs(void **state)
{
	const uint64_t fields[] = { IBV_WC_EX_WITH_BYTE_LEN, IBV_WC_EX_WITH_QP_NUM };
	struct ibv_counters *set;

	create_pair();
	set = create_set(&requester);
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		struct ibv_cq_init_attr_ex attr = { .cqe = 8, .wc_flags = fields[i] };
		struct ibv_cq_ex *cq = ibv_create_cq_ex(requester.context, &attr);
		struct ibv_qp *qp;

		assert_non_null(cq);
		if (fields[i] == IBV_WC_EX_WITH_BYTE_LEN)
			cq->read_qp_num = NULL;
		else
			cq->read_byte_len = NULL;
		qp = create_other_qp(&requester, ibv_cq_ex_to_cq(cq));
		assert_int_equal(hwcntdv_attach_qp_counter(set, qp, "receive_bytes", 0),
				 EOPNOTSUPP);
		assert_int_equal(hwcntdv_attach_qp_counter(set, qp, "send_bytes", 0),
				 cq->read_qp_num ? 0 : EOPNOTSUPP);
		assert_int_equal(ibv_destroy_qp(qp), 0);
		assert_int_equal(ibv_destroy_cq(ibv_cq_ex_to_cq(cq)), 0);
	}
}

static void wrong_arguments_are_refused(void **state)
{
	struct ibv_counter_attach_attr point = { .counter_desc = IBV_COUNTER_PACKETS };
	struct ibv_counters *set;
	uint64_t value;

	create_pair();
	set = create_set(&requester);
	assert_int_equal(hwcntdv_attach_qp_counter(set, requester.qp, "tx_bytes", 0), ENOENT);
	assert_int_equal(hwcntdv_attach_qp_counter(set, responder.qp, "errors", 0), EINVAL);
	assert_int_equal(hwcntdv_attach_qp_counter(set, requester.qp, "errors", 8191), EINVAL);
	attach(set, requester.qp, "errors", 8190);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "send_bytes", 0), ENOENT);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "active_qps", 0), EINVAL);
	assert_int_equal(hwcntdv_attach_port_counter(set, 9, "tx_packets", 0), EINVAL);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "tx_packets", 8191), EINVAL);
	assert_int_equal(ibv_attach_counters_point_flow(set, &point, NULL), EOPNOTSUPP);
	assert_int_equal(ibv_read_counters(set, &value, 1, CACHED << 1), EINVAL);
	assert_int_equal(ibv_read_counters(set, NULL, 0, 0), 0);
	EXPECT(set, 0);
}

struct counting_flow {
	struct ibv_flow_attr attr;
	struct ibv_flow_spec_counter_action count;
} __attribute__((packed, aligned(4)));

static struct counting_flow flow_into(struct ibv_counters *set)
{
	return (struct counting_flow){
		.attr = { .size = sizeof(struct counting_flow), .num_of_specs = 1, .port = PORT },
		.count = { IBV_FLOW_SPEC_ACTION_COUNT, sizeof(struct ibv_flow_spec_counter_action),
			   set },
	};
}

static void no_flow_counts_into_such_a_set(void **state)
{
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RAW_PACKET };
	struct counting_flow flow;
	struct ibv_qp *raw;

	create_pair();
	flow = flow_into(create_set(&requester));
	assert_null(hwcntdv_create_count_rule(requester.context, &flow.attr));
	assert_int_equal(errno, EOPNOTSUPP);

	attr.send_cq = attr.recv_cq = requester.send_cq;
	raw = ibv_create_qp(requester.pd, &attr);
	assert_null(ibv_create_flow(raw ?: requester.qp, &flow.attr));
	assert_int_equal(errno, EOPNOTSUPP);
	assert_true(!raw || !ibv_destroy_qp(raw));
}

static void a_devices_own_sets_work_beside_them(void **state)
{
	struct ibv_counter_attach_attr point = { .counter_desc = IBV_COUNTER_PACKETS };
	struct hwcntdv_counters_read reads[2];
	struct counting_flow flow;
	struct ibv_counters *own;
	struct ibv_flow *rule;
	uint64_t values[2];

	open_pair();
	reads[0] = (struct hwcntdv_counters_read){ create_set(&requester), &values[0], 1 };
	attach(reads[0].counters, requester.qp, "write_bytes", 0);
	own = ibv_create_counters(requester.context, &(struct ibv_counters_init_attr){});
	if (!hwcntdv_is_supported(requester.context->device)) {
		assert_true(own ? !ibv_destroy_counters(own) : errno == EOPNOTSUPP);
		assert_int_equal(hwcntdv_read_counters(requester.context, reads, 1, 0), 0);
		return;
	}
	sets[set_count++] = own;
	reads[1] = (struct hwcntdv_counters_read){ own, &values[1], 1 };
	assert_int_equal(hwcntdv_attach_qp_counter(own, requester.qp, "errors", 0), EINVAL);
	assert_int_equal(ibv_attach_counters_point_flow(own, &point, NULL), 0);
	flow = flow_into(own);
	rule = hwcntdv_create_count_rule(requester.context, &flow.attr);
	assert_non_null(rule);

	write_once(10);
	assert_int_equal(hwcntdv_read_counters(requester.context, reads, 2, 0), 0);
	assert_int_equal(values[0], 10);
	assert_int_equal(values[1], 2); /* the write and its ACK */
	assert_int_equal(hwcntdv_read_counters(requester.context, reads, 2, HWCNTDV_READ_TOGETHER),
			 EINVAL);
	assert_int_equal(ibv_destroy_flow(rule), 0);
}

/* A request is 3 packets and an ACK. A device may count a packet after it has been answered. */
static void expect_packets(struct ibv_counters *set, uint32_t flags, uint64_t writes)
{
	int64_t start_ms = 0;

	while (read_first(set, flags) < 4 * writes)
		keep_waiting(&start_ms);
	assert_int_equal(read_first(set, 0), 4 * writes);
}

static void port_counters_count_from_their_attachment(void **state)
{
	struct ibv_counters *early, *set;

	open_pair();
	early = create_set(&requester);
	assert_int_equal(hwcntdv_attach_port_counter(early, PORT, "tx_packets", 0), 0);
	write_once(3 * MTU);
	expect_packets(early, 0, 1);

	set = attach_all(&requester);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "tx_packets", 0), 0);
	write_once(3 * MTU);
	expect_packets(set, 0, 1);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "tx_packets", 1), 0);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "rnr_nak_received", ERRORS), 0);
	write_once(3 * MTU);
	expect_packets(set, CACHED, 2);
	EXPECT(set, 8, 4, [WRITES] = 2, [WRITTEN] = 6 * MTU);
}

static void a_ports_errors_count(void **state)
{
	struct ibv_counters *set;
	int64_t start_ms = 0;

	settings.rnr_retries = 0;
	open_pair();
	set = create_set(&requester);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "rnr_retries_exceeded", 0), 0);
	assert_int_equal(hwcntdv_attach_port_counter(set, PORT, "rnr_nak_received", 1), 0);
	expect_completion(requester.send_cq, post(make_work(IBV_WR_SEND, 0, 0, 10)),
			  IBV_WC_RNR_RETRY_EXC_ERR);
	while (!read_first(set, 0))
		keep_waiting(&start_ms);
	EXPECT(set, 1, 1);
}

struct watcher {
	struct ibv_counters *set;
	atomic_bool is_done;
	bool has_seen_fault;
};

static void *watch(void *argument)
{
	struct watcher *watcher = argument;
	uint64_t last[ALL] = {}, values[ALL];

	while (!watcher->is_done) {
		watcher->has_seen_fault |= ibv_read_counters(watcher->set, values, ALL, 0) != 0;
		for (int i = 0; i < ALL; i++)
			watcher->has_seen_fault |= values[i] < last[i];
		memcpy(last, values, sizeof(last));
	}
	return NULL;
}

static bool child_reads(struct ibv_counters *set, uint64_t writes)
{
	uint64_t values[ALL];
	pid_t child = fork();
	int status;

	if (!child) {
		alarm(DEADLINE_MS / 1000);
		_exit(ibv_read_counters(set, values, ALL, 0) || values[WRITES] != writes);
	}
	return waitpid(child, &status, 0) == child && !status;
}

static void values_never_fall_for_another_thread_or_a_child(void **state)
{
	static struct watcher watcher;
	bool have_children_read = true;
	pthread_t thread;

	open_pair();
	watcher.set = attach_all(&requester);
	assert_int_equal(pthread_create(&thread, NULL, watch, &watcher), 0);
	for (int i = 0; i < 50; i++) {
		write_once(1);
		flush_on_new_qp(watcher.set);
	}
	for (int i = 0; i < 10; i++)
		have_children_read &= child_reads(watcher.set, 50);
	watcher.is_done = true;
	pthread_join(thread, NULL);
	assert_false(watcher.has_seen_fault);
	assert_true(have_children_read);
	EXPECT(watcher.set, [WRITES] = 50, [WRITTEN] = 50, [FLUSHED] = 50);
}

/* As in a vendor's build of libibverbs whose table has another order. */
static void an_unknown_layout_is_refused(void **state)
{
	open_pair();
	requester.context->ops._compat_resize_cq = NULL;
	assert_null(hwcntdv_create_counters(requester.context));
	assert_int_equal(errno, EPROTONOSUPPORT);
	exchange(0, 100, 10);
}

/* clang-format off */
#define TEST(type, test) { #test "/" #type, test, start, finish, (void *)IBV_QPT_##type }
/* clang-format on */

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(RC, each_operation_has_its_counters),
		TEST(RC, both_ends_count_the_payload),
		TEST(UC, both_ends_count_the_payload),
		TEST(UD, both_ends_count_the_payload),
		TEST(RC, an_unsignalled_request_counts_with_a_later_one),
		TEST(RC, a_qp_may_signal_all),
		TEST(RC, extended_calls_count),
		TEST(RC, flushes_are_not_errors),
		TEST(RC, points_add_up_from_their_attachment),
		TEST(RC, qps_come_and_go_in_constant_memory),
		TEST(RC, a_late_attachment_is_told),
		TEST(RC, a_cq_must_tell_what_a_counter_needs),
		TEST(RC, wrong_arguments_are_refused),
		TEST(RC, no_flow_counts_into_such_a_set),
		TEST(RC, a_devices_own_sets_work_beside_them),
		TEST(RC, port_counters_count_from_their_attachment),
		TEST(RC, a_ports_errors_count),
		TEST(RC, values_never_fall_for_another_thread_or_a_child),
		TEST(RC, an_unknown_layout_is_refused),
	};

	if (argc < 2) {
		fprintf(stderr, "Usage: %s DEVICE [GID_INDEX [PATTERN]]\n", argv[0]);
		return 2;
	}
	device_name = argv[1];
	if (argc > 2)
		gid_index = (int)strtol(argv[2], NULL, 10);
	if (argc > 3)
		cmocka_set_test_filter(argv[3]);
	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
