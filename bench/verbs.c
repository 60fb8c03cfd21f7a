// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What counting adds to the verbs of a provider that does nothing. Run it under
 * "hwcnt stat --verbs", or with the argument "attached" for hwcntdv_attach_qp_counter().
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/hwcntdv.h>

#include "stub_provider.h"
#include "timing.h"

#define REPEATS 1000000
#define MANY_QPS 10000
#define MOST_ADDED_NS 20

/* On a cache line of its own. */
struct pending {
	_Alignas(128) struct ibv_wc wc;
	bool is_there;
};

struct load {
	struct ibv_qp *qps[MANY_QPS];
	size_t count;
	struct ibv_cq *cq;
	struct pending pending;
};

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct pending *pending = qp->qp_context;

	pending->wc.wr_id = wr->wr_id;
	pending->wc.qp_num = qp->qp_num;
	pending->is_there = wr->send_flags & IBV_SEND_SIGNALED;
	return 0;
}

static int poll_cq(struct ibv_cq *cq, int entries, struct ibv_wc *wc)
{
	struct pending *pending = cq->cq_context;

	if (!pending->is_there)
		return 0;
	pending->is_there = false;
	wc->wr_id = pending->wc.wr_id;
	wc->qp_num = pending->wc.qp_num;
	wc->status = IBV_WC_SUCCESS;
	wc->opcode = IBV_WC_RDMA_WRITE;
	return 1;
}

static struct load *make_load(struct ibv_context *context, size_t count, struct ibv_counters *set)
{
	struct load *load = aligned_alloc(_Alignof(struct load), sizeof(*load));
	struct ibv_qp_init_attr attr = { .cap = { 128, 128, 1, 1, 0 }, .qp_type = IBV_QPT_RC };
	struct ibv_pd *pd = ibv_alloc_pd(context);

	if (!load || !pd)
		err(EXIT_FAILURE, "no memory");
	memset(load, 0, sizeof(*load));
	load->count = count;
	load->cq = ibv_create_cq(context, 128, &load->pending, NULL, 0);
	attr.send_cq = attr.recv_cq = load->cq;
	attr.qp_context = &load->pending;
	for (size_t i = 0; i < count; i++) {
		load->qps[i] = ibv_create_qp(pd, &attr);
		if (!load->qps[i] ||
		    (set && hwcntdv_attach_qp_counter(set, load->qps[i], "write_messages", 0)))
			errx(EXIT_FAILURE, "cannot make a counted QP");
	}
	return load;
}

/* Returns the CPU time of one, in nanoseconds. */
static double post_and_poll(struct load *load)
{
	struct ibv_sge sge = { .length = 64 };
	struct ibv_send_wr wr = { .sg_list = &sge,
				  .num_sge = 1,
				  .opcode = IBV_WR_RDMA_WRITE,
				  .send_flags = IBV_SEND_SIGNALED };
	double start = timing_cpu_ns();
	struct ibv_send_wr *bad;
	struct ibv_wc wc;

	for (size_t next = 0; wr.wr_id < REPEATS; wr.wr_id++) {
		if (ibv_post_send(load->qps[next], &wr, &bad) || ibv_poll_cq(load->cq, 1, &wc) != 1)
			errx(EXIT_FAILURE, "a request did not complete");
		if (++next == load->count)
			next = 0;
	}
	return (timing_cpu_ns() - start) / REPEATS;
}

static void measure_added(const char *work, struct load *counted, struct load *bare, double most)
{
	double added[TIMING_SAMPLES];
	struct timing timing;

	for (int i = 0; i < TIMING_SAMPLES; i++)
		added[i] = post_and_poll(counted) - post_and_poll(bare);
	timing = timing_summarize(added);
	timing_print(timing, "added to %s", work);
	if (most > 0)
		timing_judge("  in nanoseconds", timing.median, most);
}

static atomic_bool is_measuring;

static void *keep_busy(void *load)
{
	while (is_measuring)
		post_and_poll(load);
	return NULL;
}

static void measure_beside_thread(struct load *counted, struct load *bare, struct load *others)
{
	pthread_t thread;

	is_measuring = true;
	if (pthread_create(&thread, NULL, keep_busy, others))
		errx(EXIT_FAILURE, "cannot start a thread");
	measure_added("the same, while a thread uses another QP", counted, bare, 0);
	is_measuring = false;
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const struct abi_ops ops = { .poll_cq = poll_cq, .post_send = post_send };
	struct ibv_context *context = stub_open(&ops), *unseen = stub_open_unseen(&ops);
	struct ibv_counters *set = argc > 1 ? hwcntdv_create_counters(context) : NULL;
	struct load *counted = make_load(context, 1, set), *bare = make_load(unseen, 1, NULL);

	if (context->ops.post_send == post_send)
		errx(EXIT_FAILURE, "nothing counts these calls");
	measure_added("a post and its completion", counted, bare, MOST_ADDED_NS);
	measure_beside_thread(counted, bare, make_load(context, 1, set));
	measure_added("the same, on 10,000 QPs in turn", make_load(context, MANY_QPS, set),
		      make_load(unseen, MANY_QPS, NULL), 0);
	if (set)
		measure_added("the same, on a QP that is not attached", make_load(context, 1, NULL),
			      bare, 0);
	return timing_status();
}
