// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt-export, the Prometheus exporter that "hwcnt export" becomes. */
#include <err.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "common/ticker.h"
#include "common/worker.h"
#include "metrics.h"
#include "reading/workloads.h"
#include "server.h"
#include "fabric_options/fabric_options.h"
#include "textfile.h"
#include "workloads.h"

#define NS_PER_MS 1000000

static const char usage[] =
	"Usage: hwcnt export [OPTION]... [DEVICE]...\n"
	"\n"
	"Serves the counters to Prometheus, at /metrics.\n"
	"\n"
	"  -l, --listen ADDRESS [HOST:]PORT; the default is 127.0.0.1:9877, and ':9877' is open to all\n"
	"      --tls-cert FILE  serve HTTPS with this certificate, followed by its chain\n"
	"      --tls-key FILE   and with this key\n"
	"      --tls-client-ca FILE  let in only the clients that these authorities signed for\n"
	"      --password-file FILE  let in only these users; a line is NAME:HASH\n"
	"      --once           print the metrics, and exit\n"
	"  -o, --output FILE    replace FILE with the metrics in one step, and exit\n"
	"  -i, --interval TIME  with --output, go on doing so\n"
	"      --node-exporter  also give node_exporter's node_infiniband_* series\n" BY_USAGE
	"      --max-workloads N  label at most N on a port; the default is 100\n"
	"      --deadline TIME  report what has been read by then; the default is 5s\n" CONFIG_USAGE
		STORE_USAGE DEVICE_USAGE COUNTER_USAGE ORIGIN_USAGE "\n"
	"      --fabric         give every cable of the InfiniBand fabric, in place of this host's ports;\n"
	"                       it is swept each --interval, by default 30s, and never in a scrape\n" FABRIC_USAGE;

enum {
	OPTION_ONCE = OPTION_OF_COMMAND,
	OPTION_DEADLINE,
	OPTION_CONFIG,
	OPTION_NODE_EXPORTER,
	OPTION_MAX_WORKLOADS,
	OPTION_FABRIC,
	OPTION_KEY, /* plus an enum export_key; this stays the last */
};

static uint64_t sweep_and_save(void *argument)
{
	struct textfile *file = argument;
	uint64_t due_ns = sweeper_sweep(file->exporter->sweeper);

	textfile_write(file);
	return due_ns;
}

/* A sweep may take long, and so a thread does those that a signal has to end. */
static void export_fabric(struct exporter *exporter, const struct settings *server,
			  const char *path, uint64_t interval_ns)
{
	struct sweeper *sweeper = exporter->sweeper;
	struct textfile file = { exporter, path, .interval_ns = interval_ns };

	sweeper->reading = exporter->reading;
	sweeper->monitor = &exporter->monitor;
	sweeper->has_times = server;
	sweeper->interval_ns = server && !interval_ns ? DEFAULT_SWEEP_INTERVAL_NS : interval_ns;
	if (server) {
		serve_metrics(exporter, server);
	} else if (interval_ns) {
		struct ticker ticker = ticker_start(interval_ns);
		struct worker *worker = worker_start(sweep_and_save, &file);

		while (ticker_wait(&ticker))
			;
		worker_stop(worker);
	} else if (path) {
		sweep_and_save(&file);
	} else {
		sweeper_sweep(sweeper);
		print_metrics(exporter, stdout);
	}
}

