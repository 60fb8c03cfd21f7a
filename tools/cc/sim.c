// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt cc sim: tries congestion parameters before they are deployed. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/array_size.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "incast.h"
#include "plot.h"
#include "reading/cc_settings.h"
#include "sim.h"

#define MAX_PACKETS 1e8
#define MIN_PACKETS 1000
#define MAX_CNPS_IN_FLIGHT 1e6

static const char usage[] =
	"Usage: hwcnt cc sim [OPTION]... [NAME=VALUE]...\n"
	"\n"
	"Simulates senders that share one queue with RED marking, paced by the firmware's code. The\n"
	"results are of the second half of the run. If the queue reaches 12 MB the senders pause.\n"
	"\n" PRESET_USAGE "  -n, --flows N        1 to 256; the default is 2\n"
	"      --gbps RATE      of every link (40)\n"
	"      --packet BYTES   (1500)\n"
	"      --kmin BYTES     the queue at which marking starts (5000)\n"
	"      --kmax BYTES     and above which every packet is marked (200000)\n"
	"      --pmax CHANCE    of a mark at kmax (0.01)\n"
	"      --feedback TIME  from a mark to its CNP's arrival (4us)\n"
	"      --duration TIME  (400ms)\n"
	"      --unequal        all senders but one start at rp_min_rate\n"
	"      --seed N         of the marking (1)\n"
	"      --svg FILE       plot the rates and the queue\n"
	"  -j, --json           print JSON\n";

struct request {
	struct incast incast;
	size_t preset;
	const char *svg;
	bool json;
};

static double parse_number(const char *option, double minimum, double maximum)
{
	char *end;
	double number = strtod(optarg, &end);

	if (end == optarg || *end || !(number >= minimum && number <= maximum))
		errx(EXIT_USAGE, "%s: '%s' is not a number from %.10g to %.10g", option,
		     text_printable(optarg).chars, minimum, maximum);
	return number;
}

static uint64_t parse_whole(const char *option, double minimum, double maximum)
{
	parse_number(option, minimum, maximum);
	return parse_count(option, optarg);
}

static void apply_option(struct request *request, int option)
{
	struct incast *incast = &request->incast;

	switch (option) {
	case 'p':
		request->preset = parse_preset(optarg);
		break;
	case 'n':
		incast->flows = parse_whole("--flows", 1, INCAST_MAX_FLOWS);
		break;
	case 'G':
		incast->gbps = parse_number("--gbps", 0.001, HWCNT_CC_MAX_MBPS / 1e3);
		break;
	case 'B':
		incast->packet_bytes = parse_whole("--packet", 64, 9216);
		break;
	case 'k':
		incast->kmin_bytes = parse_number("--kmin", 0, INCAST_BUFFER_BYTES);
		break;
	case 'K':
		incast->kmax_bytes = parse_number("--kmax", 0, INCAST_BUFFER_BYTES);
		break;
	case 'P':
		incast->pmax = parse_number("--pmax", 0, 1);
		break;
	case 'F':
		incast->feedback_ns = parse_duration_ns("--feedback", optarg, 0);
		break;
	case 'D':
		incast->duration_ns = parse_duration_ns("--duration", optarg, 1000);
		break;
	case 'U':
		incast->is_unequal = true;
		break;
	case 'R':
		incast->seed = parse_whole("--seed", 1, UINT32_MAX);
		break;
	case 'S':
		request->svg = optarg;
		break;
	case 'j':
		request->json = true;
		break;
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	default:
		errx(EXIT_USAGE, "see 'hwcnt cc sim --help'");
	}
}

static void check(const struct incast *incast)
{
	double packet_ns = 8.0 * incast->packet_bytes / incast->gbps;
	double packets = (double)incast->duration_ns / packet_ns;

	if (incast->kmin_bytes > incast->kmax_bytes)
		errx(EXIT_USAGE, "--kmin is above --kmax");
	if (packets > MAX_PACKETS || packets < MIN_PACKETS)
		errx(EXIT_USAGE,
		     "--duration: the link would carry %.0f packets, and a run takes %d to %.0f",
		     packets, MIN_PACKETS, MAX_PACKETS);
	if ((double)incast->feedback_ns / packet_ns > MAX_CNPS_IN_FLIGHT)
		errx(EXIT_USAGE, "--feedback: that is longer than %.0f packets",
		     MAX_CNPS_IN_FLIGHT);
}

