// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Draws a simulation as SVG. */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "plot.h"

#define LEFT 70
#define WIDTH 800
#define HEIGHT 220
#define RIGHT 110
#define TICKS 4
#define LINE_HEIGHT 18
#define COLUMNS 3
#define SETTINGS_HEIGHT ((4 + (HWCNT_CC_PARAMETER_COUNT + COLUMNS - 1) / COLUMNS) * LINE_HEIGHT)
/* A threshold further above the queue's peak than this would flatten the curve. */
#define MAX_HEADROOM 4

struct chart {
	FILE *out;
	int top;
	double maximum;
};

/* Rounds the maximum up, so that the ticks are round numbers. */
static void draw_axes(struct chart *chart, const char *title, double scale, double duration_ms)
{
	double peak = fmax(chart->maximum, 1e-3) / TICKS, unit = pow(10, floor(log10(peak)));

	chart->maximum = TICKS * unit * ceil(peak / unit);
	fprintf(chart->out, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", LEFT,
		chart->top - 10, title);
	for (int i = 0; i <= TICKS; i++) {
		int x = LEFT + i * WIDTH / TICKS, y = chart->top + HEIGHT - i * HEIGHT / TICKS;

		fprintf(chart->out, "<path d='M%d %dh%dM%d %dv%d' stroke='#ddd'/>\n", LEFT, y,
			WIDTH, x, chart->top, HEIGHT);
		fprintf(chart->out, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 8,
			y + 4, text_scaled(chart->maximum * scale * i / TICKS).chars);
		fprintf(chart->out, "<text x='%d' y='%d' text-anchor='middle'>%g ms</text>\n", x,
			chart->top + HEIGHT + 18, duration_ms * i / TICKS);
	}
}

static double y_of(const struct chart *chart, double value)
{
	return chart->top + HEIGHT * (1 - value / chart->maximum);
}

static void put_points(const struct chart *chart, const double *values)
{
	for (int i = 0; i < INCAST_POINTS; i++)
		fprintf(chart->out, "%.1f,%.1f ", LEFT + (i + 0.5) * WIDTH / INCAST_POINTS,
			y_of(chart, values[i]));
}

static void draw_line(const struct chart *chart, const double *values, size_t hue)
{
	fprintf(chart->out, "<polyline fill='none' stroke='hsl(%zu,70%%,42%%)' points='",
		hue % 360);
	put_points(chart, values);
	fputs("'/>\n", chart->out);
}

static void draw_area(const struct chart *chart, const double *values)
{
	fprintf(chart->out, "<polygon fill='#8ab4e0' fill-opacity='0.5' stroke='#8ab4e0' points='");
	put_points(chart, values);
	fprintf(chart->out, "%d,%d %d,%d'/>\n", LEFT + WIDTH, chart->top + HEIGHT, LEFT,
		chart->top + HEIGHT);
}

/* Returns the height of its label, which stays at @least_y or below, clear of the one before. */
static double draw_threshold(const struct chart *chart, const char *name, double bytes,
			     double least_y)
{
	double y = y_of(chart, bytes), label_y = fmax(y, least_y);
	bool is_above = bytes > chart->maximum;

	if (!is_above)
		fprintf(chart->out,
			"<line id='%s' x1='%d' x2='%d' y1='%.1f' y2='%.1f' stroke='#c33' stroke-dasharray='6 4'/>\n",
			name, LEFT, LEFT + WIDTH, y, y);
	fprintf(chart->out, "<text x='%d' y='%.1f' fill='#c33'>%s %s%s</text>\n", LEFT + WIDTH + 6,
		label_y, name, text_scaled(bytes).chars, is_above ? " &#8593;" : "");
	return label_y;
}

