// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The findings engine, the monitor and the sums, as a program that links libhwcnt sees them. */
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <hwcnt.h>

static struct hwcnt_finding draft(const char *kind, enum hwcnt_severity severity)
{
	return (struct hwcnt_finding){ .severity = severity,
				       .kind = kind,
				       .cause = "unknown",
				       .text = kind,
				       .advice = "Look.",
				       .device = "c0",
				       .port = 1 };
}

static void add(struct hwcnt_findings *findings, struct hwcnt_finding finding)
{
	assert_int_equal(hwcnt_findings_add(findings, &finding, sizeof(finding)), 0);
}

/* Frees @findings. */
static void assert_written(struct hwcnt_findings *findings, const char *text, const char *in_json)
{
	char *written;
	size_t size;
	FILE *file = open_memstream(&written, &size);

	assert_int_equal(hwcnt_findings_finish(findings, NULL), 0);
	assert_int_equal(hwcnt_findings_write_text(findings, file, SIZE_MAX), 0);
	fflush(file);
	assert_string_equal(written, text);
	assert_int_equal(hwcnt_findings_write_json(findings, file), 0);
	fclose(file);
	assert_non_null(strstr(written, in_json));
	free(written);
	hwcnt_findings_free(findings);
}

static void test_hosts_and_links_are_subjects(void **state)
{
	struct hwcnt_findings *findings = hwcnt_findings_new(NULL, 0);
	struct hwcnt_finding finding = draft("link_slow", HWCNT_WARNING);
	const char *const a[] = { "192.0.2.1", "192.0.2.5", NULL }, *const b[] = { "192.0.2.2",
										   NULL };

	finding.subject = HWCNT_SUBJECT_HOSTS;
	finding.hosts = (const char *const[]){ "gpu1", "gpu\033", NULL };
	finding.device = NULL;
	add(findings, finding);
	assert_written(findings,
		       "warning   gpu1,gpu\\x1b  link_slow: link_slow\n"
		       "          The cause is unknown. Look.\n",
		       "\"hosts\":[\"gpu1\",\"gpu\\u001b\"],\"device\":null,\"port\":null}");

	findings = hwcnt_findings_new(NULL, 0);
	finding.subject = HWCNT_SUBJECT_LINKS;
	finding.links = (const struct hwcnt_hop[]){ { a, b }, { b, a }, {} };
	finding.cause = "cable";
	add(findings, finding);
	assert_written(
		findings,
		"warning   192.0.2.1 -> 192.0.2.2 or 192.0.2.2 -> 192.0.2.1  link_slow: link_slow\n"
		"          Likely the cable. Look.\n",
		"\"links\":[{\"from\":[\"192.0.2.1\",\"192.0.2.5\"],\"to\":[\"192.0.2.2\"]},{");
}

static void test_a_fault_takes_in_its_consequences_on_its_own_subject(void **state)
{
	struct hwcnt_findings *findings = hwcnt_findings_new(NULL, 0);
	struct hwcnt_finding elsewhere = draft("resends", HWCNT_WARNING);

	elsewhere.port = 2;
	add(findings, draft("resends", HWCNT_CRITICAL));
	add(findings, elsewhere);
	add(findings, draft("crc_errors", HWCNT_WARNING));
	add(findings, draft("link_flapping", HWCNT_NOTE));
	assert_written(findings,
		       "critical  c0/1  crc_errors: crc_errors; also, resends\n"
		       "          The cause is unknown. Look.\n"
		       "warning   c0/2  resends: resends\n"
		       "          The cause is unknown. Look.\n"
		       "note      c0/1  link_flapping: link_flapping\n"
		       "          Look.\n",
		       "\"port\":2");
}

static void test_only_the_worst_are_kept(void **state)
{
	struct hwcnt_findings *findings = hwcnt_findings_new(NULL, 3);
	struct hwcnt_finding finding = draft("resends", HWCNT_WARNING);

	for (finding.instance = 0; finding.instance < 101; finding.instance++) {
		finding.weight = finding.instance * 37 % 101;
		add(findings, finding);
	}
	assert_int_equal(hwcnt_findings_finish(findings, NULL), 0);
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(hwcnt_findings_get(findings, i)->weight, 100 - i);
	assert_null(hwcnt_findings_get(findings, 3));
	assert_int_equal(hwcnt_findings_get_coverage(findings)->unlisted, 98);
	hwcnt_findings_free(findings);
}

