// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Devices, and the opening and closing of their contexts. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <hwcnt/ioctl.h>

#include "rss.h"

struct hwcnt_device {
	struct abi_device abi;
	const struct hwcnt_transport *_Atomic transport;
};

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
	pthread_mutex_destroy(&context->cntr_lock);
	pthread_mutex_destroy(&context->rss_lock);
	pthread_mutex_destroy(&context->lock);
	abi_context_free(context->library, ibv);
}

static const struct abi_ops verbs = {
	.alloc_parent_domain = hwcnt_alloc_parent_domain,
	.alloc_pd = hwcnt_alloc_pd,
	.alloc_td = hwcnt_alloc_td,
	.arm_cq = hwcnt_arm_cq,
	.attach_comp_cntr = hwcnt_attach_comp_cntr,
	.attach_mcast = hwcnt_attach_mcast,
	.attach_point = hwcnt_attach_point,
	.create_ah = hwcnt_create_ah,
	.create_comp_cntr = hwcnt_create_comp_cntr,
	.create_counters = hwcnt_create_counters,
	.create_cq = hwcnt_create_cq,
	.create_cq_ex = hwcnt_create_cq_ex,
	.create_flow = hwcnt_create_flow,
	.create_qp = hwcnt_create_qp,
	.create_qp_ex = hwcnt_create_qp_ex,
	.create_rwq_ind_table = hwcnt_create_table,
	.create_srq = hwcnt_create_srq,
	.create_wq = hwcnt_create_wq,
	.dealloc_pd = hwcnt_dealloc_pd,
	.dealloc_td = hwcnt_dealloc_td,
	.dereg_mr = hwcnt_dereg_mr,
	.destroy_ah = hwcnt_destroy_ah,
	.destroy_comp_cntr = hwcnt_destroy_comp_cntr,
	.destroy_counters = hwcnt_destroy_counters,
	.destroy_cq = hwcnt_destroy_cq,
	.destroy_flow = hwcnt_destroy_flow,
	.destroy_qp = hwcnt_destroy_any_qp,
	.destroy_rwq_ind_table = hwcnt_destroy_table,
	.destroy_srq = hwcnt_destroy_srq,
	.destroy_wq = hwcnt_destroy_wq,
	.detach_mcast = hwcnt_detach_mcast,
	.free_context = close_context,
	.inc_comp_cntr = hwcnt_inc_comp_cntr,
	.inc_err_comp_cntr = hwcnt_inc_err_comp_cntr,
	.modify_qp = hwcnt_modify_qp,
	.modify_rate_limit = hwcnt_modify_rate_limit,
	.modify_srq = hwcnt_modify_srq,
	.modify_wq = hwcnt_modify_wq,
	.poll_cq = hwcnt_poll_cq,
	.post_recv = hwcnt_post_recv,
	.post_send = hwcnt_post_send,
	.post_srq_recv = hwcnt_post_srq_recv,
	.query_clock = hwcnt_query_clock,
	.query_comp_cntr_caps = hwcnt_query_comp_cntr_caps,
	.query_device = hwcnt_query_device,
	.query_port = hwcnt_query_port,
	.query_qp = hwcnt_query_qp,
	.query_srq = hwcnt_query_srq,
	.read_comp_cntr = hwcnt_read_comp_cntr,
	.read_counters = hwcnt_read_counters,
	.read_err_comp_cntr = hwcnt_read_err_comp_cntr,
	.reg_mr = hwcnt_reg_mr,
	.rereg_mr = hwcnt_rereg_mr,
	.resize_cq = hwcnt_resize_cq,
	.set_comp_cntr = hwcnt_set_comp_cntr,
	.set_err_comp_cntr = hwcnt_set_err_comp_cntr,
};

/* An upgrade replaces the provider at once, while the old module stays loaded. */
static int check_release(struct hwcnt_context *context)
{
	static atomic_flag has_warned = ATOMIC_FLAG_INIT;
	struct hwcnt_cmd_hw_ver module = {};
	int error = hwcnt_command(context, HWCNT_OP_QUERY_HW_VER, &module, sizeof(module),
				  sizeof(module), NULL);

	if (error)
		return error;
	if (module.major == HWCNT_VERSION_MAJOR && module.minor == HWCNT_VERSION_MINOR &&
	    module.patch == HWCNT_VERSION_PATCH)
		return 0;
	/* ibv_open_device() can give only an errno, and none says what to do. */
	if (!atomic_flag_test_and_set(&has_warned))
		fprintf(stderr,
			"hwcnt: the loaded module is release %u.%u.%u and the provider is %u.%u.%u; "
			"install the same release of both, and reload the module: "
			"modprobe -r hwcnt && hwcnt apply\n",
			module.major, module.minor, module.patch, HWCNT_VERSION_MAJOR,
			HWCNT_VERSION_MINOR, HWCNT_VERSION_PATCH);
	return EPROTONOSUPPORT;
}

static void *open_context(struct ibv_device *device, int cmd_fd, void *argument)
{
	/* Every libibverbs in the process lists the same embedded device. */
	const struct abi_library *library = abi_bind_caller(__builtin_return_address(0));
	struct hwcnt_context *context;
	int error;

	if (!library) {
		close(cmd_fd);
		return fail_with(EPROTONOSUPPORT);
	}
	context = to_context(abi_context_alloc(library, device, cmd_fd, sizeof(*context),
					       HWCNT_DRIVER_ID, &verbs));
	if (!context)
		return NULL;
	context->library = library;
	context->transport = ((struct hwcnt_device *)device)->transport;
	error = context->transport->open(&context->ibv, &context->session);
	if (error) {
		abi_context_free(library, &context->ibv);
		return fail_with(error);
	}
	pthread_mutex_init(&context->lock, NULL);
	pthread_mutex_init(&context->rss_lock, NULL);
	pthread_mutex_init(&context->cntr_lock, NULL);
	context->regions.lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
	error = check_release(context);
	if (!error)
		error = hwcnt_command(context, HWCNT_OP_QUERY_CAPS, &context->caps,
				      sizeof(context->caps), sizeof(context->caps), NULL);
	if (error) {
		close_context(&context->ibv);
		return fail_with(error);
	}
	return abi_context_block(library, &context->ibv);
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
	/* Any, or libibverbs would hide the device before check_release() can name the cure. */
	.oldest_kernel_abi = 1,
	.newest_kernel_abi = INT_MAX,
	.matches = matches,
	.open = open_context,
	.alloc_device = alloc_device,
	.free_device = free_device,
};

__attribute__((constructor)) static void register_driver(void)
{
	abi_register(&driver);
}

struct ibv_device *hwcntdv_get_embedded_device(const struct hwcnt_transport *transport,
					       void *library)
{
	static struct hwcnt_device device = {
		.abi.ibv = {
			.node_type = IBV_NODE_CA,
			.transport_type = IBV_TRANSPORT_IB,
		},
		.abi.driver = &driver,
		.abi.references = 1, /* so that it is never freed */
	};

	if (!abi_bind(library))
		return fail_with(EPROTONOSUPPORT);
	device.transport = transport;
	device.abi.references++;
	return &device.abi.ibv;
}
