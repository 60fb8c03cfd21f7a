// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_replay HWCNT DIRECTORY
 *
 * "hwcnt replay" of a 1 GB capture in DIRECTORY, beside a loop that only reads it and beside
 * tshark.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pcap/pcap.h>

#include "frame.h"
#include "timing.h"

#define CONNECTIONS 256
#define PACKETS_PER_MESSAGE 8
#define DATA_FRAME_SIZE 1082
#define ACK_FRAME_SIZE 62
#define GIGABYTE 1000000000L

enum {
	SEND_FIRST = 0x00,
	SEND_MIDDLE = 0x01,
	SEND_LAST = 0x02,
	ACKNOWLEDGE = 0x11,
};

static void dump(pcap_dumper_t *dumper, const struct frame_desc *desc)
{
	struct frame frame;

	frame_build(&frame, desc);
	pcap_dump((u_char *)dumper,
		  &(struct pcap_pkthdr){ .caplen = frame.length, .len = frame.length }, frame.data);
}

/* RC sends at a path MTU of 1024, each with its ACK. Returns how many frames that took. */
static size_t write_capture(const char *path, long bytes)
{
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, 65535);
	pcap_dumper_t *dumper = pcap_dump_open(pcap, path);
	uint32_t message;

	if (!dumper)
		errx(1, "%s", pcap_geterr(pcap));
	for (message = 0; pcap_dump_ftell(dumper) < bytes; message++) {
		uint32_t qp = 17 + message % CONNECTIONS,
			 psn = (qp << 14) + message / CONNECTIONS * PACKETS_PER_MESSAGE;
		struct frame_desc data = { .length = DATA_FRAME_SIZE,
					   .src_ip = 1,
					   .dst_ip = 2,
					   .dst_port = ROCE_V2_PORT,
					   .bth.dest_qp = qp };
		struct frame_desc ack = { .length = ACK_FRAME_SIZE,
					  .src_ip = 2,
					  .dst_ip = 1,
					  .dst_port = ROCE_V2_PORT,
					  .bth = { .opcode = ACKNOWLEDGE, .dest_qp = qp } };

		for (int i = 0; i < PACKETS_PER_MESSAGE; i++) {
			data.bth.opcode = i == PACKETS_PER_MESSAGE - 1 ? SEND_LAST : SEND_MIDDLE;
			if (!i)
				data.bth.opcode = SEND_FIRST;
			data.bth.psn = ack.bth.psn = psn + i;
			dump(dumper, &data);
		}
		dump(dumper, &ack);
	}
	pcap_dump_close(dumper);
	pcap_close(pcap);
	return (size_t)message * (PACKETS_PER_MESSAGE + 1);
}

static void count_packet(u_char *count, const struct pcap_pkthdr *header, const u_char *data)
{
	++*(size_t *)count;
}

static double time_bare_loop(const char *path, size_t frames)
{
	double start = timing_now_ns();
	char error[PCAP_ERRBUF_SIZE];
	pcap_t *pcap = pcap_open_offline(path, error);
	size_t count = 0;

	if (!pcap || pcap_loop(pcap, -1, count_packet, (u_char *)&count) || count != frames)
		errx(1, "cannot read %s", path);
	pcap_close(pcap);
	return (timing_now_ns() - start) / (double)frames;
}

/* The script gets the capture, its frames and the command as $1, $2 and $3. */
static double time_script(const char *script, const char *path, size_t frames, const char *hwcnt,
			  long *kilobytes)
{
	double start = timing_now_ns();
	struct rusage usage;
	char count[32];
	int status;

	snprintf(count, sizeof(count), "%zu", frames);
	if (!fork())
		_exit(execlp("sh", "sh", "-c", script, "sh", path, count, hwcnt, NULL));
	if (wait3(&status, 0, &usage) < 0 || status)
		errx(1, "failed, or miscounted: %s", script);
	*kilobytes = usage.ru_maxrss;
	return (timing_now_ns() - start) / (double)frames;
}

int main(int argc, char **argv)
{
	static const char replay[] =
		"\"$3\" replay \"$1\" | grep -E \"rx_rc_pkt +$2\\b\" >/dev/null";
	static const char tshark[] =
		"tshark -nq -r \"$1\" -z io,phs 2>&1 | grep -E \"infiniband +frames:$2 \" >/dev/null";
	double ours[TIMING_SAMPLES], bare[TIMING_SAMPLES], slow[TIMING_SAMPLES];
	long small_kb, large_kb, tshark_kb;
	size_t frames;

	if (argc != 3 || chdir(argv[2]))
		errx(2, "name the command and a directory");
	/* Enough to fill what each connection remembers of its requests. */
	frames = write_capture("replay.pcap", GIGABYTE / 10 * 4);
	time_script(replay, "replay.pcap", frames, argv[1], &small_kb);
	frames = write_capture("replay.pcap", GIGABYTE);
	for (int i = 0; i < TIMING_SAMPLES; i++) {
		ours[i] = time_script(replay, "replay.pcap", frames, argv[1], &large_kb);
		bare[i] = time_bare_loop("replay.pcap", frames);
		/* One run of it takes longer than all the others. */
		slow[i] = i ? slow[0] :
			      time_script(tshark, "replay.pcap", frames, argv[1], &tshark_kb);
	}
	unlink("replay.pcap");
	timing_compare("replay of 1 GB, for each frame", ours, "a bare libpcap loop", bare,
		       1 / 1.5);
	timing_compare("the same", ours, "tshark -z io,phs, once", slow, 50);
	printf("peak memory: %ld KiB for 400 MB, %ld KiB for 1 GB; tshark %ld KiB\n", small_kb,
	       large_kb, tshark_kb);
	return timing_status() || large_kb > small_kb * 11 / 10;
}
