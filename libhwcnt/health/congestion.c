// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "cards.h"
#include "congestion.h"

/* Of the rate, some of which goes to encoding and to gaps. */
#define FULL_SHARE 0.75
#define AT_LEAST (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)

static const struct diagnosis slow_receiver = {
	KIND_congestion, "host",
	"The adapter at the other end takes packets too slowly. Check its PCIe link, and the load on its memory."
};
static const struct diagnosis incast = {
	KIND_congestion, "application",
	"More is sent to this adapter than its link can carry. Check the program's pattern of traffic."
};
static const struct diagnosis unexplained = {
	KIND_congestion, "unknown",
	"Sweep again with --interval, and look at the ports by which traffic leaves the next switch."
};
static const struct diagnosis hot_link = {
	KIND_congestion, "switch",
	"More is routed this way than can pass. Check the balance of the routes, and the links beside this."
};
static const struct diagnosis loop = {
	KIND_congestion, "unknown",
	"Check the routing for a credit loop, and for congestion in both directions."
};

static const struct diagnosis stuck = {
	KIND_counter_saturated, "unknown",
	"Reset PortXmitWait at those ports with 'perfquery -R', and sweep again."
};

struct congestion {
	const struct review *review;
	const struct hwcnt_snapshot *sweep; /* the growth, or else the totals */
	struct blocked *ports; /* that wait or are full, in the sweep's order */
	size_t count;
	size_t *visits; /* for each node, the number of the last tree that reached it */
	const struct hwcnt_device **queue;
};

struct blocked {
	const struct hwcnt_port *port;
	const struct hwcnt_value *wait; /* NULL if the port is only full */
	double share;
	bool is_explained;
	bool delays_chosen; /* as a root: it has a chosen cable, or holds one up */
};

static const struct hwcnt_value *find_wait(const struct congestion *congestion,
					   const struct hwcnt_port *port)
{
	const struct hwcnt_value *wait = hwcnt_values_find(&port->values, "tx_wait");
	double seconds = (double)congestion->sweep->interval_ns / NS_PER_S;

	if (!wait || wait->unavailable || !wait->value)
		return NULL;
	if ((double)wait->value <
	    review_subject(congestion->review, port).terms.values[KIND_congestion] *
		    (seconds > 1 ? seconds : 1))
		return NULL;
	return wait;
}

static double share_of_rate(const struct hwcnt_port *port)
{
	const struct hwcnt_value *sent = hwcnt_values_find(&port->values, "tx_bytes");

	if (!sent || !(sent->flags & HWCNT_VALUE_HAS_RATE) || !port->rate_bps ||
	    !port->device->snapshot->is_difference)
		return 0;
	return 8 * sent->rate / (double)port->rate_bps;
}

static int compare_places(const void *first, const void *second)
{
	const struct hwcnt_port *a = ((const struct blocked *)first)->port;
	const struct hwcnt_port *b = ((const struct blocked *)second)->port;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a > b) - (a < b);
}

static struct blocked *find_blocked(const struct congestion *congestion,
				    const struct hwcnt_port *port)
{
	const struct blocked key = { .port = port };

	return port ? bsearch(&key, congestion->ports, congestion->count, sizeof(key),
			      compare_places) :
		      NULL;
}

/* Whether the switch that @port feeds has a way out that is blocked too. */
static bool is_held_up(const struct congestion *congestion, const struct hwcnt_port *port)
{
	const struct hwcnt_port *peer = port->peer;

	if (!peer || !peer->device->node.is_switch)
		return false;
	FOR_EACH(exit, peer->device->ports, peer->device->port_count)
		if (exit != peer && find_blocked(congestion, exit))
			return true;
	return false;
}

/* A way out of the switch that @port feeds, which may wait without showing it. Or NULL. */
static const struct hwcnt_port *find_blind_exit(const struct hwcnt_port *port)
{
	const struct hwcnt_port *peer = port->peer;

	if (!peer || !peer->device->node.is_switch)
		return NULL;
	FOR_EACH(exit, peer->device->ports, peer->device->port_count) {
		const struct hwcnt_value *wait = hwcnt_values_find(&exit->values, "tx_wait");

		if (exit != peer && (!wait || wait->unavailable || wait->flags & AT_LEAST))
			return exit;
	}
	return NULL;
}

/* Counts the waiting ports that lead to @root, and marks them. */
static size_t mark_tree(const struct congestion *congestion, struct blocked *root)
{
	size_t tree = root - congestion->ports + 1, queued = 0, victims = 0;

	root->is_explained = true;
	root->delays_chosen = cable_set_has(congestion->review->chosen, root->port);
	if (root->port->device->node.is_switch) {
		congestion->queue[queued++] = root->port->device;
		congestion->visits[node_index(root->port->device)] = tree;
	}
	for (size_t i = 0; i < queued; i++) {
		FOR_EACH(port, congestion->queue[i]->ports, congestion->queue[i]->port_count) {
			struct blocked *feeder = find_blocked(congestion, port->peer);
			const struct hwcnt_device *device;

			if (port == root->port || !feeder || !feeder->wait || feeder == root)
				continue;
			feeder->is_explained = true;
			root->delays_chosen |=
				cable_set_has(congestion->review->chosen, feeder->port);
			victims++;
			device = feeder->port->device;
			if (device->node.is_switch &&
			    congestion->visits[node_index(device)] != tree) {
				congestion->visits[node_index(device)] = tree;
				congestion->queue[queued++] = device;
			}
		}
	}
	return victims;
}

