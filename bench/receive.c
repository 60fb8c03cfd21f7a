// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_receive INTERFACE PEER
 *
 * One CPU sends short frames into PEER as fast as it can. The other takes them from INTERFACE,
 * through a QP or through libpcap in turn. libpcap's turns have no hwcnt device in their way.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <pcap/pcap.h>

#include "endpoint.h"
#include "flow_attr.h"
#include "flood.h"
#include "timing.h"

#define FRAMES 16384
#define BUFFERS 8192
#define BURST 32
/* How long either side lets frames gather, once it has taken all that there were. */
#define IDLE_MS 1
#define PATIENCE_NS 30e9

static const char *interface;
static int peer;
static size_t received;

static void *send_all(void *argument)
{
	struct frame frame;

	frame_build(&frame, &(struct frame_desc){ .length = FLOOD_FRAME_SIZE });
	pin_to(0);
	flood(peer, frame.data, 1, FRAMES);
	return NULL;
}

static double time_frames(void (*take)(void *source), void *source)
{
	double start = timing_now_ns(), elapsed;
	pthread_t sender;

	received = 0;
	pthread_create(&sender, NULL, send_all, NULL);
	for (unsigned int turn = 0; received < FRAMES; turn++) {
		take(source);
		if (turn % 1024 == 0 && timing_now_ns() - start > PATIENCE_NS)
			errx(1, "received %zu of %d frames", received, FRAMES);
	}
	elapsed = timing_now_ns() - start;
	pthread_join(sender, NULL);
	return elapsed / FRAMES;
}

static void take_from_qp(void *source)
{
	struct endpoint *endpoint = source;
	struct ibv_wc wc[BURST];
	int count = ibv_poll_cq(endpoint->cq, BURST, wc);

	if (!count)
		usleep(IDLE_MS * 1000);
	for (int i = 0; i < count; i++) {
		received += !wc[i].status && endpoint->slots[wc[i].wr_id][0] == 2;
		endpoint_post(endpoint, wc[i].wr_id, 1);
	}
}

static double time_qp(void)
{
	struct ibv_context *context;
	struct endpoint endpoint;
	struct flow_attr attr;
	struct ibv_flow *flow;
	double time;

	shell("rdma link add receiver type hwcnt netdev %s", interface);
	context = device_open("receiver");
	if (!context)
		err(1, "cannot open the device");
	endpoint = endpoint_open(context, (struct endpoint_options){ .depth = BUFFERS });
	memset(endpoint.slots, 0, BUFFERS * sizeof(*endpoint.slots));
	flow_attr_init(&attr);
	flow = flow_attr_create(&attr, endpoint.qp);
	if (!flow || endpoint_post(&endpoint, 0, BUFFERS))
		errx(1, "cannot start to receive");
	time = time_frames(take_from_qp, &endpoint);
	if (ibv_destroy_flow(flow) || endpoint_close(&endpoint) || ibv_close_device(context))
		errx(1, "cannot close the device");
	shell("rdma link delete receiver");
	return time;
}

static void note_packet(u_char *user, const struct pcap_pkthdr *header, const u_char *data)
{
	received += data[0] == 2;
}

static void take_from_pcap(void *source)
{
	pcap_dispatch(source, -1, note_packet, NULL);
}

static double time_pcap(void)
{
	char error[PCAP_ERRBUF_SIZE];
	pcap_t *pcap = pcap_create(interface, error);
	double time;

	if (!pcap || pcap_set_buffer_size(pcap, 16 << 20) || pcap_set_timeout(pcap, IDLE_MS) ||
	    pcap_activate(pcap) < 0)
		errx(1, "libpcap cannot open %s", interface);
	time = time_frames(take_from_pcap, pcap);
	pcap_close(pcap);
	return time;
}

int main(int argc, char **argv)
{
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];

	if (argc != 3)
		errx(2, "name an interface and its peer");
	interface = argv[1];
	peer = packet_socket(argv[2]);
	pin_to(1);
	for (int i = 0; i < TIMING_SAMPLES; i++) {
		ours[i] = time_qp();
		theirs[i] = time_pcap();
	}
	timing_compare("a frame received", ours, "libpcap", theirs, 1);
	return timing_status();
}
