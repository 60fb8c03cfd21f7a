/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Speaks to one port's management agents, a datagram at a time. */
#ifndef HWCNT_AGENT_H
#define HWCNT_AGENT_H

#include <infiniband/mad.h>

#include "model/snapshot.h"

#define AGENT_TIMEOUT_MS 2000

struct agent {
	int fd;
	int id;
	unsigned int lid;
	uint32_t port;
	uint32_t transaction;
	uint8_t data[IB_PC_DATA_SZ]; /* of the request, and then of the reply */
};

/* Each returns 0 or a negative errno. */
int agent_open_local(struct agent *agent, const struct hwcnt_port *port);
int agent_open_remote(struct agent *agent, const char *device, uint32_t through, uint16_t lid,
		      uint32_t port);
/* Asks the performance agent. A refusal is -ENXIO for a wrong field, or else -EOPNOTSUPP. */
int agent_call(struct agent *agent, int method, int attribute);
/* Asks the subnet management agent, once and with no key. *@lane_bps is 0 if it is not known. */
int agent_get_lane_rate(struct agent *agent, uint64_t *lane_bps);
void agent_close(struct agent *agent);

static inline uint32_t agent_field(struct agent *agent, enum MAD_FIELDS name)
{
	return mad_get_field(agent->data, 0, name);
}

#endif
