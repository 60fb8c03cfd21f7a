// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Random work on a model of a card, which knows what became of each request. The counts must lie
 * between what the completions have shown and what has succeeded.
 */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "private_recorder.h"
#include "random.h"
#include "records/figures.h"
#include "stub_provider.h"

#define RUNS 1500
#define STEPS 300
#define MAX_CHAIN 6
#define MAX_REQUESTS (STEPS * MAX_CHAIN)
#define MAX_SGES 3
#define DEPTH 12
#define COMPLETIONS 32

struct model_request {
	uint64_t wr_id;
	enum operation operation;
	uint32_t length;
	bool is_signalled;
	bool has_left; /* the send queue */
	bool has_succeeded;
	bool is_shown; /* to have succeeded */
	bool is_retired;
};

struct model_cq {
	struct ibv_wc entries[2 * MAX_REQUESTS];
	int requests[2 * MAX_REQUESTS]; /* or -1 for a receive */
	int head, tail;
};

static struct {
	/* What kind of card and program this is. */
	bool frees_at_poll;
	bool is_unordered;
	bool signals_all;
	bool has_unique_ids;
	uint32_t signal_one_in;

	struct ibv_qp *qp;
	struct model_request requests[MAX_REQUESTS];
	int posted, first; /* since the last reset */
	uint64_t receives[MAX_REQUESTS];
	int receives_posted, receives_used;
	bool has_failed;
	struct model_cq cqs[2];
	uint64_t next_id;

	struct tally received;
	uint64_t errors, flushed, full, refused;
} model;

static const struct {
	enum ibv_wr_opcode opcode;
	enum operation operation;
} opcodes[] = {
	{ IBV_WR_SEND, OPERATION_SEND },	{ IBV_WR_SEND_WITH_IMM, OPERATION_SEND },
	{ IBV_WR_RDMA_WRITE, OPERATION_WRITE }, { IBV_WR_RDMA_WRITE_WITH_IMM, OPERATION_WRITE },
	{ IBV_WR_RDMA_READ, OPERATION_READ },	{ IBV_WR_ATOMIC_FETCH_AND_ADD, OPERATION_ATOMIC },
};

#define OPCODES (sizeof(opcodes) / sizeof(*opcodes))

static void complete(struct ibv_cq *ibv, int request, struct ibv_wc wc)
{
	struct model_cq *cq = ibv->cq_context;

	wc.qp_num = model.qp->qp_num;
	/* As on a card, only some members are valid after an error. */
	if (wc.status != IBV_WC_SUCCESS)
		wc.opcode = random_below(2) ? IBV_WC_RECV : IBV_WC_SEND;
	cq->requests[cq->head] = request;
	cq->entries[cq->head++] = wc;
}

static void finish_request(int index, enum ibv_wc_status status)
{
	struct model_request *request = &model.requests[index];

	request->has_left = true;
	request->has_succeeded = status == IBV_WC_SUCCESS;
	if (request->is_signalled || !request->has_succeeded)
		complete(model.qp->send_cq, index,
			 (struct ibv_wc){ .wr_id = request->wr_id, .status = status });
}

static void finish_receive(enum ibv_wc_status status)
{
	complete(model.qp->recv_cq, -1,
		 (struct ibv_wc){ .wr_id = model.receives[model.receives_used++],
				  .status = status,
				  .opcode = IBV_WC_RECV,
				  .byte_len = random_below(5000) });
}

/* The two queues' flushes are mixed. */
static void flush(void)
{
	for (int i = model.first; i < model.posted; i++) {
		while (model.receives_used < model.receives_posted && random_below(2))
			finish_receive(IBV_WC_WR_FLUSH_ERR);
		if (!model.requests[i].has_left)
			finish_request(i, IBV_WC_WR_FLUSH_ERR);
	}
	while (model.receives_used < model.receives_posted)
		finish_receive(IBV_WC_WR_FLUSH_ERR);
}

