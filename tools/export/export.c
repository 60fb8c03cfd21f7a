// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt export: a Prometheus exporter. */
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "metrics.h"
#include "server.h"

#define NS_PER_MS 1000000

static const char usage[] =
	"Usage: hwcnt export [OPTION]...\n"
	"\n"
	"Serves the counters to Prometheus, at /metrics.\n"
	"\n"
	"  -l, --listen ADDRESS [HOST:]PORT; the default is 127.0.0.1:9877, and ':9877' is open to all\n"
	"      --once           print the metrics, and exit\n"
	"      --deadline TIME  report what has been read by then; the default is 5s\n" CONFIG_USAGE
		DEVICE_USAGE COUNTER_USAGE ORIGIN_USAGE;

enum {
	OPTION_ONCE = OPTION_OF_COMMAND,
	OPTION_DEADLINE,
	OPTION_CONFIG,
};

static void print_metrics(struct exporter *exporter)
{
	struct scrape scrape;
	int error = scrape_start(&scrape, exporter);

	if (error)
		errx(EXIT_FAILURE, "cannot list the RDMA devices: %s", strerror(-error));
	reading_check(exporter->reading, scrape.snapshot);
	while (scrape_write_more(&scrape, stdout))
		;
	scrape_finish(&scrape);
}

int export_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		CONFIG_OPTION(OPTION_CONFIG),
		{ "listen", required_argument, NULL, 'l' },
		{ "once", no_argument, NULL, OPTION_ONCE },
		{ "deadline", required_argument, NULL, OPTION_DEADLINE },
		{},
	};
	uint64_t deadline_ms = 5000;
	const char *address = NULL, *config = NULL;
	struct reading reading;
	struct exporter exporter = { .reading = &reading };
	bool once = false;
	int option;

	reading_init(&reading, "hwcnt export", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv,
					     DEVICE_LETTERS COUNTER_LETTERS "l:", options)) != -1) {
		if (option == 'l')
			address = optarg;
		else if (option == OPTION_ONCE)
			once = true;
		else if (option == OPTION_CONFIG)
			config = optarg;
		else
			deadline_ms =
				parse_duration_ns("--deadline", optarg, NS_PER_MS) / NS_PER_MS;
	}
	if (once && address)
		errx(EXIT_USAGE, "give only one of --once and --listen");
	reading_select_devices(&reading, argc, argv);
	hwcnt_reader_set_deadline(reading.reader, deadline_ms < UINT_MAX ? deadline_ms : UINT_MAX);
	vigil_start(&exporter.vigil, &reading, config, false);

	if (once)
		print_metrics(&exporter);
	else
		serve_metrics(&exporter, address ? address : "9877");
	vigil_finish(&exporter.vigil);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
