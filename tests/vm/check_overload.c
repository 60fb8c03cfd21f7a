// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Has two CPUs send to "far" without a pause, while a reader with few buffers receives on hwcnt0.
 * Every frame must be completed once and in order, or be counted in out_of_buffer.
 *
 * Neither the losses nor the completions depend on the machine's speed. A round lasts until the
 * reader has taken ROUND_FRAMES and each CPU has sent as many, and the reader takes no more than
 * that. So every round brings more frames than the reader has buffers for.
 */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "endpoint.h"
#include "flow_attr.h"
#include "packet_socket.h"

enum {
	SENDERS = 2,
	BUFFERS = 32,
	ROUNDS = 50,
	ROUND_FRAMES = 2 * BUFFERS,
	INDEX_LOSSES = TRAFFIC_INDEXES,
	PAUSE_US = 200,
	/* Of one wait, so at least a minute. */
	MAX_PAUSES = 300000,
};

/* The last bytes of each frame. */
struct label {
	uint32_t cpu;
	uint32_t number;
};

#define LABEL_OFFSET (FRAME_DEFAULT_LENGTH - sizeof(struct label))

static struct sender {
	pthread_t thread;
	atomic_uint sent;
	uint32_t last_received;
} senders[SENDERS];

static atomic_bool stopping;
static struct endpoint endpoint;
static struct ibv_counters *counters;
static uint64_t completed;

static void *send_until_stopped(void *argument)
{
	struct sender *sender = argument;
	struct label label = { .cpu = sender - senders };
	int fd = packet_socket("far");
	struct frame frame;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(label.cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot run on CPU %u", label.cpu);
	frame_build(&frame, &(struct frame_desc){});
	while (!stopping) {
		label.number = sender->sent + 1;
		memcpy(frame.data + LABEL_OFFSET, &label, sizeof(label));
		/*
		 * A veth refuses a frame while the CPU's backlog is full, so that one was not sent.
		 */
		if (send(fd, frame.data, frame.length, 0) >= 0)
			sender->sent++;
		else if (errno != ENOBUFS)
			err(1, "send");
	}
	close(fd);
	return NULL;
}

static void pause_for(const char *what, int pauses_so_far)
{
	if (pauses_so_far == MAX_PAUSES)
		errx(1, "timed out waiting for %s", what);
	usleep(PAUSE_US);
}

static bool receive_one(void)
{
	struct label label;
	struct ibv_wc wc;
	int count = ibv_poll_cq(endpoint.cq, 1, &wc);

	if (!count)
		return false;
	if (count < 0 || wc.status || wc.byte_len != FRAME_DEFAULT_LENGTH)
		errx(1, "completion %" PRIu64 " is wrong", completed);
	memcpy(&label, endpoint.slots[wc.wr_id] + LABEL_OFFSET, sizeof(label));
	if (label.cpu >= SENDERS || label.number <= senders[label.cpu].last_received)
		errx(1, "frame %u of CPU %u came twice or late", label.number, label.cpu);
	senders[label.cpu].last_received = label.number;
	if (endpoint_post(&endpoint, wc.wr_id, 1))
		errx(1, "cannot post a buffer");
	completed++;
	return true;
}

static uint64_t read_counter(int index)
{
	uint64_t values[INDEX_LOSSES + 1];

	if (ibv_read_counters(counters, values, INDEX_LOSSES + 1, 0))
		errx(1, "cannot read the counters");
	return values[index];
}

static void run_round(void)
{
	uint64_t lost = read_counter(INDEX_LOSSES);
	uint32_t goals[SENDERS];

	for (int i = 0; i < SENDERS; i++)
		goals[i] = senders[i].sent + ROUND_FRAMES;
	for (int i = 0; i < ROUND_FRAMES; i++)
		for (int pauses = 0; !receive_one(); pauses++)
			pause_for("a completion", pauses);
	for (int i = 0; i < SENDERS; i++)
		for (int pauses = 0; senders[i].sent < goals[i]; pauses++)
			pause_for("a sender", pauses);
	for (int pauses = 0; read_counter(INDEX_LOSSES) == lost; pauses++)
		pause_for("a loss", pauses);
}

/* Returns the number of frames sent. */
static uint64_t run_load(void)
{
	uint64_t sent = 0;

	for (int i = 0; i < SENDERS; i++)
		if (pthread_create(&senders[i].thread, NULL, send_until_stopped, &senders[i]))
			errx(1, "cannot start a sender");
	for (int round = 0; round < ROUNDS; round++)
		run_round();
	stopping = true;
	for (int i = 0; i < SENDERS; i++) {
		pthread_join(senders[i].thread, NULL);
		sent += senders[i].sent;
	}
	return sent;
}

int main(void)
{
	struct ibv_context *context = device_open("hwcnt0");
	uint64_t sent, matched, lost;
	struct flow_attr attr;
	struct ibv_flow *flow;

	if (!context)
		err(1, "cannot open hwcnt0");
	endpoint = endpoint_open(context, (struct endpoint_options){ .depth = BUFFERS });
	counters = traffic_counters_create(context);
	if (!counters || hwcntdv_attach_port_counter(counters, 1, "out_of_buffer", INDEX_LOSSES) ||
	    flow_attr_parse(&attr, "trap") || !flow_attr_add_count(&attr, counters) ||
	    endpoint_post(&endpoint, 0, BUFFERS) || !(flow = flow_attr_create(&attr, endpoint.qp)))
		err(1, "cannot start to receive");

	sent = run_load();
	/* The last frames may still be in a CPU's backlog. */
	for (int pauses = 0; completed + read_counter(INDEX_LOSSES) < sent; pauses++)
		if (!receive_one())
			pause_for("every frame to be completed or lost", pauses);
	if (ibv_destroy_flow(flow))
		errx(1, "cannot destroy the flow");
	while (receive_one())
		continue;

	matched = read_counter(INDEX_PACKETS);
	lost = read_counter(INDEX_LOSSES);
	printf("figure: %" PRIu64 " sent, %" PRIu64 " matched, %" PRIu64 " completed, %" PRIu64
	       " out of buffer, with losses in each of %d rounds\n",
	       sent, matched, completed, lost, ROUNDS);
	if (matched != sent || completed + lost != sent)
		errx(1, "the frames do not add up");
	return ibv_destroy_counters(counters) || endpoint_close(&endpoint) ||
	       ibv_close_device(context);
}
