// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt doctor: says why no hwcnt device shows up, and what to do. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "config/config.h"
#include "health/verdict.h"
#include "reading/reading.h"
#include "verbs.h"

static const char usage[] =
	"Usage: hwcnt doctor [OPTION]...\n"
	"\n"
	"Checks all that a verbs program needs in order to use a hwcnt device, as this user and from\n"
	"here. Says what to do about each problem, and exits with 1 if there is one. Also\n"
	"warns where other RDMA programs could take a hwcnt device for a card.\n"
	"For the health of a card, see 'hwcnt check'.\n"
	"\n"
	"      --config FILE    which devices are wanted; the default is " CONFIG_PATH "\n"
	"      --sysfs DIR      read DIR in place of /sys\n" JSON_USAGE;

static void read_config(struct hwcnt_setup *setup, const char *path, bool may_be_absent)
{
	FILE *file = fopen(path, "re");
	struct section *sections;

	if (!file && errno == ENOENT && may_be_absent)
		return;
	if (!file) {
		warn("%s", text_printable(path).chars);
		setup->is_config_wrong = true;
		return;
	}
	setup->is_config_wrong = !config_read(file, path, &sections);
	fclose(file);
	for (const struct section *section = sections; section; section = section->next)
		setup->is_device_configured |= section->is_interface;
	config_free(sections);
}

/* The findings follow, with the checks that did not pass. */
static void print_check(const struct hwcnt_finding *check, void *unused)
{
	if (check->severity == HWCNT_NOTE)
		printf("%-10s%-13s%s\n", "ok", check->place, text_printable(check->text).chars);
}

static void add_check(const struct hwcnt_finding *check, void *checks)
{
	json_object *row = json_add_object(checks, NULL);

	json_add_text(row, "check", check->place);
	json_add(row, "ok", json_object_new_boolean(check->severity != HWCNT_CRITICAL));
	if (check->severity == HWCNT_WARNING)
		json_add(row, "warning", json_object_new_boolean(true));
	json_add_text(row, "finding", check->text);
	if (check->advice)
		json_add_text(row, "remedy", check->advice);
}

static enum hwcnt_verdict report(const struct hwcnt_snapshot *snapshot, struct hwcnt_setup *setup,
				 bool json)
{
	struct hwcnt_findings *findings;
	json_object *document = NULL;
	enum hwcnt_verdict verdict;
	int error;

	setup->visit = print_check;
	if (json) {
		document = json_document();
		setup->visit = add_check;
		setup->argument = json_add_array(document, "checks");
	}
	error = hwcnt_check_setup(snapshot, setup, sizeof(*setup), &findings);
	if (error)
		errx(EXIT_FAILURE, "cannot check the setup: %s", strerror(-error));
	if (json) {
		json_add_findings(document, findings);
		json_print(document, true);
	} else {
		hwcnt_findings_write_text(findings, stdout, SIZE_MAX);
	}
	verdict = hwcnt_findings_get_verdict(findings);
	hwcnt_findings_free(findings);
	return verdict;
}

int doctor_main(int argc, char **argv)
{
	static const struct option options[] = {
		JSON_OPTION,
		{ "config", required_argument, NULL, OPTION_OF_COMMAND },
		{ "sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct hwcnt_snapshot *snapshot;
	struct hwcnt_setup setup = {};
	enum hwcnt_verdict verdict;
	const char *config = NULL;
	struct reading reading;
	struct verbs verbs;

	reading_init(&reading, "hwcnt doctor", usage, argc);
	while (reading_next_option(&reading, argc, argv, "h", options) != -1)
		config = optarg;
	if (optind < argc)
		errx(EXIT_USAGE, "see 'hwcnt doctor --help'");

	/* This host's configuration and libibverbs' list say nothing of another host's tree. */
	if (config || !reading.sysfs)
		read_config(&setup, config ?: CONFIG_PATH, !config);
	snapshot = list_devices(reading.sysfs);
	verbs_ask(&verbs, reading.sysfs ? NULL : snapshot, &setup);
	verdict = report(snapshot, &setup, reading.json);

	verbs_finish(&verbs);
	hwcnt_snapshot_free(snapshot);
	reading_finish(&reading);
	return verdict == HWCNT_VERDICT_CRITICAL;
}
