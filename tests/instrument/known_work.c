// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: known_work [--in-program] FROM TO healthy|faulty|CASE...
 *
 * Does known work on any device, and prints what each QP must have counted, for compare_work.py.
 * FROM and TO are addresses of this host. --in-program also checks with ibv_read_counters().
 * The figures are written out, so that they share no arithmetic with the code under test.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counter_set.h"
#include "hwcnt_run.h"
#include "work.h"

#define GRH_SIZE 40
#define QKEY 0x1234
#define ACK_TIMEOUT_16_MS 12

static char **arguments;
/* Each case starts with these zeroed. */
static struct connection connection;
static struct end *const requester = &connection.requester;
static struct end *const responder = &connection.responder;
static struct chain chain = { .end = &connection.requester };

/* When this read of 1 byte has completed, the responder has executed all earlier requests. */
static void read_last(void)
{
	post(requester, IBV_WR_RDMA_READ, 1, SIGNALLED);
	await_successes(requester->send_cq, 1);
}

static void signalled(void)
{
	open_connection(&connection);
	post_receives(responder, 12);
	for (int i = 0; i < 10; i++) {
		post(requester, IBV_WR_SEND, 100 * i, SIGNALLED);
		post(requester, IBV_WR_RDMA_WRITE, 5000, SIGNALLED);
		post(requester, IBV_WR_RDMA_READ, 3001, SIGNALLED);
		await_successes(requester->send_cq, 3);
	}
	CHECK(await_successes(responder->receive_cq, 10) == 4500);
	expect(requester, "type=RC outstanding=0 send_messages=10 send_bytes=4500 "
			  "write_messages=10 write_bytes=50000 read_messages=10 read_bytes=30010");
	expect(responder, "receive_messages=10 receive_bytes=4500");
	close_connection(&connection);
}

/* Several times round the queue, with one wr_id for all. */
static void unsignalled(void)
{
	open_connection(&connection);
	for (int i = 1; i <= 300; i++) {
		unsigned int flags = i % 20 ? UNSIGNALLED : SIGNALLED;

		add_request(&chain, IBV_WR_RDMA_WRITE, i, flags)->wr_id = 0;
		post_chain(&chain);
		if (flags)
			await_successes(requester->send_cq, 1);
	}
	/* This one arrives, but no completion tells the requester. */
	post_receives(responder, 2);
	post(requester, IBV_WR_SEND, 7, UNSIGNALLED);
	await_successes(responder->receive_cq, 1);
	expect(requester, "write_messages=300 write_bytes=45150");
	expect(responder, "receive_messages=1 receive_bytes=7");
	close_connection(&connection);
}

static void chained(void)
{
	open_connection(&connection);
	post_receives(responder, 9);
	for (int i = 0; i < 8; i++) {
		add_request(&chain, IBV_WR_SEND, 10, UNSIGNALLED);
		add_request(&chain, IBV_WR_RDMA_READ, 200, UNSIGNALLED);
		add_request(&chain, IBV_WR_RDMA_WRITE, 3000, i % 4 == 3 ? SIGNALLED : UNSIGNALLED);
	}
	post_chain(&chain);
	await_successes(requester->send_cq, 2);
	await_successes(responder->receive_cq, 8);
	expect(requester, "outstanding=0 send_messages=8 send_bytes=80 read_messages=8 "
			  "read_bytes=1600 write_messages=8 write_bytes=24000");
	expect(responder, "receive_messages=8 receive_bytes=80");
	close_connection(&connection);
}

static void signals_all(void)
{
	requester->signals_all = true;
	open_connection(&connection);
	for (int i = 0; i < 6; i++)
		add_request(&chain, IBV_WR_RDMA_WRITE, 11, i == 3 ? SIGNALLED : UNSIGNALLED);
	post_chain(&chain);
	await_successes(requester->send_cq, 6);
	expect(requester, "outstanding=0 write_messages=6 write_bytes=66");
	close_connection(&connection);
}

