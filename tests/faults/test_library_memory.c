// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libhwcnt without memory. A leak shows when this runs under ASan. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <hwcnt.h>

#include "failing.h"
#include "tree.h"

#define WRAPPING TREE_PORT "hw_counters/out_of_buffer"
/* Enough for every list to outgrow its first block. */
#define OTHERS 400

static const struct hwcnt_values *values_of(const struct hwcnt_snapshot *snapshot)
{
	return hwcnt_port_get_values(
		hwcnt_device_get_port(hwcnt_snapshot_get_device(snapshot, 0), 0));
}

/* So a call that succeeded has left nothing out. */
static void assert_whole(const struct hwcnt_snapshot *snapshot, uint64_t value)
{
	assert_int_equal(hwcnt_values_find(values_of(snapshot), "hw_counters/out_of_buffer")->value,
			 value);
	assert_non_null(hwcnt_values_get(values_of(snapshot), OTHERS));
	for (size_t i = 0; i <= OTHERS; i++)
		assert_null(hwcnt_values_get(values_of(snapshot), i)->unavailable);
}

static int load(struct hwcnt_reader *reader, FILE *file, struct hwcnt_snapshot **snapshot)
{
	char cause[HWCNT_CAUSE_SIZE];

	rewind(file);
	return hwcnt_reader_load(reader, file, snapshot, cause);
}

static void check_despite_failures(const struct hwcnt_snapshot *before,
				   const struct hwcnt_snapshot *after)
{
	struct hwcnt_findings *findings;
	struct hwcnt_policy *policy;
	char cause[HWCNT_CAUSE_SIZE];

	DESPITE_FAILURES((policy = hwcnt_policy_new()) ? 0 : ENOMEM, );
	DESPITE_FAILURES(hwcnt_policy_set(policy, "absent", "expect", "up", cause),
			 assert_string_equal(cause, "out of memory"));
	DESPITE_FAILURES(hwcnt_check(policy, before, before, after, 0, &findings), );
	/* The findings must outlive the policy, whose glob they name. */
	hwcnt_policy_free(policy);
	assert_string_equal(hwcnt_findings_get(findings, 0)->device, "absent");
	hwcnt_findings_free(findings);
}

static void every_allocation_may_fail(void **state)
{
	struct hwcnt_snapshot *before, *after, *difference, *loaded, *made;
	const struct hwcnt_reading reading = { "hw_counters/out_of_buffer", 7 };
	const char *root = tree_create();
	struct hwcnt_reader *reader;
	FILE *file = tmpfile();
	char name[128];

	for (int i = 0; i < OTHERS; i++) {
		snprintf(name, sizeof(name), TREE_PORT "hw_counters/a_counter_with_a_long_name_%d",
			 i);
		tree_put(name, "%d\n", i);
	}
	tree_put(TREE_PORT "counters/symbol_error", "0\n");
	DESPITE_FAILURES((reader = hwcnt_reader_new()) ? 0 : ENOMEM, );
	DESPITE_FAILURES(hwcnt_reader_set_sysfs(reader, root), );
	DESPITE_FAILURES(hwcnt_reader_select_device(reader, "card/1"), );
	DESPITE_FAILURES(hwcnt_reader_exclude_device(reader, "other"), );
	DESPITE_FAILURES(hwcnt_reader_select_counter(reader, "hw_counters/*"), );

	tree_put(WRAPPING, "%u\n", UINT32_MAX);
	DESPITE_FAILURES(hwcnt_reader_take(reader, &before), );
	assert_whole(before, UINT32_MAX);
	tree_put(WRAPPING, "4\n");
	DESPITE_FAILURES(hwcnt_reader_take(reader, &after), );
	assert_whole(after, UINT32_MAX + 5ull);
	DESPITE_FAILURES(hwcnt_snapshot_diff(before, after, &difference), );
	assert_whole(difference, 5);
	check_despite_failures(before, after);
	DESPITE_FAILURES(hwcnt_snapshot_save(after, file, 0), assert_int_equal(ftell(file), 0));
	DESPITE_FAILURES(load(reader, file, &loaded), );
	assert_whole(loaded, UINT32_MAX + 5ull);
	DESPITE_FAILURES(hwcnt_snapshot_from_readings("card", "mlx5", &reading, 1, &made), );
	assert_int_equal(hwcnt_values_find(values_of(made), "out_of_buffer")->value, 7);
	DESPITE_FAILURES(hwcnt_snapshot_save(made, file, HWCNT_SAVE_BRIEF), );

	hwcnt_snapshot_free(made);
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(after);
	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(loaded);
	hwcnt_reader_free(reader);
	fclose(file);
	assert_int_equal(tree_remove(), 0);
	assert_true(failed_allocations() > 10);
	print_message("%u allocations failed\n", failed_allocations());
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_allocation_may_fail) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
