// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "absences.h"

/* A node counts as silent once so many subnet queries in a row are lost. */
#define FEWEST_LOSSES 4

static const struct diagnosis silent = {
	KIND_node_silent, "host",
	"See whether it has hung or is starting, and whether the subnet demands an M_Key."
};
static const struct diagnosis silent_switch = {
	KIND_node_silent, "switch", "See whether it has hung, and look in the subnet manager's log."
};
static const struct diagnosis node_or_cable = {
	KIND_node_silent, "unknown",
	"The node or its cable may be at fault. See whether the node has hung, is starting or demands an M_Key. "
	"If it runs, see there whether its port counts errors, and then reseat or replace the cable."
};
static const struct diagnosis passes_nothing = {
	KIND_node_silent, "unknown",
	"Both nodes answer by other ways. Disable this link, so that the subnet manager routes around it. Then try another cable, and other ports."
};
static const struct diagnosis maybe_lost = {
	KIND_node_silent, "unknown",
	"This cable damages packets, so the queries may have been lost on it. Reseat or disable it, and sweep again."
};
static const struct diagnosis unnamed = {
	KIND_node_silent, "unknown",
	"See what is at the other end: whether it has hung or is starting, and whether it demands an M_Key. If it runs, check the cable."
};
static const struct diagnosis unrouted = {
	KIND_node_silent, "unknown",
	"Follow the way to its LID with ibtracert, and look in the subnet manager's log."
};
static const struct diagnosis cut_off = {
	KIND_port_down, "unknown",
	"See whether that node is off or restarting. If it runs, check the cable at both ends, and that both ports are enabled."
};
static const struct diagnosis host_off = {
	KIND_device_missing, "host",
	"See whether the host is off or restarting, and whether its driver is loaded."
};
static const struct diagnosis replaced = {
	KIND_device_missing, "host", "If the adapter or the host was replaced, save a new sweep."
};
static const struct diagnosis unplugged = {
	KIND_port_down, "cable",
	"Check the cable at both ends, that both ports are enabled, and that both nodes have power."
};
static const struct diagnosis recabled = {
	KIND_port_down, "unknown",
	"If the cables were moved on purpose, save a new sweep. If not, put them back."
};
static const struct diagnosis vanished = { KIND_device_missing, "switch",
					   "Check its power, and then its cables." };

/* Lost nodes that cables join to each other. */
struct island {
	const struct hwcnt_port *shore; /* a port of it that leads to a node which answers */
	size_t nodes;
	size_t cables; /* that do so */
	bool is_chosen;
};

struct search {
	const struct review *review;
	bool (*is_lost)(const struct review *review, const struct hwcnt_device *device);
	bool *is_seen;
	const struct hwcnt_device **queue;
};

/* Nodes that answer only by a directed route. A switch that has hung leaves many so. */
struct detours {
	struct cable_list nodes;
	bool are_explained;
};

static const struct hwcnt_device *node_in(const struct hwcnt_snapshot *sweep,
					  const struct hwcnt_device *device)
{
	return hwcnt_snapshot_find_device(sweep, device->name);
}

static bool is_silent(const struct review *review, const struct hwcnt_device *device)
{
	const struct hwcnt_device *now = node_in(review->now, device);

	return now && now->node.silence && !awaits_manager(now) && !is_unrouted(now);
}

static bool is_gone(const struct review *review, const struct hwcnt_device *device)
{
	return !node_in(review->now, device);
}

/* Whether a finding about silence already accounts for what was behind the earlier @port. */
static bool is_obscured(const struct review *review, const struct hwcnt_port *port)
{
	const struct hwcnt_port *now = port_in(review->now, port);

	return now ? !now->peer : is_silent(review, port->device);
}

static struct island explore(const struct search *search, const struct hwcnt_device *start)
{
	const struct review *review = search->review;
	struct island island = { .nodes = 1 };

