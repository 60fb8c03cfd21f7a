// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <stdlib.h>

#include "common/output.h"
#include "incast.h"

#define SAMPLES_PER_POINT 500
#define SAMPLES (INCAST_POINTS * SAMPLES_PER_POINT)

struct sender {
	struct hwcnt_limiter limiter;
	double due_ns;
	u64 next_cnp_ns; /* at the receiver */
};

struct entry {
	double due_ns;
	size_t flow;
};

struct fifo {
	struct entry *entries;
	size_t room;
	size_t head;
	size_t count;
};

struct run {
	const struct incast *incast;
	struct incast_result *result;
	struct hwcnt_dcqcn_settings settings;
	struct sender senders[INCAST_MAX_FLOWS];
	struct fifo packets;
	struct fifo cnps;
	double packet_ns;
	double now_ns;
	double link_free_ns;
	size_t samples;
	size_t *histogram; /* of the second half's samples, by packets in the queue */
	struct drand48_data random;
};

static struct fifo fifo_create(size_t room)
{
	return (struct fifo){ must(calloc(room, sizeof(struct entry))), room, 0, 0 };
}

static void fifo_push(struct fifo *fifo, double due_ns, size_t flow)
{
	size_t tail = fifo->head + fifo->count++;

	fifo->entries[tail < fifo->room ? tail : tail - fifo->room] =
		(struct entry){ due_ns, flow };
}

static double fifo_due_ns(const struct fifo *fifo)
{
	return fifo->count ? fifo->entries[fifo->head].due_ns : INFINITY;
}

static size_t fifo_pop(struct fifo *fifo)
{
	size_t flow = fifo->entries[fifo->head].flow;

	if (++fifo->head == fifo->room)
		fifo->head = 0;
	fifo->count--;
	return flow;
}

static double queue_bytes(const struct run *run)
{
	return (double)run->packets.count * run->incast->packet_bytes;
}

static double point_ns(const struct run *run)
{
	return (double)run->incast->duration_ns / INCAST_POINTS;
}

static size_t current_point(const struct run *run)
{
	return (size_t)fmin(run->now_ns / point_ns(run), INCAST_POINTS - 1);
}

static void trace_queue_peak(const struct run *run, size_t point)
{
	double *peak = &run->result->trace_queue_peak_bytes[point];

	if (queue_bytes(run) > *peak)
		*peak = queue_bytes(run);
}

static void send_packet(struct run *run, struct sender *sender)
{
	hwcnt_limiter_send(&sender->limiter, &run->settings, (u64)run->now_ns, (u64)run->now_ns,
			   run->incast->packet_bytes);
	sender->due_ns = fmax((double)sender->limiter.free_ns, run->now_ns + run->packet_ns);
	run->link_free_ns = fmax(run->link_free_ns, run->now_ns) + run->packet_ns;
	fifo_push(&run->packets, run->link_free_ns, sender - run->senders);
	trace_queue_peak(run, current_point(run));
	if (queue_bytes(run) > (double)run->result->queue_peak_bytes)
		run->result->queue_peak_bytes = (uint64_t)queue_bytes(run);
}

static bool is_marked(struct run *run)
{
	const struct incast *incast = run->incast;
	double queue = queue_bytes(run), chance;

	if (queue <= incast->kmin_bytes || queue > incast->kmax_bytes)
		return queue > incast->kmax_bytes;
	drand48_r(&run->random, &chance);
	return chance < incast->pmax * (queue - incast->kmin_bytes) /
				(incast->kmax_bytes - incast->kmin_bytes);
}

static void deliver_packet(struct run *run)
{
	const struct incast *incast = run->incast;
	size_t flow = fifo_pop(&run->packets);

	run->result->trace_gbps[flow][current_point(run)] +=
		8.0 * incast->packet_bytes / point_ns(run);
	if (is_marked(run) &&
	    hwcnt_cnp_is_due(&run->senders[flow].next_cnp_ns, &run->settings, (u64)run->now_ns)) {
		fifo_push(&run->cnps, run->now_ns + (double)incast->feedback_ns, flow);
		run->result->cnps++;
	}
}

