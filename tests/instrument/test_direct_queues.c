// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A QP that is attached to a counter set, and then driven with no verb, must not read as 0. */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <infiniband/hwcntdv.h>
#include <infiniband/mlx5dv.h>
#include <rdma/ib_user_ioctl_verbs.h>

#include "direct_provider.h"
#include "stub_provider.h"

#define DRIVER_MANA 20
#define EFA_SEND 0x03
#define EFA_UNSOLICITED_RECEIVE 0x85

static struct queue_memory *memory;
static struct ibv_counters *set;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_qp *qp;

static void write_send(void)
{
	memory->sends[1]++;
	memory->doorbells[MLX5_SND_DBR]++;
}

static void write_completion(size_t index, uint8_t flags, uint32_t qp_number)
{
	memory->completions[index][3] = flags;
	memory->completions[index][4] = qp_number;
	memory->completions[index][5] = qp_number >> 8;
}

static int post_send(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	write_send();
	write_completion(0, EFA_SEND, ibv->qp_num);
	return 0;
}

static int bind_mw(struct ibv_qp *ibv, struct ibv_mw *mw, struct ibv_mw_bind *bind)
{
	write_send();
	return 0;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	memory->doorbells[MLX5_RCV_DBR]++;
	return 0;
}

static void create(uint32_t driver_id, enum ibv_qp_type type)
{
	static const struct abi_ops ops = { .post_recv = post_recv, .post_send = post_send };
	struct ibv_qp_init_attr attr = { .cap = { 4, 4, 1, 1 }, .qp_type = type };

	memory = mmap(NULL, sizeof(*memory), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	stub_driver_id = driver_id;
	pd = ibv_alloc_pd(stub_open(&ops));
	pd->context->ops.bind_mw = bind_mw;
	cq = ibv_create_cq(pd->context, COMPLETIONS, memory, NULL, 0);
	attr.send_cq = attr.recv_cq = cq;
	attr.qp_context = memory;
	qp = ibv_create_qp(pd, &attr);
	set = hwcntdv_create_counters(pd->context);
}

static int attach(void)
{
	return hwcntdv_attach_qp_counter(set, qp, "send_messages", 0);
}

static void start(uint32_t driver_id)
{
	create(driver_id, IBV_QPT_RC);
	assert_int_equal(attach(), 0);
}

static int read_set(void)
{
	uint64_t value;

	return ibv_read_counters(set, &value, 1, 0);
}

static void destroy_qp(void)
{
	assert_int_equal(ibv_destroy_qp(qp), 0);
	qp = NULL;
	mprotect(memory, sizeof(*memory), PROT_NONE);
}

static int finish(void **state)
{
	struct ibv_context *context = pd->context;

	if (qp)
		destroy_qp();
	return munmap(memory, sizeof(*memory)) || ibv_destroy_counters(set) || ibv_destroy_cq(cq) ||
	       ibv_dealloc_pd(pd) || ibv_close_device(context);
}

static void send_by_verb(void)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND }, *bad;

	assert_int_equal(ibv_post_send(qp, &wr, &bad), 0);
}

static void receive_by_verb(void)
{
	struct ibv_recv_wr wr = {}, *bad;

	assert_int_equal(ibv_post_recv(qp, &wr, &bad), 0);
}

static void each_trace_shows_a_post(void **state)
{
	static const struct {
		uint32_t driver_id;
		size_t offset;
	} traces[] = {
		{ RDMA_DRIVER_MLX5, offsetof(struct queue_memory, doorbells[MLX5_SND_DBR]) },
		{ RDMA_DRIVER_MLX5, offsetof(struct queue_memory, doorbells[MLX5_RCV_DBR]) },
		{ RDMA_DRIVER_MLX5, offsetof(struct queue_memory, sends[15]) },
		{ RDMA_DRIVER_MLX5, offsetof(struct queue_memory, receives[3]) },
		{ RDMA_DRIVER_MLX4, offsetof(struct queue_memory, doorbells[MLX5_RCV_DBR]) },
		{ RDMA_DRIVER_MLX4, offsetof(struct queue_memory, sends[15]) },
		{ RDMA_DRIVER_MLX4, offsetof(struct queue_memory, receives[3]) },
	};

	for (size_t i = 0; i < sizeof(traces) / sizeof(*traces); i++) {
		start(traces[i].driver_id);
		assert_int_equal(read_set(), 0);
		((char *)memory)[traces[i].offset]++;
		assert_int_equal(read_set(), ENODATA);
		assert_int_equal(finish(state), 0);
	}
}

