// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "firmware.h"

static const struct diagnosis mismatch = {
	KIND_firmware_mismatch, "host",
	"Give these cards the same firmware. One that was updated runs it only after a reset."
};

static bool are_equal(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

static const char *pci_id_of(const struct hwcnt_device *device)
{
	return setup_text(&device->setup, ATTRIBUTE_card_pci_id, 0);
}

/* Each board has its own releases, and a card on another network often another owner. */
static bool are_like_cards(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	return a->driver == b->driver && (a->hardware.board || pci_id_of(a)) &&
	       are_equal(a->hardware.board, b->hardware.board) &&
	       are_equal(a->hardware.model, b->hardware.model) &&
	       are_equal(pci_id_of(a), pci_id_of(b)) &&
	       are_equal(a->ports->link_layer, b->ports->link_layer);
}

static size_t count_like(const struct judged *cards, const struct hwcnt_device *card)
{
	size_t count = 0;

	for (size_t i = 0; i < cards->count; i++)
		count += are_like_cards(card, cards->devices[i]) &&
			 are_equal(card->hardware.firmware, cards->devices[i]->hardware.firmware);
	return count;
}

/* A card with the commonest firmware among those like @card. A tie goes to the newer. */
static const struct hwcnt_device *find_standard(const struct judged *cards,
						const struct hwcnt_device *card)
{
	const struct hwcnt_device *standard = card;
	size_t most = count_like(cards, card);

	for (size_t i = 0; i < cards->count; i++) {
		const struct hwcnt_device *other = cards->devices[i];
		size_t count;
		int order;

		if (!other->hardware.firmware || !are_like_cards(card, other))
			continue;
		order = strverscmp(other->hardware.firmware, standard->hardware.firmware);
		count = order ? count_like(cards, other) : 0;
		if (count > most || (count == most && order > 0)) {
			most = count;
			standard = other;
		}
	}
	return standard;
}

static bool have_one_firmware(const struct judged *cards)
{
	for (size_t i = 1; i < cards->count; i++)
		if (!are_equal(cards->devices[0]->hardware.firmware,
			       cards->devices[i]->hardware.firmware))
			return false;
	return true;
}

void judge_firmware(const struct host_check *check, const struct judged *cards)
{
	if (have_one_firmware(cards))
		return;
	for (size_t i = 0; i < cards->count; i++) {
		const struct hwcnt_device *card = cards->devices[i], *standard;
		struct subject subject;
		size_t count;

		if (!card->hardware.firmware)
			continue;
		standard = find_standard(cards, card);
		if (standard == card)
			continue;
		count = count_like(cards, standard);
		subject = subject_on(check->findings, check->policy, card, NULL);
		report(&subject, HWCNT_WARNING, &mismatch,
		       "the firmware is %s, while %zu card%s of its kind %s %s",
		       card->hardware.firmware, count, count == 1 ? "" : "s",
		       count == 1 ? "has" : "have", standard->hardware.firmware);
	}
}
