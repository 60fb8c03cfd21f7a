// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt replay: plays a capture through a firmware, and reports its port counters. */
#include <err.h>
#include <getopt.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "html.h"
#include "hwcnt_capture.h"
#include "hwcnt_fw_user.h"
#include "local.h"
#include "progress.h"
#include "report.h"

#define FRAMES_PER_PROGRESS 65536

static const char usage[] =
	"Usage: hwcnt replay FILE [--json] [--local ADDRESS]... [--icrc] [--qp QP] [--all]\n"
	"\n"
	"Tells which connections of a pcap or pcapng file lost time, and why. Then prints the port\n"
	"counters that the file gives, and a row for each QP.\n"
	"FILE is - for standard input. It may hold a switch's mirror (ERSPAN) or native\n"
	"InfiniBand (ERF, as ibdump writes).\n"
	"\n"
	"  --local ADDRESS  count frames from this IP address, GID, MAC address or LID as\n"
	"                   transmitted; all others are received\n"
	"  --icrc           check the ICRC of each received packet that was captured whole\n"
	"  --qp [ADDRESS/]QP  tell all about the connections that have this end\n"
	"  --all            list every finding, connection and QP, and not only the worst\n"
	"  --html FILE      also write a page with the findings, a timeline and plots\n"
	"  --json           print JSON, with the counters that are 0 too\n";

struct replay {
	struct hwcnt_fw *fw;
	struct local_addresses local;
	struct analysis *analysis;
	struct replay_result result;
	bool was_rdma; /* the latest frame */
	bool has_sent;
	FILE *file;
	int link_type;
};

static void observe(void *host, const struct hwcnt_frame *frame,
		    const struct hwcnt_roce_packet *packet)
{
	struct replay *replay = host;

	replay->was_rdma = true;
	if (frame->framing == HWCNT_FRAMING_INFINIBAND && replay->result.checked_icrc) {
		warnx("--icrc checks only RoCE, and this capture holds native InfiniBand");
		replay->result.checked_icrc = false;
	}
	analysis_add(replay->analysis, frame, packet);
}

static void count_frame(struct replay *replay, struct hwcnt_frame *frame)
{
	bool sent = replay->local.count && local_is_source(&replay->local, frame);

	frame->direction = sent ? HWCNT_TX : HWCNT_RX;
	replay->has_sent |= sent;
	replay->was_rdma = false;
	hwcnt_fw_process(replay->fw, 0, frame);
}

static void play_packet(u8 *argument, const struct pcap_pkthdr *header, const u8 *data)
{
	struct replay *replay = (struct replay *)argument;
	struct hwcnt_frame frame, mirrored;

	capture_frame(&frame, replay->link_type, header, data);
	count_frame(replay, &frame);
	if (!replay->was_rdma && capture_unwrap_mirror(&mirrored, &frame))
		count_frame(replay, &mirrored);
	if (++replay->result.frames % FRAMES_PER_PROGRESS == 0)
		progress_show(replay->file, replay->result.frames);
}

static void play(struct replay *replay, const char *path)
{
	/* With stdio's own, system calls cost more than counting. This fits a CPU's cache. */
	static char buffer[128 << 10];
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	struct replay_result *result = &replay->result;
	char cause[PCAP_ERRBUF_SIZE];
	pcap_t *pcap;
	int status;

	replay->file = is_stdin ? stdin : fopen(path, "re");
	if (!replay->file)
		err(EXIT_FAILURE, "%s", name);
	setvbuf(replay->file, buffer, _IOFBF, sizeof(buffer));
	pcap = capture_open_stream(replay->file, cause);
	if (!pcap)
		errx(EXIT_FAILURE, "%s: %s", name, cause);
	replay->link_type = pcap_datalink(pcap);
	__fsetlocking(replay->file, FSETLOCKING_BYCALLER);

	/* No rule comes or goes meanwhile, so nothing waits for this one long batch. */
	hwcnt_fw_batch_begin();
	status = pcap_loop(pcap, -1, play_packet, (u8 *)replay);
	hwcnt_fw_batch_end();
	if (result->frames >= FRAMES_PER_PROGRESS)
		progress_clear();

	result->truncated = status == PCAP_ERROR;
	if (result->truncated && !capture_is_truncated(pcap))
		errx(EXIT_FAILURE, "%s: after frame %llu: %s", name, result->frames,
		     pcap_geterr(pcap));
	if (result->truncated)
		warnx("%s is truncated; counting its %llu whole frames", name, result->frames);
	pcap_close(pcap);
}

