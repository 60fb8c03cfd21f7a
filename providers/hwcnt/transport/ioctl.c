// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The transport to the kernel driver, through the uverbs ioctl. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "transport.h"

#define MAX_ATTRS 4

struct hwcnt_session {
	int fd;
	u32 cmdq;
};

union request {
	struct ib_uverbs_ioctl_hdr header;
	char room[sizeof(struct ib_uverbs_ioctl_hdr) + MAX_ATTRS * sizeof(struct ib_uverbs_attr)];
};

static void begin(union request *request, u16 object, u16 method)
{
	memset(request, 0, sizeof(*request));
	request->header.length = sizeof(request->header);
	request->header.object_id = object;
	request->header.method_id = method;
	request->header.driver_id = HWCNT_DRIVER_ID;
}

/* A handle has a @size of 0. */
static struct ib_uverbs_attr *add(union request *request, u16 id, u64 data, size_t size)
{
	struct ib_uverbs_attr *attr = &request->header.attrs[request->header.num_attrs++];

	request->header.length += sizeof(*attr);
	attr->attr_id = id;
	attr->len = size;
	attr->flags = UVERBS_ATTR_F_MANDATORY;
	attr->data = data;
	return attr;
}

static void add_input(union request *request, u16 id, const void *input, size_t size)
{
	u64 data = 0;

	if (size <= sizeof(data))
		memcpy(&data, input, size);
	else
		data = (uintptr_t)input;
	add(request, id, data, size);
}

static void add_output(union request *request, u16 id, void *output, size_t size)
{
	if (size)
		add(request, id, (uintptr_t)output, size);
}

static int submit(int fd, union request *request)
{
	return ioctl(fd, RDMA_VERBS_IOCTL, request) ? errno : 0;
}

/* Runs one of the commands that predate the ioctl. */
static int invoke(struct hwcnt_session *session, u64 command, const void *input, size_t input_size,
		  void *output, size_t output_size)
{
	union request request;

	begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE);
	add_input(&request, UVERBS_ATTR_WRITE_CMD, &command, sizeof(command));
	add_input(&request, UVERBS_ATTR_CORE_IN, input, input_size);
	add_output(&request, UVERBS_ATTR_CORE_OUT, output, output_size);
	return submit(session->fd, &request);
}

