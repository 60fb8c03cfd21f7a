// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/exit_status.h"
#include "common/text.h"
#include "common/ticker.h"
#include "options.h"

static const char usage[] =
	"Usage: hwcnt flow [-d DEVICE | --netdev IF | --pcap FILE] [OPTION]... RULE...\n"
	"\n"
	"Counts the packets and bytes that match each rule, and disturbs none of them. Live, it\n"
	"prints the totals so far at each interval, until it is interrupted. All rules, of\n"
	"which there can then be 1500, start together and are read together.\n"
	"\n"
	"  -d, --device DEVICE  a hwcnt device or its interface; by default the first (needs CAP_NET_RAW)\n"
	"      --netdev IF      any interface, with no kernel module (needs CAP_NET_RAW)\n"
	"      --pcap FILE      a pcap or pcapng file\n"
	"  -i, --interval TIME  such as 250ms; the default is 1s\n"
	"  -n, --count N        stop after N intervals\n"
	"  -j, --json           print a line of JSON for each report\n"
	"\n"
	"A rule is 'all', or words joined by commas: 'egress' for sent frames, and\n"
	"[inner.]HEADER[.FIELD=VALUE[/MASK]].\n"
	"\n"
	"  eth                   dst src type vlan vid\n"
	"  ip                    dst src proto tos dscp ttl flags\n"
	"  ipv6                  dst src label next class dscp hops\n"
	"  tcp, udp              dst src\n"
	"  roce, rocev1, rocev2  qp pkey opcode ecn\n"
	"  vxlan                 vni\n"
	"  gre                   flags proto key\n"
	"  mpls                  entry\n"
	"  esp                   spi seq\n"
	"\n"
	"An opcode is a number or a name, in any letter case: cnp, or a transport and one of its\n"
	"operations, such as rc_send_only. 'rdma_' may be left out.\n"
	"\n"
	"  rc_ xrc_ rd_ uc_ ud_  send_only send_only_with_immediate\n"
	"  rc_ xrc_ rd_ uc_      send_first send_middle send_last send_last_with_immediate\n"
	"                        rdma_write_first rdma_write_middle rdma_write_last\n"
	"                        rdma_write_last_with_immediate rdma_write_only\n"
	"                        rdma_write_only_with_immediate\n"
	"  rc_ xrc_ rd_          rdma_read_request rdma_read_response_first\n"
	"                        rdma_read_response_middle rdma_read_response_last\n"
	"                        rdma_read_response_only acknowledge atomic_acknowledge\n"
	"                        compare_swap fetch_add\n"
	"  rc_ xrc_              send_last_with_invalidate send_only_with_invalidate\n"
	"  rc_                   flush atomic_write\n"
	"  rd_                   resync\n"
	"\n"
	"Example: hwcnt flow --netdev eth0 roce.ecn=3 egress,ip.dst=10.1.0.0/16,udp.dst=4791\n";

static void check(const struct flow_options *options, int sources, bool is_timed)
{
	if (sources > 1)
		errx(EXIT_USAGE, "give only one of --device, --netdev and --pcap");
	if (options->capture && is_timed)
		errx(EXIT_USAGE, "a capture is counted at once, with no --interval or --count");
	if (!options->rule_count)
		errx(EXIT_USAGE, "name a rule, such as 'all' or 'udp.dst=4791'");
	if (!options->capture && options->rule_count > FLOW_MAX_LIVE_RULES)
		errx(EXIT_USAGE, "%d rules are too many; at most %d can be counted live",
		     options->rule_count, FLOW_MAX_LIVE_RULES);
}

struct flow_options flow_options_parse(int argc, char **argv)
{
	static const struct option known[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "netdev", required_argument, NULL, 'N' },
		{ "pcap", required_argument, NULL, 'P' },
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'n' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct flow_options options = { .interval_ns = NS_PER_SECOND, .count = UINT64_MAX };
	int option, sources = 0;
	bool is_timed = false;

	while ((option = getopt_long(argc, argv, "d:i:n:jh", known, NULL)) != -1) {
		sources += option == 'd' || option == 'N' || option == 'P';
		is_timed |= option == 'i' || option == 'n';
		switch (option) {
		case 'd':
			options.device = optarg;
			break;
		case 'N':
			options.interface = optarg;
			break;
		case 'P':
			options.capture = optarg;
			break;
		case 'i':
			options.interval_ns =
				parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
			break;
		case 'n':
			options.count = parse_count("--count", optarg);
			break;
		case 'j':
			options.json = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see 'hwcnt flow --help'");
		}
	}
	options.rules = argv + optind;
	options.rule_count = argc - optind;
	check(&options, sources, is_timed);
	return options;
}
