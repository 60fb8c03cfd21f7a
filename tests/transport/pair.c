// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes, connects and destroys the pair, and watches its memory. */
#include <stdlib.h>

#include "pair.h"

#define PORT 1
#define WATCHED_SIZE (REGION_SIZE + 2 * GUARD_SIZE)
#define CQ_SIZE 256
#define RNR_TIMER_640_US 12
#define TIMEOUT_4_S 20

struct settings settings;
struct end requester, responder;
const char *device_name;

bool is_soft_roce(void)
{
	return !strncmp(device_name, "rxe", 3);
}

void soft_roce_departs(const char *how)
{
	if (!is_soft_roce())
		return;
	print_message("skipped, since Soft-RoCE %s\n", how);
	skip();
}

int set_up(void **state)
{
	settings = (struct settings){
		.type = (uintptr_t)*state,
		.gid_index = 1,
		.depth = 32,
		.inline_size = INLINE_SIZE,
		.receive_cq_size = CQ_SIZE,
		.psn = 0x123456,
		.qp_access = REMOTE_ACCESS,
		.timeout = TIMEOUT_4_S,
		.retries = 6,
		.rnr_retries = 7,
		.reads = 4,
	};
	return 0;
}

static struct ibv_context *open_device(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	assert_non_null(list);
	for (struct ibv_device **device = list; *device && !context; device++)
		if (!strcmp(ibv_get_device_name(*device), device_name))
			context = ibv_open_device(*device);
	ibv_free_device_list(list);
	assert_non_null(context);
	return context;
}

static void create_memory(struct end *end, uint32_t seed)
{
	uint8_t *memory = aligned_alloc(GUARD_SIZE, 2 * WATCHED_SIZE);

	assert_non_null(memory);
	for (size_t i = 0; i < WATCHED_SIZE; i++) {
		seed = seed * 1664525 + 1013904223;
		memory[i] = memory[WATCHED_SIZE + i] = seed >> 24;
	}
	end->memory = memory + GUARD_SIZE;
	end->expected = end->memory + WATCHED_SIZE;
	end->mr = ibv_reg_mr(end->pd, end->memory, REGION_SIZE, ALL_ACCESS);
	assert_non_null(end->mr);
}

static struct ibv_cq *create_cq(struct end *end, int size)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = size,
		.cq_context = end,
		.channel = end->channel,
		.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |
			    IBV_WC_EX_WITH_SRC_QP,
	};
	struct ibv_cq *cq = settings.send_ops ?
				    ibv_cq_ex_to_cq(ibv_create_cq_ex(end->context, &attr)) :
				    ibv_create_cq(end->context, size, end, end->channel, 0);

	assert_non_null(cq);
	return cq;
}

static void create_qp(struct end *end)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = end->send_cq,
		.recv_cq = end->receive_cq,
		.srq = end->srq,
		.cap = { settings.depth, settings.depth, MAX_PIECES, MAX_PIECES,
			 settings.inline_size },
		.qp_type = settings.type,
		.sq_sig_all = settings.signals_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = end->pd,
		.send_ops_flags = settings.send_ops,
	};

	if (settings.send_ops)
		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	end->qp = ibv_create_qp_ex(end->context, &attr);
	assert_non_null(end->qp);
	end->cap = attr.cap;
}

static void create_end(struct end *end, uint32_t seed, bool has_srq)
{
	struct ibv_srq_init_attr_ex srq = {
		.attr = { .max_wr = settings.depth, .max_sge = MAX_PIECES },
		.comp_mask = IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_TYPE,
		.srq_type = IBV_SRQT_BASIC,
	};

	end->context = open_device();
	srq.pd = end->pd = ibv_alloc_pd(end->context);
	end->other_pd = ibv_alloc_pd(end->context);
	end->channel = ibv_create_comp_channel(end->context);
	assert_true(end->pd && end->other_pd && end->channel);
	create_memory(end, seed);
	end->send_cq = create_cq(end, CQ_SIZE);
	end->receive_cq = create_cq(end, settings.receive_cq_size);
	if (has_srq) {
		end->srq = ibv_create_srq_ex(end->context, &srq);
		assert_non_null(end->srq);
	}
	create_qp(end);
}

void create_pair(void)
{
	create_end(&requester, 1, false);
	create_end(&responder, 2, settings.has_srq);
}

struct ibv_ah_attr port_address(void)
{
	struct ibv_ah_attr address = {
		.grh = { .sgid_index = settings.gid_index, .hop_limit = 9 },
		.is_global = 1,
		.port_num = PORT,
	};

	assert_int_equal(
		ibv_query_gid(requester.context, PORT, settings.gid_index, &address.grh.dgid), 0);
	return address;
}

