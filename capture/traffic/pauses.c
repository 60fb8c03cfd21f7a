// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ethernet.h>
#include <sys/param.h>

#include "bytes.h"
#include "pauses.h"

#define OPCODE_PAUSE 0x0001
#define OPCODE_PFC 0x0101
#define BITS_PER_QUANTUM 512

static double duration_ns(const struct pauses *pauses, u32 quanta)
{
	return 1e9 * quanta * BITS_PER_QUANTUM / (double)pauses->rate_bps;
}

static struct pauser *find(struct pauses *pauses, const struct hwcnt_frame *frame)
{
	static const u8 unknown[ETH_ALEN];
	const u8 *mac = frame->framing == HWCNT_FRAMING_ETHERNET ? frame->data + ETH_ALEN :
			frame->src_mac				 ?:
								   unknown;
	struct pauser *pauser;

	for (pauser = pauses->all; pauser < pauses->all + pauses->count; pauser++)
		if (!memcmp(pauser->mac, mac, ETH_ALEN) && pauser->direction == frame->direction)
			return pauser;
	if (pauses->count == MOST_PAUSERS)
		return NULL;
	pauses->count++;
	memcpy(pauser->mac, mac, ETH_ALEN);
	pauser->direction = frame->direction;
	return pauser;
}

/* A frame replaces what is left of the one before. */
static void set_timer(const struct pauses *pauses, struct pauser *pauser, u32 priority, u64 time_ns,
		      u32 quanta)
{
	__auto_type timer = &pauser->timers[priority];

	time_ns = MAX(time_ns, timer->since_ns);
	timer->earlier_ns +=
		MIN(duration_ns(pauses, timer->quanta), (double)(time_ns - timer->since_ns));
	timer->since_ns = time_ns;
	timer->quanta = quanta;
}

bool pauses_add(struct pauses *pauses, struct pause_totals *totals, const struct hwcnt_frame *frame,
		u32 offset)
{
	const u8 *body = frame->data + offset;
	u16 opcode = offset + 4 <= frame->captured ? be16_at(body) : 0;
	struct pauser *pauser;
	u32 classes;

	if (opcode != OPCODE_PAUSE && opcode != OPCODE_PFC)
		return false;
	classes = opcode == OPCODE_PFC ? body[3] : 1 << PAUSE_OF_LINK;
	pauser = find(pauses, frame);
	totals->frames++;
	for (; classes; classes &= classes - 1) {
		u32 priority = __builtin_ctz(classes),
		    at = priority == PAUSE_OF_LINK ? 2 : 4 + 2 * priority;
		bool is_captured = offset + at + 2 <= frame->captured;
		u32 quanta = is_captured ? be16_at(body + at) : 0;

		totals->quanta[frame->direction][priority] += quanta;
		totals->has_untimed |= !pauser || !is_captured;
		if (pauser)
			set_timer(pauses, pauser, priority, frame->time_ns, quanta);
	}
	return true;
}

void pauses_settle(const struct pauses *pauses, struct pause_totals *totals)
{
	memset(totals->ns, 0, sizeof(totals->ns));
	totals->end_ns = totals->worst.ns = 0;
	for (const struct pauser *each = pauses->all; each < pauses->all + pauses->count; each++) {
		for (u32 priority = 0; priority < PAUSE_CLASSES; priority++) {
			double latest = duration_ns(pauses, each->timers[priority].quanta);
			u64 ns = (u64)(each->timers[priority].earlier_ns + latest);

			totals->ns[each->direction][priority] += ns;
			totals->end_ns =
				MAX(totals->end_ns, each->timers[priority].since_ns + (u64)latest);
			if (ns <= totals->worst.ns)
				continue;
			memcpy(totals->worst.sender, each->mac, ETH_ALEN);
			totals->worst.direction = each->direction;
			totals->worst.priority = priority;
			totals->worst.ns = ns;
		}
	}
}
