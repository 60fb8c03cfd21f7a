/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Why an Ethernet link is down: the kernel's extended link states. */
#ifndef HWCNT_MODEL_LINK_REASONS_H
#define HWCNT_MODEL_LINK_REASONS_H

#define MAX_LINK_DETAILS 6

enum link_culprit {
	CULPRIT_CABLE_OR_PEER,
	CULPRIT_SETTINGS,
	CULPRIT_MODULE,
	CULPRIT_HOST,
};

struct link_reason {
	const char *text; /* snapshots hold it, so it must not change */
	enum link_culprit culprit;
	const char *details[MAX_LINK_DETAILS]; /* by substate, from 1 */
};

/* Each returns NULL for one that is unknown. */
const struct link_reason *link_reason_by_number(unsigned int state);
const struct link_reason *link_reason_by_text(const char *text);

#endif
