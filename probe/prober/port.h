/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* An open port, and the verbs that its sender and its receiver share. */
#ifndef HWCNT_PROBER_PORT_H
#define HWCNT_PROBER_PORT_H

#include <infiniband/verbs.h>

#include "drivers.h"
#include "prober.h"

struct port {
	struct prober_port info;
	const struct probe_driver *driver;
	struct ibv_context *context;
	struct ibv_pd *pd;
	uint32_t gid_index;
	uint32_t ifindex; /* of the GID, or 0 */
	bool needs_grh;
};

/* Each that fails sets the port's state and its failure. A port must be closed even then. */
bool port_open(struct port *port, struct ibv_device *device, int gid_index);
/* Fails a port that is no longer active. */
bool port_check(struct port *port);
void port_close(struct port *port);

/* Only the first cause is kept. Returns false. */
__attribute__((format(printf, 2, 3))) bool port_fail(struct port *port, const char *format, ...);
/* The same for a verb. */
bool port_fail_to(struct port *port, const char *action, int error);

static inline bool port_has_failed(const struct port *port)
{
	return port->info.state == PROBE_PORT_FAILED;
}

/* A UD QP in RTS, with two scatter entries for each request. NULL and errno on failure. */
struct ibv_qp *port_create_qp(struct port *port, struct ibv_cq *cq, uint32_t sends,
			      uint32_t receives);

#endif
