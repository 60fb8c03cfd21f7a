// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt top: ports, their errors and their QPs, on the whole screen. */
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/ticker.h"
#include "fabric.h"
#include "health/monitor.h"
#include "reading/workloads.h"
#include "screen.h"
#include "fabric_options/fabric_options.h"
#include "terminal.h"
#include "store/modules.h"

#define NS_PER_MS 1000000
/* The first picture comes this soon, whatever the interval. */
#define FIRST_INTERVAL_US 100000
#define LONGEST_WAIT_MS 60000
#define SCROLL_LINES 5

static const char usage[] =
	"Usage: hwcnt top [OPTION]... [DEVICE]...\n"
	"\n"
	"Follows every port's traffic, congestion and errors, and one port's counters or QPs.\n"
	"ERRORS counts from the start, and '!' marks new ones. So does CQERR, the work that ended\n"
	"in an error. WAIT/s is tx_wait, and ADP/s is adaptive_retransmits. '~' marks a figure as\n"
	"approximate, '>' as saturated, and '+' or '?' as leaving out other or unknown counters.\n"
	"The findings are those of 'hwcnt check', for the last 5 to 10 minutes.\n"
	"\n"
	"  -i, --interval TIME  such as 250ms; the default is 1s\n" BY_USAGE CONFIG_USAGE
		DEVICE_USAGE ORIGIN_USAGE "\n"
	"      --fabric         follow the worst and the busiest cables of the InfiniBand fabric instead;\n"
	"                       the default interval is then 5s\n" FABRIC_USAGE;

enum {
	OPTION_CONFIG = OPTION_OF_COMMAND,
	OPTION_FABRIC,
};

static void move_selection(struct view *view, int step)
{
	const struct row *row = ports_find(&view->ports, view->selected.chars);
	size_t next = row ? row - view->ports.rows + step : 0;

	if (next < view->ports.count)
		view->selected = view->ports.rows[next].name;
	view->detail_offset = 0;
}

static void obey(struct view *view, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		move_selection(view, -1);
		break;
	case KEY_DOWN:
	case 'j':
		move_selection(view, 1);
		break;
	case '\t':
		view->shows_qps = !view->shows_qps;
		view->detail_offset = 0;
		break;
	case KEY_NPAGE:
		view->detail_offset += SCROLL_LINES;
		break;
	case KEY_PPAGE:
		view->detail_offset -=
			view->detail_offset < SCROLL_LINES ? view->detail_offset : SCROLL_LINES;
		break;
	case 's':
		do
			view->ports.order = (view->ports.order + 1) % COLUMNS;
		while (!ports_have_column(&view->ports, view->ports.order));
		break;
	case 'r':
		view->ports.reversed = !view->ports.reversed;
		break;
	default:
		break;
	}
	ports_sort(&view->ports);
}

/* Returns false if the user quits first. */
static bool interact_until(struct view *view, uint64_t due_ns)
{
	uint64_t now = monotonic_ns();

	do {
		uint64_t left_ms = now < due_ns ? (due_ns - now) / NS_PER_MS + 1 : 0;
		int key;

		screen_draw(view);
		timeout(left_ms < LONGEST_WAIT_MS ? (int)left_ms : LONGEST_WAIT_MS);
		key = getch();
		if (key == 'q' || terminal_has_hung_up())
			return false;
		obey(view, key);
		now = monotonic_ns();
	} while (now < due_ns);
	return true;
}

/* The same, and meanwhile reads a fast port as often as --by needs. */
static bool read_until(struct view *view, struct reading *reading, uint64_t pause_ns,
		       uint64_t due_ns)
{
	while (monotonic_ns() + pause_ns < due_ns) {
		if (!interact_until(view, monotonic_ns() + pause_ns))
			return false;
		hwcnt_snapshot_free(reading_take(reading));
	}
	return interact_until(view, due_ns);
}

static void follow(struct reading *reading, struct monitor *monitor, struct hwcnt_snapshot **latest,
		   uint64_t interval_ns)
{
	struct view view = { .reading = reading, .shows_qps = reading->by };
	struct last_kept kept = {};
	uint64_t due_ns;

	terminal_open();
	usleep(FIRST_INTERVAL_US);
	do {
		struct hwcnt_snapshot *before = *latest;

		due_ns = monotonic_ns() + interval_ns;
		*latest = reading_take(reading);
		require_judged(modules_follow(&kept, reading, *latest, 0));
		ports_update(&view.ports, difference_of(before, *latest));
		monitor_keep(monitor, before);
		hwcnt_findings_free(view.findings);
		view.findings = monitor_judge(monitor, *latest);
	} while (read_until(&view, reading, shorten_pause(*latest, interval_ns), due_ns));
	hwcnt_findings_free(view.findings);
	hwcnt_snapshot_free(kept.snapshot);
	ports_free(&view.ports);
}

int top_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		BY_OPTIONS,
		ORIGIN_OPTIONS,
		CONFIG_OPTION(OPTION_CONFIG),
		{ "interval", required_argument, NULL, 'i' },
		{ "fabric", no_argument, NULL, OPTION_FABRIC },
		FABRIC_OPTIONS,
		{},
	};
	struct hwcnt_fabric *fabric = must(hwcnt_fabric_new());
	bool is_fabric = false, has_fabric_option = false;
	struct hwcnt_snapshot *latest = NULL;
	uint64_t interval_ns = 0;
	const char *config = NULL;
	struct reading reading;
	struct monitor monitor;
	int option;

	reading_init(&reading, "hwcnt top", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv, DEVICE_LETTERS "i:", options)) !=
	       -1) {
		if (option == 'i')
			interval_ns = parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
		else if (option == OPTION_FABRIC)
			is_fabric = true;
		else if (fabric_option(fabric, option, optarg))
			has_fabric_option = true;
		else
			config = optarg;
	}
	reading_select_devices(&reading, argc, argv);
	reading_check_fabric(&reading, is_fabric, has_fabric_option);
	if (!reading.by)
		reading_add_origin(&reading, HWCNT_FROM_QPS);
	workloads_start(&reading, 0, 0);
	if (!monitor_start(&monitor, &reading, config) && config)
		exit(EXIT_FAILURE);

	if (is_fabric) {
		follow_fabric(fabric, &monitor, interval_ns ?: 5 * NS_PER_SECOND);
	} else {
		latest = reading_take_first(&reading);
		if (hwcnt_snapshot_get_device(latest, 0))
			follow(&reading, &monitor, &latest, interval_ns ?: NS_PER_SECOND);
	}
	hwcnt_fabric_free(fabric);
	hwcnt_snapshot_free(latest);
	monitor_finish(&monitor);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