static void pieces(void)
{
	open_connection(&connection);
	post_receives(responder, 3);
	add_request(&chain, IBV_WR_SEND, 1, UNSIGNALLED);
	add_piece(&chain, 20);
	add_piece(&chain, 3000);
	add_request(&chain, IBV_WR_SEND, 8, IBV_SEND_INLINE);
	add_piece(&chain, 16);
	add_request(&chain, IBV_WR_RDMA_WRITE, MAX_INLINE, IBV_SEND_INLINE);
	add_request(&chain, IBV_WR_RDMA_WRITE, 700, SIGNALLED);
	add_piece(&chain, 300);
	post_chain(&chain);
	await_successes(requester->send_cq, 1);
	CHECK(await_successes(responder->receive_cq, 2) == 3045);
	expect(requester, "send_messages=2 send_bytes=3045 write_messages=2 write_bytes=1048");
	expect(responder, "receive_messages=2 receive_bytes=3045");
	close_connection(&connection);
}

static void immediates_and_atomics(void)
{
	if (is_iwarp()) {
		skip("iWARP has neither");
		return;
	}
	open_connection(&connection);
	post_receives(responder, 3);
	add_request(&chain, IBV_WR_SEND_WITH_IMM, 30, UNSIGNALLED);
	add_request(&chain, IBV_WR_RDMA_WRITE_WITH_IMM, 500, UNSIGNALLED);
	add_request(&chain, IBV_WR_ATOMIC_FETCH_AND_ADD, 8, UNSIGNALLED);
	add_request(&chain, IBV_WR_ATOMIC_CMP_AND_SWP, 8, SIGNALLED);
	post_chain(&chain);
	await_successes(requester->send_cq, 1);
	CHECK(await_successes(responder->receive_cq, 2) == 530);
	expect(requester, "send_messages=1 send_bytes=30 write_messages=1 write_bytes=500 "
			  "atomic_messages=2");
	expect(responder, "receive_messages=2 receive_bytes=530");
	close_connection(&connection);
}

/* Two QPs share an SRQ and a CQ. */
static void shared_receives(void)
{
	struct ibv_srq_init_attr attr = { .attr = { .max_wr = QUEUE_DEPTH, .max_sge = 1 } };
	struct connection second;

	responder->srq = ibv_create_srq(responder_memory.pd, &attr);
	CHECK(responder->srq);
	responder->receive_cq = create_cq(&responder_memory);
	second = connection;
	open_connection(&connection);
	open_connection(&second);
	post_receives(responder, 20);
	for (int i = 1; i <= 5; i++) {
		post(requester, IBV_WR_SEND, 100, SIGNALLED);
		post(&second.requester, IBV_WR_SEND, 7, UNSIGNALLED);
		post(&second.requester, IBV_WR_SEND, 2000, SIGNALLED);
	}
	await_successes(requester->send_cq, 5);
	await_successes(second.requester.send_cq, 5);
	await_successes(responder->receive_cq, 15);
	expect(requester, "send_messages=5 send_bytes=500");
	expect(responder, "receive_messages=5 receive_bytes=500");
	expect(&second.requester, "send_messages=10 send_bytes=10035");
	expect(&second.responder, "receive_messages=10 receive_bytes=10035");
	close_connection(&connection);
	close_connection(&second);
	CHECK(!ibv_destroy_srq(responder->srq) && !ibv_destroy_cq(responder->receive_cq));
}

static void set_piece(struct ibv_qp_ex *qp, uint32_t length)
{
	struct ibv_sge piece = piece_of(requester, length);

	ibv_wr_set_sge(qp, piece.lkey, piece.addr, piece.length);
}

static void build_batch(struct ibv_qp_ex *qp)
{
	/* Soft-RoCE takes the first piece's length for each. */
	struct ibv_sge list[] = { piece_of(requester, 60), piece_of(requester, 60) };
	uint64_t target = (uintptr_t)responder_memory.mr->addr;
	uint32_t rkey = responder_memory.mr->rkey;

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_INLINE;
	ibv_wr_send(qp);
	ibv_wr_set_inline_data(qp, list, 9);
	qp->wr_flags = UNSIGNALLED;
	ibv_wr_send(qp);
	ibv_wr_set_sge_list(qp, 2, list);
	ibv_wr_rdma_write(qp, rkey, target);
	set_piece(qp, 4000);
	ibv_wr_atomic_fetch_add(qp, rkey, target, 1);
	set_piece(qp, 8);
	qp->wr_id++;
	qp->wr_flags = SIGNALLED;
	ibv_wr_rdma_read(qp, rkey, target);
	set_piece(qp, 50);
}

