// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A sweep can take seconds, so a thread does it, and the keys answer meanwhile. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cables.h"
#include "common/ticker.h"
#include "common/worker.h"
#include "fabric.h"
#include "health/verdict.h"
#include "reading/listing.h"
#include "fabric_options/fabric_options.h"
#include "terminal.h"

#define KEY_WAIT_MS 100
#define FIGURES_WIDTH 44
#define GUID_DIGITS 6
#define MIN_END_WIDTH 12
#define MAX_END_WIDTH 40

struct board {
	struct hwcnt_fabric *fabric;
	struct monitor *monitor;
	uint64_t interval_ns;
	struct hwcnt_snapshot *latest;

	pthread_mutex_t lock; /* of all that follows */
	struct cables cables;
	struct hwcnt_findings *findings;
	struct text summary;
	struct text failure;
	bool is_new;
};

static uint64_t sweep_again(void *argument)
{
	struct board *board = argument;
	struct hwcnt_snapshot *before = board->latest;
	uint64_t due_ns = monotonic_ns() + board->interval_ns;
	char cause[HWCNT_CAUSE_SIZE];
	int error = hwcnt_fabric_sweep(board->fabric, &board->latest, cause);

	pthread_mutex_lock(&board->lock);
	board->failure = text_printable(error ? cause : "");
	if (!error) {
		cables_update(&board->cables, difference_of(before, board->latest));
		monitor_keep(board->monitor, before);
		hwcnt_findings_free(board->findings);
		board->findings = monitor_judge(board->monitor, board->latest);
		board->summary = fabric_summary(board->latest, board->findings);
	}
	board->is_new = true;
	pthread_mutex_unlock(&board->lock);
	return due_ns;
}

/* Switches of one name differ in the last digits of their GUIDs, which stay if the rest cannot. */
static struct text end_suffix(const struct hwcnt_port *port, size_t width)
{
	const struct hwcnt_device *device = hwcnt_port_get_device(port);
	const struct hwcnt_node *node = hwcnt_device_get_node(device);
	const char *guid = hwcnt_device_get_name(device);
	struct text whole = text_format(" (%s)/%u", guid, hwcnt_port_get_number(port));

	if (!node->has_namesake)
		return text_format("/%u", hwcnt_port_get_number(port));
	if (strlen(whole.chars) + MIN(strlen(node->name), GUID_DIGITS) <= width)
		return whole;
	return text_format("..%s/%u", guid + strlen(guid) - GUID_DIGITS,
			   hwcnt_port_get_number(port));
}

/* A long name loses its end, and never the port's number. */
static void draw_end(int y, int x, int width, const struct hwcnt_port *port)
{
	struct text name = text_format("?"), number = {};
	size_t length;

	if (port) {
		name = text_printable(hwcnt_device_get_node(hwcnt_port_get_device(port))->name);
		number = end_suffix(port, width);
	}
	length = MIN(strlen(name.chars), width - strlen(number.chars));
	while (length && (name.chars[length] & 0xc0) == 0x80)
		length--;
	if (move(y, x) == OK)
		put(y, A_NORMAL, "%.*s%s", (int)length, name.chars, number.chars);
}

static struct text format_figure(struct figure figure)
{
	return marked(figure.number, figure.marks);
}

static void draw_cable(int y, int width, const struct cable *cable)
{
	uint64_t rate = hwcnt_port_get_rate_bps(cable->ends[0]);
	const struct figure use = cable->use;

	draw_end(y, 0, width, cable->ends[0]);
	draw_end(y, width + 1, width, cable->ends[1]);
	if (move(y, 2 * width + 1) != OK)
		return;
	put(y, A_NORMAL, " %5s %7s %7s %6s %6s", marked(rate ? (double)rate : UNKNOWN, 0).chars,
	    format_figure(cable->sent[0]).chars, format_figure(cable->sent[1]).chars,
	    use.number < 0 ? "-" :
			     text_format("%s%.1f%%", use.marks & HWCNT_VALUE_SATURATED ? ">" : "",
					 100 * use.number)
				     .chars,
	    format_figure(cable->wait).chars);
	put(y, cable->errors.number > 0 ? ALARMING : A_NORMAL, " %6s%s",
	    format_figure(cable->errors).chars, cable->has_new_errors ? "!" : "");
}

