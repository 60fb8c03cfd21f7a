// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libhwcnt's own promises: exact growth, round trips, threads, and PFC from ethtool. */
#include <errno.h>
#include <inttypes.h>
#include <linux/ethtool.h>
#include <net/if.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>
#include <hwcnt.h>

#include "model/reader.h"
#include "tree.h"

#define THREADS 4

static const char *root;

static int set_up(void **state)
{
	*state = hwcnt_reader_new();
	return hwcnt_reader_set_sysfs(*state, root = tree_create());
}

static int tear_down(void **state)
{
	hwcnt_reader_free(*state);
	return tree_remove();
}

static struct hwcnt_snapshot *take(struct hwcnt_reader *reader)
{
	struct hwcnt_snapshot *snapshot;

	assert_int_equal(hwcnt_reader_take(reader, &snapshot), 0);
	return snapshot;
}

static const struct hwcnt_value *find(const struct hwcnt_snapshot *snapshot, const char *name)
{
	const struct hwcnt_port *port =
		hwcnt_device_get_port(hwcnt_snapshot_get_device(snapshot, 0), 0);

	return hwcnt_values_find(hwcnt_port_get_values(port), name);
}

static char *save(const struct hwcnt_snapshot *snapshot)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(hwcnt_snapshot_save(snapshot, out, 0), 0);
	fclose(out);
	return text;
}

/* Checks that the copy saves as the original does. */
static struct hwcnt_snapshot *copy_through_json(const struct hwcnt_snapshot *snapshot)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	char *text = save(snapshot), *again, cause[HWCNT_CAUSE_SIZE];
	FILE *in = fmemopen(text, strlen(text), "r");
	struct hwcnt_snapshot *copy;

	assert_int_equal(hwcnt_reader_load(reader, in, &copy, cause), 0);
	hwcnt_reader_free(reader);
	again = save(copy);
	assert_string_equal(again, text);
	fclose(in);
	free(text);
	free(again);
	return copy;
}

static uint64_t growth(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
		       const char *name)
{
	struct hwcnt_snapshot *difference;
	uint64_t value;

	assert_int_equal(hwcnt_snapshot_diff(before, after, &difference), 0);
	value = find(difference, name)->value;
	hwcnt_snapshot_free(difference);
	return value;
}

static void test_growth_is_exact_over_many_wraps(void **state)
{
	uint64_t narrow = 0, wide = 1ull << 60;
	struct hwcnt_snapshot *first = NULL;
	unsigned int seed = 4791;

	for (int step = 0; step < 300; step++) {
		struct hwcnt_snapshot *snapshot, *copy;

		tree_put(TREE_PORT "hw_counters/out_of_buffer", "%" PRIu32 "\n", (uint32_t)narrow);
		tree_put(TREE_PORT "counters/port_rcv_data", "%" PRIu64 "\n", wide);
		snapshot = take(*state);
		copy = copy_through_json(snapshot);
		if (!first)
			first = copy;
		assert_int_equal(find(snapshot, "out_of_buffer")->value, narrow);
		assert_int_equal(growth(first, copy, "out_of_buffer"), narrow);
		assert_int_equal(growth(first, snapshot, "rx_bytes"), 4 * (wide - (1ull << 60)));
		if (copy != first)
			hwcnt_snapshot_free(copy);
		hwcnt_snapshot_free(snapshot);
		narrow += rand_r(&seed) % (1 << 30);
		wide += (uint64_t)rand_r(&seed) << 10;
	}
	assert_true(narrow >> 32 > 20);
	hwcnt_snapshot_free(first);
}

static void test_damaged_json_is_refused_or_read(void **state)
{
	struct hwcnt_snapshot *snapshot;
	unsigned int seed = 1, refused = 0;
	char *text;

	tree_put(TREE_PORT "hw_counters/out_of_buffer", "7\n");
	tree_put(TREE_PORT "counters/symbol_error", "65535\n");
	snapshot = take(*state);
	text = save(snapshot);
	for (int round = 0; round < 3000; round++) {
		char *damaged = strdup(text), cause[HWCNT_CAUSE_SIZE] = "";
		FILE *in = fmemopen(damaged, strlen(text), "r");
		struct hwcnt_snapshot *loaded, *difference;

		damaged[rand_r(&seed) % strlen(text)] = "{}[]\":,-09ex \xff"[rand_r(&seed) % 14];
		if (hwcnt_reader_load(*state, in, &loaded, cause)) {
			assert_true(*cause);
			refused++;
		} else {
			if (!hwcnt_snapshot_diff(snapshot, loaded, &difference))
				hwcnt_snapshot_free(difference);
			hwcnt_snapshot_free(loaded);
		}
		fclose(in);
		free(damaged);
	}
	assert_in_range(refused, 100, 2900);
	hwcnt_snapshot_free(snapshot);
	free(text);
}