	search->queue[0] = start;
	search->is_seen[node_index(start)] = true;
	for (size_t i = 0; i < island.nodes; i++) {
		island.is_chosen |= cable_set_reaches(review->chosen, search->queue[i]);
		FOR_EACH(port, search->queue[i]->ports, search->queue[i]->port_count) {
			const struct hwcnt_device *next = port->peer ? port->peer->device : NULL;

			if (!next || search->is_seen[node_index(next)])
				continue;
			if (search->is_lost(review, next)) {
				search->is_seen[node_index(next)] = true;
				search->queue[island.nodes++] = next;
			} else if (!is_obscured(review, port->peer) && !is_unused(review, port)) {
				island.cables++;
				if (!island.shore || (!island.shore->device->node.is_switch &&
						      port->device->node.is_switch))
					island.shore = port;
			}
		}
	}
	return island;
}

/* A discovery cannot pass a silent switch, so what only that leads to is missing from the sweep. */
static size_t count_hidden(const struct review *review, const struct hwcnt_device *device)
{
	const struct hwcnt_snapshot *sweep = review->baseline ?: review->before;
	const struct hwcnt_device *earlier = sweep ? node_in(sweep, device) : NULL;
	size_t count = 0;

	if (earlier)
		FOR_EACH(port, earlier->ports, earlier->port_count)
			count += port->peer && is_gone(review, port->peer->device);
	return count;
}

/* The first finding about a switch takes them in. */
static void add_detours(char *text, size_t size, struct detours *detours)
{
	size_t length = strlen(text);

	if (!detours->nodes.count || detours->are_explained)
		return;
	snprintf(text + length, size - length,
		 "; nodes that now answer only by a directed route: %zu", detours->nodes.count);
	detours->are_explained = true;
}

/* Whether it is silent though a switch beside it answers, so that it is an island by itself. */
static bool is_silent_alone(const struct review *review, const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (!port->peer || is_silent(review, port->peer->device) || is_unused(review, port))
			return false;
	return is_silent(review, device);
}

/* Of the adapters of @device's host. Returns 0 unless @device is the first of them. */
static size_t count_silent_adapters(const struct review *review, const struct hwcnt_device *device)
{
	size_t count = 1;

	if (!is_silent_alone(review, device))
		return count;
	FOR_EACH(other, review->now->devices, review->now->device_count) {
		if (!other->node.silence || !share_a_host(device, other) ||
		    !is_silent_alone(review, other))
			continue;
		if (other < device)
			return 0;
		count++;
	}
	return count;
}

static bool damages_packets(const struct review *review, const struct hwcnt_port *end)
{
	const struct hwcnt_port *counted = port_in(review->growth ?: review->now, end);
	const struct hwcnt_value *errors =
		counted ? hwcnt_values_find(&counted->values, "rx_errors") : NULL;

	return errors && !errors->unavailable && errors->value >= FEWEST_LOSSES;
}

/* The end that counts damaged packets, on a cable from @device to a switch. Or NULL. */
static const struct hwcnt_port *find_lossy_cable(const struct review *review,
						 const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count) {
		if (!port->peer || !port->peer->device->node.is_switch || is_unused(review, port))
			continue;
		if (damages_packets(review, port->peer))
			return port->peer;
		if (damages_packets(review, port))
			return port;
	}
	return NULL;
}

static void report_silent(const struct review *review, const struct island *island,
			  struct detours *detours)
{
	const struct hwcnt_device *device = island->shore->device;
	const struct hwcnt_node *node = &device->node;
	const struct hwcnt_port *lossy = find_lossy_cable(review, device);
	const struct diagnosis *diagnosis = node->is_switch ? &silent_switch : &silent;
	size_t hidden = count_hidden(review, device);
	size_t adapters = count_silent_adapters(review, device);
	struct subject subject;
	char more[192] = "";

