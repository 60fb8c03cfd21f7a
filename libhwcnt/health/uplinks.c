// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "uplinks.h"
#include "tiers.h"

#define PORT_NUMBERS 256

static const struct diagnosis missing = {
	KIND_port_down, "unknown",
	"See whether this port has a cable, and is enabled. "
	"If it is meant to be empty, say 'expect = unused' for it in the file of --config."
};

struct shape {
	unsigned int uplinks, downlinks;
	size_t seen_from; /* the index, plus 1, of the last switch that had it as a twin */
};

struct layout {
	const struct review *review;
	const unsigned int *tiers;
	struct shape *shapes; /* for each node */
	const struct hwcnt_device **twins;
	size_t twin_count;
};

/* What most twins have. */
struct custom {
	unsigned int uplinks, downlinks;
	size_t followers;
	size_t users[PORT_NUMBERS]; /* the followers that have an uplink at each port */
};

static bool is_uplink(const struct layout *layout, const struct hwcnt_port *port)
{
	return port->peer && layout->tiers[node_index(port->peer->device)] >
				     layout->tiers[node_index(port->device)];
}

/* The switches of its model and tier that share a switch above with it. */
static void find_twins(struct layout *layout, const struct hwcnt_device *device)
{
	size_t own = node_index(device);

	layout->twin_count = 0;
	layout->shapes[own].seen_from = own + 1;
	FOR_EACH(uplink, device->ports, device->port_count) {
		if (!is_uplink(layout, uplink))
			continue;
		FOR_EACH(port, uplink->peer->device->ports, uplink->peer->device->port_count) {
			const struct hwcnt_device *twin = port->peer ? port->peer->device : device;
			size_t index = node_index(twin);

			if (layout->shapes[index].seen_from == own + 1 ||
			    layout->tiers[index] != layout->tiers[own] ||
			    !are_one_model(twin, device))
				continue;
			layout->shapes[index].seen_from = own + 1;
			layout->twins[layout->twin_count++] = twin;
		}
	}
}

/* Returns false unless over half of the twins, and two at least, have one number of uplinks. */
static bool find_custom(const struct layout *layout, struct custom *custom)
{
	size_t votes[PORT_NUMBERS] = {};

	FOR_EACH(twin, layout->twins, layout->twin_count) {
		unsigned int uplinks = layout->shapes[node_index(*twin)].uplinks;

		if (++votes[uplinks] > custom->followers) {
			custom->followers = votes[uplinks];
			custom->uplinks = uplinks;
		}
	}
	FOR_EACH(twin, layout->twins, layout->twin_count) {
		const struct shape *shape = &layout->shapes[node_index(*twin)];

		if (shape->uplinks != custom->uplinks)
			continue;
		if (shape->downlinks > custom->downlinks)
			custom->downlinks = shape->downlinks;
		FOR_EACH(port, (*twin)->ports, (*twin)->port_count)
			custom->users[port->number] += is_uplink(layout, port);
	}
	return custom->followers >= 2 && 2 * custom->followers > layout->twin_count;
}

/* A switch that is built smaller has far fewer uplinks, or as few as its downlinks need. */
static bool is_by_design(const struct layout *layout, const struct hwcnt_device *device,
			 const struct custom *custom)
{
	const struct shape *own = &layout->shapes[node_index(device)];
	unsigned int lack = custom->uplinks - own->uplinks;
	unsigned int load = own->downlinks * custom->uplinks,
		     room = custom->downlinks * own->uplinks;

	if (lack == 1 && own->downlinks == custom->downlinks &&
	    custom->followers == layout->twin_count &&
	    layout->tiers[node_index(device)] == LEAF_TIER)
		return false;
	if (load > room && own->downlinks <= custom->downlinks)
		return 4 * lack > custom->uplinks;
	return load == room || 8 * lack > custom->uplinks;
}

/* Whether a twin has its uplinks at just the same ports. */
static bool has_double(const struct layout *layout, const struct hwcnt_device *device)
{
	unsigned int uplinks = layout->shapes[node_index(device)].uplinks;

	FOR_EACH(twin, layout->twins, layout->twin_count) {
		bool is_same = layout->shapes[node_index(*twin)].uplinks == uplinks;

		FOR_EACH(port, (*twin)->ports, (*twin)->port_count) {
			const struct hwcnt_port *own = hwcnt_device_find_port(device, port->number);

			is_same &= !is_uplink(layout, port) || (own && is_uplink(layout, own));
		}
		if (is_same)
			return true;
	}
	return false;
}

/* A cable that an earlier sweep has is reported as gone, with both its ends. */
static bool is_accounted_for(const struct review *review, const struct hwcnt_port *empty)
{
	return port_in(review->baseline, empty) || port_in(review->before, empty) ||
	       is_unused(review, empty);
}

/* Only traffic that goes up from @device would use an uplink that it lacks. */
static bool has_chosen_uplink(const struct layout *layout, const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (is_uplink(layout, port) && cable_set_has(layout->review->chosen, port))
			return true;
	return false;
}

static void judge_switch(struct layout *layout, const struct hwcnt_device *device)
{
	unsigned int uplinks = layout->shapes[node_index(device)].uplinks, lack;
	struct hwcnt_port first = { .device = device };
	enum hwcnt_severity severity = HWCNT_WARNING;
	struct custom custom = {};
	struct subject subject;

	find_twins(layout, device);
	if (!find_custom(layout, &custom) || uplinks >= custom.uplinks ||
	    is_by_design(layout, device, &custom))
		return;
	lack = custom.uplinks - uplinks;
	/* Two switches that lack the same several cables are likely to be built so. */
	if (lack > 1 && has_double(layout, device))
		severity = HWCNT_NOTE;
	for (uint32_t number = device->last_port; number && lack; number--) {
		const struct hwcnt_port empty = { .device = device, .number = number };

		if (2 * custom.users[number] <= custom.followers ||
		    hwcnt_device_find_port(device, number))
			continue;
		if (is_accounted_for(layout->review, &empty))
			lack--;
		else
			first = empty;
	}
	if (!lack || !first.number)
		return;
	subject = review_subject(layout->review, &first);
	report(&subject, severity, &missing,
	       "the port has no link, so that the switch has %u of the %u uplinks that %zu switches like it have",
	       uplinks, custom.uplinks, custom.followers);
}

void judge_uplinks(const struct review *review, const unsigned int *tiers)
{
	const struct hwcnt_snapshot *sweep = review->now;
	struct layout layout = {
		.review = review,
		.tiers = tiers,
		.shapes = calloc(sweep->device_count + 1, sizeof(struct shape)),
		.twins = calloc(sweep->device_count + 1, sizeof(const struct hwcnt_device *)),
	};

	if (layout.shapes && layout.twins) {
		FOR_EACH_PORT(port, sweep) {
			struct shape *shape = &layout.shapes[node_index(port->device)];

			if (is_uplink(&layout, port))
				shape->uplinks++;
			else if (port->peer)
				shape->downlinks++;
		}
		FOR_EACH(device, sweep->devices, sweep->device_count)
			if (tiers[node_index(device)] && !device->node.silence &&
			    has_chosen_uplink(&layout, device))
				judge_switch(&layout, device);
	} else {
		review->findings->out_of_memory = true;
	}
	free(layout.shapes);
	free(layout.twins);
}
