// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The findings about ports between which no probe arrives at all. */
#include <string.h>

#include "sets.h"
#include "verdicts.h"

static const char cut_off_advice[] =
	"Run 'hwcnt check' on those hosts: look at the link, the GID's address, its route and the "
	"VLAN of the switch port.";
static const char apart_advice[] =
	"Look at the routes and the ACLs between them, on the hosts and on the switches.";
static const char infiniband_advice[] = "Run 'hwcnt fabric', and compare their partitions.";

struct reach {
	uint32_t peers_out; /* the pairs that have been judged */
	uint32_t peers_in;
	uint32_t dead_out;
	uint32_t dead_in;
	const struct probe_link *lossy_out; /* its own links, if they are blamed */
	const struct probe_link *lossy_in;
};

struct reaching {
	const struct judging *judging;
	size_t port_count;
	bool *is_dead; /* of each pair, until a finding has it */
	struct reach *ports;
	bool *chosen; /* scratch, for the ports of a finding */
	bool *others;
};

/* A dead link between two ports' leaves has its own finding. */
static bool is_across_dead_link(const struct judging *judging, const struct probe_pair *pair)
{
	const struct routers *routers = &judging->paths->routers;
	uint32_t part =
		find_link(judging->paths, leaf_of(routers, pair->from), leaf_of(routers, pair->to));
	const struct probe_link *link;

	if (part == NONE)
		return false;
	link = &judging->picture->result->links[judging->picture->links[part]];
	return link->is_blamed && link->lost == link->sent;
}

static void find_lossy_own_links(struct reaching *reaching)
{
	const struct probe_result *result = reaching->judging->picture->result;

	for (size_t i = 0; i < result->link_count; i++) {
		const struct probe_link *link = &result->links[i];

		if (!link->is_blamed || link->lost == link->sent)
			continue;
		if (link->from < reaching->port_count)
			reaching->ports[link->from].lossy_out = link;
		if (link->to < reaching->port_count)
			reaching->ports[link->to].lossy_in = link;
	}
}

static double share_passed(const struct probe_link *link)
{
	return link ? 1 - (double)link->lost / (double)link->sent : 1;
}

/* A port's own link that loses nearly all has its own finding. */
static bool should_have_arrived(const struct reaching *reaching, const struct probe_pair *pair)
{
	double share = share_passed(reaching->ports[pair->from].lossy_out) *
		       share_passed(reaching->ports[pair->to].lossy_in);

	return share * (double)pair->sent >= FEWEST_PROBES_OF_DEAD_PAIR;
}

static void find_dead_pairs(struct reaching *reaching)
{
	const struct survey *survey = reaching->judging->survey;
	const struct probe_pair *pairs = reaching->judging->picture->result->pairs;

	for (size_t i = 0; i < survey->pair_count; i++) {
		struct reach *from = &reaching->ports[pairs[i].from],
			     *to = &reaching->ports[pairs[i].to];

		reaching->is_dead[i] = !survey->pairs[i].has_arrived &&
				       should_have_arrived(reaching, &pairs[i]) &&
				       !is_across_dead_link(reaching->judging, &pairs[i]);
		from->peers_out += reaching->is_dead[i] || survey->pairs[i].has_arrived;
		to->peers_in += reaching->is_dead[i] || survey->pairs[i].has_arrived;
		from->dead_out += reaching->is_dead[i];
		to->dead_in += reaching->is_dead[i];
	}
}

static void report(struct reaching *reaching, const char *text, const char *advice)
{
	bool is_infiniband = is_on_infiniband(reaching->judging, reaching->chosen);

	report_ports(reaching->judging,
		     (struct hwcnt_finding){ .severity = HWCNT_CRITICAL,
					     .kind = "unreachable",
					     .cause = "unknown",
					     .text = text,
					     .advice = is_infiniband ? infiniband_advice : advice,
					     .weight = UINT32_MAX },
		     reaching->chosen);
}

enum cut {
	CUT_OUT = 1 << 0,
	CUT_IN = 1 << 1,
};

/* With one peer, it cannot be told whose fault it is. */
static unsigned int cut_of(const struct reach *port)
{
	return (port->dead_out > 1 && port->dead_out == port->peers_out ? CUT_OUT : 0) |
	       (port->dead_in > 1 && port->dead_in == port->peers_in ? CUT_IN : 0);
}