static void draw_queue(struct chart *chart, const struct incast *incast,
		       const struct incast_result *result)
{
	double peak = (double)result->queue_peak_bytes, label_y;
	struct text title =
		text_format("Queue, in bytes: the mean, and shaded up to the peak (%" PRIu64 ")",
			    result->queue_peak_bytes);

	chart->maximum = peak;
	if (incast->kmin_bytes <= MAX_HEADROOM * peak)
		chart->maximum = fmax(peak, incast->kmin_bytes);
	if (incast->kmax_bytes <= MAX_HEADROOM * peak)
		chart->maximum = fmax(peak, incast->kmax_bytes);
	draw_axes(chart, title.chars, 1, (double)incast->duration_ns / 1e6);
	draw_area(chart, result->trace_queue_peak_bytes);
	draw_line(chart, result->trace_queue_bytes, 210);
	label_y = draw_threshold(chart, "Kmax", incast->kmax_bytes, chart->top);
	draw_threshold(chart, "Kmin", incast->kmin_bytes, label_y + 13);
}

/* As the command takes them, so that the run can be repeated from its picture. */
static void draw_settings(FILE *out, int top, const struct incast *incast)
{
#define PARAMETER_NAME(name, ...) #name,
	static const char *const names[] = { HWCNT_CC_PARAMETERS(PARAMETER_NAME) };
	int shown = 0;

	fprintf(out, "<text x='%d' y='%d' font-weight='bold'>Settings</text>\n", LEFT, top);
	fprintf(out,
		"<text x='%d' y='%d'>--flows %zu --gbps %.10g --packet %" PRIu32
		" --duration %.12gms --seed %" PRIu64 "%s</text>\n",
		LEFT, top + LINE_HEIGHT, incast->flows, incast->gbps, incast->packet_bytes,
		(double)incast->duration_ns / 1e6, incast->seed,
		incast->is_unequal ? " --unequal" : "");
	fprintf(out,
		"<text x='%d' y='%d'>--kmin %.10g --kmax %.10g --pmax %.10g --feedback %.12gus</text>\n",
		LEFT, top + 2 * LINE_HEIGHT, incast->kmin_bytes, incast->kmax_bytes, incast->pmax,
		(double)incast->feedback_ns / 1e3);
	for (size_t i = 0; i < HWCNT_CC_PARAMETER_COUNT; i++) {
		/* A simulation has both points on, whatever these hold. */
		if (i == HWCNT_CC_rp_enable || i == HWCNT_CC_np_enable)
			continue;
		fprintf(out, "<text x='%d' y='%d'>%s=%" PRIu32 "</text>\n",
			LEFT + shown % COLUMNS * (WIDTH + RIGHT) / COLUMNS,
			top + (3 + shown / COLUMNS) * LINE_HEIGHT + 6, names[i],
			incast->parameters[i]);
		shown++;
	}
}

void incast_plot(const struct incast *incast, const struct incast_result *result, const char *path)
{
	FILE *out = fopen(path, "we");
	struct chart rates = { out, 40, 0 }, queue = { out, 110 + HEIGHT, 0 };
	double duration_ms = (double)incast->duration_ns / 1e6;
	int settings_top = queue.top + HEIGHT + 55;

	if (!out)
		err(EXIT_FAILURE, "%s", text_printable(path).chars);
	for (int i = 0; i < INCAST_POINTS; i++)
		for (size_t flow = 0; flow < incast->flows; flow++)
			rates.maximum = fmax(rates.maximum, result->trace_gbps[flow][i]);
	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='13'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n",
		LEFT + WIDTH + RIGHT, settings_top + SETTINGS_HEIGHT);
	draw_axes(&rates, "Rate of each flow, in bits a second", 1e9, duration_ms);
	for (size_t flow = 0; flow < incast->flows; flow++)
		draw_line(&rates, result->trace_gbps[flow], 210 + 137 * flow);
	draw_queue(&queue, incast, result);
	draw_settings(out, settings_top, incast);
	fputs("</svg>\n", out);
	if (ferror(out) | fclose(out))
		err(EXIT_FAILURE, "cannot write %s", text_printable(path).chars);
}
