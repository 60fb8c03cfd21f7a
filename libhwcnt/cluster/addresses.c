// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <ctype.h>

#include "addresses.h"
#include "health/cards.h"
#include "survey.h"

#define ADDRESS_CHARACTERS "0123456789abcdefABCDEF:."
#define LAST_UNICAST_LID 0xbfff
#define WORD_SIZE 64

/* Returns the end of the number, which is decimal or starts with 0x, or NULL. */
static const char *parse_lid(const char *text, struct address *address)
{
	unsigned long lid;
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	lid = strtoul(text, &end, strncasecmp(text, "0x", 2) != 0 ? 10 : 16);
	*address = (struct address){ .lid = (uint32_t)lid };
	return lid && lid <= LAST_UNICAST_LID ? end : NULL;
}

static bool parse_address(const char *text, struct address *address)
{
	*address = (struct address){};
	if (starts_with(text, "lid"))
		return parse_lid(text + strlen("lid"), address);
	if (inet_pton(AF_INET6, text, &address->gid) == 1)
		return !IN6_IS_ADDR_UNSPECIFIED(&address->gid);
	address->gid.s6_addr[10] = address->gid.s6_addr[11] = 0xff;
	return inet_pton(AF_INET, text, &address->gid.s6_addr[12]) == 1;
}

static int compare_addresses(const struct address *a, const struct address *b)
{
	return memcmp(&a->gid, &b->gid, sizeof(a->gid)) ?: (int)a->lid - (int)b->lid;
}

static int compare_owners(const void *first, const void *second)
{
	const struct owner *a = first, *b = second;

	return compare_addresses(&a->address, &b->address)	     ?:
		       compare_texts(a->member->key, b->member->key) ?:
		       compare_texts(a->device, b->device)	     ?:
		       (a->port > b->port) - (a->port < b->port);
}

static bool add_owner(struct owners *owners, struct owner owner, const char *text)
{
	struct owner *slot;

	if (!text || !parse_address(text, &owner.address))
		return true;
	slot = APPEND(owners->owners, owners->count);
	if (slot)
		*slot = owner;
	return slot;
}

static bool add_snapshot(struct owners *owners, const struct member *member,
			 const struct hwcnt_snapshot *snapshot)
{
	bool has_memory = true;

	if (!snapshot)
		return true;
	FOR_EACH_PORT(port, snapshot) {
		const struct owner owner = { .member = member, port->device->name, port->number };
		const struct setup *setup = &port->setup;
		const struct attribute_value *lid = setup_find(setup, ATTRIBUTE_infiniband_lid, 0);
		char text[WORD_SIZE];

		for (unsigned int row = 0; row < setup_rows(setup, GROUP_gids); row++)
			has_memory &= add_owner(owners, owner,
						setup_text(setup, ATTRIBUTE_gids_address, row));
		snprintf(text, sizeof(text), "lid%.0f", lid ? lid->number : 0);
		has_memory &= add_owner(owners, owner, text);
	}
	return has_memory;
}

/* The first snapshot counts too, since a port that has gone down may have lost its address. */
bool list_owners(const struct hwcnt_cluster *cluster, struct owners *owners)
{
	bool has_memory = true;

	FOR_EACH_HOST(member, cluster) {
		has_memory &= add_snapshot(owners, member, member->first);
		has_memory &= add_snapshot(owners, member, member->last);
		FOR_EACH(port, member->ranks.ports, member->ranks.port_count)
			has_memory &= add_owner(
				owners,
				(struct owner){ .member = member, port->device, port->port },
				port->address);
	}
	if (owners->count)
		qsort(owners->owners, owners->count, sizeof(*owners->owners), compare_owners);
	return has_memory;
}

/* Returns how many have @address, from *@first on. */
static size_t find_owners(const struct owners *owners, const struct address *address,
			  const struct owner **first)
{
	size_t low = 0, high = owners->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_addresses(&owners->owners[middle].address, address) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < owners->count && !compare_addresses(&owners->owners[high].address, address))
		high++;
	*first = high > low ? &owners->owners[low] : NULL;
	return high - low;
}

