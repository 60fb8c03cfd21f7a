// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "types.h"

/* The two functions of one card. A host that differs by more may be another kind of machine. */
#define MOST_MISSING 2
/* A set of cards is rare if so many hosts have the common one for each that has it. */
#define RARE_AMONG 8

struct type {
	struct typed_host *hosts;
	size_t count;
};

bool is_physical_card(const struct hwcnt_device *device)
{
	return !device->hardware.is_virtual && !device_is_software(device);
}

bool is_clear_majority(size_t part, size_t whole)
{
	return 3 * part >= 2 * whole;
}

static bool are_same_model(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	return a->driver == b->driver && !compare_texts(a->hardware.board, b->hardware.board) &&
	       !compare_texts(a->hardware.model, b->hardware.model);
}

static const struct hwcnt_device *find_at(const struct hwcnt_snapshot *host, const char *address)
{
	FOR_EACH(device, host->devices, host->device_count)
		if (address && !compare_texts(device->hardware.pci_address, address))
			return device;
	return NULL;
}

/* Where a card has gone, those after it have other names, and the same PCI addresses. */
static bool has_same_slots(const struct hwcnt_snapshot *host, const struct hwcnt_snapshot *example)
{
	FOR_EACH(device, host->devices, host->device_count)
		if (is_physical_card(device) && !find_at(example, device->hardware.pci_address))
			return false;
	return true;
}

static const struct hwcnt_device *find_in_place(const struct hwcnt_snapshot *host,
						const struct hwcnt_device *card)
{
	const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(host, card->name);

	if (namesake && !compare_texts(namesake->hardware.pci_address, card->hardware.pci_address))
		return namesake;
	if (has_same_slots(host, card->snapshot))
		return find_at(host, card->hardware.pci_address);
	return namesake;
}

const struct hwcnt_device *find_counterpart(const struct hwcnt_snapshot *host,
					    const struct hwcnt_device *card)
{
	const struct hwcnt_device *found = find_in_place(host, card);

	return found && is_physical_card(found) && are_same_model(found, card) ? found : NULL;
}