/* One QP takes ibv_wr_*() and ibv_post_send() in turn. */
static void built_requests(void)
{
	struct ibv_qp_ex *qp;

	if (is_iwarp()) {
		skip("Soft-iWARP has no extended QPs");
		return;
	}
	requester->send_ops = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_WRITE |
			      IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;
	open_connection(&connection);
	qp = ibv_qp_to_qp_ex(requester->qp);
	post_receives(responder, 7);
	for (int i = 0; i < 3; i++) {
		build_batch(qp);
		ibv_wr_abort(qp);
		post(requester, IBV_WR_RDMA_WRITE, 1, UNSIGNALLED);
		build_batch(qp);
		CHECK(!ibv_wr_complete(qp));
		await_successes(requester->send_cq, 1);
	}
	CHECK(await_successes(responder->receive_cq, 6) == 387);
	expect(requester, "outstanding=0 send_messages=6 send_bytes=387 write_messages=6 "
			  "write_bytes=12003 atomic_messages=3 read_messages=3 read_bytes=150");
	expect(responder, "receive_messages=6 receive_bytes=387");
	close_connection(&connection);
}

static struct ibv_cq_ex *create_extended_cq(const struct memory *memory, uint64_t fields)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = QUEUE_DEPTH, .wc_flags = fields };
	struct ibv_cq_ex *cq = ibv_create_cq_ex(memory->pd->context, &attr);

	CHECK(cq);
	return cq;
}

/* Soft-RoCE's provider loses its place if ibv_next_poll() finds nothing, so all must be there. */
static void poll_batch(struct ibv_cq_ex *cq, int count)
{
	struct ibv_poll_cq_attr attr = {};
	int error;

	while ((error = ibv_start_poll(cq, &attr)) == ENOENT)
		usleep(100);
	CHECK(!error && cq->status == IBV_WC_SUCCESS);
	while (--count)
		CHECK(!ibv_next_poll(cq) && cq->status == IBV_WC_SUCCESS);
	ibv_end_poll(cq);
}

static void use_extended_cqs(uint64_t fields)
{
	struct ibv_cq_ex *sent, *received;

	if (is_iwarp()) {
		skip("Soft-iWARP has no extended CQs");
		return;
	}
	sent = create_extended_cq(&requester_memory, fields);
	received = create_extended_cq(&responder_memory, fields);
	requester->send_cq = ibv_cq_ex_to_cq(sent);
	responder->receive_cq = ibv_cq_ex_to_cq(received);
	open_connection(&connection);
	post_receives(responder, 7);
	for (int i = 1; i <= 6; i++)
		post(requester, IBV_WR_SEND, 10 * i, i % 2 ? UNSIGNALLED : SIGNALLED);
	for (int i = 0; i < 3; i++)
		poll_batch(sent, 1);
	/* An extended CQ can be polled in the old way too. */
	read_last();
	poll_batch(received, 4);
	poll_batch(received, 2);
	expect(requester, "send_messages=6 send_bytes=210 read_messages=1 read_bytes=1");
	expect(responder, "receive_messages=6 receive_bytes=210");
	close_connection(&connection);
	CHECK(!ibv_destroy_cq(requester->send_cq) && !ibv_destroy_cq(responder->receive_cq));
}

static void extended_cqs(void)
{
	use_extended_cqs(IBV_WC_EX_WITH_QP_NUM | IBV_WC_EX_WITH_BYTE_LEN);
}

static void bare_extended_cqs(void)
{
	if (counts_in_program)
		skip("a counter set refuses a QP whose completions have no number");
	else
		use_extended_cqs(0);
}