static void test_a_finding_that_is_not_whole_is_refused(void **state)
{
	struct hwcnt_findings *findings = hwcnt_findings_new(NULL, 0);
	struct hwcnt_finding finding = draft("novel", HWCNT_WARNING);

	assert_int_equal(hwcnt_findings_add(findings, &finding, sizeof(finding)), -EINVAL);
	finding.kind = "resends";
	for (finding.subject = HWCNT_SUBJECT_HOSTS; finding.subject < 9; finding.subject++)
		assert_int_equal(hwcnt_findings_add(findings, &finding, sizeof(finding)), -EINVAL);
	assert_int_equal(hwcnt_findings_finish(findings, NULL), -EINVAL);
	hwcnt_findings_free(findings);
}

/* One port, of @gbps or absent for 0. */
static struct hwcnt_snapshot *snapshot_at(uint64_t second, unsigned int gbps, unsigned int errors)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	struct hwcnt_snapshot *snapshot;
	char cause[HWCNT_CAUSE_SIZE];
	FILE *file = tmpfile();

	fprintf(file,
		"{\"schema\": 1, \"series\": 1, \"time_ns\": %" PRIu64 "000000000, \"devices\": [",
		second + 1);
	if (gbps)
		fprintf(file,
			"{\"name\": \"c0\", \"driver\": \"mlx5\", \"ports\": [{\"port\": 1, \"state\": \"ACTIVE\", "
			"\"rate_bps\": %u000000000, \"counters\": {\"rx_errors\": %u, \"retries_exceeded\": 2}, "
			"\"raw\": {\"counters/port_rcv_errors\": %u}}]}",
			gbps, errors, errors);
	fputs("]}", file);
	rewind(file);
	assert_int_equal(hwcnt_reader_load(reader, file, &snapshot, cause), 0);
	fclose(file);
	hwcnt_reader_free(reader);
	return snapshot;
}

static void assert_monitor_finds(struct hwcnt_monitor *monitor, struct hwcnt_snapshot *now,
				 const char *kind)
{
	const struct hwcnt_finding *finding;
	struct hwcnt_findings *findings;

	assert_int_equal(hwcnt_monitor_check(monitor, now, &findings), 0);
	finding = hwcnt_findings_get(findings, 0);
	assert_string_equal(finding ? finding->kind : "", kind);
	assert_null(hwcnt_findings_get(findings, 1));
	hwcnt_findings_free(findings);
	assert_int_equal(hwcnt_monitor_keep(monitor, now), 0);
}

static void test_a_finding_lasts_as_long_as_its_fault(void **state)
{
	struct hwcnt_monitor *monitor = hwcnt_monitor_new(NULL, 0);
	uint64_t second = 0;

	assert_monitor_finds(monitor, snapshot_at(second++, 0, 0), "");
	assert_monitor_finds(monitor, snapshot_at(second++, 100, 0), "");
	assert_monitor_finds(monitor, snapshot_at(second++, 400, 0), "");
	for (; second < 290; second += 30)
		assert_monitor_finds(monitor, snapshot_at(second, 400, 50), "crc_errors");
	for (; second < 700; second += 30)
		assert_int_equal(hwcnt_monitor_keep(monitor, snapshot_at(second, 400, 50)), 0);
	assert_monitor_finds(monitor, snapshot_at(second++, 400, 50), "");
	for (; second < 4000; second += 100)
		assert_monitor_finds(monitor, snapshot_at(second, 100, 50), "link_slow");
	for (; second < 8000; second += 100)
		assert_monitor_finds(monitor, snapshot_at(second, 0, 0), "device_missing");
	assert_monitor_finds(monitor, snapshot_at(second, 400, 0), "");
	hwcnt_monitor_free(monitor);
}

static void test_a_program_gets_the_commands_sum_of_errors(void **state)
{
	struct hwcnt_snapshot *snapshot = snapshot_at(0, 400, 5);
	const struct hwcnt_port *port =
		hwcnt_device_get_port(hwcnt_snapshot_get_device(snapshot, 0), 0);
	struct hwcnt_sum sum;

	assert_true(hwcnt_port_sum(port, NULL, HWCNT_SUM_ERRORS, &sum));
	assert_int_equal(sum.value, 7);
	assert_false(hwcnt_port_sum(port, NULL, HWCNT_SUM_CONGESTION, &sum));
	hwcnt_snapshot_free(snapshot);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_hosts_and_links_are_subjects),
		cmocka_unit_test(test_a_fault_takes_in_its_consequences_on_its_own_subject),
		cmocka_unit_test(test_only_the_worst_are_kept),
		cmocka_unit_test(test_a_finding_that_is_not_whole_is_refused),
		cmocka_unit_test(test_a_finding_lasts_as_long_as_its_fault),
		cmocka_unit_test(test_a_program_gets_the_commands_sum_of_errors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