static int used_places(void)
{
	int used = 0;

	for (int i = model.first; i < model.posted; i++)
		used += model.frees_at_poll ? !model.requests[i].is_retired :
					      !model.requests[i].has_left;
	return used;
}

static int accept_request(const struct ibv_send_wr *wr)
{
	struct model_request *request = &model.requests[model.posted];

	if (wr->num_sge > MAX_SGES)
		return EINVAL;
	if (used_places() >= DEPTH)
		return ENOMEM;
	*request = (struct model_request){
		.wr_id = wr->wr_id,
		.is_signalled = model.signals_all || wr->send_flags & IBV_SEND_SIGNALED,
	};
	for (size_t i = 0; i < OPCODES; i++)
		if (opcodes[i].opcode == wr->opcode)
			request->operation = opcodes[i].operation;
	for (int i = 0; i < wr->num_sge; i++)
		request->length += wr->sg_list[i].length;
	model.posted++;
	return 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	for (; wr; wr = wr->next) {
		int error = accept_request(wr);

		if (error) {
			model.full += error == ENOMEM;
			model.refused += error == EINVAL;
			*bad_wr = wr;
			return error;
		}
	}
	return 0;
}

static int post_receive(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	for (; wr; wr = wr->next) {
		if (model.receives_posted - model.receives_used >= DEPTH) {
			*bad_wr = wr;
			return ENOMEM;
		}
		model.receives[model.receives_posted++] = wr->wr_id;
	}
	return 0;
}

static void show(int index, enum ibv_wc_status status)
{
	bool is_sure = status == IBV_WC_SUCCESS || model.has_unique_ids;

	for (int i = model.is_unordered ? index : model.first; i <= index; i++) {
		model.requests[i].is_retired = true;
		model.requests[i].is_shown |= is_sure && model.requests[i].has_succeeded;
	}
}

static int poll_cq(struct ibv_cq *ibv, int entries, struct ibv_wc *wc)
{
	struct model_cq *cq = ibv->cq_context;
	int count = 0;

	for (; count < entries && cq->tail < cq->head; count++, cq->tail++) {
		enum ibv_wc_status status = cq->entries[cq->tail].status;

		wc[count] = cq->entries[cq->tail];
		model.flushed += status == IBV_WC_WR_FLUSH_ERR;
		model.errors += status != IBV_WC_WR_FLUSH_ERR && status != IBV_WC_SUCCESS;
		if (cq->requests[cq->tail] >= 0) {
			show(cq->requests[cq->tail], status);
		} else if (status == IBV_WC_SUCCESS) {
			model.received.messages++;
			model.received.bytes += wc[count].byte_len;
		}
	}
	return count;
}

static uint64_t choose_id(void)
{
	return model.has_unique_ids ? ++model.next_id : random_below(2);
}

static void post_requests(void)
{
	struct ibv_send_wr chain[MAX_CHAIN] = {}, *bad;
	struct ibv_sge sges[MAX_CHAIN][MAX_SGES] = {};
	uint32_t count = 1 + random_below(MAX_CHAIN);

	for (uint32_t i = 0; i < count; i++) {
		for (int j = 0; j < MAX_SGES; j++)
			sges[i][j].length = random_below(70000);
		chain[i].wr_id = choose_id();
		chain[i].next = i + 1 < count ? &chain[i + 1] : NULL;
		chain[i].sg_list = sges[i];
		chain[i].num_sge = random_below(40) ? (int)random_below(MAX_SGES + 1) : 100000;
		chain[i].opcode = opcodes[random_below(OPCODES)].opcode;
		if (model.signal_one_in && !random_below(model.signal_one_in))
			chain[i].send_flags = IBV_SEND_SIGNALED;
	}
	ibv_post_send(model.qp, chain, &bad);
}

static void post_receives(void)
{
	struct ibv_recv_wr second = { .wr_id = choose_id() }, *bad;
	struct ibv_recv_wr first = { .wr_id = choose_id(), .next = &second };

	ibv_post_recv(model.qp, &first, &bad);
}

