// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_replay HWCNT DIRECTORY
 *
 * "hwcnt replay" of a million frames in DIRECTORY, whole and cut, beside tcpdump, which only counts
 * them.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pcap/pcap.h>

#include "hwcnt_headers.h"
#include "timing.h"

#define FILE_NAME "replay.pcap"
#define FRAMES 1000000
#define HOSTS 16
#define CONNECTIONS 256
#define SENDING_AT_ONCE 8
#define PATH_MTU 1024
#define LONGEST_MESSAGE 15 /* packets */
#define NS_PER_FRAME 400
#define NS_PER_SECOND 1000000000
#define WHOLE 65535
#define CUT 128
#define ACK_SYNDROME 0x1f

struct connection {
	u32 psn, msn;
	u32 packets, sent; /* of its present message */
	u16 ip_ids[2];
};

struct shape {
	u32 snap_length;
	bool has_resend; /* from which on replay checks every ICRC */
};

struct writer {
	pcap_dumper_t *dumper;
	struct shape shape;
	u32 frames;
	struct connection connections[CONNECTIONS];
};

static union hwcnt_address address_of(u8 host)
{
	return (union hwcnt_address){ .bytes = { [10] = 0xff, 0xff, 10, 0, 0, host } };
}

static void dump(struct writer *writer, u32 index, struct hwcnt_headers headers, u32 payload)
{
	static u8 frame[HWCNT_MAX_HEADERS_SIZE + PATH_MTU + HWCNT_MAX_TRAILER_SIZE];
	const bool is_response = hwcnt_opcodes[headers.opcode].is_response;
	const u8 hosts[2] = { 1 + index % HOSTS, 100 };
	const struct hwcnt_route route = {
		.src_mac = { 2, [5] = hosts[is_response] },
		.dst_mac = { 2, [5] = hosts[!is_response] },
		.source = address_of(hosts[is_response]),
		.destination = address_of(hosts[!is_response]),
		.traffic_class = 0x6a,
		.hop_limit = 64,
		.ip_id = ++writer->connections[index].ip_ids[is_response],
		.source_port = 0xc000 + index,
	};
	const u64 ns = (u64)writer->frames++ * NS_PER_FRAME;
	struct pcap_pkthdr record = { .ts = { 1700000000 + (time_t)(ns / NS_PER_SECOND),
					      (suseconds_t)(ns % NS_PER_SECOND) } };
	struct hwcnt_packet_layout layout;

	headers.pkey = 0xffff;
	headers.dest_qp = (is_response ? 0x100 : 0x1000) + index;
	hwcnt_packet_write(frame, &route, &headers, payload, &layout);
	hwcnt_packet_pad(frame, &layout);
	hwcnt_packet_put_icrc(frame, &layout);
	record.len = layout.end;
	record.caplen = MIN(layout.end, writer->shape.snap_length);
	pcap_dump((u_char *)writer->dumper, &record, frame);
}

static enum hwcnt_place next_place(const struct connection *connection)
{
	if (connection->sent + 1 < connection->packets)
		return connection->sent ? HWCNT_PLACE_MIDDLE : HWCNT_PLACE_FIRST;
	return connection->sent ? HWCNT_PLACE_LAST : HWCNT_PLACE_ONLY;
}

/* Writes the next packet of a message, or at last its ACK. Returns whether that was it. */
static bool advance(struct writer *writer, u32 index)
{
	struct connection *connection = &writer->connections[index];
	struct hwcnt_headers headers = { .psn = connection->psn };

	if (!connection->packets)
		connection->packets = 1 + random() % LONGEST_MESSAGE;
	if (connection->sent == connection->packets) {
		headers.opcode = hwcnt_opcode_find(HWCNT_ROCE_RC, HWCNT_OPERATION_ACKNOWLEDGE,
						   HWCNT_PLACE_ONLY, true, HWCNT_EXTENSIONS);
		headers.psn--;
		headers.syndrome = ACK_SYNDROME;
		headers.msn = ++connection->msn;
		dump(writer, index, headers, 0);
		connection->packets = connection->sent = 0;
		return true;
	}
	headers.opcode = hwcnt_opcode_find(HWCNT_ROCE_RC,
					   index % 3 ? HWCNT_OPERATION_WRITE : HWCNT_OPERATION_SEND,
					   next_place(connection), false, HWCNT_EXTENSIONS);
	headers.dma_length = connection->packets * PATH_MTU;
	headers.ack_request = ++connection->sent == connection->packets;
	if (writer->shape.has_resend && !writer->frames)
		dump(writer, index, headers, PATH_MTU);
	dump(writer, index, headers, PATH_MTU);
	connection->psn++;
	return false;
}

