// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "absences.h"

static const struct diagnosis silent = {
	KIND_node_silent, "host",
	"See whether it has hung or is starting, and whether the subnet demands an M_Key."
};
static const struct diagnosis silent_switch = {
	KIND_node_silent, "switch", "See whether it has hung, and look in the subnet manager's log."
};
static const struct diagnosis unplugged = {
	KIND_port_down, "cable",
	"Check the cable at both ends, that both ports are enabled, and that both nodes have power."
};
static const struct diagnosis vanished = { KIND_device_missing, "switch",
					   "Check its power, and then its cables." };

/* Lost nodes that cables join to each other. */
struct island {
	const struct hwcnt_port *shore; /* a port of it that leads to a node which answers */
	size_t nodes;
	size_t cables; /* that do so */
};

struct search {
	const struct review *review;
	bool (*is_lost)(const struct review *review, const struct hwcnt_device *device);
	bool *is_seen;
	const struct hwcnt_device **queue;
};

static const struct hwcnt_device *node_in(const struct hwcnt_snapshot *sweep,
					  const struct hwcnt_device *device)
{
	return hwcnt_snapshot_find_device(sweep, device->name);
}

static bool is_silent(const struct review *review, const struct hwcnt_device *device)
{
	const struct hwcnt_device *now = node_in(review->now, device);

	return now && now->node.silence;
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

static void report_silent(const struct review *review, const struct island *island)
{
	const struct hwcnt_node *node = &island->shore->device->node;
	const struct subject subject = review_subject(review, island->shore);
	const struct diagnosis *diagnosis = node->is_switch ? &silent_switch : &silent;
	enum hwcnt_severity severity =
		node->is_switch && review->before ? HWCNT_CRITICAL : HWCNT_WARNING;
	size_t hidden = count_hidden(review, island->shore->device);

	if (island->nodes == 1 && hidden)
		report(&subject, severity, diagnosis,
		       "%s is silent: %s; its cables to nodes that are now out of sight: %zu",
		       node->name, node->silence, hidden);
	else if (island->nodes == 1)
		report(&subject, severity, diagnosis, "%s is silent: %s", node->name,
		       node->silence);
	else
		report(&subject, severity, diagnosis,
		       "%s is silent: %s; silent nodes that are joined to it: %zu", node->name,
		       node->silence, island->nodes - 1);
}

static void report_gone(const struct review *review, const struct island *island)
{
	const struct hwcnt_node *node = &island->shore->device->node;
	const struct subject subject =
		review_subject(review, island->cables == 1 ? island->shore->peer : island->shore);

	if (island->cables > 1)
		report(&subject, HWCNT_CRITICAL, &vanished,
		       "%s has gone, with %zu cables to the rest; other nodes that went with it: %zu",
		       node->name, island->cables, island->nodes - 1);
	else if (island->nodes > 1)
		report(&subject, HWCNT_CRITICAL, &unplugged,
		       "the link has gone, and that cuts off %zu nodes", island->nodes);
	else
		report(&subject, HWCNT_CRITICAL, &unplugged,
		       "the link has gone, and that cuts %s off", node->name);
}

/* An island counts only if it has a node that @reported lacks. */
static void find_islands(const struct review *review, const struct hwcnt_snapshot *sweep,
			 const struct hwcnt_snapshot *reported)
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
		if (island.shore)
			(sweep == review->now ? report_silent : report_gone)(review, &island);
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
	find_islands(review, earlier, reported);
	FOR_EACH_LINK(end, earlier)
	{
		struct subject subject;

		if (!end->peer || has_cable(review->now, end) || has_cable(reported, end) ||
		    is_gone(review, end->device) || is_gone(review, end->peer->device) ||
		    is_obscured(review, end) || is_obscured(review, end->peer) ||
		    is_unused(review, end))
			continue;
		subject = review_subject(review, end);
		report(&subject, HWCNT_CRITICAL, &unplugged, "the link has gone%s",
		       port_in(review->now, end) || port_in(review->now, end->peer) ?
			       ", and one of its ports now leads elsewhere" :
			       "");
	}
}

/* Nothing tells which of these links lead to one switch, so they are one finding. */
static void find_strangers(const struct review *review)
{
	const struct hwcnt_port *first = NULL;
	struct subject subject;
	char others[160] = "";
	size_t count = 0, length = 0;

	FOR_EACH_LINK(end, review->now)
	{
		if (end->peer || is_unused(review, end))
			continue;
		if (!count++)
			first = end;
		else if (length + strlen(end->device->node.name) + sizeof(", 255/") <
			 sizeof(others))
			length += sprintf(others + length, "%s%s/%u", length ? ", " : "",
					  end->device->node.name, end->number);
	}
	if (!first)
		return;
	subject = review_subject(review, first);
	if (count == 1)
		report(&subject, HWCNT_WARNING, &silent,
		       "the link is up, and nothing answers behind it");
	else
		report(&subject, HWCNT_WARNING, &silent,
		       "%zu links are up with nothing answering behind them; among the others: %s",
		       count, others);
}

void judge_absences(const struct review *review)
{
	find_islands(review, review->now, NULL);
	find_strangers(review);
	if (review->baseline && review->baseline != review->now)
		find_gone(review, review->baseline, NULL);
	if (review->before && review->before != review->baseline && review->before != review->now)
		find_gone(review, review->before, review->baseline);
}