/* What a reset drops must not count when a later request completes. */
static void reset(void)
{
	if (is_iwarp()) {
		skip("an iWARP connection ends with its QP's state");
		return;
	}
	open_connection(&connection);
	post_receives(responder, 5);
	post(requester, IBV_WR_SEND, 1, SIGNALLED);
	await_successes(requester->send_cq, 1);
	post(requester, IBV_WR_SEND, 20, UNSIGNALLED);
	await_successes(responder->receive_cq, 2);

	reset_connection(&connection);
	post_receives(responder, 2);
	post(requester, IBV_WR_SEND, 300, SIGNALLED);
	await_successes(requester->send_cq, 1);
	await_successes(responder->receive_cq, 1);
	expect(requester, "outstanding=0 send_messages=2 send_bytes=301");
	expect(responder, "receive_messages=3 receive_bytes=321");
	close_connection(&connection);
}

/* Software devices leave the flushes of a destroyed QP in its CQ. */
static void skip_to_success(struct ibv_cq *cq)
{
	enum ibv_wc_status status;

	do
		status = await_completion(cq).status;
	while (status == IBV_WC_WR_FLUSH_ERR);
	CHECK(status == IBV_WC_SUCCESS);
}

/* The embedded device comes back to a number only after 16 million others. */
static void reuse_last_numbers(void)
{
	struct run *run = run_get();

	if (run)
		run->qps_numbered -= 2;
}

/* On the same CQs. They get the same numbers too, except on Soft-RoCE. */
static void successive_qps(void)
{
	const struct connection shared = {
		.requester.send_cq = create_cq(&requester_memory),
		.responder.receive_cq = create_cq(&responder_memory),
	};

	for (int i = 1; i <= 4; i++) {
		connection = shared;
		open_connection(&connection);
		post_receives(responder, 4);
		post(requester, IBV_WR_RDMA_WRITE, 1000, UNSIGNALLED);
		post(requester, IBV_WR_SEND, i, SIGNALLED);
		skip_to_success(requester->send_cq);
		skip_to_success(responder->receive_cq);
		/* The next QP's completion must not count this one. */
		post(requester, IBV_WR_SEND, 50, UNSIGNALLED);
		await_successes(responder->receive_cq, 1);
		expect(requester, "write_messages=1 write_bytes=1000 send_messages=1 send_bytes=%d",
		       i);
		expect(responder, "receive_messages=2 receive_bytes=%d", 50 + i);
		close_connection(&connection);
		reuse_last_numbers();
	}
	CHECK(!ibv_destroy_cq(requester->send_cq) && !ibv_destroy_cq(responder->receive_cq));
}

static void open_datagram_end(struct end *end, const struct memory *memory, struct end *peer)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = QKEY };
	struct ibv_qp_init_attr_ex description;

	*end = (struct end){ .memory = memory, .peer = peer };
	description = describe_qp(end, IBV_QPT_UD);
	end->qp = ibv_create_qp_ex(memory->pd->context, &description);
	CHECK(end->qp);
	end->counters = attach_counters(end->qp);
	CHECK(!ibv_modify_qp(end->qp, &attr,
			     IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
	attr.qp_state = IBV_QPS_RTR;
	CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE));
	attr.qp_state = IBV_QPS_RTS;
	CHECK(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN));
}

/* From the requester's device to itself, by the GID that the open connection uses. */
static struct ibv_ah_attr find_own_path(void)
{
	struct ibv_qp_init_attr unused;
	struct ibv_qp_attr attr;

	CHECK(!ibv_query_qp(requester->qp, &attr, IBV_QP_AV, &unused));
	CHECK(!ibv_query_gid(requester->qp->context, 1, attr.ah_attr.grh.sgid_index,
			     &attr.ah_attr.grh.dgid));
	return attr.ah_attr;
}

