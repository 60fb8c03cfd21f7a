// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "duplicates.h"
#include "likelihood.h"
#include "picture.h"
#include "sets.h"
#include "util/address.h"
#include "util/array.h"
#include "util/phrase.h"

/* With fewer valid probes than this, a port's silence would show nothing. */
#define FEWEST_PROBES_TO_JUDGE 100

static char *copy_text(struct survey *survey, const char *text)
{
	char *copy = strdup(text);

	survey->out_of_memory |= !copy;
	return copy;
}

static void use_node(struct picture *picture, uint32_t node)
{
	if (picture->nodes[node] == NONE)
		picture->nodes[node] = picture->result->node_count++;
}

static void number_nodes(const struct paths *paths, struct picture *picture)
{
	const struct routers *routers = &paths->routers;

	memset(picture->nodes, 0xff, routers->node_count * sizeof(*picture->nodes));
	for (uint32_t port = 0; port < routers->first_leaf; port++)
		use_node(picture, port);
	for (size_t i = 0; i < paths->part_count; i++) {
		if (paths->parts[i].type == PART_LINK) {
			use_node(picture, paths->parts[i].from);
			use_node(picture, paths->parts[i].to);
		}
	}
}

static uint32_t node_of_address(const struct paths *paths, const struct picture *picture,
				uint32_t address)
{
	const struct routers *routers = &paths->routers;

	return picture->nodes[sets_find(routers->sets, routers->first_address + address)];
}

static int compare_addresses(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void give_addresses(struct survey *survey, const struct paths *paths,
			   struct picture *picture, uint32_t *counts)
{
	struct probe_result *result = picture->result;

	for (uint32_t address = 0; address < survey->address_count; address++)
		if (node_of_address(paths, picture, address) != NONE)
			counts[node_of_address(paths, picture, address)]++;
	for (size_t node = 0; node < result->node_count; node++) {
		result->nodes[node].addresses = allocate(survey, counts[node] + 1, sizeof(char *));
		if (!result->nodes[node].addresses)
			return;
		counts[node] = 0;
	}
	for (uint32_t port = 0; port < paths->routers.first_leaf && !survey->out_of_memory; port++)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each port is a node */
		result->nodes[port].addresses[0] =
			copy_text(survey, format_ip(&survey->probers->ports[port].address).chars);
	for (uint32_t address = 0; address < survey->address_count; address++) {
		uint32_t node = node_of_address(paths, picture, address);

		if (node != NONE && !survey->out_of_memory)
			result->nodes[node].addresses[counts[node]++] =
				copy_text(survey, format_ip(&survey->addresses[address]).chars);
	}
	for (size_t node = 0; node < result->node_count && !survey->out_of_memory; node++)
		qsort(result->nodes[node].addresses, counts[node], sizeof(char *),
		      compare_addresses);
}

static struct phrase name_port(const struct survey *survey, uint32_t index)
{
	const struct probe_port *port = &survey->probers->ports[index];

	return phrase_format("%s %s/%u", port->host, port->device, port->number);
}

static struct phrase name_router(const struct survey *survey, const struct routers *routers,
				 uint32_t node, const char *const *addresses)
{
	const struct probe_options *options = survey->options;

	for (const char *const *address = addresses; *address && options->name_of; address++) {
		const char *name = options->name_of(*address, options->argument);

		if (name)
			return phrase_format("%s", name);
	}
	if (*addresses)
		return phrase_format("%s", *addresses);
	return phrase_format("the leaf of %s", name_port(survey, node - routers->first_leaf).chars);
}

static void name_nodes(struct survey *survey, const struct routers *routers,
		       struct picture *picture)
{
	for (uint32_t node = 0; node < routers->node_count; node++) {
		struct phrase name = { "an unknown router" };
		struct probe_node *named;

		if (picture->nodes[node] == NONE)
			continue;
		named = &picture->result->nodes[picture->nodes[node]];
		named->type = PROBE_NODE_UNKNOWN;
		if (node < routers->first_leaf) {
			named->type = PROBE_NODE_PORT;
			name = name_port(survey, node);
		} else if (!is_unknown_node(routers, node)) {
			named->type = PROBE_NODE_ROUTER;
			name = name_router(survey, routers, node, named->addresses);
		}
		named->name = copy_text(survey, name.chars);
	}
}

static void add_links(struct survey *survey, const struct paths *paths, struct picture *picture)
{
	struct probe_result *result = picture->result;

	result->links = allocate(survey, paths->part_count, sizeof(*result->links));
	for (uint32_t part = 0; result->links && part < paths->part_count; part++) {
		struct probe_link *link = &result->links[result->link_count];

		picture->links[part] = NONE;
		if (paths->parts[part].type != PART_LINK)
			continue;
		picture->links[part] = result->link_count++;
		link->from = picture->nodes[paths->parts[part].from];
		link->to = picture->nodes[paths->parts[part].to];
		FOR_EACH_IN(index, &paths->flows_of_part, part) {
			const struct flow *flow = &survey->flows[*index];

			link->sent += flow->sent[PROBE_SMALL] + flow->sent[PROBE_LARGE];
			link->lost += flow->lost[PROBE_SMALL] + flow->lost[PROBE_LARGE];
		}
	}
}

/* By the distance from the nearest port. */
static void find_tiers(struct probe_result *result, size_t ports)
{
	for (uint32_t tier = 0; tier < PROBE_MAX_HOPS; tier++) {
		for (size_t i = 0; i < result->link_count; i++) {
			const uint32_t ends[] = { result->links[i].from, result->links[i].to };

			for (int near = 0; near < 2; near++)
				if (result->nodes[ends[near]].tier == tier &&
				    (tier || ends[near] < ports) && ends[!near] >= ports &&
				    !result->nodes[ends[!near]].tier)
					result->nodes[ends[!near]].tier = tier + 1;
		}
	}
}

static void add_pairs(struct survey *survey, struct probe_result *result)
{
	result->pairs = allocate(survey, survey->pair_count, sizeof(*result->pairs));
	if (!result->pairs)
		return;
	result->pair_count = survey->pair_count;
	for (size_t i = 0; i < survey->pair_count; i++) {
		result->pairs[i].from = survey->pairs[i].from;
		result->pairs[i].to = survey->pairs[i].to;
	}
	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];

		result->pairs[flow->pair].sent += flow->sent[PROBE_SMALL] + flow->sent[PROBE_LARGE];
		result->pairs[flow->pair].lost += flow->lost[PROBE_SMALL] + flow->lost[PROBE_LARGE];
	}
}

