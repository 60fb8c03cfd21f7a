// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * rawqp [-d DEVICE] [-b BUFFERS] [-e COUNT] [-t VLAN] [-w FILE] [-x] RULE [-- COMMAND...]
 *
 * Receives what RULE (see flowcount.c) steers to a QP, while COMMAND runs and until no more comes.
 * Prints the frames that completed, those that matched, and the growth of out_of_buffer.
 *
 *   -e  sleeps on a completion channel, until it has COUNT frames
 *   -t  first sends one tagged frame that is ECN-capable
 *   -w  writes the frames and their timestamps to a capture
 *   -x  scribbles on the ring all the while, and does not poll
 */
#include <err.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pcap/pcap.h>

#include "endpoint.h"
#include "flow_attr.h"
#include "frame.h"
#include "random.h"

#define INDEX_LOSSES TRAFFIC_INDEXES

static struct endpoint endpoint;
static pcap_dumper_t *dumper;
static uint64_t completed;

static bool receive_one(void)
{
	struct ibv_cq_ex *cq = endpoint.cq_ex;
	struct pcap_pkthdr header;
	uint64_t time_ns, slot;
	int error = ibv_start_poll(cq, &(struct ibv_poll_cq_attr){});

	if (error == ENOENT)
		return false;
	if (error || cq->status)
		errx(1, "%s", error ? strerror(error) : ibv_wc_status_str(cq->status));
	time_ns = ibv_wc_read_completion_wallclock_ns(cq);
	header.ts = (struct timeval){ time_ns / 1000000000, time_ns % 1000000000 / 1000 };
	header.caplen = header.len = ibv_wc_read_byte_len(cq);
	slot = cq->wr_id;
	ibv_end_poll(cq);

	if (dumper)
		pcap_dump((u_char *)dumper, &header, endpoint.slots[slot]);
	if (endpoint_post(&endpoint, slot, 1))
		errx(1, "cannot post a buffer");
	completed++;
	return true;
}

static void sleep_and_receive(void)
{
	struct ibv_cq *cq;
	void *context;

	if (ibv_get_cq_event(endpoint.channel, &cq, &context) || ibv_req_notify_cq(cq, 0))
		err(1, "cannot wait for a completion");
	ibv_ack_cq_events(cq, 1);
	while (receive_one())
		continue;
}

static void send_tagged(uint16_t vlan)
{
	struct ibv_wc wc;

	if (endpoint_send(&endpoint, &(struct frame_desc){ .vlan_tag = vlan, .tos = 2 }) ||
	    ibv_poll_cq(endpoint.cq, 1, &wc) != 1 || wc.status)
		errx(1, "cannot send");
}

static volatile uint32_t *find_ring(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[256];
	void *ring = NULL;

	while (!ring && fgets(line, sizeof(line), maps))
		if (strstr(line, " rw-s ") && strstr(line, "/uverbs"))
			ring = (void *)strtoul(line, NULL, 16);
	fclose(maps);
	if (!ring)
		errx(1, "no ring is mapped");
	return ring;
}

/* Values near the firmware's own counts get past more checks than random ones. */
static void scribble(volatile uint32_t *ring)
{
	for (int i = 0; i < 10000; i++)
		ring[random_below(70)] = random_below(2) ?
						 ring[random_below(2)] + random_below(64) - 16 :
						 random_below(UINT32_MAX);
}

static void run(char **command, volatile uint32_t *ring)
{
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, *command, NULL, NULL, command, environ))
		errx(1, "cannot run %s", *command);
	while (!waitpid(pid, &status, WNOHANG)) {
		if (ring)
			scribble(ring);
		else if (!receive_one())
			usleep(1000);
	}
	if (status)
		errx(1, "%s failed", *command);
}

int main(int argc, char **argv)
{
	struct endpoint_options options = {
		.depth = 512,
		.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK,
	};
	uint64_t values[INDEX_LOSSES + 1], wanted = 0;
	struct ibv_counters *counters;
	struct ibv_context *context;
	const char *device = NULL;
	bool scribbles = false;
	uint16_t vlan = 0;
	struct flow_attr attr;
	struct ibv_flow *flow;
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, 65535);

	for (int option; (option = getopt(argc, argv, "+d:b:e:t:w:x")) > 0;) {
		if (option == 'd')
			device = optarg;
		else if (option == 'b')
			options.depth = strtoul(optarg, NULL, 10);
		else if (option == 'e')
			wanted = strtoul(optarg, NULL, 10);
		else if (option == 't')
			vlan = strtoul(optarg, NULL, 10);
		else if (option == 'w')
			dumper = pcap_dump_open(pcap, optarg);
		else if (option == 'x')
			scribbles = true;
	}
	options.has_channel = wanted != 0;
	context = device_open(device);
	if (!context || optind == argc || flow_attr_parse(&attr, argv[optind]))
		errx(1, "no device, or no rule");
	endpoint = endpoint_open(context, options);
	counters = traffic_counters_create(context);
	if (!counters || hwcntdv_attach_port_counter(counters, 1, "out_of_buffer", INDEX_LOSSES) ||
	    !flow_attr_add_count(&attr, counters) || endpoint_post(&endpoint, 0, options.depth) ||
	    (wanted && ibv_req_notify_cq(endpoint.cq, 0)) ||
	    !(flow = flow_attr_create(&attr, endpoint.qp)))
		err(1, "cannot start to receive");

	if (vlan)
		send_tagged(vlan);
	if (optind + 2 < argc)
		run(argv + optind + 2, scribbles ? find_ring() : NULL);
	while (completed < wanted)
		sleep_and_receive();
	while (!scribbles && receive_one())
		continue;
	if (ibv_destroy_flow(flow) || ibv_read_counters(counters, values, INDEX_LOSSES + 1, 0))
		errx(1, "cannot read the counters");
	while (!scribbles && receive_one())
		continue;
	printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", completed, values[INDEX_PACKETS],
	       values[INDEX_LOSSES]);

	if (dumper)
		pcap_dump_close(dumper);
	pcap_close(pcap);
	return ibv_destroy_counters(counters) || endpoint_close(&endpoint) ||
	       ibv_close_device(context);
}
