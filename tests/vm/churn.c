// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * churn DEVICE SEED
 *
 * Until it is killed, makes and destroys flows on DEVICE, reads, sends and receives. It goes on
 * when the device goes, and prints a line for each context in which it got some of that done.
 */
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "array_size.h"
#include "endpoint.h"
#include "flow_attr.h"
#include "frame.h"
#include "random.h"

#define DEPTH 64
#define STEPS 1500

static void toggle_flow(struct endpoint *endpoint, struct ibv_counters *counters,
			struct ibv_flow **flow)
{
	static const char *const kinds[] = { "count_only",
					     "dont_trap",
					     "trap",
					     "drop",
					     "egress",
					     "sniffer",
					     "eth.dst=01:00:5e:00:00:09" };
	struct flow_attr attr;
	char text[128];

	if (*flow) {
		ibv_destroy_flow(*flow);
		*flow = NULL;
		return;
	}
	snprintf(text, sizeof(text), "%s,ipv4.src=0.0.%u.0/%u,udp",
		 kinds[random_below(ARRAY_SIZE(kinds))], random_below(16), 24 + random_below(9));
	if (flow_attr_parse(&attr, text) || !flow_attr_add_count(&attr, counters))
		errx(1, "%s", text);
	*flow = flow_attr_create(&attr, endpoint->qp);
}

static void move_frames(struct endpoint *endpoint)
{
	struct ibv_wc wc[DEPTH];

	endpoint_send(endpoint, &(struct frame_desc){ .multicast = true });
	for (int i = ibv_poll_cq(endpoint->cq, DEPTH, wc) - 1; i >= 0; i--)
		if (wc[i].opcode == IBV_WC_RECV)
			endpoint_post(endpoint, wc[i].wr_id, 1);
	ibv_req_notify_cq(endpoint->cq, 0);
}

/* It leaves all that it has made for the kernel to destroy. */
static void use(struct ibv_context *context)
{
	struct endpoint endpoint = endpoint_open(
		context, (struct endpoint_options){ .depth = DEPTH, .has_channel = true });
	struct ibv_counters *counters = traffic_counters_create(context);
	uint64_t values[TRAFFIC_INDEXES];
	struct ibv_flow *flows[200] = {};

	endpoint_post(&endpoint, 0, DEPTH);
	for (int step = 0; counters && step < STEPS &&
			   !ibv_read_counters(counters, values, TRAFFIC_INDEXES, step % 2);
	     step++) {
		toggle_flow(&endpoint, counters, &flows[random_below(ARRAY_SIZE(flows))]);
		if (step % 8 == 0)
			move_frames(&endpoint);
		if (step == 16)
			dprintf(STDOUT_FILENO, "%s\n", context->device->name);
	}
}

int main(int argc, char **argv)
{
	for (long seed = strtol(argv[2], NULL, 10) << 16;; seed++) {
		int status;

		if (!fork()) {
			struct ibv_context *context = device_open(argv[1]);

			srand48(seed);
			if (context)
				use(context);
			_exit(0);
		}
		wait(&status);
		if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
			dprintf(STDOUT_FILENO, "signal %d\n", WTERMSIG(status));
		usleep(50000);
	}
}