	if (!adapters)
		return;
	/* One cable does not silence several adapters. */
	if (adapters > 1)
		lossy = NULL;
	/* Damage on the way to a node is counted only by that node, which cannot be asked. */
	if (lossy)
		diagnosis = &maybe_lost;
	else if (adapters == 1 && (!node->is_switch || island->cables == 1) &&
		 strcmp(node->silence, SILENCE_REFUSAL) != 0)
		diagnosis = &node_or_cable;
	subject = review_subject(review, lossy ?: island->shore);
	if (adapters > 1)
		snprintf(more, sizeof(more), "; silent adapters of its host: %zu", adapters);
	else if (island->nodes > 1)
		snprintf(more, sizeof(more), "; silent nodes that are joined to it: %zu",
			 island->nodes - 1);
	else if (hidden)
		snprintf(more, sizeof(more), "; its cables to nodes that are now out of sight: %zu",
			 hidden);
	if (node->is_switch)
		add_detours(more, sizeof(more), detours);
	report_explaining(&subject,
			  node->is_switch && review->before ? HWCNT_CRITICAL : HWCNT_WARNING,
			  diagnosis, lossy || diagnosis == &node_or_cable ? OF_BAD_SIGNAL : 0,
			  "%s is silent: %s%s", node->name, node->silence, more);
}

/* A host that is off and a cable that is out look the same, unless the host has other adapters. */
static void report_gone_adapter(const struct review *review, const struct island *island)
{
	const struct hwcnt_device *device = island->shore->device;
	const struct hwcnt_port *port = port_in(review->now, island->shore->peer);
	const struct subject subject = review_subject(review, island->shore->peer);
	size_t adapters = 1, gone = 1;
	bool is_first = true;

	if (port && port->peer && !port->peer->device->node.is_switch &&
	    !node_in(device->snapshot, port->peer->device)) {
		report(&subject, HWCNT_NOTE, &replaced,
		       "%s has gone, and a new adapter, %s, is in its place", device->node.name,
		       port->peer->device->node.name);
		return;
	}
	FOR_EACH(other, device->snapshot->devices, device->snapshot->device_count) {
		if (!share_a_host(device, other))
			continue;
		adapters++;
		gone += is_gone(review, other);
		is_first &= other > device;
	}
	if (gone < adapters)
		report(&subject, HWCNT_CRITICAL, &cut_off,
		       "the link has gone, and that cuts %s off, while its host runs",
		       device->node.name);
	else if (adapters > 1 && is_first)
		report(&subject, HWCNT_WARNING, &host_off,
		       "%s has gone, as have all %zu adapters of its host", device->node.name,
		       adapters);
	else if (adapters == 1 && island->cables > 1)
		report(&subject, HWCNT_WARNING, &host_off, "%s has gone, with all its %zu cables",
		       device->node.name, island->cables);
	else if (adapters == 1)
		report(&subject, HWCNT_WARNING, &cut_off, "the link has gone, and that cuts %s off",
		       device->node.name);
}

static void report_gone(const struct review *review, const struct island *island)
{
	const struct hwcnt_node *node = &island->shore->device->node;
	const struct subject subject =
		review_subject(review, island->cables == 1 ? island->shore->peer : island->shore);

	if (!node->is_switch && island->nodes == 1)
		report_gone_adapter(review, island);
	else if (island->cables > 1)
		report(&subject, HWCNT_CRITICAL, &vanished,
		       "%s has gone, with %zu cables to the rest; other nodes that went with it: %zu",
		       node->name, island->cables, island->nodes - 1);
	else if (island->nodes > 1)
		report(&subject, HWCNT_CRITICAL, &cut_off,
		       "the link has gone, and that cuts off %zu nodes", island->nodes);
	else
		report(&subject, HWCNT_CRITICAL, &cut_off,
		       "the link has gone, and that cuts %s off", node->name);
}