static void check(int error)
{
	if (error)
		errx(EXIT_FAILURE, "cannot count: %s", strerror(-error));
}

static void measure(struct replay *replay, const char *path)
{
	static const struct hwcnt_fw_host_ops ops = { .observe_roce = observe };
	const struct hwcnt_fw_config config = {
		.ops = &ops, .host = replay, .lanes = 1, .host_follows_psns = true
	};
	struct replay_result *result = &replay->result;

	check(hwcnt_fw_create(&config, &replay->fw));
	for (int counter = 0; counter < HWCNT_COUNTERS; counter++)
		if (hwcnt_counter_info[counter].kind == HWCNT_OPTIONAL &&
		    (counter != HWCNT_COUNTER_rx_icrc_errors || result->checked_icrc))
			check(hwcnt_fw_switch_counter(replay->fw, counter, true));

	play(replay, path);
	if (replay->local.count && !replay->has_sent)
		warnx("no frame is from a --local address, so all count as received");

	result->port.port = 1;
	check(hwcnt_fw_call(replay->fw, &(struct hwcnt_fw_caller){}, HWCNT_OP_QUERY_COUNTER,
			    &result->port, sizeof(result->port)));
	hwcnt_fw_destroy(replay->fw);

	result->analysis = replay->analysis;
	result->totals = must((void *)analysis_settle(replay->analysis));
	result->port.values[HWCNT_COUNTER_out_of_sequence] = result->totals->gaps;
	result->port.values[HWCNT_COUNTER_duplicate_request] = result->totals->duplicates;
	if (result->totals->unlisted_packets || result->totals->unlisted_setups) {
		warnx("only the first %d QPs are followed; the port's counters include the rest, but for their gaps and duplicates",
		      ANALYSIS_LIMIT);
	}
}

int replay_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "local", required_argument, NULL, 'l' }, { "icrc", no_argument, NULL, 'i' },
		{ "qp", required_argument, NULL, 'q' },	   { "all", no_argument, NULL, 'a' },
		{ "html", required_argument, NULL, 'H' },  { "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },	   {},
	};
	struct replay replay = {};
	const char *html = NULL;
	bool json = false;
	int option;

	while ((option = getopt_long(argc, argv, "ajh", options, NULL)) != -1) {
		switch (option) {
		case 'l':
			local_add(&replay.local, optarg);
			break;
		case 'i':
			replay.result.checked_icrc = true;
			break;
		case 'q':
			replay.result.choice = choice_parse(optarg);
			break;
		case 'a':
			replay.result.lists_all = true;
			break;
		case 'H':
			html = optarg;
			break;
		case 'j':
			json = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see 'hwcnt replay --help'");
		}
	}
	if (argc - optind != 1)
		errx(EXIT_USAGE, "name one capture file, or - for standard input");

	replay.analysis = must(analysis_new(html));
	measure(&replay, argv[optind]);
	if (replay.result.choice.qp &&
	    !next_connection(&replay.result, &(size_t){ 0 }, &(struct connection){}))
		errx(EXIT_FAILURE, "no connection has the QP %u at that end",
		     replay.result.choice.qp);
	if (html)
		report_as_html(&replay.result, argv[optind], html);
	if (json)
		report_as_json(&replay.result, true);
	else
		report_as_tables(&replay.result);
	analysis_free(replay.analysis);
	free(replay.local.addresses);
	return EXIT_SUCCESS;
}
