/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What each of the tracker's streams has counted. Accounts are handed out in a row and never move,
 * so a reader visits only those in use, and meets each once whatever the traffic does meanwhile.
 */
#ifndef FW_LEDGER_H
#define FW_LEDGER_H

#include <hwcnt/stream.h>

#include "packet/packet.h"

#define FW_LEDGER_ACCOUNTS 32768

/* An untagged packet touches only the first cache line. */
struct fw_account {
	struct hwcnt_stream_record record;
	fw_spinlock_t *lock; /* that guards the record; NULL until the account is opened */
} __attribute__((__aligned__(FW_CACHE_LINE)));

struct fw_ledger {
	fw_atomic_t opened;
	u64 first_serial;
	struct fw_account accounts[FW_LEDGER_ACCOUNTS];
};

struct fw_ledger *fw_ledger_create(void);
void fw_ledger_destroy(struct fw_ledger *ledger);

/* Packet path, with @lock held. Returns the number of an unused account. One must be left. */
u32 fw_ledger_open(struct fw_ledger *ledger, fw_spinlock_t *lock);
/* Packet path, under its lock. Clears an account, and gives it to the stream of @packet. */
void fw_account_assign(struct fw_account *account, const struct fw_packet *packet);

/* Of sent datagrams only the source is a QP of this host. */
static inline u32 fw_account_qp(const struct fw_packet *packet)
{
	const struct hwcnt_roce_packet *roce = &packet->roce;

	if (roce->kind == HWCNT_ROCE_UD && packet->frame->direction == HWCNT_TX)
		return roce->source_qp;
	return roce->dest_qp;
}

static inline u32 fw_tag_bytes(const struct fw_packet *packet)
{
	const struct hwcnt_frame *frame = packet->frame;
	u32 before_tags = frame->framing == HWCNT_FRAMING_ETHERNET ? HWCNT_ETHERNET_SIZE : 0;

	return packet->layout.network - before_tags + (frame->has_vlan ? HWCNT_VLAN_SIZE : 0);
}

/* Packet path, under its lock. Counts as the port does, so that the sums agree. */
static inline void fw_account_count(struct fw_account *account, const struct fw_packet *packet)
{
	const struct hwcnt_frame *frame = packet->frame;
	u64 *counts = account->record.counts;
	u32 events = packet->roce.events, tag_bytes = fw_tag_bytes(packet);

	counts[HWCNT_STREAM_PACKETS] += frame->packets;
	counts[HWCNT_STREAM_BYTES] += frame->bytes;
	if (tag_bytes)
		counts[HWCNT_STREAM_TAG_BYTES] += (u64)tag_bytes * frame->packets;
	if (packet->roce.kind == HWCNT_ROCE_CNP)
		counts[HWCNT_STREAM_CNPS] += frame->packets;
	if (!events)
		return;
	counts[HWCNT_STREAM_SEQUENCE_NAKS] += events >> HWCNT_EVENT_SEQUENCE_NAK & 1;
	counts[HWCNT_STREAM_RNR_NAKS] += events >> HWCNT_EVENT_RNR_NAK & 1;
	if (frame->direction == HWCNT_TX)
		return;
	counts[HWCNT_STREAM_MARKS] += events >> HWCNT_EVENT_CE & 1;
	counts[HWCNT_STREAM_REPEATS] += events >> HWCNT_EVENT_DUPLICATE & 1;
	counts[HWCNT_STREAM_GAPS] += events >> HWCNT_EVENT_GAP & 1;
}

/* Copies up to @count records from number @first on, and returns how many there were. */
u32 fw_ledger_read(const struct fw_ledger *ledger, u64 first, struct hwcnt_stream_record *records,
		   u32 count);

#endif
