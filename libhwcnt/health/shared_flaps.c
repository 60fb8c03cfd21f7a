// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <sys/param.h>

#include "counts.h"
#include "shared_flaps.h"

/* So many cables of one switch do not flap alike by chance. */
#define FEWEST_OF_A_SWITCH 4
#define FEWEST_OF_A_HOST 2
/* A host's adapters are reset one by one, so that their counts may differ by this factor. */
#define SPREAD_OF_A_HOST 2

static const struct diagnosis of_switch = {
	KIND_link_flapping, "unknown",
	"So many cables do not fail together. See in the switch's log whether it or its ports were reset."
};
static const struct diagnosis of_host = {
	KIND_link_flapping, "unknown",
	"Cables seldom fail together. See in the host's log whether its adapters were reset, and check their power and cooling."
};

struct group {
	struct group *owner; /* that of the node itself or of its host's first adapter, or NULL */
	uint64_t fewest, most; /* the flaps of a cable that belongs */
	uint64_t worst; /* among @cables */
	struct cable_list cables;
};

struct shared_flaps {
	const struct review *review;
	count_flaps *flaps_of;
	struct group groups[]; /* for each node */
};

static void group_switch(struct shared_flaps *shared, const struct hwcnt_device *device)
{
	struct group *group = &shared->groups[node_index(device)];
	uint64_t fewest = UINT64_MAX;
	size_t cables = 0;

	FOR_EACH(port, device->ports, device->port_count) {
		uint64_t flaps = shared->flaps_of(shared->review, port);

		if (flaps && flaps < fewest) {
			fewest = flaps;
			cables = 0;
		}
		cables += flaps == fewest;
	}
	if (cables >= FEWEST_OF_A_SWITCH && 2 * cables > device->port_count)
		*group = (struct group){ group, .fewest = fewest, .most = fewest };
}

static struct group *group_of(const struct shared_flaps *shared, const struct hwcnt_port *end,
			      uint64_t flaps)
{
	struct group *group = shared->groups[node_index(end->device)].owner;

	return group && flaps >= group->fewest && flaps <= group->most ? group : NULL;
}

/* An adapter's cable that has flapped, and not along with its switch. */
struct candidate {
	const struct hwcnt_device *adapter;
	uint64_t flaps;
};

static bool are_of_one_host(const struct candidate *a, const struct candidate *b)
{
	return a->adapter == b->adapter || share_a_host(a->adapter, b->adapter);
}

/* Takes the range of counts that most of the host's cables are in. */
static void group_host(struct shared_flaps *shared, const struct candidate *first, size_t count)
{
	struct group *group = &shared->groups[node_index(first->adapter)];
	size_t largest = FEWEST_OF_A_HOST - 1;

	FOR_EACH(low, first, count) {
		size_t cables = 0;

		if (!are_of_one_host(first, low))
			continue;
		shared->groups[node_index(low->adapter)].owner = group;
		FOR_EACH(other, first, count)
			cables += other->flaps >= low->flaps &&
				  other->flaps <= SPREAD_OF_A_HOST * low->flaps &&
				  are_of_one_host(first, other);
		if (cables > largest) {
			largest = cables;
			group->fewest = low->flaps;
			group->most = SPREAD_OF_A_HOST * low->flaps;
		}
	}
}

/* Returns false if memory runs out. */
static bool group_hosts(struct shared_flaps *shared)
{
	const struct review *review = shared->review;
	struct candidate *candidates =
		calloc(2 * review->now->sweep.links + 1, sizeof(*candidates));
	size_t count = 0;

	if (!candidates)
		return false;
	FOR_EACH_PORT(port, review->now) {
		uint64_t flaps = port->device->node.is_switch ? 0 : shared->flaps_of(review, port);

		if (flaps && !group_of(shared, port->peer, flaps) && !is_unused(review, port))
			candidates[count++] = (struct candidate){ port->device, flaps };
	}
	for (size_t i = 0; i < count; i++)
		if (!shared->groups[node_index(candidates[i].adapter)].owner)
			group_host(shared, &candidates[i], count - i);
	free(candidates);
	return true;
}

struct shared_flaps *shared_flaps_find(const struct review *review, count_flaps *flaps_of)
{
	const struct hwcnt_snapshot *sweep = review->now;
	struct shared_flaps *shared =
		calloc(1, sizeof(*shared) + sweep->device_count * sizeof(*shared->groups));

	if (!shared)
		return NULL;
	shared->review = review;
	shared->flaps_of = flaps_of;
	FOR_EACH(device, sweep->devices, sweep->device_count)
		if (device->node.is_switch)
			group_switch(shared, device);
	if (group_hosts(shared))
		return shared;
	free(shared);
	return NULL;
}

bool shared_flaps_take(struct shared_flaps *shared, const struct hwcnt_port *end)
{
	uint64_t flaps = shared->flaps_of(shared->review, end);
	struct group *group = flaps ? group_of(shared, end, flaps) : NULL;

	if (!group)
		return false;
	cable_list_add(&group->cables, end);
	group->worst = MAX(group->worst, flaps);
	return true;
}

static void report_group(const struct review *review, const struct group *group)
{
	const struct cable_list *cables = &group->cables;
	const struct hwcnt_node *node = &cables->first->device->node;
	const struct subject subject = review_subject(review, cables->first);
	enum hwcnt_severity severity = HWCNT_WARNING;

	if ((double)group->worst < subject.terms.values[KIND_link_flapping])
		return;
	if (review->growth && (node->is_switch || are_downs_critical(&subject, group->worst)))
		severity = HWCNT_CRITICAL;
	if (node->is_switch)
		report(&subject, severity, &of_switch,
		       "most links of %s went down, and both ends counted it: link_downs +%" PRIu64
		       " %s; such links: %zu",
		       node->name, group->worst, period_of(review), cables->count);
	else
		report(&subject, severity, &of_host,
		       "several links of one host went down, and both ends counted it: link_downs up to +%" PRIu64
		       " %s; such links: %zu%s%s",
		       group->worst, period_of(review), cables->count,
		       *cables->others ? ", and among the others: " : "", cables->others);
}

void shared_flaps_report(const struct shared_flaps *shared)
{
	FOR_EACH(group, &shared->groups[0], shared->review->now->device_count)
		if (group->cables.count)
			report_group(shared->review, group);
}

void shared_flaps_free(struct shared_flaps *shared)
{
	free(shared);
}