static void report_cut_off(struct reaching *reaching, unsigned int cut, const char *text)
{
	const struct survey *survey = reaching->judging->survey;
	bool has_any = false;

	for (size_t port = 0; port < reaching->port_count; port++) {
		reaching->chosen[port] = cut_of(&reaching->ports[port]) == cut;
		has_any |= reaching->chosen[port];
	}
	for (size_t i = 0; i < survey->pair_count; i++)
		if ((cut & CUT_OUT && reaching->chosen[survey->pairs[i].from]) ||
		    (cut & CUT_IN && reaching->chosen[survey->pairs[i].to]))
			reaching->is_dead[i] = false;
	if (has_any)
		report(reaching, text, cut_off_advice);
}

/* Ports that reach each other form a group. Returns how many groups the dead pairs touch. */
static size_t find_smallest_group(struct reaching *reaching, uint32_t *groups, uint32_t *sizes)
{
	const struct survey *survey = reaching->judging->survey;
	uint32_t smallest = NONE;
	size_t count = 0;

	for (size_t i = 0; i < survey->pair_count; i++)
		if (survey->pairs[i].has_arrived)
			sets_join(groups, survey->pairs[i].from, survey->pairs[i].to);
	for (uint32_t port = 0; port < reaching->port_count; port++)
		if (reaching->chosen[port] || reaching->others[port])
			count += !sizes[sets_find(groups, port)]++;
	for (uint32_t port = 0; port < reaching->port_count; port++)
		if (sizes[port] && (smallest == NONE || sizes[port] < sizes[smallest]))
			smallest = port;
	for (uint32_t port = 0; count > 1 && port < reaching->port_count; port++) {
		bool is_touched = reaching->chosen[port] || reaching->others[port];

		reaching->chosen[port] = is_touched && sets_find(groups, port) == smallest;
		reaching->others[port] = is_touched && !reaching->chosen[port];
	}
	return count;
}

static void report_apart(struct reaching *reaching, uint32_t *groups, uint32_t *sizes)
{
	const struct judging *judging = reaching->judging;
	const struct survey *survey = judging->survey;
	size_t dead = 0, group_count;
	char text[5 * sizeof(struct phrase)];

	memset(reaching->chosen, 0, reaching->port_count * sizeof(bool));
	for (size_t i = 0; i < survey->pair_count; i++) {
		if (reaching->is_dead[i]) {
			dead++;
			reaching->chosen[survey->pairs[i].from] = true;
			reaching->others[survey->pairs[i].to] = true;
		}
	}
	if (!dead)
		return;
	group_count = find_smallest_group(reaching, groups, sizes);
	if (group_count > 1)
		snprintf(
			text, sizeof(text),
			"the ports fall into %zu groups that cannot reach each other: no probe passes "
			"between %s and %s",
			group_count, name_ports(judging, reaching->chosen).chars,
			name_ports(judging, reaching->others).chars);
	else
		snprintf(text, sizeof(text), "no probe arrives on %s: from %s, to %s",
			 count_of(dead, "pair").chars, name_ports(judging, reaching->chosen).chars,
			 name_ports(judging, reaching->others).chars);
	for (size_t port = 0; group_count == 1 && port < reaching->port_count; port++)
		reaching->chosen[port] |= reaching->others[port];
	report(reaching, text, apart_advice);
}

void judge_reach(const struct judging *judging)
{
	struct survey *survey = judging->survey;
	size_t ports = survey->probers->port_count;
	struct reaching reaching = {
		.judging = judging,
		.port_count = ports,
		.is_dead = allocate(survey, survey->pair_count, sizeof(bool)),
		.ports = allocate(survey, ports, sizeof(struct reach)),
		.chosen = allocate(survey, ports, sizeof(bool)),
		.others = allocate(survey, ports, sizeof(bool)),
	};
	uint32_t *groups = sets_new(survey, ports),
		 *sizes = allocate(survey, ports, sizeof(*sizes));

	if (!survey->out_of_memory) {
		find_lossy_own_links(&reaching);
		find_dead_pairs(&reaching);
		report_cut_off(
			&reaching, CUT_OUT | CUT_IN,
			"no probe passes between it and any other port, in either direction");
		report_cut_off(
			&reaching, CUT_OUT,
			"none of the probes that it sends arrives, though it receives others'");
		report_cut_off(&reaching, CUT_IN,
			       "no probe arrives at it, though those that it sends do");
		report_apart(&reaching, groups, sizes);
	}
	free(sizes);
	free(groups);
	free(reaching.others);
	free(reaching.chosen);
	free(reaching.ports);
	free(reaching.is_dead);
}