/* On a context of its own, which is all that a forked child can use. */
static void exchange_datagrams(struct ibv_device *device, struct ibv_ah_attr *path)
{
	struct ibv_context *context = ibv_open_device(device);
	struct memory memory;
	struct ibv_ah *ah;

	CHECK(context);
	memory = register_memory(context);
	ah = ibv_create_ah(memory.pd, path);
	CHECK(ah);
	open_datagram_end(requester, &memory, responder);
	open_datagram_end(responder, &memory, requester);
	post_receives(responder, 5);
	for (int i = 0; i < 4; i++) {
		struct ibv_send_wr *wr =
			add_request(&chain, IBV_WR_SEND, 100 * i, i == 3 ? SIGNALLED : UNSIGNALLED);

		wr->wr.ud.ah = ah;
		wr->wr.ud.remote_qpn = responder->qp->qp_num;
		wr->wr.ud.remote_qkey = QKEY;
	}
	post_chain(&chain);
	await_successes(requester->send_cq, 1);
	CHECK(await_successes(responder->receive_cq, 4) == 600 + 4 * GRH_SIZE);
	expect(requester, "type=UD send_messages=4 send_bytes=600");
	expect(responder, "type=UD receive_messages=4 receive_bytes=600");
	CHECK(!ibv_destroy_qp(requester->qp) && !ibv_destroy_qp(responder->qp));
	release_end(requester);
	release_end(responder);
	CHECK(!ibv_destroy_ah(ah));
	release_memory(&memory);
	CHECK(!ibv_close_device(context));
}

static void datagrams(void)
{
	struct ibv_ah_attr path;

	if (is_iwarp()) {
		skip("iWARP has no UD");
		return;
	}
	open_connection(&connection);
	path = find_own_path();
	close_connection(&connection);
	exchange_datagrams(requester_memory.pd->context->device, &path);
}