static bool has_room(const struct ibv_cq *ibv)
{
	const struct model_cq *cq = ibv->cq_context;

	return cq->head - cq->tail < COMPLETIONS - 2 * DEPTH;
}

static void execute(void)
{
	static const enum ibv_wc_status errors[] = { IBV_WC_RETRY_EXC_ERR, IBV_WC_LOC_PROT_ERR,
						     IBV_WC_REM_ACCESS_ERR, IBV_WC_WR_FLUSH_ERR };

	for (int i = model.first; i < model.posted && has_room(model.qp->send_cq); i++) {
		if (model.requests[i].has_left || (model.is_unordered && random_below(2)))
			continue;
		model.has_failed = !model.is_unordered && !random_below(400);
		finish_request(i, model.has_failed ? errors[random_below(4)] : IBV_WC_SUCCESS);
		if (model.has_failed || !random_below(8))
			return;
	}
}

static void poll_some(struct ibv_cq *cq)
{
	struct ibv_wc wc[8];

	ibv_poll_cq(cq, (int)random_below(9), wc);
}

/* Cards take a QP's completions out of its CQs then. */
static void reset(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RESET };

	assert_int_equal(ibv_modify_qp(model.qp, &attr, IBV_QP_STATE), 0);
	model.first = model.posted;
	model.receives_used = model.receives_posted;
	model.has_failed = false;
	for (int i = 0; i < 2; i++)
		model.cqs[i].tail = model.cqs[i].head;
}

static void step(void)
{
	uint32_t choice = random_below(100);

	if (choice < 30 && has_room(model.qp->send_cq))
		post_requests();
	else if (choice < 38)
		post_receives();
	else if (choice < 60 && !model.has_failed)
		execute();
	else if (choice < 70 && !model.has_failed && model.receives_used < model.receives_posted)
		finish_receive(IBV_WC_SUCCESS);
	else if (choice < 99)
		poll_some(random_below(2) ? model.qp->send_cq : model.qp->recv_cq);
	else if (model.has_failed || !random_below(8))
		reset();
	if (model.has_failed)
		flush();
}

static void check_oldest(const struct qp_record *record)
{
	struct request oldest;
	int i = model.first;

	while (i < model.posted &&
	       (model.requests[i].is_retired || !model.requests[i].is_signalled))
		i++;
	assert_int_equal(queue_oldest(&record->send, &oldest), i < model.posted);
	if (i < model.posted)
		assert_int_equal(oldest.wr_id, model.requests[i].wr_id);
}

static void check(const struct qp_record *record, bool was_told)
{
	/* Requests that no completion follows count once so many others have been accepted. */
	bool may_count_early = !model.frees_at_poll && model.signal_one_in != 1 &&
			       model.signal_one_in != 3 && !model.signals_all;
	struct tally shown[OPERATIONS] = {}, succeeded[OPERATIONS] = {};
	uint64_t sends = 0;

	for (int i = 0; i < model.posted; i++) {
		const struct model_request *request = &model.requests[i];

		sends += request->operation == OPERATION_SEND;
		shown[request->operation].messages += request->is_shown;
		shown[request->operation].bytes += request->is_shown ? request->length : 0;
		succeeded[request->operation].messages += request->has_succeeded;
		succeeded[request->operation].bytes += request->has_succeeded ? request->length : 0;
	}
	for (int i = 0; i < OPERATION_RECEIVE; i++) {
		const struct tally *counted = &record->tallies[i];
		const struct tally *most =
			may_count_early || !model.has_unique_ids ? succeeded : shown;

		assert_in_range(counted->messages, shown[i].messages, most[i].messages);
		assert_in_range(counted->bytes, shown[i].bytes, most[i].bytes);
	}
	assert_memory_equal(&record->tallies[OPERATION_RECEIVE], &model.received,
			    sizeof(model.received));
	assert_int_equal(record->errors, model.errors);
	assert_int_equal(record->flushed, model.flushed);
	assert_int_equal(record->send.full, model.full);
	assert_int_equal(record->send.refused, model.refused);
	assert_int_equal(record->send.posted, model.posted);
	assert_int_equal(record->send.sends, sends);
	assert_int_equal(record->gaps | record->unmatched, 0);
	if (model.has_unique_ids && was_told && !may_count_early)
		check_oldest(record);
}

