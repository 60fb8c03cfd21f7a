// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A saved snapshot. */
#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char cause[HWCNT_CAUSE_SIZE] = "";
	struct hwcnt_snapshot *difference, *snapshot = load_text(data, size, cause);

	REQUIRE(snapshot || *cause);
	if (!snapshot)
		return 0;
	require_round_trip(snapshot);
	if (!hwcnt_snapshot_diff(snapshot, snapshot, &difference)) {
		free(save_text(difference));
		hwcnt_snapshot_free(difference);
	}
	hwcnt_snapshot_free(snapshot);
	return 0;
}
