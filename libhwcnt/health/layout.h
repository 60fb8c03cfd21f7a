/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A card of the rails' model may serve storage or management, and be set up for that. */
#ifndef HWCNT_HEALTH_LAYOUT_H
#define HWCNT_HEALTH_LAYOUT_H

#include "subject.h"

/* How @port compares with the twins that it differs from. The rest starts as zeros. */
struct layout {
	const struct hwcnt_port *port;
	size_t twins;
	size_t at_other_rate, with_other_mtu, without_ipv4, with_other_prefix;
	const char *first_subnet;
	size_t in_first_subnet;
	bool shares_subnet;
	size_t addresses; /* of the family that @port has */
	uint64_t lowest, highest; /* of those */
};

void layout_add(struct layout *layout, const struct hwcnt_port *twin);
/* If so, it is no fault that the port differs from these twins. */
bool serves_other_network(const struct subject *subject, const struct layout *layout);
/* For a finding that the port differs from them, and for the end of its text. */
enum hwcnt_severity layout_severity(const struct subject *subject, const struct layout *layout);
const char *layout_remark(const struct subject *subject, const struct layout *layout);

#endif
