// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Devices and contexts, and the way from a context to its firmware. */
#include <stdlib.h>
#include <string.h>

#include "hwcnt_abi.h"
#include "provider.h"

#define STACK_CHAIN HWCNT_CHAIN_LENGTH(sizeof(struct hwcnt_cmd_create_rule))

struct hwcnt_device {
	struct abi_device abi;
	const struct hwcnt_transport *_Atomic transport;
};

static bool registered;

int hwcnt_command(struct hwcnt_context *context, u16 opcode, void *payload, size_t size,
		  size_t reply_size, struct hwcnt_qp *qp)
{
	size_t length = HWCNT_CHAIN_LENGTH(size);
	struct hwcnt_desc on_stack[STACK_CHAIN];
	struct hwcnt_desc *chain;
	int error;

	chain = length <= STACK_CHAIN ? on_stack : malloc(length * sizeof(*chain));
	if (!chain)
		return ENOMEM;
	hwcnt_chain_pack(chain, opcode, payload, size);
	error = context->transport->execute(context->session, chain, length,
					    HWCNT_CHAIN_LENGTH(reply_size), qp);
	if (!error && reply_size)
		hwcnt_chain_unpack(payload, reply_size, chain);
	if (chain != on_stack)
		free(chain);
	return error;
}

static int map_arena(struct hwcnt_context *context, size_t number)
{
	if (number >= context->narenas) {
		size_t count = 2 * number + 1;
		void **arenas = reallocarray(context->arenas, count, sizeof(*arenas));

		if (!arenas)
			return ENOMEM;
		while (context->narenas < count)
			arenas[context->narenas++] = NULL;
		context->arenas = arenas;
	}
	if (context->arenas[number])
		return 0;
	return context->transport->map_arena(context->session, number, &context->arenas[number]);
}

int hwcnt_locate_snapshot(struct hwcnt_context *context, struct hwcnt_counters *set)
{
	int error = map_arena(context, set->place.arena);

	if (!error)
		set->snapshot =
			(void *)((char *)context->arenas[set->place.arena] + set->place.offset);
	return error;
}

static void close_context(struct ibv_context *ibv)
{
	struct hwcnt_context *context = to_context(ibv);

	for (size_t i = 0; context->transport->unmap_arena && i < context->narenas; i++)
		if (context->arenas[i])
			context->transport->unmap_arena(context->arenas[i]);
	context->transport->close(context->session);
	free(context->arenas);
	free(context->regions.rows);
	pthread_rwlock_destroy(&context->regions.lock);
	pthread_mutex_destroy(&context->lock);
	abi_context_free(ibv);
}

static const abi_function verbs[ABI_OPS] = {
	[ABI_ALLOC_PD] = (abi_function)hwcnt_alloc_pd,
	[ABI_ARM_CQ] = (abi_function)hwcnt_arm_cq,
	[ABI_ATTACH_MCAST] = (abi_function)hwcnt_attach_mcast,
	[ABI_ATTACH_POINT] = (abi_function)hwcnt_attach_point,
	[ABI_CREATE_COUNTERS] = (abi_function)hwcnt_create_counters,
	[ABI_CREATE_CQ] = (abi_function)hwcnt_create_cq,
	[ABI_CREATE_CQ_EX] = (abi_function)hwcnt_create_cq_ex,
	[ABI_CREATE_FLOW] = (abi_function)hwcnt_create_flow,
	[ABI_CREATE_QP] = (abi_function)hwcnt_create_qp,
	[ABI_CREATE_QP_EX] = (abi_function)hwcnt_create_qp_ex,
	[ABI_DEALLOC_PD] = (abi_function)hwcnt_dealloc_pd,
	[ABI_DEREG_MR] = (abi_function)hwcnt_dereg_mr,
	[ABI_DESTROY_COUNTERS] = (abi_function)hwcnt_destroy_counters,
	[ABI_DESTROY_CQ] = (abi_function)hwcnt_destroy_cq,
	[ABI_DESTROY_FLOW] = (abi_function)hwcnt_destroy_flow,
	[ABI_DESTROY_QP] = (abi_function)hwcnt_destroy_qp,
	[ABI_DETACH_MCAST] = (abi_function)hwcnt_detach_mcast,
	[ABI_FREE_CONTEXT] = (abi_function)close_context,
	[ABI_MODIFY_QP] = (abi_function)hwcnt_modify_qp,
	[ABI_POLL_CQ] = (abi_function)hwcnt_poll_cq,
	[ABI_POST_RECV] = (abi_function)hwcnt_post_recv,
	[ABI_POST_SEND] = (abi_function)hwcnt_post_send,
	[ABI_QUERY_CLOCK] = (abi_function)hwcnt_query_clock,
	[ABI_QUERY_DEVICE] = (abi_function)hwcnt_query_device,
	[ABI_QUERY_PORT] = (abi_function)hwcnt_query_port,
	[ABI_QUERY_QP] = (abi_function)hwcnt_query_qp,
	[ABI_READ_COUNTERS] = (abi_function)hwcnt_read_counters,
	[ABI_REG_MR] = (abi_function)hwcnt_reg_mr,
};

static void *open_context(struct ibv_device *device, int cmd_fd, void *argument)
{
	struct hwcnt_context *context;
	int error;

	context = to_context(
		abi_context_alloc(device, cmd_fd, sizeof(*context), HWCNT_DRIVER_ID, verbs));
	if (!context)
		return NULL;
	context->transport = ((struct hwcnt_device *)device)->transport;
	error = context->transport->open(&context->ibv, &context->session);
	if (error) {
		abi_context_free(&context->ibv);
		return fail_with(error);
	}
	pthread_mutex_init(&context->lock, NULL);
	context->regions.lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
	return abi_context_block(&context->ibv);
}

static struct abi_device *alloc_device(void *sysfs)
{
	struct hwcnt_device *device = calloc(1, sizeof(*device));

	if (!device)
		return NULL;
	device->transport = &hwcnt_ioctl_transport;
	return &device->abi;
}

static void free_device(struct abi_device *device)
{
	free(device);
}

static const struct abi_match matches[] = {
	{ .driver_id = HWCNT_DRIVER_ID, .kind = ABI_MATCH_DRIVER_ID },
	{},
};

static const struct abi_driver driver = {
	.name = "hwcnt",
	.oldest_kernel_abi = HWCNT_ABI_VERSION,
	.newest_kernel_abi = HWCNT_ABI_VERSION,
	.matches = matches,
	.open = open_context,
	.alloc_device = alloc_device,
	.free_device = free_device,
};

__attribute__((constructor)) static void register_driver(void)
{
	registered = abi_register(&driver);
}

bool hwcntdv_is_supported(struct ibv_device *device)
{
	return ((struct abi_device *)device)->driver == &driver;
}

struct ibv_device *hwcntdv_get_embedded_device(const struct hwcnt_transport *transport)
{
	static struct hwcnt_device device = {
		.abi.ibv = {
			.node_type = IBV_NODE_CA,
			.transport_type = IBV_TRANSPORT_IB,
			.name = "hwcnt0",
			/* Programs look for sysfs files below these, and must find none. */
			.dev_path = "/dev/null",
			.ibdev_path = "/dev/null",
		},
		.abi.driver = &driver,
		.abi.references = 1, /* so that it is never freed */
	};

	if (!registered)
		return fail_with(EPROTONOSUPPORT);
	device.transport = transport;
	device.abi.references++;
	return &device.abi.ibv;
}