/* Whether the silent @island may be why a node with a chosen cable is out of sight. */
static bool may_hide_chosen(const struct review *review, const struct island *island)
{
	const struct hwcnt_snapshot *sweep = review->baseline ?: review->before;

	if (!sweep || !island->shore->device->node.is_switch ||
	    (island->nodes == 1 && !count_hidden(review, island->shore->device)))
		return false;
	FOR_EACH(device, sweep->devices, sweep->device_count)
		if (cable_set_reaches(review->chosen, device) && is_gone(review, device))
			return true;
	return false;
}

/* An island counts only if it has a node that @reported lacks. Only silent ones have @detours. */
static void find_islands(const struct review *review, const struct hwcnt_snapshot *sweep,
			 const struct hwcnt_snapshot *reported, struct detours *detours)
{
	const struct search search = {
		.review = review,
		.is_lost = sweep == review->now ? is_silent : is_gone,
		.is_seen = calloc(sweep->device_count + 1, sizeof(bool)),
		.queue = calloc(sweep->device_count + 1, sizeof(const struct hwcnt_device *)),
	};

	review->findings->out_of_memory |= !search.is_seen || !search.queue;
	for (size_t i = 0; search.is_seen && search.queue && i < sweep->device_count; i++) {
		const struct hwcnt_device *device = &sweep->devices[i];
		struct island island;

		if (search.is_seen[i] || !search.is_lost(review, device) ||
		    (reported && node_in(reported, device)))
			continue;
		island = explore(&search, device);
		if (!island.shore)
			continue;
		if (detours && (island.is_chosen || may_hide_chosen(review, &island)))
			report_silent(review, &island, detours);
		else if (!detours && island.is_chosen)
			report_gone(review, &island);
	}
	free(search.is_seen);
	free(search.queue);
}

static bool has_cable(const struct hwcnt_snapshot *sweep, const struct hwcnt_port *end)
{
	const struct hwcnt_port *port = port_in(sweep, end);

	return port && port->attachment.peer_guid == end->attachment.peer_guid &&
	       port->attachment.peer_port == end->attachment.peer_port;
}

/* What @reported has too is passed over. */
static void find_gone(const struct review *review, const struct hwcnt_snapshot *earlier,
		      const struct hwcnt_snapshot *reported)
{
	struct cable_list moved = {};
	struct subject subject;

	find_islands(review, earlier, reported, NULL);
	FOR_EACH_LINK(end, earlier) {
		if (!end->peer || has_cable(review->now, end) || has_cable(reported, end) ||
		    is_gone(review, end->device) || is_gone(review, end->peer->device) ||
		    is_obscured(review, end) || is_obscured(review, end->peer) ||
		    !is_judged(review, end))
			continue;
		subject = review_subject(review, end);
		if (port_in(review->now, end) || port_in(review->now, end->peer))
			cable_list_add(&moved, end);
		else
			report(&subject, HWCNT_CRITICAL, &unplugged, "the link has gone");
	}
	if (!moved.count)
		return;
	subject = review_subject(review, moved.first);
	if (moved.count == 1)
		report(&subject, HWCNT_WARNING, &recabled,
		       "the link has gone, and one of its ports now leads elsewhere");
	else
		report(&subject, HWCNT_WARNING, &recabled,
		       "the link has gone, and one of its ports now leads elsewhere; %zu cables are so, and among the others: %s",
		       moved.count, moved.others);
}

static struct cable_list list_strangers(const struct review *review)
{
	struct cable_list links = {};

	FOR_EACH_LINK(end, review->now)
		if (!end->peer && is_judged(review, end))
			cable_list_add(&links, end);
	return links;
}

/* The cable of an earlier sweep whose ends are the only two such links, or NULL. */
static const struct hwcnt_port *find_dead_cable(const struct review *review,
						const struct cable_list *links)
{
	const struct hwcnt_port *earlier, *far;

	if (links->count != 2)
		return NULL;
	earlier = port_in(review->baseline ?: review->before, links->first);
	far = earlier && earlier->peer ? port_in(review->now, earlier->peer) : NULL;
	return far && !far->peer ? earlier : NULL;
}