#define INVOKE(session, command, cmd, reply) \
	invoke(session, IB_USER_VERBS_CMD_##command, &(cmd), sizeof(cmd), &(reply), sizeof(reply))

static int open_session(struct ibv_context *context, struct hwcnt_session **session)
{
	struct ib_uverbs_attr *cmdq;
	union request request;
	int error;

	begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
	add_output(&request, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS, &context->num_comp_vectors,
		   sizeof(context->num_comp_vectors));
	error = submit(context->cmd_fd, &request);
	if (error)
		return error;

	begin(&request, HWCNT_OBJECT_CMDQ, HWCNT_METHOD_CMDQ_CREATE);
	cmdq = add(&request, HWCNT_ATTR_CMDQ_CREATE_HANDLE, 0, 0);
	error = submit(context->cmd_fd, &request);
	if (error)
		return error;

	*session = malloc(sizeof(**session));
	if (!*session)
		return ENOMEM;
	**session = (struct hwcnt_session){ .fd = context->cmd_fd, .cmdq = cmdq->data };
	return 0;
}

/* The kernel destroys the rest when the library closes the file. */
static void close_session(struct hwcnt_session *session)
{
	free(session);
}

static int execute(struct hwcnt_session *session, struct hwcnt_desc *chain, size_t length,
		   size_t reply_length, struct hwcnt_qp *qp)
{
	union request request;

	begin(&request, HWCNT_OBJECT_CMDQ, HWCNT_METHOD_CMDQ_EXEC);
	add(&request, HWCNT_ATTR_CMDQ_EXEC_HANDLE, session->cmdq, 0);
	add_input(&request, HWCNT_ATTR_CMDQ_EXEC_CHAIN, chain, length * sizeof(*chain));
	add_output(&request, HWCNT_ATTR_CMDQ_EXEC_REPLY, chain, reply_length * sizeof(*chain));
	if (qp)
		add(&request, HWCNT_ATTR_CMDQ_EXEC_QP, qp->ibv.handle, 0);
	return submit(session->fd, &request);
}

static int query_gid_slots(struct hwcnt_session *session, int *slots)
{
	struct ib_uverbs_query_port cmd = { .port_num = HWCNT_PORT };
	struct ib_uverbs_query_port_resp reply = {};
	int error = INVOKE(session, QUERY_PORT, cmd, reply);

	*slots = (int)reply.gid_tbl_len;
	return error;
}

static int map_arena(struct hwcnt_session *session, u32 number, void **arena)
{
	void *address = mmap(NULL, HWCNT_ARENA_SIZE, PROT_READ, MAP_SHARED, session->fd,
			     (off_t)number * HWCNT_ARENA_SIZE);

	if (address == MAP_FAILED)
		return errno;
	*arena = address;
	return 0;
}

static void unmap_arena(void *arena)
{
	munmap(arena, HWCNT_ARENA_SIZE);
}

static int map_ring(struct hwcnt_session *session, struct hwcnt_qp *qp, struct hwcnt_ring **ring)
{
	*ring = mmap(NULL, HWCNT_RING_HEADER_SIZE + qp->receives.ring_size, PROT_READ | PROT_WRITE,
		     MAP_SHARED, session->fd, (off_t)HWCNT_RING_OFFSET(qp->ibv.qp_num));
	return *ring == MAP_FAILED ? errno : 0;
}

static void unmap_ring(struct hwcnt_qp *qp)
{
	munmap(qp->receives.ring, HWCNT_RING_HEADER_SIZE + qp->receives.ring_size);
}

static int send_frames(struct hwcnt_session *session, struct hwcnt_qp *qp,
		       const struct hwcnt_send_piece *pieces, u32 count,
		       struct hwcnt_send_reply *reply)
{
	struct hwcnt_send_request list = { .pieces = (uintptr_t)pieces, .count = count };
	union request request;

	begin(&request, HWCNT_OBJECT_CMDQ, HWCNT_METHOD_CMDQ_SEND);
	add(&request, HWCNT_ATTR_CMDQ_SEND_QP, qp->ibv.handle, 0);
	add_input(&request, HWCNT_ATTR_CMDQ_SEND_REQUEST, &list, sizeof(list));
	add_output(&request, HWCNT_ATTR_CMDQ_SEND_REPLY, reply, sizeof(*reply));
	return submit(session->fd, &request);
}

static int arm_cq(struct hwcnt_session *session, struct hwcnt_cq *cq, bool solicited_only)
{
	struct ib_uverbs_req_notify_cq cmd = { .cq_handle = cq->ibv.handle,
					       .solicited_only = solicited_only };

	return invoke(session, IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, &cmd, sizeof(cmd), NULL, 0);
}

static int alloc_pd(struct hwcnt_session *session, struct hwcnt_pd *pd)
{
	struct ib_uverbs_alloc_pd cmd = {};
	struct ib_uverbs_alloc_pd_resp reply = {};
	int error = INVOKE(session, ALLOC_PD, cmd, reply);

	pd->ibv.handle = reply.pd_handle;
	return error;
}

static int dealloc_pd(struct hwcnt_session *session, struct hwcnt_pd *pd)
{
	struct ib_uverbs_dealloc_pd cmd = { .pd_handle = pd->ibv.handle };

	return invoke(session, IB_USER_VERBS_CMD_DEALLOC_PD, &cmd, sizeof(cmd), NULL, 0);
}

static int create_cq(struct hwcnt_session *session, struct hwcnt_cq *cq)
{
	struct ib_uverbs_create_cq cmd = {
		.user_handle = (uintptr_t)&cq->ibv,
		.cqe = cq->ibv.cqe,
		.comp_vector = cq->vector,
		.comp_channel = cq->ibv.channel ? cq->ibv.channel->fd : -1,
	};
	struct ib_uverbs_create_cq_resp reply = {};
	int error = INVOKE(session, CREATE_CQ, cmd, reply);

	cq->ibv.handle = reply.cq_handle;
	cq->ibv.cqe = reply.cqe;
	return error;
}

static int destroy_cq(struct hwcnt_session *session, struct hwcnt_cq *cq)
{
	struct ib_uverbs_destroy_cq cmd = { .cq_handle = cq->ibv.handle };
	struct ib_uverbs_destroy_cq_resp reply = {};
	int error = INVOKE(session, DESTROY_CQ, cmd, reply);

	if (error)
		return error;
	await_acks(&cq->ibv.mutex, &cq->ibv.cond, &cq->ibv.comp_events_completed,
		   reply.comp_events_reported);
	await_acks(&cq->ibv.mutex, &cq->ibv.cond, &cq->ibv.async_events_completed,
		   reply.async_events_reported);
	return 0;
}

static int create_qp(struct hwcnt_session *session, struct hwcnt_qp *qp)
{
	struct ib_uverbs_create_qp cmd = {
		.user_handle = (uintptr_t)&qp->ibv,
		.pd_handle = qp->ibv.pd->handle,
		.send_cq_handle = qp->ibv.send_cq->handle,
		.recv_cq_handle = qp->ibv.recv_cq->handle,
		.max_send_wr = qp->cap.max_send_wr,
		.max_recv_wr = qp->cap.max_recv_wr,
		.max_send_sge = qp->cap.max_send_sge,
		.max_recv_sge = qp->cap.max_recv_sge,
		.max_inline_data = qp->cap.max_inline_data,
		.sq_sig_all = qp->signal_all,
		.qp_type = qp->ibv.qp_type,
	};
	struct ib_uverbs_create_qp_resp reply = {};
	int error = INVOKE(session, CREATE_QP, cmd, reply);

	qp->ibv.handle = reply.qp_handle;
	qp->ibv.qp_num = reply.qpn;
	qp->cap = (struct ibv_qp_cap){
		.max_send_wr = reply.max_send_wr,
		.max_recv_wr = reply.max_recv_wr,
		.max_send_sge = reply.max_send_sge,
		.max_recv_sge = reply.max_recv_sge,
		.max_inline_data = reply.max_inline_data,
	};
	return error;
}

static int modify_qp(struct hwcnt_session *session, struct hwcnt_qp *qp, enum ibv_qp_state state,
		     int mask)
{
	struct ib_uverbs_modify_qp cmd = {
		.qp_handle = qp->ibv.handle,
		.attr_mask = mask,
		.qp_state = state,
		.port_num = HWCNT_PORT,
	};

	return invoke(session, IB_USER_VERBS_CMD_MODIFY_QP, &cmd, sizeof(cmd), NULL, 0);
}

static int query_qp(struct hwcnt_session *session, struct hwcnt_qp *qp, enum ibv_qp_state *state)
{
	struct ib_uverbs_query_qp cmd = { .qp_handle = qp->ibv.handle, .attr_mask = IBV_QP_STATE };
	struct ib_uverbs_query_qp_resp reply = {};
	int error = INVOKE(session, QUERY_QP, cmd, reply);

	*state = reply.qp_state;
	return error;
}

static int destroy_qp(struct hwcnt_session *session, struct hwcnt_qp *qp)
{
	struct ib_uverbs_destroy_qp cmd = { .qp_handle = qp->ibv.handle };
	struct ib_uverbs_destroy_qp_resp reply = {};
	int error = INVOKE(session, DESTROY_QP, cmd, reply);

	if (!error)
		await_acks(&qp->ibv.mutex, &qp->ibv.cond, &qp->ibv.events_completed,
			   reply.events_reported);
	return error;
}

const struct hwcnt_transport hwcnt_ioctl_transport = {
	.open = open_session,
	.close = close_session,
	.execute = execute,
	.query_gid_slots = query_gid_slots,
	.map_arena = map_arena,
	.unmap_arena = unmap_arena,
	.map_ring = map_ring,
	.unmap_ring = unmap_ring,
	.send = send_frames,
	.arm_cq = arm_cq,
	.alloc_pd = alloc_pd,
	.dealloc_pd = dealloc_pd,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy_qp = destroy_qp,
};
