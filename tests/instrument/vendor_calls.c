// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Calls the vendors' functions in each way that programs do, and prints "QP_NUMBER WHAT" for each
 * QP: "seen", "unseen", or the address of its peer.
 *
 * Usage: vendor_calls LIBRARY PLUGIN, where PLUGIN is linked with another copy of LIBRARY.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "vendor_library.h"

#pragma weak mlx5dv_init_obj

#define CHECK(condition) check(condition, #condition, __LINE__)
/* The call succeeds, and leaves the library's errno. */
#define CALL(call) CHECK((errno = 0, !(call)) && errno == VENDOR_ERRNO)
#define FIND(name) ((__typeof__(&(name)))dlsym(library, #name))

typedef int init_function(struct mlx5dv_obj *objects, uint64_t kinds);

static struct ibv_context *context;
static struct ibv_pd *pd;
static void *library;
static struct mlx5dv_qp layout;

static void check(bool holds, const char *condition, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: %s\n", line, condition);
	exit(1);
}

static struct ibv_cq *make_cq(void)
{
	return ibv_create_cq(context, 1, NULL, NULL, 0);
}

static struct ibv_qp *make_qp_on(struct ibv_cq *cq, struct ibv_srq *srq, const char *expected)
{
	struct ibv_qp_init_attr attr = { .send_cq = cq,
					 .recv_cq = cq,
					 .srq = srq,
					 .cap = { 1, 1, 1, 1 },
					 .qp_type = IBV_QPT_RC };
	struct ibv_qp *qp = ibv_create_qp(pd, &attr);

	CHECK(qp);
	printf("%u %s\n", qp->qp_num, expected);
	return qp;
}

static struct ibv_qp *make_qp(const char *expected)
{
	return make_qp_on(make_cq(), NULL, expected);
}

static void find_nothing(void)
{
	void *const scopes[] = { RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_NOW) };

	CHECK(!mlx5dv_init_obj);
	for (size_t i = 0; i < sizeof(scopes) / sizeof(*scopes); i++) {
		CHECK(!dlsym(scopes[i], "mlx5dv_init_obj") && dlerror());
		CHECK(!dlvsym(scopes[i], "mlx5dv_init_obj", "MLX5_1.2") && dlerror());
	}
}

static void take_qp(init_function *init)
{
	struct mlx5dv_obj objects = { .qp = { make_qp("unseen"), &layout } };

	CHECK(init && !dlerror());
	CALL(init(&objects, MLX5DV_OBJ_QP));
	make_qp_on(objects.qp.in->send_cq, NULL, "seen");
}

/* It may have QPs already, or get them later. */
static void take_cq(init_function *init)
{
	struct mlx5dv_obj objects = { .qp.out = &layout, .cq.in = make_cq() };

	CALL(init(&objects, MLX5DV_OBJ_CQ));
	make_qp_on(objects.cq.in, NULL, "unseen");
	objects.cq.in = make_qp("unseen")->send_cq;
	CALL(init(&objects, MLX5DV_OBJ_CQ));
}

static void take_srq(init_function *init)
{
	struct ibv_srq_init_attr attr = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct mlx5dv_obj objects = { .qp.out = &layout, .srq.in = ibv_create_srq(pd, &attr) };

	make_qp_on(make_cq(), objects.srq.in, "unseen");
	CALL(init(&objects, MLX5DV_OBJ_SRQ));
	make_qp_on(make_cq(), objects.srq.in, "unseen");
}

static void take_no_queue(init_function *init)
{
	struct mlx5dv_obj objects = { .qp.in = make_qp("seen"), .pd.in = pd };

	CHECK(init(&objects, MLX5DV_OBJ_QP) == EINVAL);
	objects.qp.out = &layout;
	CALL(init(&objects, MLX5DV_OBJ_PD));
}

static void create_with(uint64_t operations, const char *expected)
{
	struct ibv_qp_init_attr_ex attr = { .qp_context = make_qp(expected) };
	struct mlx5dv_qp_init_attr options = { .comp_mask = MLX5DV_QP_INIT_ATTR_MASK_SEND_OPS_FLAGS,
					       .send_ops_flags = operations };

	CALL(!FIND(mlx5dv_create_qp)(context, &attr, &options));
}

