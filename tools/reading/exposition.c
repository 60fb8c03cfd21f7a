// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <unistr.h>

#include "exposition.h"

static void write_name(const struct metric *metric, FILE *out)
{
	fputs_unlocked(metric->prefix, out);
	fputs_unlocked(metric->name, out);
	fputs_unlocked(metric->suffix, out);
}

/* fprintf() takes several times as long, and a scrape has two numbers for each sample. */
static void write_number(uint64_t number, FILE *out)
{
	char digits[sizeof("18446744073709551615")], *end = digits + sizeof(digits), *start = end;

	do {
		*--start = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	while (start < end)
		putc_unlocked(*start++, out);
}

void write_heading(struct metric *metric, FILE *out)
{
	if (metric->has_heading)
		return;
	metric->has_heading = true;
	fputs_unlocked("# HELP ", out);
	write_name(metric, out);
	fprintf(out, " %s.\n# TYPE ", metric->help);
	write_name(metric, out);
	fprintf(out, " %s\n", metric->type);
}

/* One byte that is not UTF-8 would have the whole text refused. Returns the bytes taken. */
static int write_non_ascii(const char *text, FILE *out)
{
	int length = u8_strmblen((const uint8_t *)text);

	if (length < 0) {
		fprintf(out, "\\\\x%02x", (unsigned char)*text);
		return 1;
	}
	fwrite_unlocked(text, 1, length, out);
	return length;
}

void write_label(const char *prefix, const char *text, FILE *out)
{
	fputs_unlocked(prefix, out);
	putc_unlocked('"', out);
	for (; text && *text; text++) {
		if (*text != '\n' && control_length(text)) {
			fprintf(out, "\\\\x%02x", (unsigned char)text[control_length(text) - 1]);
			text += control_length(text) - 1;
			continue;
		}
		if (!isascii(*text)) {
			text += write_non_ascii(text, out) - 1;
			continue;
		}
		if (*text == '\\' || *text == '"' || *text == '\n')
			putc_unlocked('\\', out);
		putc_unlocked(*text == '\n' ? 'n' : *text, out);
	}
	putc_unlocked('"', out);
}

void start_labels(struct metric *metric, FILE *out)
{
	write_heading(metric, out);
	write_name(metric, out);
	putc_unlocked('{', out);
}

void start_sample(struct metric *metric, const struct scope *scope, FILE *out)
{
	start_labels(metric, out);
	write_label("device=", hwcnt_device_get_name(scope->device), out);
	if (!scope->port)
		return;
	fputs_unlocked(",port=\"", out);
	write_number(hwcnt_port_get_number(scope->port), out);
	putc_unlocked('"', out);
}

void end_sample(uint64_t number, FILE *out)
{
	fputs_unlocked("} ", out);
	write_number(number, out);
	putc_unlocked('\n', out);
}

void write_single(struct metric *metric, double number, FILE *out)
{
	write_heading(metric, out);
	write_name(metric, out);
	fprintf(out, " %.15g\n", number);
}
