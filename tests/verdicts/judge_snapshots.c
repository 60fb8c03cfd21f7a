// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Usage: judge_snapshots BEFORE NOW. Prints the findings of hwcnt_check(), as JSON. */
#include <err.h>

#include <hwcnt.h>

static struct hwcnt_snapshot *load(const char *path)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	FILE *file = fopen(path, "re");
	struct hwcnt_snapshot *snapshot;
	char cause[HWCNT_CAUSE_SIZE] = "";

	if (!reader || !file || hwcnt_reader_load(reader, file, &snapshot, cause))
		errx(1, "cannot load %s: %s", path, cause);
	fclose(file);
	hwcnt_reader_free(reader);
	return snapshot;
}

int main(int argc, char **argv)
{
	struct hwcnt_snapshot *before, *now;
	struct hwcnt_findings *findings;

	if (argc != 3)
		errx(2, "name two snapshots");
	before = load(argv[1]);
	now = load(argv[2]);
	if (hwcnt_check(NULL, NULL, before, now, 0, &findings) ||
	    hwcnt_findings_write_json(findings, stdout))
		errx(1, "cannot judge them");
	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(now);
	hwcnt_snapshot_free(before);
	return 0;
}
