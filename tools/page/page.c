// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "common/text.h"
#include "embedded_files.h"
#include "page.h"
#include "whole_file.h"

/* With trusted types, the browser refuses any script's attempt to turn text into markup. */
static const char head[] =
	"<!DOCTYPE html>\n"
	"<html lang=\"en\">\n"
	"<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; "
	"form-action 'none'; require-trusted-types-for 'script'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>hwcnt</title>\n"
	"<style>\n" EMBEDDED_STYLE_CSS "</style>\n"
	"<body>\n"
	"<noscript>This page needs JavaScript. It uses no network.</noscript>\n"
	"<script type=\"application/json\" id=\"data\">";

static const char shared_script[] =
	"</script>\n"
	"<script>\n"
	"'use strict';\n"
	"const data = JSON.parse(document.getElementById('data').textContent);\n" EMBEDDED_ELEMENTS_JS
		EMBEDDED_FIGURES_JS EMBEDDED_FINDINGS_JS EMBEDDED_TABLE_JS EMBEDDED_CHART_JS;

/* Only a '<' can end a script element, and JSON has it only in strings. */
static void write_data(FILE *stream, json_object *data)
{
	const char *text =
		must((void *)json_object_to_json_string_ext(data, JSON_C_TO_STRING_PLAIN));

	for (; *text; text++)
		if (*text == '<')
			fputs("\\u003c", stream);
		else
			putc(*text, stream);
}

static void write_page(const char *path, const char *library, const char *script, json_object *data)
{
	char *text;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));
	int error;

	fputs(head, stream);
	write_data(stream, data);
	json_object_put(data);
	fprintf(stream, "%s%s%s</script>\n</html>\n", shared_script, library, script);
	if (ferror(stream) || fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	error = write_whole_file(path, text, size);
	free(text);
	if (error)
		errx(EXIT_FAILURE, "cannot write %s: %s", text_printable(path).chars,
		     strerror(error));
}

void page_write(const char *path, const char *script, json_object *data)
{
	write_page(path, "", script, data);
}

void page_write_fabric(const char *path, const char *script, json_object *data)
{
	write_page(path, EMBEDDED_TIERS_JS EMBEDDED_DRAWING_JS EMBEDDED_FABRIC_JS, script, data);
}