/* Returns its reader if every value was right. */
static void *take_many(void *reader)
{
	for (int i = 0; i < 200; i++) {
		struct hwcnt_snapshot *snapshot;
		bool is_right;

		if (hwcnt_reader_take(reader, &snapshot))
			return NULL;
		is_right = find(snapshot, "cnp_sent")->value == 11;
		hwcnt_snapshot_free(snapshot);
		if (!is_right)
			return NULL;
	}
	return reader;
}

static void test_threads_share_a_reader(void **state)
{
	pthread_t threads[THREADS];
	void *result;

	tree_put(TREE_PORT "hw_counters/np_cnp_sent", "11\n");
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, take_many, *state), 0);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &result);
		assert_non_null(result);
	}
	assert_int_equal(hwcnt_reader_select_device(*state, "other"), -EBUSY);
}

static const char *const statistics[] = { "rx_packets", "rx_prio3_pause", "tx_pause_ctrl_phy",
					  "rx_prio3_pause_duration" };

int __wrap_ioctl(int fd, unsigned long number, struct ifreq *request);

/* No interface that a test can make counts pause frames, so this plays one of mlx5. */
int __wrap_ioctl(int fd, unsigned long number, struct ifreq *request)
{
	struct ethtool_drvinfo *driver = (void *)request->ifr_data;
	struct ethtool_gstrings *names = (void *)request->ifr_data;
	struct ethtool_stats *values = (void *)request->ifr_data;

	assert_string_equal(request->ifr_name, "eth7");
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++) {
		if (driver->cmd == ETHTOOL_GDRVINFO)
			driver->n_stats++;
		else if (names->cmd == ETHTOOL_GSTRINGS)
			strncpy((char *)(names + 1) + ETH_GSTRING_LEN * (size_t)names->len++,
				statistics[i], ETH_GSTRING_LEN);
		else
			values->data[values->n_stats++] = 100 + i;
	}
	return 0;
}

/* https://github.com/ROCm/rocm-systems/pull/5016 */
static void test_pfc_comes_from_ethtool(void **state)
{
	struct hwcnt_reader *reader = *state;
	struct hwcnt_snapshot *snapshot;

	tree_put(TREE_PORT "gid_attrs/ndevs/0", "eth7\n");
	/* The API keeps a foreign tree away from this host's interfaces. */
	reader->origins |= HWCNT_FROM_ETHTOOL;
	snapshot = take(reader);
	assert_int_equal(find(snapshot, "rx_pfc_prio3")->value, 101);
	assert_int_equal(find(snapshot, "tx_pause")->value, 102);
	assert_int_equal(find(snapshot, "ethtool/rx_prio3_pause_duration")->value, 103);
	assert_null(find(snapshot, "rx_packets"));
	hwcnt_snapshot_free(snapshot);
}

static void test_readings_become_a_snapshot(void **state)
{
	const struct hwcnt_reading readings[] = {
		{ "hw_counters/rp_cnp_ignored", 2 },
		{ "counters/port_rcv_data", 10 },
		{ "hw_counters/rp_cnp_handled", 5 },
		{ "hw_counters/rp_cnp_ignored", 3 },
	};
	struct hwcnt_snapshot *snapshot;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(hwcnt_snapshot_from_readings("a", "mlx5", readings, 4, &snapshot),
			 -EINVAL);
	assert_int_equal(hwcnt_snapshot_from_readings("a", "mlx5", readings, 3, &snapshot), 0);
	assert_int_equal(hwcnt_snapshot_save(snapshot, out, HWCNT_SAVE_BRIEF | HWCNT_SAVE_ONE_LINE),
			 0);
	fclose(out);
	assert_string_equal(
		text,
		"{\"schema\":1,\"devices\":[{\"name\":\"a\",\"driver\":\"mlx5\",\"raw\":{},"
		"\"ports\":[{\"port\":1,\"rate_bps\":null,"
		"\"counters\":{\"rx_bytes\":40,\"cnp_received\":7,\"cnp_handled\":5,"
		"\"cnp_ignored\":2},"
		"\"raw\":{\"hw_counters/rp_cnp_ignored\":2,\"counters/port_rcv_data\":10,"
		"\"hw_counters/rp_cnp_handled\":5},\"saturated\":[],\"unavailable\":{}}]}]}\n");
	hwcnt_snapshot_free(copy_through_json(snapshot));
	hwcnt_snapshot_free(snapshot);
	free(text);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_growth_is_exact_over_many_wraps),
		TEST(test_damaged_json_is_refused_or_read),
		TEST(test_threads_share_a_reader),
		TEST(test_pfc_comes_from_ethtool),
		TEST(test_readings_become_a_snapshot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
