// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hwcnt_psn.h"
#include "roce.h"

bool hwcnt_read_can_take(u32 length, s64 psns)
{
	for (u32 mtu = HWCNT_MIN_PATH_MTU; mtu <= HWCNT_MAX_PATH_MTU; mtu *= 2)
		if (hwcnt_read_psns(length, mtu) == psns)
			return true;
	return false;
}

static u32 psns_of(const struct hwcnt_responder *responder, const struct hwcnt_roce_packet *request)
{
	return hwcnt_read_psns(request->read_length, responder->path_mtu);
}

static void learn_mtu(struct hwcnt_responder *responder, u16 path_mtu)
{
	u32 psns;

	if (path_mtu < HWCNT_MIN_PATH_MTU)
		return;
	responder->path_mtu = path_mtu;
	if (!responder->read_length)
		return;
	psns = hwcnt_read_psns(responder->read_length, path_mtu);
	responder->expected_psn += psns - responder->last_psns;
	responder->last_psns = psns;
	responder->read_length = 0;
}

static void accept(struct hwcnt_responder *responder, const struct hwcnt_roce_packet *request)
{
	responder->read_length = 0;
	learn_mtu(responder, request->path_mtu);
	responder->follows_psn = request->read_length != HWCNT_UNKNOWN_READ_LENGTH;
	responder->last_psns = responder->follows_psn ? psns_of(responder, request) : 1;
	responder->expected_psn = request->psn + responder->last_psns;
	if (responder->follows_psn && !responder->path_mtu)
		responder->read_length = request->read_length;
	responder->in_gap = false;
}

static bool is_within_window(const struct hwcnt_responder *responder, s32 distance)
{
	return distance <= HWCNT_PSN_WINDOW &&
	       distance >= -(s64)HWCNT_PSN_WINDOW - responder->last_psns;
}

enum hwcnt_sequence hwcnt_responder_take(struct hwcnt_responder *responder,
					 const struct hwcnt_roce_packet *request)
{
	s32 distance = hwcnt_psn_distance(request->psn, responder->expected_psn);
	bool was_in_gap = responder->in_gap;

	/* After a read, the next PSN tells which path MTU the connection has. */
	if (fw_likely(!distance || !responder->follows_psn) ||
	    (responder->read_length &&
	     hwcnt_read_can_take(responder->read_length, (s64)responder->last_psns + distance))) {
		accept(responder, request);
		return HWCNT_SEQUENCE_PLAIN;
	}
	if (!is_within_window(responder, distance)) {
		responder->path_mtu = 0;
		accept(responder, request);
		return HWCNT_SEQUENCE_RESTART;
	}
	if (distance < 0)
		return HWCNT_SEQUENCE_DUPLICATE;

	if (!was_in_gap || hwcnt_psn_distance(request->psn, responder->run_end))
		responder->run_start = request->psn;
	responder->run_end = request->psn + (request->read_length == HWCNT_UNKNOWN_READ_LENGTH ?
						     1 :
						     psns_of(responder, request));
	responder->in_gap = true;
	return was_in_gap ? HWCNT_SEQUENCE_PLAIN : HWCNT_SEQUENCE_GAP;
}

static void expect(struct hwcnt_responder *responder, u32 psn)
{
	responder->expected_psn = psn;
	responder->read_length = 0;
}

/* The responder has had all up to @psn, and the observer has not seen it all. */
static enum hwcnt_sequence catch_up(struct hwcnt_responder *responder, u32 psn)
{
	expect(responder, psn + 1);
	if (!responder->in_gap || hwcnt_psn_distance(psn + 1, responder->run_start) < 0)
		return HWCNT_SEQUENCE_PLAIN;
	if (hwcnt_psn_distance(responder->run_end, psn + 1) > 0)
		expect(responder, responder->run_end);
	responder->in_gap = false;
	return HWCNT_SEQUENCE_FALSE_GAP;
}

/* The responder knows better than an observer what it expects. */
enum hwcnt_sequence hwcnt_responder_answer(struct hwcnt_responder *responder,
					   const struct hwcnt_roce_packet *response)
{
	bool not_ready = response->events & 1u << HWCNT_EVENT_RNR_NAK;
	bool is_nak = not_ready || response->events & 1u << HWCNT_EVENT_SEQUENCE_NAK, is_gap;
	s32 distance;

	if (!responder->follows_psn)
		return HWCNT_SEQUENCE_PLAIN;
	learn_mtu(responder, response->path_mtu);
	distance = hwcnt_psn_distance(response->psn, responder->expected_psn);
	if (!is_within_window(responder, distance))
		return HWCNT_SEQUENCE_PLAIN;
	if (response->acknowledges && distance >= 0)
		return catch_up(responder, response->psn);
	if (!is_nak || !distance)
		return HWCNT_SEQUENCE_PLAIN;

	is_gap = distance < 0 && !responder->in_gap && (!not_ready || distance < -1);
	if (is_gap)
		responder->run_start = responder->run_end = responder->expected_psn;
	expect(responder, response->psn);
	responder->in_gap |= is_gap;
	return is_gap ? HWCNT_SEQUENCE_GAP : HWCNT_SEQUENCE_PLAIN;
}
