// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "health/verdict.h"
#include "reading/listing.h"
#include "reading/workloads.h"
#include "screen.h"
#include "terminal.h"

#define STATE_WIDTH 6
/* With the space before it. */
#define NUMBER_WIDTH 7
#define MAX_FINDINGS 3
#define MAX_NAME_WIDTH 24

static void draw_trend(int y, const struct row *row)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const marks[] = { " ", "_", ".", "-", "-", "=", "=", "#", "#" };
	const char *const *levels = strcmp(nl_langinfo(CODESET), "UTF-8") ? marks : blocks;
	int room = COLS - 1 - getcurx(stdscr),
	    first = room < TREND_LENGTH ? TREND_LENGTH - room : 0;
	double peak = 0;

	for (int i = first; i < TREND_LENGTH; i++)
		peak = fmax(peak, row->trend[i]);
	for (int i = first; i < TREND_LENGTH; i++)
		put(y, A_NORMAL, "%s",
		    levels[peak > 0 ? (int)ceil(8 * (row->trend[i] / peak)) : 0]);
}

static struct text format_number(const struct row *row, enum column column)
{
	double number = row->numbers[column];

	if (column != COLUMN_USE || number < 0)
		return marked(number, row->marks[column]);
	return text_format(number < 0.9995 ? "%s%.1f%%" : "%s%.0f%%",
			   row->marks[column] & HWCNT_VALUE_APPROXIMATE ? "~" : "", 100 * number);
}

struct layout {
	int name_width;
	bool shows[COLUMNS];
};

static struct layout lay_out(const struct ports *ports)
{
	struct layout layout = { .name_width = (int)strlen("PORTv") };
	int width;

	for (size_t i = 0; i < ports->count; i++)
		layout.name_width =
			(int)fmax(layout.name_width,
				  fmin(MAX_NAME_WIDTH, (double)strlen(ports->rows[i].name.chars)));
	width = layout.name_width + 1 + STATE_WIDTH + 1;
	for (enum column column = COLUMN_RX; column < COLUMNS; column++) {
		layout.shows[column] = ports_have_column(ports, column);
		width += layout.shows[column] * NUMBER_WIDTH;
	}
	/* It follows from the rates beside it, so it makes room for the signs of trouble. */
	layout.shows[COLUMN_USE] = width < COLS || ports->order == COLUMN_USE;
	return layout;
}

static void draw_row(int y, const struct row *row, const struct layout *layout, bool is_selected)
{
	int name_width = layout->name_width;
	const char *state = hwcnt_port_get_state(row->scope.port);
	bool is_down = state && strcmp(state, "ACTIVE") != 0;

	move(y, 0);
	put(y, is_selected ? A_REVERSE : A_NORMAL, "%-*.*s", name_width, name_width,
	    row->name.chars);
	put(y, is_down ? ALARMING : A_NORMAL, " %-*.*s", STATE_WIDTH, STATE_WIDTH,
	    state ? state : "-");
	for (enum column column = COLUMN_RX; column < COLUMNS; column++) {
		bool counts_errors = column == COLUMN_ERRORS || column == COLUMN_FAILED_WORK;

		if (layout->shows[column])
			put(y, counts_errors && row->numbers[column] > 0 ? ALARMING : A_NORMAL,
			    " %*s", NUMBER_WIDTH - 1, format_number(row, column).chars);
		if (column == COLUMN_ERRORS)
			put(y, row->has_new_errors ? ALARMING : A_NORMAL,
			    row->has_new_errors ? "!" : " ");
	}
	put(y, A_NORMAL, " ");
	draw_trend(y, row);
}

