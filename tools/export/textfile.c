// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/output.h"
#include "common/ticker.h"
#include "page/whole_file.h"
#include "textfile.h"

/* Returns 0 or an errno. */
static int write_metrics(struct exporter *exporter, bool is_first, FILE *out)
{
	struct scrape scrape;
	int error = scrape_start(&scrape, exporter);

	if (error && is_first)
		errx(EXIT_FAILURE, "cannot list the RDMA devices: %s", strerror(-error));
	if (error)
		return -error;
	if (is_first && !exporter->sweeper)
		reading_check(exporter->reading, scrape.snapshot);
	while (scrape_write_more(&scrape, out))
		;
	scrape_finish(&scrape);
	return 0;
}

void print_metrics(struct exporter *exporter, FILE *out)
{
	write_metrics(exporter, true, out);
}

/* The label keeps a host's file apart from a fabric's, where one collector reads both. */
static void write_seconds(const struct textfile *file, const char *name, const char *help,
			  double seconds, FILE *out)
{
	write_heading(&(struct metric){ "hwcnt_", name, "", "gauge", help, false }, out);
	fprintf(out, "hwcnt_%s{source=\"%s\"} %.15g\n", name,
		file->exporter->sweeper ? "fabric" : "host", seconds);
}

/* The file outlives the exporter, so it has to tell its own age. */
static void write_times(const struct textfile *file, FILE *out)
{
	write_seconds(file, "output_timestamp_seconds", "When this file was written",
		      (double)time(NULL), out);
	if (file->interval_ns)
		write_seconds(file, "output_interval_seconds", "How often this file is written",
			      (double)file->interval_ns / NS_PER_SECOND, out);
}

/* At the first try, any error but a full disk is taken for a mistake in the path. */
static bool is_fatal(const struct textfile *file, int error)
{
	if (!file->interval_ns)
		return true;
	return !file->was_tried && error != ENOSPC && error != EDQUOT;
}

void textfile_write(struct textfile *file)
{
	struct text path = text_printable(file->path);
	const char *step = "--output";
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));
	int error = write_metrics(file->exporter, !file->was_tried, out);

	if (error)
		step = "cannot list the RDMA devices for";
	write_times(file, out);
	if (ferror(out) | fclose(out))
		error = ENOMEM;
	if (!error)
		error = write_whole_file(file->path, text, size);
	free(text);

	if (error && is_fatal(file, error))
		errx(EXIT_FAILURE, "%s %s: %s", step, path.chars, strerror(error));
	if (error && error != file->error)
		warnx("%s %s: %s; trying again at each interval", step, path.chars,
		      strerror(error));
	if (!error && file->error)
		warnx("%s is written again", path.chars);
	file->error = error;
	file->was_tried = true;
}

void textfile_keep(struct textfile *file)
{
	struct ticker ticker = ticker_start(file->interval_ns);

	do
		textfile_write(file);
	while (file->interval_ns && ticker_wait(&ticker));
}