static void run(struct ibv_pd *pd)
{
	static const uint32_t signalling[] = { 0, 1, 3, 50 };
	struct ibv_qp_init_attr attr = { .cap = { DEPTH, DEPTH, MAX_SGES, 1, 0 } };
	const struct qp_record *record;
	bool is_told = random_below(2);

	memset(&model, 0, sizeof(model));
	model.frees_at_poll = random_below(2);
	model.is_unordered = !random_below(8);
	model.signals_all = model.is_unordered || !random_below(4);
	model.has_unique_ids = model.is_unordered || random_below(2);
	model.signal_one_in = signalling[random_below(4)];
	/* Only EFA is unordered, and the hooks know that it signals all. */
	is_told |= model.is_unordered;
	/* Nothing shows which of two requests with one wr_id has completed, if either could. */
	is_told |= model.signals_all && model.signal_one_in > 1 && !model.has_unique_ids;

	attr.qp_type = model.is_unordered ? IBV_QPT_DRIVER : IBV_QPT_RC;
	attr.sq_sig_all = model.signals_all;
	attr.send_cq = ibv_create_cq(pd->context, 1, &model.cqs[0], NULL, 0);
	attr.recv_cq = attr.send_cq;
	if (random_below(2))
		attr.recv_cq = ibv_create_cq(pd->context, COMPLETIONS, &model.cqs[1], NULL, 0);
	/* Each run's QP has the number, and mostly the address, of the one before. */
	stub_next_qp_number = 17;
	model.qp = ibv_create_qp(pd, &attr);
	record = count_qp(model.qp, is_told ? &attr : NULL);
	/* As ibv_resize_cq() does. */
	attr.send_cq->cqe = COMPLETIONS;

	for (int i = 0; i < STEPS; i++) {
		step();
		if (i % 10 == 9)
			check(record, is_told);
	}
	assert_int_equal(ibv_destroy_qp(model.qp), 0);
	if (attr.recv_cq != attr.send_cq)
		assert_int_equal(ibv_destroy_cq(attr.recv_cq), 0);
	assert_int_equal(ibv_destroy_cq(attr.send_cq), 0);
}

static void test_counts_follow_the_model(void **state)
{
	const struct abi_ops ops = { .poll_cq = poll_cq,
				     .post_recv = post_receive,
				     .post_send = post_send };
	struct ibv_context *context = stub_open(&ops);
	struct ibv_pd *pd = ibv_alloc_pd(context);

	random_seed();
	for (int i = 0; i < RUNS; i++)
		run(pd);
	assert_int_equal(ibv_dealloc_pd(pd), 0);
	assert_int_equal(ibv_close_device(context), 0);
}

static void test_each_latency_falls_in_its_bucket(void **state)
{
	for (int i = 0; i < 100000; i++) {
		uint64_t ticks =
			((uint64_t)random_bits() << 32 | random_bits()) >> (21 + random_below(43));
		unsigned int bucket = latency_bucket(ticks);

		assert_in_range(ticks, latency_bucket_start(bucket),
				latency_bucket_start(bucket + 1) - 1);
	}
	assert_int_equal(latency_bucket(UINT64_MAX), LATENCY_BUCKETS - 1);
	assert_int_equal(size_bucket(0), 0);
	assert_int_equal(size_bucket(4095), 12);
	assert_int_equal(size_bucket(4096), 13);
	assert_int_equal(size_bucket(UINT32_MAX), SIZE_BUCKETS - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_counts_follow_the_model),
		cmocka_unit_test(test_each_latency_falls_in_its_bucket),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