/* RC sends and writes from several hosts to one. A few connections take turns at any time. */
static void write_capture(u32 frames, struct shape shape)
{
	pcap_t *pcap = pcap_open_dead_with_tstamp_precision(DLT_EN10MB, (int)shape.snap_length,
							    PCAP_TSTAMP_PRECISION_NANO);
	struct writer writer = { .dumper = pcap_dump_open(pcap, FILE_NAME), .shape = shape };
	u32 sending[SENDING_AT_ONCE];

	if (!writer.dumper)
		errx(1, "%s", pcap_geterr(pcap));
	srandom(1);
	for (u32 i = 0; i < CONNECTIONS; i++)
		writer.connections[i].psn = random();
	for (u32 i = 0; i < SENDING_AT_ONCE; i++)
		sending[i] = i;
	while (writer.frames < frames) {
		u32 *index = &sending[random() % SENDING_AT_ONCE];

		if (advance(&writer, *index))
			*index = (*index + SENDING_AT_ONCE) % CONNECTIONS;
	}
	pcap_dump_close(writer.dumper);
	pcap_close(pcap);
}

/* For each frame. The script gets the capture, its frames and the command as $1, $2 and $3. */
static double time_script(const char *script, u32 frames, const char *hwcnt, long *kilobytes)
{
	double start = timing_now_ns();
	struct rusage usage;
	char count[32];
	int status;

	snprintf(count, sizeof(count), "%u", frames);
	if (!fork())
		_exit(execlp("sh", "sh", "-c", script, "sh", FILE_NAME, count, hwcnt, NULL));
	if (wait3(&status, 0, &usage) < 0 || status)
		errx(1, "failed, or miscounted: %s", script);
	*kilobytes = usage.ru_maxrss;
	return (timing_now_ns() - start) / frames;
}

static const char replay[] = "\"$3\" replay \"$1\" | grep -E \"rx_rc_pkt +$2\\b\" >/dev/null";
static const char tcpdump[] = "tcpdump --count -r \"$1\" 2>&1 | grep \"^$2 packets\" >/dev/null";

/* Ours may take @most times as long. Returns our peak memory. */
static long compare(const char *work, const char *hwcnt, struct shape shape, double most)
{
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];
	long our_kb, their_kb;

	write_capture(FRAMES, shape);
	for (int i = 0; i < TIMING_SAMPLES; i++) {
		ours[i] = time_script(replay, FRAMES, hwcnt, &our_kb);
		theirs[i] = time_script(tcpdump, FRAMES, hwcnt, &their_kb);
	}
	timing_compare(work, ours, "tcpdump --count", theirs, 1 / most);
	return our_kb;
}

int main(int argc, char **argv)
{
	const struct shape whole = { WHOLE, false }, cut = { CUT, false }, lossy = { WHOLE, true };
	long half_kb, whole_kb;

	if (argc != 3 || chdir(argv[2]))
		errx(2, "name the command and a directory");
	/* Enough to fill what each connection remembers of its requests. */
	write_capture(FRAMES / 2, whole);
	time_script(replay, FRAMES / 2, argv[1], &half_kb);
	whole_kb = compare("replay of whole frames, for each", argv[1], whole, 0.8);
	compare("the same, with a resend at the start", argv[1], lossy, 0.8);
	compare("replay of frames cut at 128 bytes", argv[1], cut, 1.5);
	unlink(FILE_NAME);
	printf("peak memory: %ld KiB for a million frames, %ld KiB for half of them\n", whole_kb,
	       half_kb);
	return timing_status() || whole_kb > half_kb * 11 / 10;
}
