/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a port that is not active, and the members of a bond. */
#ifndef HWCNT_HEALTH_STATES_H
#define HWCNT_HEALTH_STATES_H

#include "subject.h"

/* Why a port that is not active should be, or NULL if nothing says so. */
const char *why_it_should_be_up(const struct terms *terms, const struct hwcnt_port *port,
				bool was_active);
void report_down(const struct subject *subject, const struct hwcnt_port *port, const char *reason);
/* For one that the caller has asked about, when none of those is active. */
void report_selected_down(const struct subject *subject, const struct hwcnt_port *port);
/* For a port that nothing says should be up. */
void note_unused(const struct subject *subject, const struct hwcnt_port *port);
/* @earlier is the port when it had the most members, or NULL. */
void judge_bond(const struct subject *subject, const struct hwcnt_port *port,
		const struct hwcnt_port *earlier);

#endif