struct traffic {
	uint64_t sent;
	uint64_t addressed;
	uint32_t rail_members; /* of the rail that this port is the first of */
	bool has_doubtful_pair; /* that has lost all of its few probes */
};

static void count_ports(struct survey *survey, const struct paths *paths, struct picture *picture,
			struct traffic *traffic)
{
	struct probe_result *result = picture->result;
	struct probe_coverage *coverage = &result->coverage;

	for (size_t i = 0; i < result->pair_count; i++) {
		traffic[result->pairs[i].from].sent += result->pairs[i].sent;
		traffic[result->pairs[i].to].addressed += result->pairs[i].sent;
		if (!survey->pairs[i].has_arrived && result->pairs[i].sent &&
		    result->pairs[i].sent < FEWEST_PROBES_OF_DEAD_PAIR)
			traffic[result->pairs[i].from].has_doubtful_pair = true;
	}
	for (size_t port = 0; port < survey->probers->port_count; port++)
		traffic[survey->rails[port]].rail_members++;
	for (size_t port = 0; port < survey->probers->port_count; port++) {
		picture->is_judged[port] = traffic[port].sent >= FEWEST_PROBES_TO_JUDGE &&
					   traffic[port].addressed >= FEWEST_PROBES_TO_JUDGE &&
					   !traffic[port].has_doubtful_pair;
		if (picture->is_judged[port])
			coverage->ports++;
		else if (traffic[survey->rails[port]].rail_members == 1)
			coverage->lone_ports++;
		else
			coverage->unjudged_ports++;
		coverage->untraced_ports += picture->is_judged[port] && !paths->has_paths[port];
	}
}

