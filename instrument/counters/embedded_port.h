/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The embedded device's files under /sys count the run's QPs. The frames of --pcap and --netdev are
 * counted in each process, so a counter that the device itself has must be asked of the device.
 */
#ifndef HWCNT_COUNTERS_EMBEDDED_PORT_H
#define HWCNT_COUNTERS_EMBEDDED_PORT_H

#include <infiniband/verbs.h>

#include "port_points.h"

struct embedded_port {
	struct port_points points;
	struct ibv_context *context;
	struct ibv_counters *icrc_check; /* the device checks ICRCs while this exists */
};

bool is_embedded(struct ibv_context *context);
/* As port_points_attach(). EOPNOTSUPP if only the files can have @name. */
int embedded_port_attach(struct embedded_port *embedded, const struct library *library,
			 struct ibv_context *context, uint8_t port, const char *name,
			 uint32_t index);
void embedded_port_free(struct embedded_port *embedded);

#endif
