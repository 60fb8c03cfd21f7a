// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <stdlib.h>

#include "stub_provider.h"

_Thread_local uint32_t stub_next_qp_number = 1;
uint32_t stub_driver_id;

static const struct abi_library *library;
static const struct abi_ops *chosen;

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	return calloc(1, sizeof(struct ibv_pd));
}

static int dealloc_pd(struct ibv_pd *pd)
{
	free(pd);
	return 0;
}

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq *cq = calloc(1, ABI_CQ_SIZE);

	if (cq)
		cq->cqe = cqe;
	return cq;
}

static int destroy_cq(struct ibv_cq *cq)
{
	free(cq);
	return 0;
}

static int arm_cq(struct ibv_cq *cq, int solicited_only)
{
	return 0;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct stub_qp *qp = calloc(1, sizeof(*qp));

	if (!qp)
		return NULL;
	qp->attr = *attr;
	qp->ibv = (struct ibv_qp){
		.context = pd->context,
		.qp_context = attr->qp_context,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.qp_num = stub_next_qp_number++,
		.qp_type = attr->qp_type,
	};
	return &qp->ibv;
}

static int query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init_attr)
{
	*init_attr = ((struct stub_qp *)qp)->attr;
	return 0;
}

static int modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	return 0;
}

static int destroy_qp(struct ibv_qp *qp)
{
	free(qp);
	return 0;
}

static void free_context(struct ibv_context *context)
{
	abi_context_free(library, context);
}

static struct ibv_context *make_context(struct ibv_device *device)
{
	struct abi_ops ops = *chosen;
	struct ibv_context *context;

	ops.alloc_pd = alloc_pd;
	ops.arm_cq = arm_cq;
	ops.create_cq = create_cq;
	ops.create_qp = create_qp;
	ops.dealloc_pd = dealloc_pd;
	ops.destroy_cq = destroy_cq;
	ops.destroy_qp = destroy_qp;
	ops.free_context = free_context;
	ops.modify_qp = modify_qp;
	ops.query_qp = query_qp;
	context = abi_context_alloc(library, device, -1, sizeof(*context), stub_driver_id, &ops);
	if (!context)
		abort();
	return context;
}

static void *open_context(struct ibv_device *device, int cmd_fd, void *argument)
{
	return abi_context_block(library, make_context(device));
}

static const struct abi_match no_matches[1];
static const struct abi_driver driver = { .name = "stub",
					  .matches = no_matches,
					  .open = open_context };
static struct abi_device device = { .ibv.name = "stub0", .driver = &driver, .references = 1 };

static void prepare(const struct abi_ops *data_path)
{
	chosen = data_path;
	if (library)
		return;
	abi_register(&driver);
	library = abi_bind(dlopen("libibverbs.so.1", RTLD_NOW));
	if (!library)
		abort();
}

struct ibv_context *stub_open(const struct abi_ops *data_path)
{
	prepare(data_path);
	return ibv_open_device(&device.ibv);
}

struct ibv_context *stub_open_unseen(const struct abi_ops *data_path)
{
	prepare(data_path);
	return make_context(&device.ibv);
}
