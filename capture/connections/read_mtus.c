// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdint.h>
#include <sys/param.h>

#include "read_mtus.h"

/* A lost request also leaves a distance that a smaller path MTU may give. */
#define FEWEST_LONG_DISTANCES 2

static u32 mtu_at(int index)
{
	return HWCNT_MIN_PATH_MTU << index;
}

static void measure_distance(struct read_mtus *mtus, const struct event *next, s64 psn)
{
	s64 distance = psn - mtus->above + 1;

	for (int i = 0; i < PATH_MTUS; i++) {
		bool asks_for_rest = next->operation == OPERATION_READ &&
				     event_bytes(next) + distance * mtu_at(i) <= mtus->read_length;

		if (asks_for_rest || hwcnt_read_psns(mtus->read_length, mtu_at(i)) == distance)
			continue;
		if (!mtus->misfits[i].count)
			mtus->misfits[i].first_psn = psn;
		mtus->misfits[i].count += mtus->misfits[i].count < UINT32_MAX;
	}
}

void read_mtus_note_request(struct read_mtus *mtus, const struct event *request, s64 psn)
{
	if (psn < mtus->above)
		return;
	if (mtus->read_length > HWCNT_MIN_PATH_MTU)
		measure_distance(mtus, request, psn);
	mtus->above = psn + 1;
	mtus->read_length = request->operation == OPERATION_READ ? event_bytes(request) : 0;
}

void read_mtus_note_response(struct read_mtus *mtus, const struct event *response)
{
	mtus->largest_response = MAX(mtus->largest_response, response->payload);
	mtus->fills_mtu |= event_fills_mtu(response);
}

enum mtu_mismatch read_mtus_compare(const struct read_mtus *mtus, s64 acknowledged, bool has_naks)
{
	const struct misfits *misfits;
	int least = 0; /* that the responder can have */

	while (least < PATH_MTUS - 1 && mtu_at(least) < mtus->largest_response)
		least++;
	misfits = &mtus->misfits[least];
	if (!misfits->count)
		return MTUS_AGREE;
	for (int i = 0; i < PATH_MTUS; i++) {
		if (mtus->misfits[i].count)
			continue;
		/* No loss makes a distance too short. */
		if (i > least && mtus->fills_mtu)
			return MTU_OF_REQUESTER_IS_LARGER;
		/* The responder asks for a PSN that no request has, and so never gets further. */
		if (i < least && has_naks && acknowledged <= misfits->first_psn &&
		    misfits->count >= FEWEST_LONG_DISTANCES)
			return MTU_OF_REQUESTER_IS_SMALLER;
	}
	return MTUS_AGREE;
}
