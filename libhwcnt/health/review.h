/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The sweeps of a fabric that one check compares. */
#ifndef HWCNT_HEALTH_REVIEW_H
#define HWCNT_HEALTH_REVIEW_H

#include "subject.h"
#include "model/cables.h"

struct review {
	struct hwcnt_findings *findings;
	const struct hwcnt_policy *policy;
	const struct hwcnt_snapshot *baseline; /* or NULL */
	const struct hwcnt_snapshot *before; /* or NULL, and then so is @growth */
	const struct hwcnt_snapshot *now;
	const struct hwcnt_snapshot *growth;
};

/* @port as another sweep has it, or NULL. @sweep may be NULL. */
static inline const struct hwcnt_port *port_in(const struct hwcnt_snapshot *sweep,
					       const struct hwcnt_port *port)
{
	const struct hwcnt_device *device =
		sweep ? hwcnt_snapshot_find_device(sweep, port->device->name) : NULL;

	return device ? hwcnt_device_find_port(device, port->number) : NULL;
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

#endif
