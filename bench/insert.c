// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_insert
 *
 * The cost of ibv_create_flow() and ibv_destroy_flow() on the first hwcnt device, for rules on a
 * 5-tuple with a counter set each. Each sample is a batch, and the batches pile up in one table.
 */
#include <err.h>
#include <stdio.h>

#include "flow_attr.h"
#include "timing.h"
#include "verbs_util.h"

#define BATCH 500

static struct batch {
	struct ibv_counters *counters[BATCH];
	struct ibv_flow *flows[BATCH];
} batches[TIMING_SAMPLES];

static void prepare(struct ibv_context *context, struct batch *batch, struct flow_attr *attrs)
{
	static unsigned int source;
	char text[128];

	for (size_t i = 0; i < BATCH; i++) {
		batch->counters[i] = traffic_counters_create(context);
		if (!batch->counters[i])
			err(1, "cannot create counters");
		snprintf(text, sizeof(text), "ipv4.src=%u,ipv4.dst=1,udp.src=2,udp.dst=3",
			 source++);
		if (flow_attr_parse(&attrs[i], text) ||
		    !flow_attr_add_count(&attrs[i], batch->counters[i]))
			errx(1, "cannot build the rule '%s'", text);
	}
}

static double insert_batch(struct ibv_qp *qp, struct batch *batch)
{
	static struct flow_attr attrs[BATCH];
	double start;

	prepare(qp->context, batch, attrs);
	start = timing_now_ns();
	for (size_t i = 0; i < BATCH; i++) {
		batch->flows[i] = ibv_create_flow(qp, &attrs[i].attr);
		if (!batch->flows[i])
			err(1, "ibv_create_flow");
	}
	return (timing_now_ns() - start) / BATCH;
}

static double remove_batch(struct batch *batch)
{
	double start = timing_now_ns();
	double elapsed;

	for (size_t i = 0; i < BATCH; i++)
		if (ibv_destroy_flow(batch->flows[i]))
			errx(1, "cannot destroy a flow");
	elapsed = timing_now_ns() - start;
	for (size_t i = 0; i < BATCH; i++)
		if (ibv_destroy_counters(batch->counters[i]))
			errx(1, "cannot destroy counters");
	return elapsed / BATCH;
}

int main(void)
{
	struct ibv_context *context = device_open(NULL);
	struct ibv_qp *qp = context ? raw_qp_create(context) : NULL;
	double samples[TIMING_SAMPLES];

	if (!qp)
		err(1, "cannot create a QP on a hwcnt device");

	for (size_t i = 0; i < TIMING_SAMPLES; i++)
		samples[i] = insert_batch(qp, &batches[i]);
	timing_print(timing_summarize(samples), "rule insertion, up to %d rules",
		     BATCH * TIMING_SAMPLES);
	for (size_t i = 0; i < TIMING_SAMPLES; i++)
		samples[i] = remove_batch(&batches[i]);
	timing_print(timing_summarize(samples), "rule removal");

	if (raw_qp_destroy(qp) || ibv_close_device(context))
		err(1, "cannot close the device");
	return 0;
}
