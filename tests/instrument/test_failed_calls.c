// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Makes calls that fail on a RoCE device, and reads what "hwcnt stat --verbs" has recorded of them.
 *
 *   test_failed_calls GID_INDEX                   with an IPv4 GID of the first device
 *   test_failed_calls GID_INDEX DEVICE SILENT_IP  on a kernel's device, with a free address nearby
 */
#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "hwcnt_run_file.h"
#include "records/area.h"

#define MIB (1UL << 20)
#define NOBODY 65534

static const int masks[] = {
	[IBV_QPS_INIT] = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
	[IBV_QPS_RTR] = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
	[IBV_QPS_RTS] = IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC,
};

static struct area area;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static struct ibv_qp_attr good, attr;
static const char *silent_address;

static int open_file(void)
{
	return run_file_open(HWCNT_ENV_RECORDS);
}

static const struct failed_change *change(void)
{
	for (uint32_t i = 0; (i = area_next_taken(&area, POOL_QPS, i)) != NO_RECORD; i++) {
		const struct qp_record *record = area_get(&area, POOL_QPS, i);

		if (record_get_state(&record->head) == RECORD_OPEN)
			return &record->failed_change;
	}
	abort();
}

static const struct process_record *process(void)
{
	return area_get(&area, POOL_PROCESSES, 0);
}

/* Makes a new QP, and leaves it and @attr ready for the change to @state. */
static void prepare(enum ibv_qp_state state)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RC
	};

	if (qp)
		assert_int_equal(ibv_destroy_qp(qp), 0);
	qp = ibv_create_qp(pd, &init);
	assert_non_null(qp);
	attr = good;
	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state < state; attr.qp_state++)
		assert_int_equal(ibv_modify_qp(qp, &attr, masks[attr.qp_state]), 0);
	assert_int_equal(change()->error, 0);
}

static void assert_blamed(int mask, const char *member, const char *words)
{
	int error = ibv_modify_qp(qp, &attr, mask);

	assert_int_not_equal(error, 0);
	assert_int_equal(change()->error, error);
	assert_int_equal(change()->from, qp->state);
	assert_false(change()->has_recovered);
	if (member)
		assert_string_equal(change()->attribute, member);
	if (!strstr(change()->reason, words))
		fail_msg("'%s' lacks '%s'", change()->reason, words);
}

#define ASSERT_BAD_VALUE(state, member, value, words) \
	(prepare(state), attr.member = (value), assert_blamed(masks[state], #member, words))

static void each_missing_bit(void **unused)
{
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		for (int bit = IBV_QP_STATE; bit <= IBV_QP_DEST_QPN; bit <<= 1) {
			if (!(masks[state] & bit))
				continue;
			/* A recent Soft-RoCE checks the mask only of a change of state. */
			if (bit == IBV_QP_STATE && silent_address)
				continue;
			prepare(state);
			assert_blamed(masks[state] & ~bit, NULL, "the mask lacks IBV_QP_");
		}
	}
	prepare(IBV_QPS_RTR);
	assert_blamed(masks[IBV_QPS_RTR] & ~IBV_QP_MIN_RNR_TIMER, "min_rnr_timer",
		      "lacks IBV_QP_MIN_RNR_TIMER");
}

static void wrong_transitions(void **unused)
{
	prepare(IBV_QPS_INIT);
	assert_blamed(masks[IBV_QPS_INIT] | IBV_QP_QKEY, "qkey", "has IBV_QP_QKEY");
	prepare(IBV_QPS_RTR);
	attr.qp_state = IBV_QPS_RTS;
	assert_blamed(masks[IBV_QPS_RTS], "qp_state", "from INIT to RTS");
	ASSERT_BAD_VALUE(IBV_QPS_INIT, qp_state, 200, "unknown state");
	assert_int_equal(change()->to, IBV_QPS_UNKNOWN);
}

static void wrong_values(void **unused)
{
	ASSERT_BAD_VALUE(IBV_QPS_INIT, port_num, 0, "it is 0");
	ASSERT_BAD_VALUE(IBV_QPS_RTR, ah_attr.port_num, 9, "it is 9");
	ASSERT_BAD_VALUE(IBV_QPS_RTR, path_mtu, 6, "it is 6");
	ASSERT_BAD_VALUE(IBV_QPS_RTS, max_rd_atomic, 255, "it is 255");
	/* Soft-RoCE accepts the rest, or refuses it for the lack of a GRH. */
	if (silent_address)
		return;
	ASSERT_BAD_VALUE(IBV_QPS_RTR, max_dest_rd_atomic, 255, "it is 255");
	ASSERT_BAD_VALUE(IBV_QPS_INIT, pkey_index, 5, "it is 5");
	prepare(IBV_QPS_RTR);
	attr.ah_attr.is_global = 0;
	attr.path_mtu = 1024;
	assert_blamed(masks[IBV_QPS_RTR], "path_mtu", "it is 1024");
}

static void wrong_gids(void **unused)
{
	ASSERT_BAD_VALUE(IBV_QPS_RTR, ah_attr.grh.sgid_index, 200, "GID table");
	prepare(IBV_QPS_RTR);
	inet_pton(AF_INET6, "2001:db8::1", &attr.ah_attr.grh.dgid);
	assert_blamed(masks[IBV_QPS_RTR], "ah_attr.grh.sgid_index", "2001:db8::1, of which only");
	ASSERT_BAD_VALUE(IBV_QPS_RTR, ah_attr.grh.dgid, (union ibv_gid){}, "zeros");
}

static void first_failure_stays_until_it_recovers(void **unused)
{
	ASSERT_BAD_VALUE(IBV_QPS_RTR, path_mtu, 6, "it is 6");
	attr.path_mtu = 9;
	assert_blamed(masks[IBV_QPS_RTR], "path_mtu", "it is 6");
	attr.qp_state = IBV_QPS_INIT;
	assert_int_equal(ibv_modify_qp(qp, &attr, masks[IBV_QPS_INIT]), 0);
	assert_false(change()->has_recovered);
	attr = good;
	attr.qp_state = IBV_QPS_RTR;
	assert_int_equal(ibv_modify_qp(qp, &attr, masks[IBV_QPS_RTR]), 0);
	assert_true(change()->has_recovered);
	assert_blamed(masks[IBV_QPS_RTR], "qp_state", "from RTR to RTR");
}

static void failed_registrations(void **unused)
{
	const struct failed_registration *noted = &process()->first_failed_registration;
	static char buffer[64];
	struct ibv_mr *mr;

	/* The trials of NCCL and UCX. */
	assert_null(ibv_reg_dmabuf_mr(pd, 0, 0, 0, -1, 0));
	assert_null(ibv_reg_dmabuf_mr(pd, 0, 4096, 0, -1, 0));
	assert_int_equal(process()->failed_registrations, 0);
	assert_null(ibv_reg_dmabuf_mr(pd, 0, 4096, 0, STDOUT_FILENO, 0));
	assert_int_equal(noted->error, errno);
	assert_int_equal(noted->memlock_limit, UINT64_MAX);

	assert_null(ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_REMOTE_WRITE));
	assert_int_equal(errno, EINVAL);
	assert_int_equal(noted->error, EINVAL);
	assert_int_equal(noted->length, sizeof(buffer));
	assert_false(noted->exceeds_limit || noted->has_recovered);
	assert_int_equal(process()->failed_registrations, 2);
	mr = ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE);
	assert_true(noted->has_recovered);
	assert_int_equal(ibv_dereg_mr(mr), 0);
}