/* A port that is full lacks capacity. One that waits and is not full gets too few credits. */
static const struct diagnosis *diagnose(const struct blocked *root)
{
	const struct hwcnt_port *peer = root->port->peer;
	bool feeds_adapter = peer && !peer->device->node.is_switch;

	if (root->share >= FULL_SHARE)
		return feeds_adapter ? &incast : &hot_link;
	return feeds_adapter ? &slow_receiver : &unexplained;
}

static void report_root(const struct congestion *congestion, struct blocked *root, bool is_loop)
{
	const struct subject subject = review_subject(congestion->review, root->port);
	const struct diagnosis *diagnosis = diagnose(root);
	/* Every port that has ever been busy has a total. */
	bool is_total = !congestion->review->growth;
	size_t victims = mark_tree(congestion, root);
	const struct hwcnt_port *blind = find_blind_exit(root->port);
	char claim[128] = "congestion has its root at this port";

	if (!root->delays_chosen)
		return;
	if (is_loop)
		snprintf(claim, sizeof(claim), "this port waits most in a ring with no root");
	else if (blind)
		snprintf(
			claim, sizeof(claim),
			"congestion has its root here or beyond, since the next switch's port %u cannot show its waits",
			blind->number);
	if (root->wait)
		report(&subject, is_total ? HWCNT_NOTE : HWCNT_WARNING, is_loop ? &loop : diagnosis,
		       "%s: tx_wait +%" PRIu64 "%s %s; waiting ports that lead to it: %zu", claim,
		       root->wait->value, root->wait->flags & AT_LEAST ? " or more" : "",
		       is_total ? "since the last reset" : "since the earlier sweep", victims);
	else if (victims)
		report(&subject, HWCNT_WARNING, diagnosis,
		       "congestion has its root at this port, which sends at %.0f%% of its rate; waiting ports that lead to it: %zu",
		       100 * root->share, victims);
}

static void report_roots(const struct congestion *congestion)
{
	FOR_EACH(blocked, congestion->ports, congestion->count)
		if (!blocked->wait || !is_held_up(congestion, blocked->port))
			report_root(congestion, blocked, false);
	for (;;) {
		struct blocked *worst = NULL;

		FOR_EACH(blocked, congestion->ports, congestion->count)
			if (blocked->wait && !blocked->is_explained &&
			    (!worst || blocked->wait->value > worst->wait->value))
				worst = blocked;
		if (!worst)
			return;
		report_root(congestion, worst, true);
	}
}

/* A busy port fills 32 bits soon, so in a fabric that has only those, this is one finding. */
static void report_stuck(const struct review *review)
{
	const struct hwcnt_port *first = NULL;
	struct subject subject;
	size_t count = 0;

	FOR_EACH_PORT(port, review->now) {
		const struct hwcnt_value *wait = hwcnt_values_find(&port->values, "tx_wait");

		if (wait && wait->flags & HWCNT_VALUE_SATURATED && is_judged(review, port) &&
		    !count++)
			first = port;
	}
	if (!first)
		return;
	subject = review_subject(review, first);
	report(&subject, HWCNT_NOTE, &stuck,
	       "tx_wait is saturated, so that congestion goes unseen; other such ports: %zu",
	       count - 1);
}

void judge_congestion(const struct review *review)
{
	const struct hwcnt_snapshot *sweep = review->growth ?: review->now;
	struct congestion congestion = {
		.review = review,
		.sweep = sweep,
		.visits = calloc(sweep->device_count + 1, sizeof(size_t)),
		.queue = calloc(sweep->device_count + 1, sizeof(const struct hwcnt_device *)),
	};
	bool is_whole = congestion.visits && congestion.queue;

	FOR_EACH_PORT(port, sweep) {
		const struct blocked found = { .port = port,
					       .wait = find_wait(&congestion, port),
					       .share = share_of_rate(port) };
		struct blocked *blocked;

		if (!found.wait && found.share < FULL_SHARE)
			continue;
		blocked = APPEND(congestion.ports, congestion.count);
		if (blocked)
			*blocked = found;
		else
			is_whole = false;
	}
	if (is_whole && congestion.count)
		report_roots(&congestion);
	if (review->growth)
		report_stuck(review);
	review->findings->out_of_memory |= !is_whole;
	free(congestion.ports);
	free(congestion.visits);
	free(congestion.queue);
}