const struct hwcnt_port *find_lead_stranger(const struct review *review)
{
	const struct cable_list links = list_strangers(review);
	const struct hwcnt_port *lead = find_dead_cable(review, &links) ?: links.first;

	if (lead && review_subject(review, lead).terms.values[KIND_node_silent] == LIMIT_OFF)
		return NULL;
	return lead;
}

/* Nothing tells which of these links lead to one switch, so they are one finding. */
static void find_strangers(const struct review *review, struct detours *detours)
{
	const struct cable_list links = list_strangers(review);
	const struct hwcnt_port *dead = find_dead_cable(review, &links);
	struct subject subject;
	char more[96] = "";

	if (!links.count)
		return;
	subject = review_subject(review, dead ?: links.first);
	if (links.count > 1)
		add_detours(more, sizeof(more), detours);
	if (dead)
		report_explaining(&subject, HWCNT_WARNING, &passes_nothing, OF_BAD_SIGNAL,
				  "the link is up, and no query gets through it%s", more);
	else if (links.count == 1)
		report_explaining(&subject, HWCNT_WARNING, &unnamed, OF_BAD_SIGNAL,
				  "the link is up, and nothing answers behind it");
	else
		report_explaining(
			&subject, HWCNT_WARNING, &unnamed, OF_BAD_SIGNAL,
			"%zu links are up with nothing answering behind them; among the others: %s%s",
			links.count, links.others, more);
}

/* The switches come first, since one of those is likelier to be at fault. */
static struct detours find_detours(const struct review *review)
{
	struct detours detours = {};

	for (int is_switch = 1; is_switch >= 0; is_switch--)
		FOR_EACH(device, review->now->devices, review->now->device_count)
			if (device->node.is_switch == is_switch && is_unrouted(device) &&
			    cable_set_reaches(review->chosen, device) && device->port_count &&
			    !is_unused(review, device->ports))
				cable_list_add(&detours.nodes, device->ports);
	return detours;
}

/* The end that counts, if just one cable between switches has damaged packets in the interval. */
static const struct hwcnt_port *find_lossy_trunk(const struct review *review)
{
	const struct hwcnt_port *lossy = NULL;

	if (!review->growth)
		return NULL;
	FOR_EACH_PORT(port, review->now) {
		if (!port->device->node.is_switch || !port->peer ||
		    !port->peer->device->node.is_switch || !damages_packets(review, port) ||
		    is_unused(review, port))
			continue;
		if (lossy && lossy != port->peer)
			return NULL;
		lossy = port;
	}
	return lossy;
}

static void report_detours(const struct review *review, const struct cable_list *nodes)
{
	const struct hwcnt_port *lossy = find_lossy_trunk(review);
	const struct subject subject = review_subject(review, lossy ?: nodes->first);
	const struct hwcnt_node *node = &nodes->first->device->node;

	if (lossy)
		report_explaining(&subject, HWCNT_WARNING, &maybe_lost, OF_BAD_SIGNAL,
				  "%s is silent: %s; such nodes: %zu", node->name, node->silence,
				  nodes->count);
	else if (nodes->count == 1)
		report(&subject, HWCNT_WARNING, &unrouted, "%s is silent: %s", node->name,
		       node->silence);
	else
		report(&subject, HWCNT_WARNING, &unrouted,
		       "%s is silent: %s; %zu nodes are so, and among the others: %s", node->name,
		       node->silence, nodes->count, nodes->others);
}

void judge_absences(const struct review *review)
{
	struct detours detours = find_detours(review);

	find_islands(review, review->now, NULL, &detours);
	find_strangers(review, &detours);
	if (detours.nodes.count && !detours.are_explained)
		report_detours(review, &detours.nodes);
	if (review->baseline && review->baseline != review->now)
		find_gone(review, review->baseline, NULL);
	if (review->before && review->before != review->baseline && review->before != review->now)
		find_gone(review, review->before, review->baseline);
}
