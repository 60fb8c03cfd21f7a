// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "saved.h"

static struct hwcnt_snapshot *load(struct hwcnt_reader *reader, FILE *file, const char *path)
{
	struct hwcnt_snapshot *snapshot;
	char cause[HWCNT_CAUSE_SIZE];

	if (hwcnt_reader_load(reader, file, &snapshot, cause))
		errx(EXIT_FAILURE, "%s: %s", text_printable(path).chars,
		     text_printable(cause).chars);
	return snapshot;
}

struct tee {
	FILE *in;
	FILE *copy;
};

static ssize_t read_and_copy(void *cookie, char *buffer, size_t size)
{
	const struct tee *tee = cookie;

	size = fread(buffer, 1, size, tee->in);
	if (ferror(tee->in) || fwrite(buffer, 1, size, tee->copy) != size)
		return -1;
	return (ssize_t)size;
}

/* The file itself tells which ports the interfaces had. It may be a pipe, and so is copied. */
static struct hwcnt_snapshot *load_by_netdevs(struct hwcnt_reader *reader,
					      const struct netdevs *netdevs, FILE *file,
					      const char *path)
{
	struct hwcnt_reader *unselective = must(hwcnt_reader_new());
	struct hwcnt_snapshot *snapshot;
	char *text;
	size_t size;
	struct tee tee = { file, must(open_memstream(&text, &size)) };

	file = must(fopencookie(&tee, "r", (cookie_io_functions_t){ .read = read_and_copy }));
	netdevs_look_up(netdevs, load(unselective, file, path));
	netdevs_close(netdevs);
	hwcnt_reader_free(unselective);
	fclose(file);
	if (fclose(tee.copy))
		errx(EXIT_FAILURE, "out of memory");

	file = must(fmemopen(text, size, "r"));
	snapshot = load(reader, file, path);
	fclose(file);
	free(text);
	return snapshot;
}

struct hwcnt_snapshot *load_saved(struct hwcnt_reader *reader, const struct netdevs *netdevs,
				  const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	struct hwcnt_snapshot *snapshot;

	if (!file)
		err(EXIT_FAILURE, "%s", text_printable(path).chars);
	if (netdevs_are_pending(netdevs))
		snapshot = load_by_netdevs(reader, netdevs, file, path);
	else
		snapshot = load(reader, file, path);
	if (file != stdin)
		fclose(file);
	return snapshot;
}