static void verbs_are_no_bypass(void **state)
{
	static const uint32_t drivers[] = { RDMA_DRIVER_MLX5, RDMA_DRIVER_MLX4, RDMA_DRIVER_EFA };

	for (size_t i = 0; i < sizeof(drivers) / sizeof(*drivers); i++) {
		create(drivers[i], IBV_QPT_RC);
		send_by_verb();
		assert_int_equal(attach(), 0);
		assert_int_equal(read_set(), 0);
		receive_by_verb();
		assert_int_equal(read_set(), 0);
		send_by_verb();
		assert_int_equal(read_set(), 0);
		assert_int_equal(finish(state), 0);
	}
}

static void binding_a_window_is_no_bypass(void **state)
{
	struct ibv_mw window = { .type = IBV_MW_TYPE_1 };
	struct ibv_mw_bind bind = {};

	start(RDMA_DRIVER_MLX5);
	window.context = pd->context;
	assert_int_equal(ibv_bind_mw(qp, &window, &bind), 0);
	assert_int_equal(memory->doorbells[MLX5_SND_DBR], 1);
	assert_int_equal(read_set(), 0);
}

static void direct_sends_beside_verbs_receives(void **state)
{
	start(RDMA_DRIVER_MLX5);
	receive_by_verb();
	write_send();
	assert_int_equal(read_set(), ENODATA);
}

static void a_bypass_outlasts_a_reset(void **state)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RESET };

	start(RDMA_DRIVER_MLX5);
	write_send();
	assert_int_equal(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
	*memory = (struct queue_memory){};
	assert_int_equal(read_set(), ENODATA);
}

static void a_bypass_outlasts_its_qp(void **state)
{
	start(RDMA_DRIVER_MLX5);
	write_send();
	destroy_qp();
	assert_int_equal(read_set(), ENODATA);
}

static void only_its_own_completions_show_on_efa(void **state)
{
	start(RDMA_DRIVER_EFA);
	write_completion(0, EFA_SEND, qp->qp_num + 1);
	write_completion(1, EFA_UNSOLICITED_RECEIVE, qp->qp_num);
	assert_int_equal(read_set(), 0);
	write_completion(COMPLETIONS - 1, EFA_SEND, qp->qp_num);
	assert_int_equal(read_set(), ENODATA);
}

static void queues_in_a_gpu_are_refused(void **state)
{
	create(RDMA_DRIVER_MLX5, IBV_QPT_RC);
	mprotect(memory, sizeof(*memory), PROT_NONE);
	assert_int_equal(attach(), EOPNOTSUPP);
}

static void a_raw_qp_of_mana_is_refused(void **state)
{
	create(DRIVER_MANA, IBV_QPT_RAW_PACKET);
	assert_int_equal(attach(), EOPNOTSUPP);
}

static void a_child_may_lack_the_queues(void **state)
{
	int status;

	start(RDMA_DRIVER_MLX5);
	assert_int_equal(madvise(memory, sizeof(*memory), MADV_DONTFORK), 0);
	if (!fork()) {
		signal(SIGSEGV, SIG_DFL);
		_exit(read_set());
	}
	wait(&status);
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_trace_shows_a_post),
		cmocka_unit_test(verbs_are_no_bypass),
		cmocka_unit_test_teardown(binding_a_window_is_no_bypass, finish),
		cmocka_unit_test_teardown(direct_sends_beside_verbs_receives, finish),
		cmocka_unit_test_teardown(a_bypass_outlasts_a_reset, finish),
		cmocka_unit_test_teardown(a_bypass_outlasts_its_qp, finish),
		cmocka_unit_test_teardown(only_its_own_completions_show_on_efa, finish),
		cmocka_unit_test_teardown(queues_in_a_gpu_are_refused, finish),
		cmocka_unit_test_teardown(a_raw_qp_of_mana_is_refused, finish),
		cmocka_unit_test_teardown(a_child_may_lack_the_queues, finish),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