static void sample_queue(struct run *run, double until_ns)
{
	double sample_ns = (double)run->incast->duration_ns / SAMPLES;

	for (; run->samples < SAMPLES && (double)run->samples * sample_ns < until_ns;
	     run->samples++) {
		run->result->trace_queue_bytes[run->samples / SAMPLES_PER_POINT] +=
			queue_bytes(run) / SAMPLES_PER_POINT;
		/* A queue that only drains has its peak with no packet sent. */
		trace_queue_peak(run, run->samples / SAMPLES_PER_POINT);
		run->histogram[run->packets.count] += run->samples >= SAMPLES / 2;
	}
}

/* Returns false at the end of the run. */
static bool step(struct run *run)
{
	double packet_ns = fifo_due_ns(&run->packets), cnp_ns = fifo_due_ns(&run->cnps), send_ns;
	struct sender *next = run->senders;

	for (size_t i = 1; i < run->incast->flows; i++)
		if (run->senders[i].due_ns < next->due_ns)
			next = &run->senders[i];
	send_ns = run->packets.count < run->packets.room ? next->due_ns : INFINITY;
	run->now_ns = fmax(run->now_ns, fmin(send_ns, fmin(packet_ns, cnp_ns)));
	sample_queue(run, run->now_ns);
	if (run->now_ns >= (double)run->incast->duration_ns)
		return false;

	if (cnp_ns <= run->now_ns)
		hwcnt_limiter_notify(&run->senders[fifo_pop(&run->cnps)].limiter, &run->settings,
				     (u64)run->now_ns);
	else if (packet_ns <= run->now_ns)
		deliver_packet(run);
	else
		send_packet(run, next);
	return true;
}

static void hold_back_all_but_the_first(struct run *run)
{
	struct incast slow = *run->incast;
	struct hwcnt_dcqcn_settings settings = { slow.parameters, run->settings.line_kbps };

	slow.parameters[HWCNT_CC_rp_rate_to_set_on_first_cnp] =
		slow.parameters[HWCNT_CC_rp_min_rate];
	for (size_t i = 1; i < slow.flows; i++)
		hwcnt_limiter_notify(&run->senders[i].limiter, &settings, 0);
}

static void summarize(const struct run *run)
{
	const size_t settled = INCAST_POINTS / 2;
	struct incast_result *result = run->result;
	size_t packets = 0, below = run->histogram[0];
	double squares = 0;

	for (size_t flow = 0; flow < run->incast->flows; flow++) {
		for (size_t point = settled; point < INCAST_POINTS; point++)
			result->flow_gbps[flow] +=
				result->trace_gbps[flow][point] / (double)settled;
		result->throughput_gbps += result->flow_gbps[flow];
		squares += pow(result->flow_gbps[flow], 2);
	}
	result->jain_index = squares > 0 ? pow(result->throughput_gbps, 2) / squares /
						   (double)run->incast->flows :
					   0;
	while (below < SAMPLES / 2 / 100 * 95)
		below += run->histogram[++packets];
	result->queue_p95_bytes = packets * run->incast->packet_bytes;
}

void incast_run(const struct incast *incast, struct incast_result *result)
{
	struct run run = {
		.incast = incast,
		.result = result,
		.settings = { incast->parameters, (u32)lround(incast->gbps * 1e6) },
		.packets = fifo_create(INCAST_BUFFER_BYTES / incast->packet_bytes),
		.packet_ns = 8.0 * incast->packet_bytes / incast->gbps,
	};

	run.cnps = fifo_create((size_t)((double)incast->feedback_ns / run.packet_ns) + 3);
	run.histogram = must(calloc(run.packets.room + 1, sizeof(*run.histogram)));
	srand48_r((long)incast->seed, &run.random);
	if (incast->is_unequal)
		hold_back_all_but_the_first(&run);
	while (step(&run))
		;
	summarize(&run);
	free(run.histogram);
	free(run.cnps.entries);
	free(run.packets.entries);
}