static int compare_numbers(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static uint64_t probes_across(const struct survey *survey, const struct paths *paths, uint32_t part)
{
	uint64_t sent = 0;

	FOR_EACH_IN(flow, &paths->flows_of_part, part)
		sent += survey->flows[*flow].sent[PROBE_SMALL] +
			survey->flows[*flow].sent[PROBE_LARGE];
	return sent;
}

static void count_links(struct survey *survey, const struct paths *paths, double needed_score,
			struct probe_coverage *coverage)
{
	uint64_t *sent = allocate(survey, paths->part_count, sizeof(*sent));
	size_t count = 0;

	for (uint32_t i = 0; sent && i < paths->part_count; i++) {
		const struct part *part = &paths->parts[i];
		bool is_link = part->type == PART_LINK;

		coverage->routers += part->type == PART_ROUTER;
		if (part->type == PART_ROUTER || part->type == PART_EVERYTHING)
			continue;
		if (is_link && has_unknown_end(paths, part)) {
			coverage->has_silent_routers |= !survey->is_sprayed &&
							part->from != paths->routers.dead_end &&
							part->to != paths->routers.dead_end &&
							list_length(&paths->flows_of_part, i) > 2;
			continue;
		}
		sent[count] = probes_across(survey, paths, i);
		coverage->links += sent[count] && is_link && !is_port(paths, part->from) &&
				   !is_port(paths, part->to);
		count += sent[count] != 0;
	}
	if (count) {
		qsort(sent, count, sizeof(*sent), compare_numbers);
		coverage->least_loss = least_visible_loss(sent[0], needed_score);
		coverage->typical_least_loss = least_visible_loss(sent[count / 2], needed_score);
	}
	free(sent);
}

static void describe(struct survey *survey, const struct paths *paths, double needed_score,
		     struct picture *picture)
{
	struct probe_result *result = picture->result;
	struct traffic *traffic = allocate(survey, survey->probers->port_count, sizeof(*traffic));
	uint32_t *counts = allocate(survey, result->node_count, sizeof(*counts));

	if (counts)
		give_addresses(survey, paths, picture, counts);
	if (!survey->out_of_memory)
		name_nodes(survey, &paths->routers, picture);
	add_links(survey, paths, picture);
	find_tiers(result, survey->probers->port_count);
	add_pairs(survey, result);
	result->coverage = (struct probe_coverage){ .probes = survey->probes,
						    .traces = survey->traces,
						    .has_all_pairs = survey->has_all_pairs,
						    .is_sprayed = survey->is_sprayed,
						    .typical_least_loss = 1,
						    .least_loss = 1 };
	if (traffic)
		count_ports(survey, paths, picture, traffic);
	count_links(survey, paths, needed_score, &result->coverage);
	rule_out_duplicates(survey, result);
	free(counts);
	free(traffic);
}

bool picture_make(struct survey *survey, const struct paths *paths, double needed_score,
		  struct picture *picture)
{
	struct probe_result *result = allocate(survey, 1, sizeof(*result));

	picture->result = result;
	picture->nodes = allocate(survey, paths->routers.node_count, sizeof(*picture->nodes));
	picture->links = allocate(survey, paths->part_count, sizeof(*picture->links));
	picture->is_judged = allocate(survey, survey->probers->port_count, sizeof(bool));
	if (!result || !picture->nodes || !picture->links || !picture->is_judged)
		return false;
	number_nodes(paths, picture);
	result->nodes = allocate(survey, result->node_count, sizeof(*result->nodes));
	if (result->nodes)
		describe(survey, paths, needed_score, picture);
	return !survey->out_of_memory;
}

void picture_free(struct picture *picture)
{
	free(picture->is_judged);
	free(picture->links);
	free(picture->nodes);
}

void probe_result_free(struct probe_result *result)
{
	if (!result)
		return;
	for (size_t i = 0; result->nodes && i < result->node_count; i++) {
		const char **addresses = result->nodes[i].addresses;

		for (size_t j = 0; addresses && addresses[j]; j++)
			free((char *)addresses[j]);
		free(addresses);
		free((char *)result->nodes[i].name);
	}
	free(result->pairs);
	free(result->links);
	free(result->nodes);
	free(result);
}
