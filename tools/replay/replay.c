// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt replay: counts the RDMA of captures or of an interface, and tells what slowed it. */
#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "common/ticker.h"
#include "config/config.h"
#include "health/monitor.h"
#include "html.h"
#include "local.h"
#include "report.h"
#include "sources.h"

static const char usage[] =
	"Usage: hwcnt replay (FILE... | --netdev IF) [OPTION]...\n"
	"\n"
	"Tells which connections of a capture lost time, and why. Then prints the port counters\n"
	"that it gives, and a row for each QP.\n"
	"FILE is pcap or pcapng, compressed or not, or - for standard input. Several are put on one\n"
	"clock. They may hold RoCE, iWARP or InfiniBand, in mirrors, tunnels or sFlow.\n"
	"\n"
	"  --netdev IF          listen to an interface until interrupted (needs CAP_NET_RAW)\n"
	"  -i, --interval TIME  report the totals so far this often; 1s with --netdev\n"
	"  --local ADDRESS      count frames from this IP address, GID, MAC address or LID as\n"
	"                       transmitted; all others are received\n"
	"  --rate RATE          the link's rate, such as 100G, which gives the time paused\n"
	"  --icrc               check the ICRC of each received packet that was captured whole\n"
	"  --qp [ADDRESS/]QP    tell all about the connections that have this end\n"
	"  -a, --all            list every finding, connection and QP, and not only the worst\n"
	"  --html FILE          also write a page with the findings, a timeline and plots\n"
	"  --config FILE        take the limits under [device *] from FILE, and not from\n"
	"                       " CONFIG_PATH "\n"
	"  -j, --json           print JSON, with the counters that are 0 too; with an interval,\n"
	"                       a line for each report\n";

struct replay {
	const char *interface;
	const char *html;
	const char *config;
	struct hwcnt_policy *policy;
	bool json;
	struct local_addresses local;
	bool has_sent;
	struct watch watch;
	struct analysis *analysis;
	struct traffic *traffic;
	struct replay_result result;
};

static bool is_sent(void *argument, const struct hwcnt_frame *frame)
{
	struct replay *replay = argument;
	bool sent = local_is_source(&replay->local, frame);

	replay->has_sent |= sent;
	return sent;
}

static void check(int error)
{
	if (error)
		errx(EXIT_FAILURE, "cannot count: %s", strerror(-error));
}

static void settle(struct replay *replay, bool is_last)
{
	struct replay_result *result = &replay->result;
	const struct traffic_totals *traffic;
	u64 *values = result->port.values;

	check(traffic_settle(replay->traffic, is_last, &traffic));
	result->evidence.traffic = traffic;
	/* It is not known which of two clocks gave any one time. */
	result->evidence.untimed = traffic->is_joined ? result->frames : result->untimed;
	result->port = traffic->port;
	result->evidence.analysis = replay->analysis;
	result->evidence.totals = must((void *)analysis_settle(replay->analysis));
	if (result->checked_icrc && !traffic->has_infiniband)
		result->evidence.damaged = values[HWCNT_COUNTER_rx_icrc_errors];
	values[HWCNT_COUNTER_out_of_sequence] = result->evidence.totals->gaps;
	values[HWCNT_COUNTER_duplicate_request] = result->evidence.totals->duplicates;
	/* Neither samples nor iWARP show a sequence of PSNs. */
	if (!traffic->roce_packets && traffic->rdma_frames)
		values[HWCNT_COUNTER_out_of_sequence] = values[HWCNT_COUNTER_duplicate_request] =
			HWCNT_COUNTER_INVALID;
	if (traffic->has_infiniband && result->checked_icrc) {
		warnx("--icrc checks only RoCE, and this capture holds native InfiniBand");
		result->checked_icrc = false;
	}
	hwcnt_findings_free(result->diagnosis.findings);
	check(diagnose_captures(&result->evidence, replay->policy, &result->diagnosis));
}

static void print_report(const struct replay *replay)
{
	if (replay->json)
		report_as_json(&replay->result, !replay->watch.interval_ns);
	else
		report_as_tables(&replay->result);
}

static void report_so_far(void *argument)
{
	struct replay *replay = argument;

	settle(replay, false);
	print_report(replay);
	if (!replay->json)
		putchar('\n');
	if (fflush(stdout))
		err(EXIT_FAILURE, "standard output");
}

static void report_at_end(struct replay *replay, const char *title)
{
	const struct replay_result *result = &replay->result;

	settle(replay, true);
	if (replay->local.count && !replay->has_sent)
		warnx("no frame is from a --local address, so all count as received");
	if (result->evidence.totals->unlisted_packets || result->evidence.totals->unlisted_setups) {
		warnx("only the first %d QPs are followed; the port's counters include the rest, but for their gaps and duplicates",
		      ANALYSIS_LIMIT);
	}
	if (result->choice.qp &&
	    !next_connection(&result->evidence, &(size_t){ 0 }, &(struct connection){}))
		errx(EXIT_FAILURE, "no connection has the QP %u at that end", result->choice.qp);
	if (replay->html)
		report_as_html(result, title, replay->html);
	print_report(replay);
}

