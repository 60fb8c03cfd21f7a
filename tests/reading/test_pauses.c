// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Pause storms, whose counters come from ethtool and so are in no sysfs tree. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <hwcnt.h>

static struct hwcnt_snapshot *load(unsigned int second, const char *name, unsigned int value)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	char text[512], cause[HWCNT_CAUSE_SIZE];
	struct hwcnt_snapshot *snapshot;
	FILE *file;

	snprintf(
		text, sizeof(text),
		"{\"schema\": 1, \"time_ns\": %u000000000, \"devices\": [{\"name\": \"a\", \"ports\": [{\"port\": 1, \"state\": \"ACTIVE\", \"counters\": {\"%s\": %u}}]}]}",
		second, name, value);
	file = fmemopen(text, strlen(text), "r");
	assert_int_equal(hwcnt_reader_load(reader, file, &snapshot, cause), 0);
	fclose(file);
	hwcnt_reader_free(reader);
	return snapshot;
}

static void pauses_are_judged_by_their_share_of_the_time(void **state)
{
	static const struct {
		const char *name;
		unsigned int growth; /* in two seconds */
		enum hwcnt_severity severity;
		const char *cause; /* NULL for no finding */
		const char *text;
	} cases[] = {
		{ "rx_pfc_time_prio3", 190000, HWCNT_NOTE, NULL, NULL },
		{ "rx_pfc_time_prio3", 400000, HWCNT_WARNING, "switch", "20% of the time" },
		{ "tx_pause_time", 1500000, HWCNT_CRITICAL, "host", "75% of the time" },
		{ "rx_pfc_prio0", 500, HWCNT_NOTE, NULL, NULL },
		{ "rx_pause", 50000, HWCNT_WARNING, "switch", "rx_pause +50000 in 2 s" },
		{ "pause_storms", 1, HWCNT_CRITICAL, "host", "pause_storms +1" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct hwcnt_snapshot *before = load(1, cases[i].name, 7);
		struct hwcnt_snapshot *now = load(3, cases[i].name, 7 + cases[i].growth);
		const struct hwcnt_finding *finding;
		struct hwcnt_findings *findings;

		assert_int_equal(hwcnt_check(NULL, NULL, before, now, 0, &findings), 0);
		hwcnt_snapshot_free(before);
		hwcnt_snapshot_free(now);
		finding = hwcnt_findings_get(findings, 0);
		assert_int_equal(!finding, !cases[i].cause);
		if (finding && cases[i].cause) {
			assert_string_equal(finding->kind, "pause_storm");
			assert_int_equal(finding->severity, cases[i].severity);
			assert_string_equal(finding->cause, cases[i].cause);
			assert_non_null(strstr(finding->text, cases[i].text));
		}
		hwcnt_findings_free(findings);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pauses_are_judged_by_their_share_of_the_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
