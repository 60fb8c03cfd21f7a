// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Sends 3 messages of 10 bytes through a libibverbs that is loaded late. As a module it is a
 * plug-in for tests/embedded/load.c. With BY_HANDLE it is a program that takes each function from
 * the library of its argument with dlvsym(), as NCCL does.
 */
#include <dlfcn.h>
#include <err.h>

#include <infiniband/verbs.h>

#ifdef BY_HANDLE
static void *handle;
#define VERB(name) ((__typeof__(&(name)))dlvsym(handle, #name, "IBVERBS_1.1"))
#else
#define VERB(name) (name)
#endif

#define MESSAGES 3

const char *first_device(void);

static void *need(void *object)
{
	if (!object)
		err(1, "cannot use the device");
	return object;
}

static void connect_to_itself(struct ibv_qp *qp)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.ah_attr = { .grh.sgid_index = 1, .is_global = 1, .port_num = 1 },
	};

	if (VERB(ibv_query_gid)(qp->context, 1, 1, &attr.ah_attr.grh.dgid))
		err(1, "cannot get a GID");
	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		if (VERB(ibv_modify_qp)(qp, &attr, IBV_QP_STATE | masks[attr.qp_state]))
			errx(1, "cannot connect");
}

static void send_one(struct ibv_qp *qp)
{
	static const char message[10];
	struct ibv_sge piece = { (uintptr_t)message, sizeof(message), 0 };
	struct ibv_send_wr wr = { .sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad;
	struct ibv_wc completion;

	wr.send_flags = IBV_SEND_INLINE | IBV_SEND_SIGNALED;
	if (ibv_post_send(qp, &wr, &bad))
		errx(1, "cannot post");
	while (!ibv_poll_cq(qp->send_cq, 1, &completion))
		continue;
}

const char *first_device(void)
{
	struct ibv_device **list =
		(struct ibv_device **)need((void *)VERB(ibv_get_device_list)(NULL));
	struct ibv_context *context = need(VERB(ibv_open_device)(need(*list)));
	struct ibv_cq *cq = need(VERB(ibv_create_cq)(context, 4, NULL, NULL, 0));
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1, 16 }, .qp_type = IBV_QPT_UC
	};
	struct ibv_qp *qp = need(VERB(ibv_create_qp)(need(VERB(ibv_alloc_pd)(context)), &init));

	connect_to_itself(qp);
	for (int i = 0; i < MESSAGES; i++)
		send_one(qp);
	return (*list)->name;
}

#ifdef BY_HANDLE
int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		handle = need(dlopen(argv[i], RTLD_NOW));
		first_device();
	}
	return 0;
}
#endif