/* The unit is required, since both bits and gigabits would be natural without one. */
static u64 parse_rate(const char *text)
{
	static const char prefixes[] = "MGT";
	char *end;
	double rate = strtod(text, &end) * 1e6;
	const char *prefix = *end ? strchr(prefixes, *end & ~0x20) : NULL;

	for (const char *each = prefixes; prefix && each < prefix; each++)
		rate *= 1000;
	if (!prefix || !*prefix || !(rate >= 1e6 && rate <= 1e14) ||
	    (end[1] && strcmp(end + 1, "b/s") != 0 && strcmp(end + 1, "bps") != 0))
		errx(EXIT_USAGE, "--rate: '%s' is not a rate such as 100G or 2500M",
		     text_printable(text).chars);
	return (u64)rate;
}

static void parse_options(struct replay *replay, int argc, char **argv)
{
	static const struct option options[] = {
		{ "local", required_argument, NULL, 'l' },
		{ "icrc", no_argument, NULL, 'c' },
		{ "interval", required_argument, NULL, 'i' },
		{ "netdev", required_argument, NULL, 'n' },
		{ "rate", required_argument, NULL, 'r' },
		{ "qp", required_argument, NULL, 'q' },
		{ "all", no_argument, NULL, 'a' },
		{ "html", required_argument, NULL, 'H' },
		{ "config", required_argument, NULL, 'C' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, "ai:jh", options, NULL)) != -1) {
		switch (option) {
		case 'l':
			local_add(&replay->local, optarg);
			break;
		case 'c':
			replay->result.checked_icrc = true;
			break;
		case 'i':
			replay->watch.interval_ns =
				parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
			break;
		case 'n':
			replay->interface = optarg;
			break;
		case 'r':
			replay->result.evidence.rate_bps = parse_rate(optarg);
			break;
		case 'q':
			replay->result.choice = choice_parse(optarg);
			replay->result.evidence.is_chosen = is_chosen;
			replay->result.evidence.choice = &replay->result.choice;
			break;
		case 'a':
			replay->result.lists_all = true;
			break;
		case 'H':
			replay->html = optarg;
			break;
		case 'C':
			replay->config = optarg;
			break;
		case 'j':
			replay->json = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see 'hwcnt replay --help'");
		}
	}
	if (!replay->interface == (optind == argc))
		errx(EXIT_USAGE,
		     "name capture files, or - for standard input, or else --netdev IF");
	if (replay->interface && !replay->watch.interval_ns)
		replay->watch.interval_ns = NS_PER_SECOND;
}

static void refuse_to_replace(const char *page, char **captures, int count)
{
	struct stat old, each;

	if (stat(page, &old) || !S_ISREG(old.st_mode))
		return;
	for (int i = 0; i < count; i++)
		if (!(strcmp(captures[i], "-") ? stat(captures[i], &each) :
						 fstat(STDIN_FILENO, &each)) &&
		    each.st_dev == old.st_dev && each.st_ino == old.st_ino)
			errx(EXIT_FAILURE, "cannot write %s: it is the capture",
			     text_printable(page).chars);
}

static struct text name_input(const struct replay *replay, char **captures, int count)
{
	if (replay->interface)
		return text_format("%s", replay->interface);
	return count == 1 ? text_format("%s", captures[0]) :
			    text_format("%s and %d more", captures[0], count - 1);
}

int replay_main(int argc, char **argv)
{
	struct replay replay = { .watch = { .report = report_so_far, .argument = &replay } };

	parse_options(&replay, argc, argv);
	replay.policy = must(hwcnt_policy_new());
	if (!read_policy(replay.policy, replay.config ?: CONFIG_PATH, !replay.config) &&
	    replay.config)
		exit(EXIT_FAILURE);
	if (replay.html)
		refuse_to_replace(replay.html, argv + optind, argc - optind);
	replay.analysis = must(analysis_new(replay.html));
	check(traffic_new(&(struct traffic_options){ .analysis = replay.analysis,
						     .checks_icrc = replay.result.checked_icrc,
						     .rate_bps = replay.result.evidence.rate_bps,
						     .is_sent = replay.local.count ? is_sent : NULL,
						     .argument = &replay },
			  &replay.traffic));
	if (replay.interface)
		play_interface(replay.interface, &replay.watch, replay.traffic, &replay.result);
	else
		play_files(argv + optind, argc - optind, &replay.watch, replay.traffic,
			   &replay.result);
	report_at_end(&replay, name_input(&replay, argv + optind, argc - optind).chars);
	hwcnt_findings_free(replay.result.diagnosis.findings);
	hwcnt_policy_free(replay.policy);
	traffic_free(replay.traffic);
	analysis_free(replay.analysis);
	free(replay.result.clocks);
	free(replay.local.addresses);
	return EXIT_SUCCESS;
}