static void refuse_server_options(const struct settings *settings, const char *mode)
{
	if (settings->values[EXPORT_LISTEN])
		errx(EXIT_USAGE, "give only one of %s and --listen", mode);
	for (int key = EXPORT_TLS_CERT; key <= EXPORT_PASSWORD_FILE; key++)
		if (settings->values[key])
			errx(EXIT_USAGE, "%s serves nothing, and so takes no TLS or password",
			     mode);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		STORE_OPTION,
		BY_OPTIONS,
		{ "max-workloads", required_argument, NULL, OPTION_MAX_WORKLOADS },
		CONFIG_OPTION(OPTION_CONFIG),
		{ "listen", required_argument, NULL, 'l' },
		{ "tls-cert", required_argument, NULL, OPTION_KEY + EXPORT_TLS_CERT },
		{ "tls-key", required_argument, NULL, OPTION_KEY + EXPORT_TLS_KEY },
		{ "tls-client-ca", required_argument, NULL, OPTION_KEY + EXPORT_TLS_CLIENT_CA },
		{ "password-file", required_argument, NULL, OPTION_KEY + EXPORT_PASSWORD_FILE },
		{ "node-exporter", no_argument, NULL, OPTION_NODE_EXPORTER },
		{ "output", required_argument, NULL, 'o' },
		{ "interval", required_argument, NULL, 'i' },
		{ "once", no_argument, NULL, OPTION_ONCE },
		{ "deadline", required_argument, NULL, OPTION_DEADLINE },
		{ "fabric", no_argument, NULL, OPTION_FABRIC },
		FABRIC_OPTIONS,
		{},
	};
	uint64_t deadline_ms = 5000, interval_ns = 0, max_workloads = DEFAULT_MAX_WORKLOADS;
	struct sweeper sweeper = { must(hwcnt_fabric_new()), .lock = PTHREAD_MUTEX_INITIALIZER };
	struct worker *follower = NULL;
	const char *output = NULL, *config = NULL;
	struct settings settings = {};
	struct reading reading;
	struct exporter exporter = { .reading = &reading };
	bool once = false, has_fabric_option = false;
	int option;

	setlocale(LC_CTYPE, "");
	reading_init(&reading, "hwcnt export", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv,
					     DEVICE_LETTERS COUNTER_LETTERS "l:o:i:", options)) !=
	       -1) {
		if (fabric_option(sweeper.fabric, option, optarg))
			has_fabric_option = true;
		else if (option == OPTION_FABRIC)
			exporter.sweeper = &sweeper;
		else if (option == 'l')
			settings.values[EXPORT_LISTEN] = optarg;
		else if (option >= OPTION_KEY)
			settings.values[option - OPTION_KEY] = optarg;
		else if (option == OPTION_NODE_EXPORTER)
			settings.values[EXPORT_NODE_EXPORTER] = "on";
		else if (option == 'o')
			output = optarg;
		else if (option == 'i')
			interval_ns = parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
		else if (option == OPTION_MAX_WORKLOADS)
			max_workloads = parse_count("--max-workloads", optarg);
		else if (option == OPTION_ONCE)
			once = true;
		else if (option == OPTION_CONFIG)
			config = optarg;
		else
			deadline_ms =
				parse_duration_ns("--deadline", optarg, NS_PER_MS) / NS_PER_MS;
	}
	if (once || output)
		refuse_server_options(&settings, once ? "--once" : "--output");
	if (interval_ns && (once || !(output || exporter.sweeper)))
		errx(EXIT_USAGE, "--interval goes with --output or --fabric, and not with --once");
	if (exporter.sweeper && settings.values[EXPORT_NODE_EXPORTER])
		errx(EXIT_USAGE, "--node-exporter is for this host's ports, and not for --fabric");
	settings_complete(&settings, config);
	exporter.has_node_series =
		!strcasecmp(settings.values[EXPORT_NODE_EXPORTER] ?: "off", "on");
	reading_select_devices(&reading, argc, argv);
	reading_check_fabric(&reading, exporter.sweeper, has_fabric_option);
	hwcnt_reader_set_deadline(reading.reader, deadline_ms < UINT_MAX ? deadline_ms : UINT_MAX);
	/* What this host expects says nothing of another host's tree. */
	monitor_start_with(&exporter.monitor, &reading,
			   config || !reading.sysfs ? settings.sections : NULL);
	workloads_start(&reading, 0, max_workloads);
	if (reading.by && (output ? interval_ns : !once))
		follower = worker_start(follow_workloads, &reading);

	if (exporter.sweeper)
		export_fabric(&exporter, once || output ? NULL : &settings, output, interval_ns);
	else if (output)
		textfile_keep(&(struct textfile){ &exporter, output, .interval_ns = interval_ns });
	else if (once)
		print_metrics(&exporter, stdout);
	else
		serve_metrics(&exporter, &settings);
	if (follower)
		worker_stop(follower);
	sweeper_finish(&sweeper);
	config_free(settings.sections);
	expectations_finish(&exporter.expectations);
	hwcnt_snapshot_free(exporter.last_kept.snapshot);
	monitor_finish(&exporter.monitor);
	reading_finish(&reading);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return EXIT_SUCCESS;
}
