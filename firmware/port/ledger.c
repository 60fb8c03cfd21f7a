// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "ledger.h"

struct fw_ledger *fw_ledger_create(void)
{
	/* Whole pages, of which a process then pays only for those that it uses. */
	struct fw_ledger *ledger = fw_alloc_shared(sizeof(*ledger));

	/* A reader may not notice that a device was deleted and added again. */
	if (ledger)
		ledger->first_serial = fw_random();
	return ledger;
}

void fw_ledger_destroy(struct fw_ledger *ledger)
{
	fw_free_shared(ledger, sizeof(*ledger));
}

u32 fw_ledger_open(struct fw_ledger *ledger, fw_spinlock_t *lock)
{
	u32 number = fw_atomic_add(&ledger->opened, 1) - 1;
	struct fw_account *account = &ledger->accounts[number];

	fw_spin_assert_held(lock);
	account->record.serial = ledger->first_serial + number;
	hwcnt_store_release(&account->lock, lock);
	return number;
}

void fw_account_assign(struct fw_account *account, const struct fw_packet *packet)
{
	const struct hwcnt_roce_packet *roce = &packet->roce;
	struct hwcnt_stream_record *record = &account->record;
	bool is_sent = packet->frame->direction == HWCNT_TX;
	u64 serial = record->serial + FW_LEDGER_ACCOUNTS;

	fw_spin_assert_held(account->lock);
	*record = (struct hwcnt_stream_record){ .serial = serial,
						.qp = fw_account_qp(packet),
						.flags = is_sent ? HWCNT_STREAM_SENT : 0 };
	if (roce->kind == HWCNT_ROCE_UD)
		record->flags |= HWCNT_STREAM_DATAGRAM;
	else
		__builtin_memcpy(record->peer, is_sent ? &roce->destination : &roce->source,
				 sizeof(record->peer));
}

u32 fw_ledger_read(const struct fw_ledger *ledger, u64 first, struct hwcnt_stream_record *records,
		   u32 count)
{
	u32 i;

	for (i = 0; i < count && first + i < FW_LEDGER_ACCOUNTS; i++) {
		const struct fw_account *account = &ledger->accounts[first + i];
		fw_spinlock_t *lock = hwcnt_load_acquire(&account->lock);

		if (!lock)
			break;
		fw_spin_lock(lock);
		records[i] = account->record;
		fw_spin_unlock(lock);
	}
	return i;
}