int describe_step(const struct end *end, enum ibv_qp_state state, struct ibv_qp_attr *attr)
{
	const struct end *peer = end == &requester ? &responder : &requester;
	bool is_rc = settings.type == IBV_QPT_RC, is_ud = settings.type == IBV_QPT_UD;
	int mask = IBV_QP_STATE;

	*attr = (struct ibv_qp_attr){
		.qp_state = state,
		.path_mtu = IBV_MTU_1024,
		.qkey = QKEY,
		.rq_psn = settings.psn,
		.sq_psn = settings.psn,
		.dest_qp_num = peer->qp->qp_num,
		.qp_access_flags = settings.qp_access,
		.ah_attr = port_address(),
		.max_rd_atomic = settings.reads,
		.max_dest_rd_atomic = settings.reads,
		.min_rnr_timer = RNR_TIMER_640_US,
		.port_num = PORT,
		.timeout = settings.timeout,
		.retry_cnt = settings.retries,
		.rnr_retry = settings.rnr_retries,
	};
	if (state == IBV_QPS_INIT)
		mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			(is_ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
	if (state == IBV_QPS_RTR && !is_ud)
		mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (state == IBV_QPS_RTR && is_rc)
		mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	if (state == IBV_QPS_RTS)
		mask |= IBV_QP_SQ_PSN;
	if (state == IBV_QPS_RTS && is_rc)
		mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_MAX_QP_RD_ATOMIC;
	return mask;
}

void take_step(struct end *end, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr;
	int mask = describe_step(end, state, &attr);

	assert_int_equal(ibv_modify_qp(end->qp, &attr, mask), 0);
	if (settings.type == IBV_QPT_UD && !end->ah) {
		end->ah = ibv_create_ah(end->pd, &attr.ah_attr);
		assert_non_null(end->ah);
	}
}

void connect_pair(void)
{
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		take_step(&requester, state);
		take_step(&responder, state);
	}
}

void open_pair(void)
{
	create_pair();
	connect_pair();
}

int move_to(struct end *end, enum ibv_qp_state state)
{
	return ibv_modify_qp(end->qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE);
}

struct ibv_qp_attr query(struct end *end)
{
	const int all = (IBV_QP_DEST_QPN << 1) - 1;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(end->qp, &attr, all, &init), 0);
	return attr;
}

void await_state(struct end *end, enum ibv_qp_state state)
{
	int64_t start_ms = 0;

	while (query(end).qp_state != state)
		keep_waiting(&start_ms);
}

struct ibv_mr *register_again(struct end *end, struct ibv_pd *pd, int access)
{
	end->other_mr = ibv_reg_mr(pd, end->memory, REGION_SIZE, access);
	assert_non_null(end->other_mr);
	return end->other_mr;
}

void expect_copy(struct end *to, size_t to_offset, const struct end *from, size_t from_offset,
		 size_t length)
{
	memcpy(to->expected + to_offset, from->expected + from_offset, length);
	assert_memory_equal(to->memory + to_offset, to->expected + to_offset, length);
}

void allow_change(struct end *end, size_t offset, size_t length)
{
	memcpy(end->expected + offset, end->memory + offset, length);
}

/* Returns how many things were wrong. */
static int destroy_end(struct end *end)
{
	int faults = 0;

	faults += end->qp && ibv_destroy_qp(end->qp);
	faults += end->ah && ibv_destroy_ah(end->ah);
	faults += end->srq && ibv_destroy_srq(end->srq);
	faults += end->send_cq && ibv_destroy_cq(end->send_cq);
	faults += end->receive_cq && ibv_destroy_cq(end->receive_cq);
	faults += end->channel && ibv_destroy_comp_channel(end->channel);
	faults += end->mr && ibv_dereg_mr(end->mr);
	faults += end->other_mr && ibv_dereg_mr(end->other_mr);
	faults += end->pd && ibv_dealloc_pd(end->pd);
	faults += end->other_pd && ibv_dealloc_pd(end->other_pd);
	faults += end->context && ibv_close_device(end->context);
	if (end->memory) {
		for (int i = -GUARD_SIZE; i < REGION_SIZE + GUARD_SIZE && !faults; i++) {
			if (end->memory[i] == end->expected[i])
				continue;
			print_error("byte %d of the %s's region has changed\n", i,
				    end == &requester ? "requester" : "responder");
			faults++;
		}
		free(end->memory - GUARD_SIZE);
	}
	*end = (struct end){};
	return faults;
}

int tear_down(void **state)
{
	int faults = destroy_end(&requester);

	return faults + destroy_end(&responder);
}