/* Makes three QPs that libibverbs never sees. */
static void create_with_commands(void)
{
	const uint8_t qp[] = { 0x05, 0x00 }, dct[] = { 0x07, 0x10 }, cq[] = { 0x04, 0x00 };

	CALL(!FIND(mlx5dv_devx_obj_create)(context, qp, 2, &layout, 1));
	CALL(!FIND(mlx5dv_devx_obj_create)(context, dct, 2, &layout, 1));
	CALL(!FIND(mlx5dv_devx_obj_create)(context, cq, 2, &layout, 1));
	CHECK(!FIND(mlx5dv_devx_obj_create)(context, qp, 2, NULL, 0));
	CALL(!FIND(bnxt_re_dv_create_qp)(pd, &layout));
}

static void call_other_vendors(void)
{
	take_qp(FIND(mlx4dv_init_obj));
	take_cq(FIND(manadv_init_obj));
	CALL(FIND(efadv_query_qp_wqs)(make_qp("unseen"), &layout, &layout, 1));
	CALL(FIND(efadv_query_cq)(make_qp("unseen")->send_cq, &layout, 1));
	CALL(FIND(ionic_dv_get_qp)(&layout, make_qp("unseen")));
	CALL(FIND(ionic_dv_get_cq)(&layout, make_qp("unseen")->send_cq, 0));
}

static void connect_as_iwarp(void)
{
	struct rdma_cm_id id = { .verbs = context, .qp = make_qp("192.0.2.7"), .port_num = 1 };
	struct rdma_conn_param by_number = { .qp_num = make_qp("2001:db8::7")->qp_num };

	context->device->transport_type = IBV_TRANSPORT_IWARP;
	id.route.addr.dst_addr.sa_family = AF_INET;
	inet_pton(AF_INET, "192.0.2.7", &id.route.addr.dst_sin.sin_addr);
	CALL(FIND(rdma_connect)(&id, NULL));
	id.qp = NULL;
	id.route.addr.dst_addr.sa_family = AF_INET6;
	inet_pton(AF_INET6, "2001:db8::7", &id.route.addr.dst_sin6.sin6_addr);
	CALL(FIND(rdma_accept)(&id, &by_number));
	context->device->transport_type = IBV_TRANSPORT_IB;
}

static void call_second_copy(const char *path)
{
	struct mlx5dv_obj objects = { .qp = { make_qp("unseen"), &layout } };
	void *plugin = dlopen(path, RTLD_NOW);
	init_function *init;

	CHECK(plugin);
	init = dlsym(plugin, "plugin_init_obj");
	CHECK(init(&objects, MLX5DV_OBJ_QP) == ERANGE);
	init = dlsym(plugin, "mlx5dv_init_obj");
	CHECK(!init(&objects, MLX5DV_OBJ_QP) && errno == ERANGE);
	take_qp(FIND(mlx5dv_init_obj));
}

int main(int argc, char **argv)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	CHECK(argc == 3 && devices && devices[0]);
	context = ibv_open_device(devices[0]);
	ibv_free_device_list(devices);
	pd = ibv_alloc_pd(context);

	find_nothing();
	library = dlopen(argv[1], RTLD_NOW);
	CHECK(library);
	find_nothing();
	CHECK(!dlvsym(library, "mlx5dv_init_obj", "MLX5_1.0") && dlerror());

	take_qp(dlvsym(library, "mlx5dv_init_obj", "MLX5_1.2"));
	take_cq(FIND(mlx5dv_init_obj));
	take_srq(FIND(mlx5dv_init_obj));
	take_no_queue(FIND(mlx5dv_init_obj));
	create_with(MLX5DV_QP_EX_WITH_RAW_WQE, "unseen");
	create_with(MLX5DV_QP_EX_WITH_MR_LIST, "seen");
	create_with_commands();
	call_other_vendors();
	connect_as_iwarp();
	call_second_copy(argv[2]);

	CHECK(dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL));
	take_qp(dlsym(RTLD_DEFAULT, "mlx5dv_init_obj"));
	take_qp(dlvsym(RTLD_DEFAULT, "mlx5dv_init_obj", "MLX5_1.2"));
	/* The objects are left to the end of the process, which a leak checker must not see. */
	fflush(stdout);
	_Exit(0);
}
