/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What findings say of a module, and of why a link is down. */
#ifndef HWCNT_HEALTH_MODULE_TEXT_H
#define HWCNT_HEALTH_MODULE_TEXT_H

#include "model/link_reasons.h"
#include "model/transceiver.h"
#include "phrase.h"

/* Such as "the module of eth0 (ACME X1, serial 42)". */
struct phrase describe_module(const char *interface, const struct transceiver *module);

struct outage {
	const struct link_reason *reason; /* or NULL */
	char text[512]; /* empty, or clauses that each start with "; " */
};

/* Of @interface, or if that is NULL, of the port's first link that is down. */
struct outage describe_outage(const struct hwcnt_port *port, const char *interface);

#endif