const struct owner *find_sole_owner(const struct owners *owners, const char *text)
{
	const struct owner *first = NULL;
	struct address address;
	size_t count = parse_address(text, &address) ? find_owners(owners, &address, &first) : 0;

	return first && first->member == first[count - 1].member ? first : NULL;
}

struct search {
	struct owners owners;
	bool *is_told; /* for each owner */
	void (*visit)(const char *address, const char *host, const char *device, uint32_t port,
		      void *argument);
	void *argument;
	bool has_address;
	int calls;
};

static void format_address(const struct address *address, char text[INET6_ADDRSTRLEN])
{
	if (address->lid)
		snprintf(text, INET6_ADDRSTRLEN, "lid%u", address->lid);
	else if (IN6_IS_ADDR_V4MAPPED(&address->gid))
		inet_ntop(AF_INET, &address->gid.s6_addr[12], text, INET6_ADDRSTRLEN);
	else
		inet_ntop(AF_INET6, &address->gid, text, INET6_ADDRSTRLEN);
}

/* Returns whether any port has it. */
static bool tell_owners(struct search *search, const struct address *address)
{
	const struct owner *first;
	size_t count = find_owners(&search->owners, address, &first);
	char text[INET6_ADDRSTRLEN];

	search->has_address = true;
	if (!count || search->is_told[first - search->owners.owners])
		return count;
	search->is_told[first - search->owners.owners] = true;
	format_address(address, text);
	FOR_EACH(owner, first, count) {
		if (owner > first && !compare_owners(owner - 1, owner))
			continue;
		search->visit(text, owner->member->name, owner->device, owner->port,
			      search->argument);
		search->calls++;
	}
	return true;
}

static bool try_word(struct search *search, const char *word)
{
	struct address address;

	return parse_address(word, &address) && tell_owners(search, &address);
}

/* A word may have caught a part of its label, as in "dgid:fe80::1", or a port, or a full stop. */
static void search_word(struct search *search, const char *start, size_t length, bool follows_label)
{
	char word[WORD_SIZE], *colon;

	while (length && strchr(".:", start[length - 1]))
		length--;
	if (length >= sizeof(word))
		return;
	snprintf(word, sizeof(word), "%.*s", (int)length, start);
	colon = strchr(word, ':');
	if (try_word(search, word) || !colon || (follows_label && try_word(search, colon + 1)))
		return;
	colon = strrchr(word, ':');
	if (colon[1 + strspn(colon + 1, "0123456789")] || !strchr(word, '.'))
		return;
	*colon = '\0';
	colon = strchr(word, ':');
	if (!try_word(search, word) && colon && follows_label)
		try_word(search, colon + 1);
}

static void search_text(struct search *search, const char *text)
{
	struct address address;
	const char *end = parse_lid(text + strspn(text, " "), &address);

	if (end && !end[strspn(end, " \r\n")])
		tell_owners(search, &address);
	for (const char *at = text; *at;) {
		size_t length = strspn(at, ADDRESS_CHARACTERS);

		if (length)
			search_word(search, at, length,
				    at > text && isalpha((unsigned char)at[-1]));
		at += length ? length : 1;
	}
	/* As in "dlid=12" and "LID 0x0c", and not in "invalid 12". */
	for (const char *at = text; (at = strcasestr(at, "lid")); at++) {
		const char *number = at + strlen("lid");

		if ((at == text || tolower((unsigned char)at[-1]) != 'a') &&
		    parse_lid(number + strspn(number, " =:"), &address))
			tell_owners(search, &address);
	}
}

int hwcnt_cluster_find(const struct hwcnt_cluster *cluster, const char *text,
		       void (*visit)(const char *address, const char *host, const char *device,
				     uint32_t port, void *argument),
		       void *argument)
{
	struct search search = { .visit = visit, .argument = argument };
	int result = -ENOMEM;

	if (list_owners(cluster, &search.owners))
		search.is_told = calloc(search.owners.count + 1, sizeof(*search.is_told));
	if (search.is_told) {
		search_text(&search, text);
		result = search.has_address ? search.calls : -EINVAL;
	}
	free(search.is_told);
	free(search.owners.owners);
	return result;
}