static void draw_headings(const struct ports *ports, const struct layout *layout)
{
	static const char *const headings[COLUMNS] = { "PORT",	"RX b/s", "TX b/s", "USE",
						       "PKT/s", "CONG/s", "ERRORS", "WAIT/s",
						       "ADP/s", "CQERR" };
	const char *arrow = ports->reversed ? "^" : "v";

	move(0, 0);
	put(0, A_BOLD, "%-*s %-*s", layout->name_width,
	    text_format("%s%s", headings[COLUMN_PORT], ports->order ? "" : arrow).chars,
	    STATE_WIDTH, "STATE");
	for (enum column column = COLUMN_RX; column < COLUMNS; column++)
		if (layout->shows[column])
			put(0, A_BOLD, "%*s%s", NUMBER_WIDTH,
			    text_format("%s%s", column == ports->order ? arrow : "",
					headings[column])
				    .chars,
			    column == COLUMN_ERRORS ? " " : "");
	if (COLS - getcurx(stdscr) > (int)strlen(" TRAFFIC"))
		put(0, A_BOLD, " TRAFFIC");
}

/* Returns the first line after them. */
static int draw_ports(const struct ports *ports, const struct row *selected)
{
	int room = LINES < 12 ? LINES - 2 : LINES / 2, at = (int)(selected - ports->rows);
	int first = at < room ? 0 : at - room + 1, y = 1;
	const struct layout layout = lay_out(ports);

	draw_headings(ports, &layout);
	for (size_t i = first; i < ports->count && y <= room; i++)
		draw_row(y++, &ports->rows[i], &layout, &ports->rows[i] == selected);
	return y;
}

/* From line @y on. Returns the first line after them. */
static int draw_findings(const struct hwcnt_findings *findings, int y)
{
	const struct hwcnt_finding *finding;
	size_t count = 0;

	for (; (finding = hwcnt_findings_get(findings, count)); count++) {
		if (count >= MAX_FINDINGS || y >= LINES - 1)
			continue;
		move(y, 0);
		put(y++, finding->severity == HWCNT_NOTE ? A_NORMAL : ALARMING, "%s %s %s: %s",
		    hwcnt_severity_name(finding->severity), text_printable(finding->place).chars,
		    finding->kind, text_printable(finding->text).chars);
	}
	if (count > MAX_FINDINGS && y < LINES - 1) {
		move(y, 0);
		put(y++, A_NORMAL, "and %zu more findings", count - MAX_FINDINGS);
	}
	return y;
}

/* The part of the screen below the ports, which scrolls. */
struct pane {
	int top;
	int offset;
	int count;
};

/* Returns the line for the next entry, or one that put() ignores. */
static int next_line(struct pane *pane)
{
	int y = pane->top + pane->count++ - pane->offset;

	return y >= pane->top && y < LINES - 1 && move(y, 0) == OK ? y : -1;
}

static void draw_counter(struct pane *pane, const struct hwcnt_value *value)
{
	bool has_rate = value->flags & HWCNT_VALUE_HAS_RATE;
	const char *unit = has_rate ? unit_of(value) : "";
	const struct text note = note_with_share(value);
	struct text figure = text_format("-");

	if (has_rate)
		figure = text_scaled(value->rate);
	else if (value->flags & HWCNT_VALUE_GAUGE)
		figure = text_scaled((double)value->value);
	put(next_line(pane), value->value && is_error_counter(value) ? ALARMING : A_NORMAL,
	    "%-44s %10s %s%s%s", text_printable(value->name).chars, figure.chars, unit,
	    *unit && *note.chars ? ", " : "", text_printable(note.chars).chars);
}

/* Those that move come first. */
static void draw_counters(struct pane *pane, const struct view *view, const struct scope *scope)
{
	put(pane->top - 1, A_BOLD, "%-44s %10s", "COUNTER", "PER SECOND");
	for (int moving = 1; moving >= 0; moving--)
		for_each_value(value, scope->values)
			if (listing_wants(view->reading, value) && !!value->value == moving)
				draw_counter(pane, value);
}

static struct text packet_rate(const struct hwcnt_values *set)
{
	const struct hwcnt_value *rx = set ? hwcnt_values_find(set, "rx_packets") : NULL;
	const struct hwcnt_value *tx = set ? hwcnt_values_find(set, "tx_packets") : NULL;

