// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt run: runs a verbs program with an embedded device. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/text.h"
#include "faults.h"
#include "launch/preload.h"
#include "launch/server.h"
#include "parent.h"

static const char usage[] =
	"Usage: hwcnt run [--pcap FILE | --netdev IF | --wire] [OPTION]... -- PROGRAM [ARGUMENT]...\n"
	"\n"
	"Runs a verbs program with a device of its own, first in its device list. That is hwcnt0,\n"
	"unless the kernel has a device of that name.\n"
	"\n"
	"  --pcap FILE        receive the frames of a pcap or pcapng file\n"
	"  --netdev IF        use a live interface (needs CAP_NET_RAW)\n"
	"  --wire             receive what the other processes of this run send (the default)\n"
	"\n"
	"  --realtime         play the file at its recorded pace\n"
	"  --stop-after TIME  interrupt the program so long after it took the file's last frame\n"
	"  --like IF          with no live interface, have the MAC and the addresses of this one\n"
	"  --write FILE       save the frames that the program sends, as the faults leave them\n"
	"\n"
	"  --fault WHAT[,after=TIME][,for=TIME][,RULE]\n"
	"                     make the network or the device fail; it may be given several times\n"
	"  --seed N           pick the same packets as another run with this seed\n"
	"\n"
	"WHAT is one of these, and RULE is as for 'hwcnt flow':\n"
	"  drop[=P%]  corrupt[=P%]  duplicate[=P%]  reorder[=P%]  mark[=P%]  delay=TIME\n"
	"  not-ready  qp-error  port-down  device-fatal\n"
	"\n"
	"Example: hwcnt run --fault drop=1%,after=2s,roce.opcode=rc_acknowledge -- ./test\n";

struct run_options {
	const char *capture;
	const char *interface;
	const char *model;
	const char *recording;
	const char *stop_after;
	bool realtime;
	int sources;
	struct fault_options faults;
};

static struct run_options parse(int argc, char **argv)
{
	static const struct option known[] = {
		{ "pcap", required_argument, NULL, 'p' },
		{ "netdev", required_argument, NULL, 'n' },
		{ "wire", no_argument, NULL, 'W' },
		{ "realtime", no_argument, NULL, 'r' },
		{ "stop-after", required_argument, NULL, 's' },
		{ "like", required_argument, NULL, 'l' },
		{ "write", required_argument, NULL, 'w' },
		{ "fault", required_argument, NULL, 'f' },
		{ "seed", required_argument, NULL, 'S' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct run_options options = {};
	int option;

	while ((option = getopt_long(argc, argv, "+h", known, NULL)) != -1) {
		options.sources += option == 'p' || option == 'n' || option == 'W';
		switch (option) {
		case 'p':
			options.capture = optarg;
			break;
		case 'n':
			options.interface = optarg;
			break;
		case 'W':
			break;
		case 'r':
			options.realtime = true;
			break;
		case 's':
			options.stop_after = optarg;
			break;
		case 'l':
			options.model = optarg;
			break;
		case 'w':
			options.recording = optarg;
			break;
		case 'f':
			parse_fault(&options.faults, optarg);
			break;
		case 'S':
			parse_seed(&options.faults, optarg);
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see 'hwcnt run --help'");
		}
	}
	return options;
}

static void check(const struct run_options *options)
{
	if (options->sources > 1)
		errx(EXIT_USAGE, "give only one of --pcap FILE, --netdev IF and --wire");
	if (options->realtime && !options->capture)
		errx(EXIT_USAGE, "--realtime needs --pcap");
	if (options->stop_after && !options->capture)
		errx(EXIT_USAGE, "--stop-after needs --pcap");
	if (options->model && options->interface)
		errx(EXIT_USAGE, "--like needs --pcap or --wire");
}

int run_main(int argc, char **argv)
{
	struct run_options options = parse(argc, argv);
	int status;

	check(&options);
	if (optind == argc)
		errx(EXIT_USAGE, "name a program to run, after '--'");

	if (options.capture)
		preload_capture(options.capture, options.realtime);
	else if (options.interface)
		preload_interface(options.interface);
	else
		preload_wire();
	if (options.stop_after)
		preload_stop_after(parse_duration_ns("--stop-after", options.stop_after, 0));
	if (options.model)
		preload_addresses_of(options.model);
	/* Last, so that a mistake elsewhere leaves the file as it was. */
	if (options.recording)
		preload_recording(options.recording);
	if (options.interface)
		preload_uplink();
	install_faults(&options.faults, run_get());
	start_server();
	if (options.faults.table.count && fork_and_wait(&status)) {
		run_mend_recording(run_get());
		report_faults(&options.faults, run_get());
		end_like(status);
	}
	execvp(argv[optind], argv + optind);
	err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", argv[optind]);
}
