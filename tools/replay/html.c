// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "connections.h"
#include "embedded_files.h"
#include "html.h"
#include "page/page.h"
#include "remarks.h"

/* So that the page on 100,000 connections still opens at once. */
#define MOST_ROWS 500
#define MOST_TRACES 8

static const char *const series_names[TIMELINE_SERIES] = {
	[TIMELINE_GOODPUT] = "goodput_bytes",
	[TIMELINE_RESENT] = "resent_packets",
	[TIMELINE_MARKS] = "ce_marks",
	[TIMELINE_PAUSES] = "pause_frames",
};

static const char *const mark_names[TRACE_MARKS] = {
	[TRACE_NEW] = "new",
	[TRACE_RESENT] = "resent",
	[TRACE_ACK] = "ack",
	[TRACE_NAK] = "nak",
};

static void add_caveats(json_object *data, const struct replay_result *result)
{
	json_object *caveats = json_add_array(data, "caveats");

	if (result->truncated)
		json_add_text(caveats, NULL,
			      "The capture is truncated. Only its whole frames are counted.");
	if (result->evidence.totals->unlisted_packets || result->evidence.totals->unlisted_setups)
		json_add_text(
			caveats, NULL,
			text_format("Only the first %d QPs are followed.", ANALYSIS_LIMIT).chars);
	if (result->choice.qp)
		json_add_text(caveats, NULL,
			      "All but the timeline is of the connections that --qp selects.");
}

static void add_remark(void *list, const char *line)
{
	json_add_text(list, NULL, line);
}

static void add_timeline(json_object *data, const struct timeline *timeline)
{
	json_object *object = json_add_object(data, "timeline");

	json_add_number(object, "bin_ns", timeline->bin_ns);
	for (int series = 0; series < TIMELINE_SERIES; series++) {
		json_object *bins = json_add_array(object, series_names[series]);

		for (u32 bin = 0; bin < timeline->used; bin++)
			json_add_number(bins, NULL, timeline->bins[bin][series]);
	}
}

/* Times are from the timeline's start, since a script would round those from the epoch. */
static void add_trace(json_object *row, const struct replay_result *result, size_t index)
{
	json_object *trace = json_add_object(row, "trace"), *marks[TRACE_MARKS];
	u64 start_ns = result->evidence.totals->timeline.start_ns;
	const struct trace_point *points;
	size_t count = analysis_trace(result->evidence.analysis, index, &points);

	for (int mark = 0; mark < TRACE_MARKS; mark++)
		marks[mark] = json_add_array(trace, mark_names[mark]);
	for (size_t i = 0; i < count; i++) {
		json_object *pair = json_add_array(marks[points[i].mark], NULL);

		json_add(pair, NULL, json_object_new_int64((s64)(points[i].time_ns - start_ns)));
		json_add(pair, NULL, json_object_new_int64(points[i].psn));
	}
}

static void add_connections(json_object *data, const struct replay_result *result)
{
	json_object *rows = json_add_array(data, "connections");
	struct connection connection;
	size_t count = 0;

	for_each_connection(&result->evidence, index, &connection) {
		if (count < MOST_ROWS) {
			json_object *row =
				json_add(rows, NULL, connection_as_json(result, &connection));

			if (count < MOST_TRACES && has_steady_clock(&result->evidence))
				add_trace(row, result, index);
		}
		count++;
	}
	json_add_number(data, "connection_count", count);
}

void report_as_html(const struct replay_result *result, const char *title, const char *path)
{
	json_object *data = json_document();

	json_add_text(data, "title", title);
	json_add_number(data, "frames", result->frames);
	add_caveats(data, result);
	remarks_tell(result, add_remark, json_add_array(data, "remarks"));
	json_add_diagnosis(data, &result->diagnosis);
	if (has_steady_clock(&result->evidence))
		add_timeline(data, &result->evidence.totals->timeline);
	else
		json_add_null(data, "timeline");
	add_connections(data, result);
	page_write(path, EMBEDDED_HTML_JS, data);
}