	return rx && tx && rx->flags & tx->flags & HWCNT_VALUE_HAS_RATE ?
		       text_scaled(rx->rate + tx->rate) :
		       text_format("-");
}

static void draw_qps(struct pane *pane, const struct scope *scope)
{
	const struct hwcnt_qp *qp;

	put(pane->top - 1, A_BOLD, "%8s %-10s %-6s %9s %8s %s", "QP", "TYPE", "STATE", "SET PKT/s",
	    "PID", "OWNER");
	for (size_t i = 0; (qp = hwcnt_port_get_qp(scope->port, i)); i++)
		put(next_line(pane), A_NORMAL, "%8" PRIu32 " %-10s %-6s %9s %8s %s", qp->number,
		    qp->type, qp->state, packet_rate(qp->counter_set).chars, qp_pid(qp).chars,
		    text_printable(qp->owner ? qp->owner : "-").chars);
	if (!pane->count)
		put(next_line(pane), A_NORMAL, "No QP is visible on this port.");
}

static void draw_workloads(struct pane *pane, const struct reading *reading,
			   const struct scope *scope)
{
	const struct hwcnt_workload **workloads = rank_workloads(scope->port);

	for (size_t i = 0; i < WORKLOAD_FIGURES; i++)
		put(pane->top - 1, A_BOLD, "%9s ", workload_heading(i, true).chars);
	put(pane->top - 1, A_BOLD, "%s", by_heading(reading->by));
	for (const struct hwcnt_workload **each = workloads; *each; each++) {
		int y = next_line(pane);

		for (size_t i = 0; i < WORKLOAD_FIGURES; i++)
			put(y, A_NORMAL, "%9s ", workload_figure(scope, *each, i, true).chars);
		put(y, A_NORMAL, "%s", text_printable(workload_name(*each).chars).chars);
	}
	free(workloads);
}

static void draw_details(struct view *view, const struct row *row, int y)
{
	struct pane pane = { .top = y + 2, .offset = view->detail_offset };
	const char *netdev = hwcnt_port_get_netdev(row->scope.port);
	uint64_t rate = hwcnt_port_get_rate_bps(row->scope.port);

	if (pane.top >= LINES - 1)
		return;
	move(y, 0);
	put(y, A_UNDERLINE, "%s", row->name.chars);
	put(y, A_NORMAL, "  %s", hwcnt_device_get_driver(row->scope.device));
	if (netdev)
		put(y, A_NORMAL, " on %s", text_printable(netdev).chars);
	if (rate)
		put(y, A_NORMAL, ", %g Gb/s", (double)rate / 1e9);
	move(y + 1, 0);
	if (view->shows_qps && view->reading->by)
		draw_workloads(&pane, view->reading, &row->scope);
	else if (view->shows_qps)
		draw_qps(&pane, &row->scope);
	else
		draw_counters(&pane, view, &row->scope);
	if (view->detail_offset >= pane.count)
		view->detail_offset = pane.count ? pane.count - 1 : 0;
}

static const char *other_pane(const struct view *view)
{
	if (view->shows_qps)
		return "counters";
	return view->reading->by ? "workloads" : "QPs";
}

void screen_draw(struct view *view)
{
	const struct ports *ports = &view->ports;
	const struct row *selected = ports_find(ports, view->selected.chars);

	erase();
	if (!selected && ports->count) {
		selected = ports->rows;
		view->selected = selected->name;
	}
	if (selected) {
		draw_details(view, selected,
			     draw_findings(view->findings, draw_ports(ports, selected)) + 1);
	} else {
		put(0, A_NORMAL, "No RDMA port is here now.");
		draw_findings(view->findings, 1);
	}
	move(LINES - 1, 0);
	put(LINES - 1, A_DIM, "q quit  Up/Down port  Tab %s  PgUp/PgDn scroll  s sort  r reverse",
	    other_pane(view));
	refresh();
}
