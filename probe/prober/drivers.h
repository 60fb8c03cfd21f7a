/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How each driver chooses the UDP source port of a UD send. */
#ifndef HWCNT_PROBER_DRIVERS_H
#define HWCNT_PROBER_DRIVERS_H

#include <stdbool.h>
#include <stdint.h>

enum source_port_rule {
	SOURCE_PORT_UNKNOWN,
	SOURCE_PORT_OF_LABEL, /* the address handle's flow label */
	SOURCE_PORT_OF_QP, /* the sender's QP number */
	SOURCE_PORT_FIXED,
};

struct probe_driver {
	const char *name; /* as libhwcnt gives it */
	const char *refusal; /* why it cannot probe, or NULL */
	enum source_port_rule rule;
	uint32_t sources;
	/* Elsewhere the kernel replaces an address handle's hop limit with that of the route. */
	bool keeps_hop_limit;
};

const struct probe_driver *probe_driver_find(const char *name);
bool driver_needs_qp_per_source(const struct probe_driver *driver);
uint32_t driver_flow_label(const struct probe_driver *driver, uint16_t source);
/* 0 if unknown. */
uint16_t driver_source_port(const struct probe_driver *driver, uint16_t source, uint32_t qp_number);

#endif
