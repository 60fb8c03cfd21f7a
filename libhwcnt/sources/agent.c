// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libibmad's own transport prints, so libibumad carries the datagrams. */
#include <fcntl.h>
#include <infiniband/umad.h>
#include <unistd.h>

#include "agent.h"

#define STATUS_BUSY 0x01
#define STATUS_INVALID_FIELD 0x1c
#define PHYSICAL_LINK_UP 5
#define PORT_ACTIVE 4

static int exchange(struct agent *agent, int id, ib_rpc_t *rpc)
{
	uint64_t buffer[(sizeof(ib_user_mad_t) + IB_MAD_SIZE) / sizeof(uint64_t)] = {};
	uint8_t *mad = umad_get_mad(buffer);
	int length = IB_MAD_SIZE, result;
	uint32_t status;

	rpc->trid = ++agent->transaction;
	mad_encode(mad, rpc, NULL, agent->data);
	if (rpc->mgtclass == IB_SMI_CLASS)
		umad_set_addr(buffer, (int)agent->lid, 0, 0, 0);
	else
		umad_set_addr(buffer, (int)agent->lid, 1, 0, IB_DEFAULT_QP1_QKEY);
	result = umad_send(agent->fd, id, buffer, length, AGENT_TIMEOUT_MS, 0);
	if (result >= 0)
		result = umad_recv(agent->fd, buffer, &length, 2 * AGENT_TIMEOUT_MS);
	if (result < 0)
		return result;
	if (umad_status(buffer))
		return -umad_status(buffer);
	if ((uint32_t)mad_get_field64(mad, 0, IB_MAD_TRID_F) != agent->transaction)
		return -EPROTO;
	memcpy(agent->data, mad + rpc->dataoffs, rpc->datasz);
	status = mad_get_field(mad, 0, IB_MAD_STATUS_F);
	if (status == STATUS_BUSY)
		return -EBUSY;
	if (status == STATUS_INVALID_FIELD)
		return -ENXIO;
	return status ? -EOPNOTSUPP : 0;
}

int agent_call(struct agent *agent, int method, int attribute)
{
	ib_rpc_t rpc = { .mgtclass = IB_PERFORMANCE_CLASS,
			 .method = method,
			 .attr.id = attribute,
			 .datasz = IB_PC_DATA_SZ,
			 .dataoffs = IB_PC_DATA_OFFS };

	return exchange(agent, agent->id, &rpc);
}

/* As sysfs has them for a port of this host. */
static uint64_t lane_mbps(uint32_t speed, uint32_t extended_speed)
{
	static const uint32_t basic[] = { [1] = 2500, [2] = 5000, [4] = 10000 };
	static const uint32_t extended[] = { [1] = 14000, [2] = 25000, [4] = 50000, [8] = 100000 };

	if (extended_speed)
		return extended_speed < ARRAY_SIZE(extended) ? extended[extended_speed] : 0;
	return speed < ARRAY_SIZE(basic) ? basic[speed] : 0;
}

int agent_get_lane_rate(struct agent *agent, uint64_t *lane_bps)
{
	ib_rpc_t rpc = { .mgtclass = IB_SMI_CLASS,
			 .method = IB_MAD_METHOD_GET,
			 .attr = { IB_ATTR_PORT_INFO, agent->port },
			 .datasz = IB_SMP_DATA_SIZE,
			 .dataoffs = IB_SMP_DATA_OFFS };
	int id = umad_register(agent->fd, IB_SMI_CLASS, 1, 0, NULL);

	*lane_bps = 0;
	memset(agent->data, 0, sizeof(agent->data));
	if (id < 0 || exchange(agent, id, &rpc))
		return 0;
	if (agent_field(agent, IB_PORT_PHYS_STATE_F) != PHYSICAL_LINK_UP)
		return -ENOLINK;
	*lane_bps = 1000000 * lane_mbps(agent_field(agent, IB_PORT_LINK_SPEED_ACTIVE_F),
					agent_field(agent, IB_PORT_LINK_SPEED_EXT_ACTIVE_F));
	return 0;
}

/* Without the module, libibumad would print a warning. */
static bool has_umad(void)
{
	int fd = open(IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && !close(fd);
}

static int open_port(struct agent *agent, umad_port_t *own)
{
	errno = 0;
	agent->fd = umad_open_port(own->ca_name, own->portnum);
	if (agent->fd < 0)
		return errno == EACCES ? -EACCES : -EOPNOTSUPP;
	agent->id = umad_register(agent->fd, IB_PERFORMANCE_CLASS, 1, 0, NULL);
	if (agent->id >= 0)
		return 0;
	agent_close(agent);
	return -EOPNOTSUPP;
}

int agent_open_local(struct agent *agent, const struct hwcnt_port *port)
{
	umad_port_t own;
	int error;

	if (!port->device->snapshot->is_of_this_host || !has_umad())
		return -ENODEV;
	error = umad_get_port(port->device->name, (int)port->number, &own);
	if (error)
		return error;
	/* Ethernet ports have no LID, and answer to any. */
	*agent = (struct agent){ .lid = own.base_lid ? own.base_lid : 1, .port = port->number };
	error = open_port(agent, &own);
	umad_release_port(&own);
	return error;
}

int agent_open_remote(struct agent *agent, const char *device, uint32_t through, uint16_t lid,
		      uint32_t port)
{
	umad_port_t own;
	int error;

	if (!has_umad())
		return -ENODEV;
	if (through >= UMAD_CA_MAX_PORTS || umad_get_port(device, (int)through, &own))
		return -ENOENT;
	*agent = (struct agent){ .lid = lid, .port = port };
	/* An Ethernet port would answer for any LID itself, with its own counts. */
	if (!strcmp(own.link_layer, "Ethernet"))
		error = -EPROTONOSUPPORT;
	else
		error = own.state == PORT_ACTIVE ? open_port(agent, &own) : -ENETDOWN;
	umad_release_port(&own);
	return error;
}

void agent_close(struct agent *agent)
{
	umad_close_port(agent->fd);
}