static void what_only_the_kernel_refuses(void **unused)
{
	ASSERT_BAD_VALUE(IBV_QPS_RTR, ah_attr.is_global, 0, "RoCE needs a GRH");
	prepare(IBV_QPS_RTR);
	attr.ah_attr.is_global = 0;
	attr.path_mtu = 0;
	assert_blamed(masks[IBV_QPS_RTR], "ah_attr.is_global", "GRH");
	ASSERT_BAD_VALUE(IBV_QPS_RTS, timeout, 32, "at most 31");
	prepare(IBV_QPS_RTR);
	inet_pton(AF_INET, silent_address, attr.ah_attr.grh.dgid.raw + 12);
	assert_blamed(masks[IBV_QPS_RTR], "ah_attr.grh.dgid", silent_address);
	assert_int_equal(change()->error, ETIMEDOUT);
}

static void memlock_limit(void **unused)
{
	const struct failed_registration *noted = &process()->first_failed_registration;
	char *memory = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ibv_mr *mr;

	assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ MIB, MIB }), 0);
	assert_null(ibv_reg_mr(pd, memory, MIB, IBV_ACCESS_REMOTE_WRITE));
	assert_int_equal(noted->memlock_limit, UINT64_MAX);

	/* The second half fits by its bytes, but not by its pages. */
	assert_int_equal(seteuid(NOBODY), 0);
	mr = ibv_reg_mr(pd, memory, MIB / 2, 0);
	assert_non_null(mr);
	assert_null(ibv_reg_mr(pd, memory + 1, MIB / 2, 0));
	assert_int_equal(noted->error, ENOMEM);
	assert_int_equal(noted->memlock_limit, MIB);
	assert_int_equal(noted->pinned, MIB / 2);
	assert_true(noted->exceeds_limit);
	assert_int_equal(ibv_dereg_mr(mr), 0);
	assert_int_equal(seteuid(0), 0);
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (struct ibv_device **each = devices; each && *each && !context; each++)
		if (!name || !strcmp((*each)->name, name))
			context = ibv_open_device(*each);
	ibv_free_device_list(devices);
	return context;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest any[] = {
		cmocka_unit_test(each_missing_bit),
		cmocka_unit_test(wrong_transitions),
		cmocka_unit_test(wrong_values),
		cmocka_unit_test(wrong_gids),
		cmocka_unit_test(first_failure_stays_until_it_recovers),
		cmocka_unit_test(failed_registrations),
	};
	const struct CMUnitTest kernel[] = {
		cmocka_unit_test(what_only_the_kernel_refuses),
		cmocka_unit_test(memlock_limit),
	};
	struct ibv_context *context = open_device(argc == 4 ? argv[2] : NULL);
	struct ibv_global_route *route = &good.ah_attr.grh;
	int failures;

	if (argc < 2 || !context || !area_map(&area, open_file))
		return EXIT_FAILURE;
	silent_address = argc == 4 ? argv[3] : NULL;
	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, 2, NULL, NULL, 0);
	good = (struct ibv_qp_attr){ .port_num = 1,
				     .path_mtu = IBV_MTU_1024,
				     .dest_qp_num = 2,
				     .ah_attr = { .is_global = 1, .port_num = 1 } };
	route->sgid_index = strtoul(argv[1], NULL, 10);
	if (!pd || !cq || ibv_query_gid(context, 1, route->sgid_index, &route->dgid))
		return EXIT_FAILURE;
	failures = cmocka_run_group_tests(any, NULL, NULL);
	if (silent_address)
		failures += cmocka_run_group_tests(kernel, NULL, NULL);
	return failures;
}
