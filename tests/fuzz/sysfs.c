// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The contents of a card's files, with a '|' after each: for one snapshot, and then for a second.
 */
#include "round_trip.h"
#include "tree.h"

static const char *const files[] = {
	TREE_PORT "counters/port_rcv_data",
	TREE_PORT "counters/symbol_error",
	TREE_PORT "hw_counters/out_of_buffer",
	TREE_PORT "rate",
	TREE_PORT "state",
	TREE_PORT "link_layer",
	TREE_PORT "gid_attrs/ndevs/0",
	"class/infiniband/card/hca_type",
	"class/infiniband/card/board_id",
};

static struct hwcnt_snapshot *take(struct hwcnt_reader *reader, const uint8_t **data, size_t *size)
{
	struct hwcnt_snapshot *snapshot;

	for (size_t i = 0; i < sizeof(files) / sizeof(*files); i++) {
		FILE *file = tree_open(files[i]);

		for (char byte; consume(&byte, 1, data, size) && byte != '|';)
			putc(byte, file);
		fclose(file);
	}
	REQUIRE(!hwcnt_reader_take(reader, &snapshot));
	return snapshot;
}

static void remove_tree(void)
{
	tree_remove();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	struct hwcnt_snapshot *before, *after, *difference;
	static const char *root;

	if (!root) {
		root = tree_create();
		atexit(remove_tree);
	}
	hwcnt_reader_set_sysfs(reader, root);
	before = take(reader, &data, &size);
	after = take(reader, &data, &size);
	require_round_trip(after);
	REQUIRE(!hwcnt_snapshot_diff(before, after, &difference));
	free(save_text(difference));
	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(after);
	hwcnt_reader_free(reader);
	return 0;
}