static bool has_paused(const struct incast *incast, const struct incast_result *result)
{
	return result->queue_peak_bytes + incast->packet_bytes > INCAST_BUFFER_BYTES;
}

static void print_json(const struct incast *incast, const struct incast_result *result)
{
	json_object *document = json_document(), *list;

	json_add_number(document, "flows", incast->flows);
	json_add(document, "throughput_gbps", json_object_new_double(result->throughput_gbps));
	json_add(document, "jain_index", json_object_new_double(result->jain_index));
	json_add_number(document, "queue_p95_bytes", result->queue_p95_bytes);
	json_add_number(document, "queue_peak_bytes", result->queue_peak_bytes);
	json_add(document, "paused", json_object_new_boolean(has_paused(incast, result)));
	json_add_number(document, "cnps", result->cnps);
	list = json_add_array(document, "flow_gbps");
	for (size_t i = 0; i < incast->flows; i++)
		json_add(list, NULL, json_object_new_double(result->flow_gbps[i]));
	json_print(document, true);
}

static void print_text(const struct incast *incast, const struct incast_result *result)
{
	printf("Throughput:             %.4g Gb/s, of %g\n", result->throughput_gbps, incast->gbps);
	printf("Jain index:             %.4f\n", result->jain_index);
	printf("Queue, 95th percentile: %" PRIu64 " bytes\n", result->queue_p95_bytes);
	printf("Queue, peak of the run: %" PRIu64 " bytes\n", result->queue_peak_bytes);
	if (has_paused(incast, result))
		puts("The buffer filled, and the senders were paused as PFC would pause them.");
}

/* The simulated firmware is built in, so the library may list other parameters than it has. */
#define PARAMETER_NAME(name, ...) #name,
static const char *const simulated[] = { HWCNT_CC_PARAMETERS(PARAMETER_NAME) };

static void load_preset(struct incast *incast, size_t preset)
{
	for (size_t i = 0; i < ARRAY_SIZE(simulated); i++) {
		const struct hwcnt_cc_parameter *parameter = hwcnt_cc_parameter_find(simulated[i]);

		if (!parameter)
			errx(EXIT_FAILURE, "libhwcnt is too old to know %s", simulated[i]);
		incast->parameters[i] = parameter->presets[preset];
	}
}

static void set_parameter(struct incast *incast, const struct hwcnt_cc_setting *setting)
{
	for (size_t i = 0; i < ARRAY_SIZE(simulated); i++) {
		if (!strcmp(simulated[i], setting->name)) {
			incast->parameters[i] = setting->value;
			return;
		}
	}
	errx(EXIT_USAGE, "%s: the simulation does not have this parameter", setting->name);
}

int sim_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "preset", required_argument, NULL, 'p' },
		{ "flows", required_argument, NULL, 'n' },
		{ "gbps", required_argument, NULL, 'G' },
		{ "packet", required_argument, NULL, 'B' },
		{ "kmin", required_argument, NULL, 'k' },
		{ "kmax", required_argument, NULL, 'K' },
		{ "pmax", required_argument, NULL, 'P' },
		{ "feedback", required_argument, NULL, 'F' },
		{ "duration", required_argument, NULL, 'D' },
		{ "unequal", no_argument, NULL, 'U' },
		{ "seed", required_argument, NULL, 'R' },
		{ "svg", required_argument, NULL, 'S' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct request request = { .incast = { .flows = 2,
					       .gbps = 40,
					       .packet_bytes = 1500,
					       .kmin_bytes = 5000,
					       .kmax_bytes = 200000,
					       .pmax = 0.01,
					       .feedback_ns = 4000,
					       .duration_ns = 400000000,
					       .seed = 1 } };
	struct incast *incast = &request.incast;
	static struct incast_result result;
	int option;

	while ((option = getopt_long(argc, argv, "p:n:jh", options, NULL)) != -1)
		apply_option(&request, option);
	load_preset(incast, request.preset);
	for (int i = optind; i < argc; i++) {
		struct hwcnt_cc_setting setting = parse_setting(argv[i]);

		if (strstr(setting.name, "_enable") && !setting.value)
			errx(EXIT_USAGE, "%s: a simulation always has both points on",
			     setting.name);
		set_parameter(incast, &setting);
	}
	check(incast);

	incast_run(incast, &result);
	if (request.svg)
		incast_plot(incast, &result, request.svg);
	(request.json ? print_json : print_text)(incast, &result);
	return EXIT_SUCCESS;
}