/* Draws the first @count rows, from line @y to before line @end. Returns the line after them. */
static int draw_cables(const char *title, const struct cables *cables, size_t count, int y, int end)
{
	int width = MIN(MAX((COLS - FIGURES_WIDTH - 2) / 2, MIN_END_WIDTH), MAX_END_WIDTH);

	if (!count || y + 1 >= end)
		return y;
	move(y, 0);
	put(y++, A_BOLD, "%-*s %-*s %5s %7s %7s %6s %6s %6s", width,
	    text_format("%s: END A", title).chars, width, "END B", "LINK", "A>B b/s", "B>A b/s",
	    "USE", "WAIT/s", "ERRORS");
	for (size_t i = 0; i < count && y < end; i++)
		draw_cable(y++, width, &cables->rows[i]);
	return y + 1;
}

static int draw_findings(const struct hwcnt_findings *findings, int y, int end)
{
	const struct hwcnt_finding *finding;
	size_t count = 0, shown = 0;

	for (; (finding = hwcnt_findings_get(findings, count)); count++) {
		if (y >= end)
			continue;
		move(y, 0);
		put(y++, finding->severity == HWCNT_NOTE ? A_NORMAL : ALARMING, "%s %s %s: %s",
		    hwcnt_severity_name(finding->severity), text_printable(finding->place).chars,
		    finding->kind, text_printable(finding->text).chars);
		shown++;
	}
	if (count > shown && move(y, 0) == OK)
		put(y++, A_NORMAL, "and %zu more finding%s", count - shown, plural(count - shown));
	return y + 1;
}

static void draw(struct board *board)
{
	struct cables *cables = &board->cables;
	int y;

	erase();
	/* The earlier rates would pass for the present ones. */
	if (*board->failure.chars) {
		put(0, ALARMING, "The sweep failed: %s", board->failure.chars);
	} else if (board->findings) {
		put(0, A_BOLD, "%s: %s",
		    hwcnt_verdict_name(hwcnt_findings_get_verdict(board->findings)),
		    board->summary.chars);
		y = draw_findings(board->findings, 1, LINES / 3);
		y = draw_cables("WORST", cables, cables_rank_worst(cables), y, (y + LINES) / 2 - 1);
		draw_cables("BUSIEST", cables, cables_rank_busiest(cables), y, LINES - 1);
	} else {
		put(0, A_NORMAL, "Sweeping the fabric.");
	}
	move(LINES - 1, 0);
	put(LINES - 1, A_DIM,
	    "q quit   ERRORS are since the start   ! new   > at least   - unknown");
	board->is_new = false;
}

void follow_fabric(struct hwcnt_fabric *fabric, struct monitor *monitor, uint64_t interval_ns)
{
	struct board board = { fabric, monitor, interval_ns, .lock = PTHREAD_MUTEX_INITIALIZER };
	char cause[HWCNT_CAUSE_SIZE];
	struct worker *worker;
	int key = KEY_RESIZE;

	if (hwcnt_fabric_sweep(fabric, &board.latest, cause))
		errx(EXIT_FAILURE, "%s", text_printable(cause).chars);
	terminal_open();
	timeout(KEY_WAIT_MS);
	worker = worker_start(sweep_again, &board);
	for (; key != 'q' && !terminal_has_hung_up(); key = getch()) {
		pthread_mutex_lock(&board.lock);
		if (board.is_new || key != ERR)
			draw(&board);
		pthread_mutex_unlock(&board.lock);
	}
	terminal_close();
	worker_stop(worker);
	cables_free(&board.cables);
	hwcnt_findings_free(board.findings);
	hwcnt_snapshot_free(board.latest);
}