static void run_child(void (*work)(void))
{
	pid_t child = fork();
	int status;

	CHECK(child >= 0);
	if (!child) {
		work();
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static struct ibv_ah_attr inherited_path;

static void use_own_qps(void)
{
	exchange_datagrams(requester_memory.pd->context->device, &inherited_path);
}

static void execute_another_case(void)
{
	execl("/proc/self/exe", "known_work", arguments[1], arguments[2], "chained", NULL);
	err(1, "exec");
}

/* The children inherit requests that are outstanding, and only the parent may count those. */
static void forks(void)
{
	open_connection(&connection);
	post(requester, IBV_WR_RDMA_WRITE, 10, UNSIGNALLED);
	read_last();
	post(requester, IBV_WR_RDMA_WRITE, 200, UNSIGNALLED);
	if (!is_iwarp()) {
		inherited_path = find_own_path();
		run_child(use_own_qps);
	}
	run_child(execute_another_case);
	read_last();
	expect(requester,
	       "outstanding=0 write_messages=2 write_bytes=210 read_messages=2 read_bytes=2");
	close_connection(&connection);
}

/* The requests before the bad one are posted, and those after it are not. */
static void refused_post(void)
{
	open_connection(&connection);
	add_request(&chain, IBV_WR_RDMA_WRITE, 1, UNSIGNALLED);
	add_request(&chain, IBV_WR_RDMA_WRITE, 20, UNSIGNALLED);
	add_request(&chain, IBV_WR_RDMA_WRITE, BUFFER_SIZE, IBV_SEND_INLINE);
	add_request(&chain, IBV_WR_RDMA_WRITE, 300, UNSIGNALLED);
	CHECK(try_chain(&chain) == 2);
	read_last();
	expect(requester,
	       "outstanding=0 write_messages=2 write_bytes=21 read_messages=1 read_bytes=1");
	close_connection(&connection);
}

static void full_queue(void)
{
	const size_t offered = sizeof(chain.requests) / sizeof(chain.requests[0]);
	size_t accepted;

	open_connection(&connection);
	for (size_t i = 0; i < offered; i++)
		add_request(&chain, IBV_WR_RDMA_WRITE, 10, i % 8 == 7 ? SIGNALLED : UNSIGNALLED);
	accepted = try_chain(&chain);
	CHECK(accepted >= QUEUE_DEPTH && accepted < offered);
	await_successes(requester->send_cq, accepted / 8);
	read_last();
	expect(requester,
	       "outstanding=0 write_messages=%zu write_bytes=%zu read_messages=1 read_bytes=1",
	       accepted, 10 * accepted);
	close_connection(&connection);
}

static void move_qp(struct ibv_qp *qp, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state };

	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
}

/* The unsignalled requests before the failed one have succeeded. */
static void failed_request(void)
{
	struct ibv_send_wr *bad;
	struct ibv_wc wc;

	open_connection(&connection);
	add_request(&chain, IBV_WR_RDMA_WRITE, 1, UNSIGNALLED);
	add_request(&chain, IBV_WR_RDMA_WRITE, 20, UNSIGNALLED);
	bad = add_request(&chain, IBV_WR_RDMA_WRITE, 300, UNSIGNALLED);
	/* On iWARP a write completes before its target has checked it. */
	if (is_iwarp())
		bad->sg_list->lkey ^= 0x10000;
	else
		bad->wr.rdma.rkey ^= 0x10000;
	add_request(&chain, IBV_WR_RDMA_WRITE, 4000, UNSIGNALLED);
	add_request(&chain, IBV_WR_RDMA_READ, 5000, SIGNALLED);
	post_chain(&chain);

	wc = await_completion(requester->send_cq);
	CHECK(wc.wr_id == bad->wr_id && wc.status && wc.status != IBV_WC_WR_FLUSH_ERR);
	/* Soft-iWARP flushes only when it is told to. */
	if (is_iwarp())
		move_qp(requester->qp, IBV_QPS_ERR);
	await_flushes(requester->send_cq, 2);
	expect(requester,
	       "outstanding=0 write_messages=2 write_bytes=21 errors=1 flushed=2 "
	       "first_error.status=%d",
	       wc.status);
	close_connection(&connection);
}

static void dead_peer(void)
{
	if (is_iwarp()) {
		skip("TCP tells an iWARP QP that its peer has gone");
		return;
	}
	requester->ack_timeout = ACK_TIMEOUT_16_MS;
	open_connection(&connection);
	move_qp(responder->qp, IBV_QPS_RESET);
	add_request(&chain, IBV_WR_RDMA_WRITE, 10, UNSIGNALLED);
	add_request(&chain, IBV_WR_RDMA_WRITE, 20, SIGNALLED);
	post_chain(&chain);
	CHECK(await_completion(requester->send_cq).status == IBV_WC_RETRY_EXC_ERR);
	await_flushes(requester->send_cq, 1);
	expect(requester, "errors=1 flushed=1 first_error.status=%d", IBV_WC_RETRY_EXC_ERR);
	close_connection(&connection);
}

static void killed(void)
{
	open_connection(&connection);
	post(requester, IBV_WR_RDMA_WRITE, 123, UNSIGNALLED);
	read_last();
	post(requester, IBV_WR_RDMA_WRITE, 1, SIGNALLED);
	expect(requester,
	       "outstanding=1 write_messages=1 write_bytes=123 read_messages=1 read_bytes=1");
	raise(SIGKILL);
}

#define CASE(group, function)              \
	{                                  \
		group, #function, function \
	}

static const struct {
	const char *group;
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE("healthy", signalled),
	CASE("healthy", unsignalled),
	CASE("healthy", chained),
	CASE("healthy", signals_all),
	CASE("healthy", pieces),
	CASE("healthy", immediates_and_atomics),
	CASE("healthy", shared_receives),
	CASE("healthy", built_requests),
	CASE("healthy", extended_cqs),
	CASE("healthy", bare_extended_cqs),
	CASE("healthy", reset),
	CASE("healthy", successive_qps),
	CASE("healthy", datagrams),
	CASE("healthy", forks),
	CASE("faulty", failed_request),
	CASE("faulty", refused_post),
	CASE("faulty", full_queue),
	CASE("", dead_peer),
	CASE("", killed),
};

static void run_cases(const char *name)
{
	bool is_known = false;

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (strcmp(name, cases[i].group) != 0 && strcmp(name, cases[i].name) != 0)
			continue;
		is_known = true;
		current_case = cases[i].name;
		connection = (struct connection){};
		cases[i].run();
	}
	if (!is_known)
		errx(2, "there is no case %s", name);
}

int main(int argc, char **argv)
{
	counts_in_program = argc > 1 && !strcmp(argv[1], "--in-program");
	if (counts_in_program) {
		argc--;
		argv++;
	}
	if (argc < 4)
		errx(2, "usage: known_work [--in-program] FROM TO healthy|faulty|CASE...");
	arguments = argv;
	start_listening(argv[1], argv[2]);
	for (int i = 3; i < argc; i++)
		run_cases(argv[i]);
	stop_listening();
	return 0;
}
