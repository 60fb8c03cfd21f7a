// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posts work requests, and waits for completions and events. */
#include <poll.h>
#include <sched.h>
#include <time.h>

#include "pair.h"

static uint64_t last_id;

struct ibv_sge piece_of(const struct end *end, size_t offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)end->memory + offset, length, end->mr->lkey };
}

struct work *make_work(enum ibv_wr_opcode opcode, size_t local, size_t remote, uint32_t length)
{
	static struct work pool[128];
	struct work *work = &pool[++last_id % COUNT_OF(pool)];
	uint64_t address = (uintptr_t)responder.memory + remote;
	struct ibv_send_wr *wr = &work->wr;

	work->pieces[0] = piece_of(&requester, local, length);
	*wr = (struct ibv_send_wr){
		.wr_id = last_id,
		.sg_list = work->pieces,
		.num_sge = length != 0,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.imm_data = htobe32(0xabc00000 + last_id),
	};
	if (settings.type == IBV_QPT_UD) {
		wr->wr.ud.ah = requester.ah;
		wr->wr.ud.remote_qpn = responder.qp->qp_num;
		wr->wr.ud.remote_qkey = QKEY;
	} else if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr->wr.atomic.remote_addr = address;
		wr->wr.atomic.rkey = responder.mr->rkey;
		wr->wr.atomic.compare_add = 1;
	} else {
		wr->wr.rdma.remote_addr = address;
		wr->wr.rdma.rkey = responder.mr->rkey;
	}
	return work;
}

int try_post(struct work *work)
{
	struct ibv_send_wr *bad;

	return ibv_post_send(requester.qp, &work->wr, &bad);
}

uint64_t post(struct work *work)
{
	assert_int_equal(try_post(work), 0);
	return work->wr.wr_id;
}

uint64_t post_pieces(struct end *end, struct ibv_sge *pieces, int count)
{
	struct ibv_recv_wr wr = { .wr_id = ++last_id, .sg_list = pieces, .num_sge = count }, *bad;

	if (end->srq)
		assert_int_equal(ibv_post_srq_recv(end->srq, &wr, &bad), 0);
	else
		assert_int_equal(ibv_post_recv(end->qp, &wr, &bad), 0);
	return wr.wr_id;
}

static uint32_t header_size(void)
{
	return settings.type == IBV_QPT_UD ? GRH_SIZE : 0;
}

uint64_t post_receive(struct end *end, size_t offset, uint32_t length)
{
	struct ibv_sge piece = piece_of(end, offset - header_size(), length + header_size());

	return post_pieces(end, &piece, piece.length != 0);
}

void keep_waiting(int64_t *start_ms)
{
	struct timespec now;
	int64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (!*start_ms)
		*start_ms = now_ms;
	if (now_ms - *start_ms > DEADLINE_MS)
		fail_msg("waited in vain");
	sched_yield();
}

struct ibv_wc expect_completion(struct ibv_cq *cq, uint64_t id, enum ibv_wc_status status)
{
	const struct end *end = cq->cq_context;
	int64_t start_ms = 0;
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc)))
		keep_waiting(&start_ms);
	assert_int_equal(count, 1);
	assert_string_equal(ibv_wc_status_str(wc.status), ibv_wc_status_str(status));
	assert_int_equal(wc.wr_id, id);
	assert_int_equal(wc.qp_num, end->qp->qp_num);
	return wc;
}

struct ibv_wc expect_sent(uint64_t id)
{
	return expect_completion(requester.send_cq, id, IBV_WC_SUCCESS);
}

struct ibv_wc expect_received(uint64_t id, size_t from, size_t to, uint32_t length)
{
	struct ibv_wc wc = expect_completion(responder.receive_cq, id, IBV_WC_SUCCESS);

	assert_int_equal(wc.byte_len, header_size() + length);
	allow_change(&responder, to - header_size(), header_size());
	expect_copy(&responder, to, &requester, from, length);
	return wc;
}

void assert_empty(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	assert_int_equal(ibv_poll_cq(cq, 1, &wc), 0);
}

void exchange(size_t from, size_t to, uint32_t length)
{
	uint64_t receive = post_receive(&responder, to, length);
	struct ibv_wc wc = expect_sent(post(make_work(IBV_WR_SEND, from, 0, length)));

	assert_int_equal(wc.opcode, IBV_WC_SEND);
	wc = expect_received(receive, from, to, length);
	assert_int_equal(wc.opcode, IBV_WC_RECV);
	assert_false(wc.wc_flags & IBV_WC_WITH_IMM);
}

bool is_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) == 1;
}

struct ibv_async_event get_event(struct end *end, enum ibv_event_type type, const void *object)
{
	struct ibv_async_event event;

	assert_true(is_readable(end->context->async_fd, DEADLINE_MS));
	assert_int_equal(ibv_get_async_event(end->context, &event), 0);
	/* Or else the teardown would wait for it. */
	if (event.event_type != type || event.element.qp != object)
		ibv_ack_async_event(&event);
	assert_string_equal(ibv_event_type_str(event.event_type), ibv_event_type_str(type));
	assert_ptr_equal(event.element.qp, object);
	return event;
}

void expect_event(struct end *end, enum ibv_event_type type, const void *object)
{
	struct ibv_async_event event = get_event(end, type, object);

	ibv_ack_async_event(&event);
}
