// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <sched.h>
#include <unistd.h>

#include "contest.h"
#include "flood.h"
#include "verbs_util.h"

struct ibv_context *contest_begin(const char *const names[CONTENDERS])
{
	struct ibv_context *context;

	/* Frames for another address end at the start of the IP stack. */
	for (int i = 0; i < CONTENDERS; i++)
		shell("ip link add name %1$s up type veth peer name to_%1$s && ip link set to_%1$s up",
		      names[i]);
	shell("rdma link add counting type hwcnt netdev %s && tc qdisc add dev %s clsact",
	      names[HWCNT], names[FLOWER]);
	context = device_open("counting");
	if (!context)
		err(1, "cannot open the device");
	return context;
}

void contest_write_chain(FILE *nft, const char *name)
{
	fprintf(nft,
		"add table netdev %1$s\nadd chain netdev %1$s c { type filter hook ingress device %1$s priority 0; }\n",
		name);
}

/* Many short turns, of which the median counts, since the host's speed changes by the second. */
void contest_run(const char *const names[CONTENDERS], const uint8_t *frames)
{
	double added[CONTENDERS][TIMING_SAMPLES];
	int senders[CONTENDERS], better = FLOWER;
	char name[64];

	pin_to(0);
	/* Frames that are left to ksoftirqd must be done within their own turn. */
	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}))
		err(1, "cannot give way to ksoftirqd");
	for (int i = 0; i < CONTENDERS; i++) {
		snprintf(name, sizeof(name), "to_%s", names[i]);
		senders[i] = packet_socket(name);
	}
	for (size_t sample = 0, next = 0; sample < TIMING_SAMPLES; sample++) {
		double turns[CONTENDERS][TIMING_SAMPLES];

		for (int turn = 0; turn < TIMING_SAMPLES;
		     turn++, next = (next + CONTEST_TURN) % CONTEST_KINDS) {
			for (int i = 0; i < CONTENDERS; i++) {
				double start = timing_now_ns();

				flood(senders[i], frames + next * FLOOD_FRAME_SIZE, CONTEST_TURN,
				      CONTEST_TURN);
				turns[i][turn] = (timing_now_ns() - start) / CONTEST_TURN -
						 (i == NOTHING ? 0 : turns[NOTHING][turn]);
			}
		}
		for (int i = 0; i < CONTENDERS; i++)
			added[i][sample] = timing_summarize(turns[i]).median;
	}
	for (int i = 0; i < CONTENDERS; i++) {
		timing_print(timing_of(added[i]),
			     i == NOTHING ? "a packet, with %s" : "  added by %s", names[i]);
		close(senders[i]);
		if (i > FLOWER && timing_of(added[i]).median < timing_of(added[better]).median)
			better = i;
	}
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
	timing_compare("added to a packet", added[HWCNT], names[better], added[better], 2);
}

void contest_end(const char *const names[CONTENDERS])
{
	shell("nft flush ruleset && rdma link delete counting");
	for (int i = 0; i < CONTENDERS; i++)
		shell("ip link delete %s", names[i]);
}
