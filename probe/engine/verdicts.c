// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "util/address.h"
#include "verdicts.h"

#define NAMED_PORTS 3
#define LINKS_IN_PLACE 3

const char *node_name(const struct judging *judging, uint32_t node)
{
	if (judging->picture->nodes[node] == NONE)
		return "an unknown router";
	return picture_node(judging->picture, node)->name;
}

static const char *const *addresses_of(const struct judging *judging, uint32_t node)
{
	static const char *const none[] = { NULL };

	if (judging->picture->nodes[node] == NONE)
		return none;
	return picture_node(judging->picture, node)->addresses;
}

struct phrase format_percent(double share)
{
	return phrase_format("%.*g%%", share >= 0.1 ? 3 : 2, 100 * share);
}

struct phrase name_ports(const struct judging *judging, const bool *ports)
{
	struct phrase names = {};
	size_t count = 0;

	for (uint32_t port = 0; port < judging->survey->probers->port_count; port++)
		if (ports[port] && count++ < NAMED_PORTS)
			names = phrase_format("%s%s%s", names.chars, count > 1 ? ", " : "",
					      node_name(judging, port));
	if (count > NAMED_PORTS)
		return phrase_format("%s and %zu more", names.chars, count - NAMED_PORTS);
	return names;
}

bool is_on_infiniband(const struct judging *judging, const bool *ports)
{
	for (uint32_t port = 0; port < judging->survey->probers->port_count; port++)
		if (ports[port] && judging->survey->probers->ports[port].is_infiniband)
			return true;
	return false;
}

static void add(const struct judging *judging, const struct hwcnt_finding *draft)
{
	/* Finishing the findings fails if this has. */
	hwcnt_findings_add(judging->findings, draft, sizeof(*draft));
}

static struct phrase name_link(const struct judging *judging, const struct ends *link)
{
	struct phrase name = phrase_format("%s -> %s", node_name(judging, link->from),
					   node_name(judging, link->to));

	if (link->address == NONE)
		return name;
	return phrase_format("%s (at %s)", name.chars,
			     format_ip(&judging->survey->addresses[link->address]).chars);
}

struct phrase name_links(const struct judging *judging, const struct ends *links, size_t count,
			 const char *conjunction)
{
	struct phrase names = name_link(judging, links);

	for (size_t i = 1; i < count && i < LINKS_IN_PLACE; i++)
		names = phrase_format("%s %s %s", names.chars, conjunction,
				      name_link(judging, &links[i]).chars);
	if (count > LINKS_IN_PLACE)
		return phrase_format("%s %s %zu more", names.chars, conjunction,
				     count - LINKS_IN_PLACE);
	return names;
}

/* One of several parallel links goes by the address at its end. */
struct own_address {
	struct address_text text;
	const char *list[2];
};

void report_links(const struct judging *judging, struct hwcnt_finding draft,
		  const struct ends *links, size_t count)
{
	struct hwcnt_hop *hops = allocate(judging->survey, count + 1, sizeof(*hops));
	struct own_address *own = allocate(judging->survey, count, sizeof(*own));
	const struct phrase place = name_links(judging, links, count, "or");

	for (size_t i = 0; hops && own && i < count; i++) {
		hops[i].from = addresses_of(judging, links[i].from);
		hops[i].to = addresses_of(judging, links[i].to);
		if (links[i].address != NONE) {
			own[i].text = format_ip(&judging->survey->addresses[links[i].address]);
			own[i].list[0] = own[i].text.chars;
			hops[i].to = own[i].list;
		}
	}
	draft.subject = HWCNT_SUBJECT_LINKS;
	draft.links = hops;
	if (!draft.place)
		draft.place = place.chars;
	if (hops && own)
		add(judging, &draft);
	free(own);
	free(hops);
}

static int compare_hosts(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void drop_repeats(const char **hosts, size_t count)
{
	size_t kept = 0;

	qsort(hosts, count, sizeof(*hosts), compare_hosts);
	for (size_t i = 0; i < count; i++)
		if (!kept || strcmp(hosts[kept - 1], hosts[i]) != 0)
			hosts[kept++] = hosts[i];
	hosts[kept] = NULL;
}

void report_ports(const struct judging *judging, struct hwcnt_finding draft, const bool *ports)
{
	const struct probers *probers = judging->survey->probers;
	const char **hosts = allocate(judging->survey, probers->port_count + 1, sizeof(*hosts));
	const struct probe_port *first = NULL;
	bool is_one_rail = true;
	size_t count = 0;

	for (size_t i = 0; hosts && i < probers->port_count; i++) {
		const struct probe_port *port = &probers->ports[i];

		if (!ports[i])
			continue;
		first = first ? first : port;
		is_one_rail &=
			port->number == first->number && !strcmp(port->device, first->device);
		hosts[count++] = port->host;
	}
	if (first) {
		drop_repeats(hosts, count);
		draft.subject = HWCNT_SUBJECT_HOSTS;
		draft.hosts = hosts;
		draft.device = is_one_rail ? first->device : NULL;
		draft.port = first->number;
		draft.instance = first - probers->ports;
		add(judging, &draft);
	}
	free(hosts);
}
