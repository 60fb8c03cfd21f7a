// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hwcnt_fw_user.h"
#include "icrcs.h"

enum icrc icrc_check(const struct hwcnt_frame *frame)
{
	struct hwcnt_roce_totals totals = {};
	struct hwcnt_roce_packet packet;

	return hwcnt_fw_tally(&totals, frame, true, &packet) ? ICRC_RIGHT : ICRC_WRONG;
}

/* Most packets, and some as large, must have come the same way with a right ICRC. */
static u64 count_believed(const struct icrcs *icrcs, bool is_response, bool is_copy)
{
	const struct icrc_tally *right = &icrcs->right[is_response][is_copy];
	const struct icrc_tally *wrong = &icrcs->wrong[is_response][is_copy];

	if (wrong->packets > right->packets || wrong->largest_payload > right->largest_payload)
		return 0;
	return wrong->packets;
}

u64 icrcs_count_damaged(const struct icrcs *icrcs, u64 resent_packets)
{
	/* The nearer capture's damaged packets are in the farther one too. */
	u64 requests = MAX(count_believed(icrcs, false, false), count_believed(icrcs, false, true));
	u64 responses = MAX(count_believed(icrcs, true, false), count_believed(icrcs, true, true));

	/* Otherwise the ends have accepted them, and only the captured frames are damaged. */
	if (!resent_packets || requests > resent_packets)
		return 0;
	return requests + responses;
}
