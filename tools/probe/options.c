// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "common/ticker.h"
#include "health/verdict.h"
#include "options.h"

#define DEFAULT_TIMEOUT_NS (30ULL * NS_PER_SECOND)
#define LOWEST_RATE 100
/* DSCP 26, which most sites give to RoCE, with ECN. */
#define USUAL_ROCE_CLASS 106
#define ECN_BITS 2

static const char usage[] =
	"Usage: hwcnt probe [OPTION]... --hosts LIST --launch COMMAND [DEVICE]...\n"
	"       hwcnt probe [OPTION]... [DEVICE]...\n"
	"\n"
	"Sends RDMA probes between the hosts, traces their paths, and names the link or switch that\n"
	"loses them. With no --launch, it probes between this host's ports. Exits with 0 if all is\n"
	"well, 1 for a warning, 2 for something critical, and 3 if it cannot tell.\n"
	"\n"
	"      --hosts LIST     the hosts to probe between, as in 'gpu[01-64]'\n"
	"      --launch COMMAND starts hwcnt on all of them at once, such as 'clush -w {}'\n"
	"      --timeout TIME   how long to wait for a host; the default is 30s\n"
	"      --time TIME      how long to probe; the default is 20s\n"
	"      --rate N         the most packets that a port sends in a second; the default is 2000\n"
	"      --tclass N       the job's traffic class; the default is NCCL_IB_TC, or else\n"
	"                       UCX_IB_TRAFFIC_CLASS, or else 0\n"
	"      --cross-rails    also probe between devices of different names\n"
	"      --gid-index N    the GID to send from; the default is one of RoCE v2, IPv4 first\n"
	"      --names FILE     the routers' names, in lines of 'ADDRESS NAME'\n"
	"      --html FILE      also draw the fabric as it was traced, as a web page\n"
	"  -o, --output FILE    also write metrics, for the textfile collector\n" FAIL_ON_USAGE
		DEVICE_USAGE JSON_USAGE;

enum {
	OPTION_HOSTS = OPTION_OF_COMMAND,
	OPTION_LAUNCH,
	OPTION_TIMEOUT,
	OPTION_TIME,
	OPTION_RATE,
	OPTION_TCLASS,
	OPTION_CROSS_RAILS,
	OPTION_GID_INDEX,
	OPTION_NAMES,
	OPTION_HTML,
	OPTION_FAIL_ON,
};

static const struct option options[] = {
	DEVICE_OPTIONS,
	JSON_OPTION,
	{ "hosts", required_argument, NULL, OPTION_HOSTS },
	{ "launch", required_argument, NULL, OPTION_LAUNCH },
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
	{ "time", required_argument, NULL, OPTION_TIME },
	{ "rate", required_argument, NULL, OPTION_RATE },
	{ "tclass", required_argument, NULL, OPTION_TCLASS },
	{ "cross-rails", no_argument, NULL, OPTION_CROSS_RAILS },
	{ "gid-index", required_argument, NULL, OPTION_GID_INDEX },
	{ "names", required_argument, NULL, OPTION_NAMES },
	{ "html", required_argument, NULL, OPTION_HTML },
	{ "output", required_argument, NULL, 'o' },
	FAIL_ON_OPTION(OPTION_FAIL_ON),
	{},
};

static uint32_t parse_number(const char *option, const char *text, uint32_t least, uint32_t most)
{
	const char *digits = text + strspn(text, " \t");
	char *end;
	unsigned long number = strtoul(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);

	if (!isdigit((unsigned char)*digits) || end[strspn(end, " \t\r\n")] || number < least ||
	    number > most)
		errx(EXIT_USAGE, "%s: '%s' is not a whole number from %u to %u", option,
		     text_printable(text).chars, least, most);
	return number;
}

static uint64_t parse_time(const char *option, const char *text, uint64_t least_ns)
{
	uint64_t time_ns = parse_duration_ns(option, text, least_ns);

	if (time_ns > PROBE_LONGEST_DURATION_NS)
		errx(EXIT_USAGE, "%s: '%s' is more than an hour", option,
		     text_printable(text).chars);
	return time_ns;
}

static uint8_t class_of_environment(void)
{
	static const char *const names[] = { "NCCL_IB_TC", "UCX_IB_TRAFFIC_CLASS", NULL };

	for (const char *const *name = names; *name; name++) {
		const char *value = getenv(*name);

		/* Those two are the libraries' ways to say that none is set. */
		if (value && *value && strcmp(value, "-1") != 0 && strcasecmp(value, "auto") != 0)
			return parse_number(*name, value, 0, UINT8_MAX);
	}
	return 0;
}

static void take_option(struct probe_request *request, int option)
{
	if (option == OPTION_HOSTS)
		request->hosts = optarg;
	else if (option == OPTION_LAUNCH)
		request->launch = optarg;
	else if (option == OPTION_TIMEOUT)
		request->timeout_ns = parse_time("--timeout", optarg, SHORTEST_INTERVAL_NS);
	else if (option == OPTION_TIME)
		request->options.duration_ns = parse_time("--time", optarg, NS_PER_SECOND);
	else if (option == OPTION_RATE)
		request->packets_per_second =
			parse_number("--rate", optarg, LOWEST_RATE, PROBE_MOST_PACKETS_PER_SECOND);
	else if (option == OPTION_CROSS_RAILS)
		request->options.crosses_rails = true;
	else if (option == OPTION_GID_INDEX)
		request->gid_index = (int)parse_number("--gid-index", optarg, 0, UINT8_MAX);
	else if (option == OPTION_NAMES)
		request->names = optarg;
	else if (option == OPTION_HTML)
		request->html = optarg;
	else if (option == 'o')
		request->output = optarg;
	else
		request->fail_on = parse_fail_on(optarg);
}

struct probe_request probe_parse(struct reading *reading, int argc, char **argv, bool is_agent)
{
	struct probe_request request = {
		.options.duration_ns = PROBE_DEFAULT_DURATION_NS,
		.timeout_ns = DEFAULT_TIMEOUT_NS,
		.packets_per_second = PROBE_DEFAULT_PACKETS_PER_SECOND,
		.gid_index = -1,
	};
	const char *class = NULL;
	int option;

	reading_init(reading, "hwcnt probe", usage, argc);
	while ((option = reading_next_option(reading, argc, argv, DEVICE_LETTERS "o:", options)) !=
	       -1) {
		if (option == OPTION_TCLASS)
			class = optarg;
		else
			take_option(&request, option);
	}
	/* An agent is told the classes, whatever its own environment says. */
	if (is_agent)
		return request;
	if (request.launch && !request.hosts)
		errx(EXIT_USAGE, "--launch needs --hosts, to know whom to expect");
	if (request.hosts && !request.launch)
		errx(EXIT_USAGE, "--hosts needs --launch, such as 'srun --overlap -w {}'");

	request.options.crosses_rails |= !request.launch;
	request.options.job_class =
		class ? parse_number("--tclass", class, 0, UINT8_MAX) : class_of_environment();
	request.options.other_class = request.options.job_class >> ECN_BITS ? 0 : USUAL_ROCE_CLASS;
	return request;
}
