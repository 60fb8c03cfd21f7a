/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The sweeps of a fabric that one check compares. */
#ifndef HWCNT_HEALTH_REVIEW_H
#define HWCNT_HEALTH_REVIEW_H

#include "cards.h"
#include "model/cable_set.h"
#include "subject.h"

struct review {
	struct hwcnt_findings *findings;
	const struct hwcnt_policy *policy;
	const struct hwcnt_snapshot *baseline; /* or NULL */
	const struct hwcnt_snapshot *before; /* or NULL, and then so is @growth */
	const struct hwcnt_snapshot *now;
	const struct hwcnt_snapshot *growth;
	/* The cables to judge, or NULL for all. The others still serve for comparison. */
	const struct cable_set *chosen;
};

/* @port as another sweep has it, or NULL. @sweep may be NULL. */
static inline const struct hwcnt_port *port_in(const struct hwcnt_snapshot *sweep,
					       const struct hwcnt_port *port)
{
	const struct hwcnt_device *device =
		sweep ? hwcnt_snapshot_find_device(sweep, port->device->name) : NULL;

	return device ? hwcnt_device_find_port(device, port->number) : NULL;
}

static inline bool are_one_model(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	return !strcmp(a->hardware.model ?: "", b->hardware.model ?: "");
}

static inline const char *period_of(const struct review *review)
{
	return review->growth ? "since the earlier sweep" : "since the last reset";
}

/* rdma-ndd describes an adapter as "HOST DEVICE", and MLNX_OFED as "HOST HCA-1". */
static inline bool share_a_host(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	const char *first = a->node.description, *second = b->node.description;
	size_t length = strcspn(first, " ") + 1;

	return first[length - 1] && !strncmp(first, second, length) && strcmp(first, second) != 0 &&
	       !a->node.is_switch && !b->node.is_switch &&
	       extended_glob_matches("@(HCA-|mlx|ib|qib)*([! ])", first + length);
}

/* Its links are up, and the subnet manager has not given it a LID. */
static inline bool awaits_manager(const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (port_is_active(port) || port->attachment.lid)
			return false;
	return true;
}

/* Cables that share one finding. That is about the first, and names as many others as fit. */
struct cable_list {
	const struct hwcnt_port *first;
	size_t count;
	char others[160];
};

static inline void cable_list_add(struct cable_list *list, const struct hwcnt_port *end)
{
	size_t length = strlen(list->others);

	if (!list->count++)
		list->first = end;
	else if (length + strlen(end->device->node.name) + sizeof(", 255/") < sizeof(list->others))
		snprintf(list->others + length, sizeof(list->others) - length, "%s%s/%u",
			 length ? ", " : "", end->device->node.name, end->number);
}

static inline struct subject review_subject(const struct review *review,
					    const struct hwcnt_port *end)
{
	return subject_at(review->findings, review->policy, end);
}

static inline bool is_unused(const struct review *review, const struct hwcnt_port *end)
{
	return review_subject(review, end).terms.values[EXPECT_USE] == USE_UNUSED ||
	       (end->peer &&
		review_subject(review, end->peer).terms.values[EXPECT_USE] == USE_UNUSED);
}

static inline bool is_judged(const struct review *review, const struct hwcnt_port *end)
{
	return cable_set_has(review->chosen, end) && !is_unused(review, end);
}

#endif