static int compare_text_pointers(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *describe_cards(struct survey *survey, const struct hwcnt_snapshot *host)
{
	const char **models = survey_allocate(survey, host->device_count, sizeof(*models));
	const char *cards = "";
	size_t count = 0;

	if (!models)
		return cards;
	FOR_EACH(device, host->devices, host->device_count)
		if (is_physical_card(device))
			models[count++] = survey_format(survey, "%s %s %s", device->driver_name,
							device->hardware.board ?: "",
							device->hardware.model ?: "");
	qsort(models, count, sizeof(*models), compare_text_pointers);
	for (size_t start = 0, end; start < count; start = end) {
		for (end = start + 1; end < count && !strcmp(models[start], models[end]);)
			end++;
		cards = survey_format(survey, "%s%zu %s\n", cards, end - start, models[start]);
	}
	free(models);
	return cards;
}

static size_t count_cards(const struct hwcnt_snapshot *host)
{
	size_t count = 0;

	FOR_EACH(device, host->devices, host->device_count)
		count += is_physical_card(device);
	return count;
}

static bool is_variant_of(const struct hwcnt_snapshot *host, const struct hwcnt_snapshot *example,
			  bool is_rare)
{
	size_t shared = 0, missing = 0;

	FOR_EACH(card, example->devices, example->device_count) {
		if (!is_physical_card(card))
			continue;
		if (find_counterpart(host, card))
			shared++;
		else
			missing++;
	}
	if (!shared || missing > shared)
		return false;
	/* A PCIe switch or a socket that fails takes up to half of the cards with it. */
	if (is_rare && count_cards(host) == shared && has_same_slots(host, example))
		return true;
	return missing <= MOST_MISSING && count_cards(host) <= shared + MOST_MISSING;
}

static bool has_told_of_missing_card(const struct survey *survey, const struct member *member)
{
	const struct hwcnt_findings *own = survey->own[member->index];

	FOR_EACH(finding, own->findings, own->count)
		if (finding->kind == KIND_device_missing && finding->public.severity != HWCNT_NOTE)
			return true;
	return false;
}

static void report_other_model(struct survey *survey, const struct member *member,
			       const struct hwcnt_device *card)
{
	survey_add(
		survey,
		&(struct item){
			.member = member,
			.device = card->name,
			.port = HWCNT_NO_PORT,
			.kind = KIND_host_differs,
			.cause = "host",
			.folds_by_text = true,
			.text = "the card is of another model than on most hosts, so it was not compared",
			.advice = "If it was replaced, check its firmware and settings." });
}

static void report_variant(struct survey *survey, const struct member *member,
			   const struct hwcnt_snapshot *example)
{
	const struct hwcnt_snapshot *host = member->last;
	struct item item = { .member = member,
			     .port = HWCNT_NO_PORT,
			     .kind = KIND_host_differs,
			     .severity = HWCNT_WARNING,
			     .cause = "host",
			     .reach = REACH_RAIL,
			     .folds_by_text = true,
			     .advice = "Look for the card with 'lspci', and in the kernel's log." };
	const char *cards = "";
	size_t missing = 0;

	if (host->is_partial || has_told_of_missing_card(survey, member))
		return;
	FOR_EACH(card, example->devices, example->device_count) {
		const struct hwcnt_device *other = find_in_place(host, card);
		const char *address = card->hardware.pci_address;

		if (!is_physical_card(card) || find_counterpart(host, card))
			continue;
		if (other) {
			report_other_model(survey, member, other);
			continue;
		}
		cards = survey_format(survey, "%s%s%s%s%s", cards, missing++ ? ", " : "",
				      card->name, address ? " at " : "", address ? address : "");
		if (!hwcnt_snapshot_find_device(host, card->name))
			item.device = card->name;
	}
	if (!missing || count_cards(host) >= count_cards(example))
		return;
	if (missing > 1)
		item.device = NULL;
	item.text = survey_format(survey, "%s missing, which most hosts like it have as %s",
				  missing > 1 ? "cards are" : "a card is", cards);
	survey_add(survey, &item);
}

static int compare_by_cards(const void *first, const void *second)
{
	const struct typed_host *a = first, *b = second;

	return strcmp(a->cards, b->cards) ?: compare_texts(a->member->name, b->member->name);
}

static int compare_by_example(const void *first, const void *second)
{
	const struct typed_host *a = first, *b = second;

	if (a->example != b->example)
		return a->example->index < b->example->index ? -1 : 1;
	return compare_texts(a->member->name, b->member->name);
}

static int compare_commonest_first(const void *first, const void *second)
{
	const struct type *a = first, *b = second;

	if (a->count != b->count)
		return a->count < b->count ? 1 : -1;
	return strcmp(a->hosts->cards, b->hosts->cards);
}

/* A rare set of cards that is nearly a common one belongs to that. */
static void choose_example(struct survey *survey, const struct type *types, const struct type *type,
			   struct typed_host *host)
{
	for (const struct type *common = types;
	     common < type && is_clear_majority(common->count, common->count + type->count);
	     common++) {
		const struct member *example = common->hosts->member;

		if (common->hosts->example == example &&
		    is_variant_of(host->member->last, example->last,
				  common->count >= RARE_AMONG * type->count)) {
			host->example = example;
			report_variant(survey, host->member, example->last);
			return;
		}
	}
	host->example = type->hosts->member;
}

struct typed_host *sort_by_type(struct survey *survey, size_t *count)
{
	struct typed_host *hosts = survey_allocate(survey, survey->cluster->count, sizeof(*hosts));
	struct type *types = survey_allocate(survey, survey->cluster->count, sizeof(*types));
	size_t type_count = 0;

	*count = 0;
	if (!hosts || !types) {
		free(types);
		return hosts;
	}
	FOR_EACH_HOST(member, survey->cluster)
		if (member->last)
			hosts[(*count)++] =
				(struct typed_host){ member, describe_cards(survey, member->last),
						     member };
	qsort(hosts, *count, sizeof(*hosts), compare_by_cards);
	for (size_t i = 0; i < *count; i++) {
		if (!i || strcmp(hosts[i - 1].cards, hosts[i].cards) != 0)
			types[type_count++].hosts = &hosts[i];
		types[type_count - 1].count++;
	}
	qsort(types, type_count, sizeof(*types), compare_commonest_first);
	FOR_EACH(type, types, type_count)
		FOR_EACH(host, type->hosts, type->count)
			choose_example(survey, types, type, host);
	qsort(hosts, *count, sizeof(*hosts), compare_by_example);
	free(types);
	return hosts;
}
