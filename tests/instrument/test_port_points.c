// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port counters of a set, from the files of an mlx5 card that wrap, stick, reset and vanish. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "counters/port_points.h"
#include "tree.h"

#define BUFFERS TREE_PORT "hw_counters/out_of_buffer"
#define SYMBOLS TREE_PORT "counters/symbol_error"
#define WORDS TREE_PORT "counters/port_xmit_data"

static struct library library;
static struct port_points points;
static const char *root;
static int takes;

static struct hwcnt_reader *new_reader_of_tree(void)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();

	assert_int_equal(hwcnt_reader_set_sysfs(reader, root), 0);
	return reader;
}

static int take_and_count(struct hwcnt_reader *reader, struct hwcnt_snapshot **snapshot)
{
	takes++;
	return hwcnt_reader_take(reader, snapshot);
}

static int set_up(void **state)
{
	root = tree_create();
	tree_put(BUFFERS, "100\n");
	tree_put(SYMBOLS, "100\n");
	tree_put(WORDS, "100\n");
	points = (struct port_points){};
	if (!load_libhwcnt(&library))
		return 1;
	library.reader_new = new_reader_of_tree;
	library.reader_take = take_and_count;
	return 0;
}

static int tear_down(void **state)
{
	port_points_free(&points);
	return tree_remove();
}

static int attach(const char *name, uint32_t index)
{
	return port_points_attach(&points, &library, "card", 1, name, index);
}

static void expect(int error, uint64_t first, uint64_t second)
{
	uint64_t values[2] = {};

	assert_int_equal(port_points_read(&points, values, 2, false), error);
	assert_int_equal(values[0], first);
	assert_int_equal(values[1], second);
}

static void a_later_attachment_loses_nothing(void **state)
{
	assert_int_equal(attach("tx_bytes", 0), 0);
	tree_put(WORDS, "110\n");
	tree_put(BUFFERS, "105\n");
	assert_int_equal(attach("cnp_sent", 1), EOPNOTSUPP);
	assert_int_equal(attach("out_of_buffer", 1), 0);
	tree_put(BUFFERS, "107\n");
	expect(0, 40, 2);
}

static void a_wrap_is_added(void **state)
{
	tree_put(BUFFERS, "%u\n", UINT32_MAX - 9);
	assert_int_equal(attach("out_of_buffer", 0), 0);
	tree_put(BUFFERS, "5\n");
	expect(0, 15, 0);
	assert_int_equal(attach("tx_bytes", 1), 0);
	tree_put(BUFFERS, "6\n");
	expect(0, 16, 0);
}

static void a_reset_is_told_and_lowers_nothing(void **state)
{
	uint64_t first = 0;

	assert_int_equal(attach("tx_bytes", 0), 0);
	assert_int_equal(attach("symbol_errors", 1), 0);
	tree_put(SYMBOLS, "150\n");
	expect(0, 0, 50);
	tree_put(SYMBOLS, "3\n");
	expect(ENODATA, 0, 53);
	tree_put(SYMBOLS, "4\n");
	expect(ENODATA, 0, 54);
	/* It may have been reset with the other. */
	assert_int_equal(port_points_read(&points, &first, 1, false), ENODATA);
}

static void a_counter_that_sticks_is_told(void **state)
{
	uint64_t first = 0;

	assert_int_equal(attach("symbol_errors", 1), 0);
	tree_put(SYMBOLS, "65535\n");
	expect(ENODATA, 0, 65435);
	assert_int_equal(port_points_read(&points, &first, 1, false), 0);
	assert_int_equal(attach("symbol_errors", 0), EOVERFLOW);
}

static void a_failed_read_is_made_up_for(void **state)
{
	assert_int_equal(attach("tx_bytes", 0), 0);
	assert_int_equal(attach("out_of_buffer", 1), 0);
	tree_put(WORDS, "101\n");
	tree_put(BUFFERS, "nonsense\n");
	expect(EIO, 0, 0);
	tree_put(BUFFERS, "103\n");
	expect(0, 4, 3);
}

static void a_device_that_is_not_there_is_an_error(void **state)
{
	assert_int_equal(port_points_attach(&points, &library, "gone", 1, "tx_bytes", 0), EIO);
}

static void only_an_old_cache_is_refreshed(void **state)
{
	uint64_t value = 0;
	int reads = 0;

	assert_int_equal(attach("tx_bytes", 0), 0);
	/* A read that comes late takes a snapshot, which is fresh for the next. */
	do {
		takes = 0;
		assert_int_equal(port_points_read(&points, &value, 1, true), 0);
		assert_in_range(++reads, 1, 100);
	} while (takes);

	tree_put(WORDS, "101\n");
	points.last_ns -= 100 * 1000 * 1000;
	assert_int_equal(port_points_read(&points, &value, 1, true), 0);
	assert_int_equal(value, 4);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_later_attachment_loses_nothing),
		TEST(a_wrap_is_added),
		TEST(a_reset_is_told_and_lowers_nothing),
		TEST(a_counter_that_sticks_is_told),
		TEST(a_failed_read_is_made_up_for),
		TEST(a_device_that_is_not_there_is_an_error),
		TEST(only_an_old_cache_is_refreshed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
