// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/ibnetdisc.h>

#include "discovery.h"
#include "model/cables.h"

#define SMPS_IN_FLIGHT 8

static bool add_port(struct hwcnt_device *device, const ibnd_port_t *found, bool is_origin)
{
	const struct link_info info = parse_port_info(found->info);
	const ibnd_port_t *peer = found->remoteport;
	unsigned int lid = device->node.is_switch ? found->node->smalid : found->base_lid;
	struct hwcnt_port *port;

	if (!info.is_up && !peer)
		return true;
	port = device_add_port(device, found->portnum);
	if (!port)
		return false;
	/* If this end's PortInfo was lost, the other's tells of the same link. */
	port->state = (info.is_up ? info : parse_port_info(peer->info)).state;
	port->lanes = (info.is_up ? info : parse_port_info(peer->info)).lanes;
	port->rate_bps = (info.is_up ? info : parse_port_info(peer->info)).rate_bps;
	port->link_layer = "InfiniBand";
	port->attachment = (struct attachment){
		.peer_guid = peer ? peer->node->guid : 0,
		.peer_port = peer ? peer->portnum : 0,
		.lid = lid <= LAST_UNICAST_LID ? lid : 0,
		.is_origin = is_origin,
	};
	return true;
}

static bool add_node(struct hwcnt_snapshot *topology, const ibnd_fabric_t *fabric,
		     ibnd_node_t *node)
{
	struct hwcnt_device *device = sweep_add_node(topology, node->guid);
	char text[IB_SMP_DATA_SIZE + 1];

	if (!device)
		return false;
	device->node.is_switch = node->type == IB_NODE_SWITCH;
	device->last_port = node->numports;
	snprintf(text, sizeof(text), "%.*s", IB_SMP_DATA_SIZE, node->nodedesc);
	device->node.description = names_add_text(topology->names, text);
	snprintf(text, sizeof(text), "%06x:%04x", mad_get_field(node->info, 0, IB_NODE_VENDORID_F),
		 mad_get_field(node->info, 0, IB_NODE_DEVID_F));
	device->hardware.model = names_add_text(topology->names, text);
	for (int i = 1; i <= node->numports; i++)
		if (node->ports[i] &&
		    !add_port(device, node->ports[i],
			      node == fabric->from_node &&
				      (device->node.is_switch || i == fabric->from_portnum)))
			return false;
	return device->node.description && device->hardware.model;
}

int discover_fabric(struct transport *transport, struct hwcnt_snapshot *topology, char *cause)
{
	/* It takes 0 retries to mean its default of three. */
	struct ibnd_config config = { .max_smps = SMPS_IN_FLIGHT,
				      .timeout_ms = transport->timeout_ms,
				      .retries = 1,
				      .mkey = transport->mkey };
	ibnd_fabric_t *fabric =
		ibnd_discover_fabric(transport->device, (int)transport->port, NULL, &config);
	int error = 0;

	if (!fabric || !fabric->nodes)
		error = FAIL(
			cause, -EIO,
			"cannot discover the fabric from %s/%u: that needs a port that may send subnet management packets, and the M_Key if the subnet demands one",
			transport->device, transport->port);
	for (ibnd_node_t *node = error ? NULL : fabric->nodes; node && !error; node = node->next)
		if (node->guid && !add_node(topology, fabric, node))
			error = -ENOMEM;
	if (fabric)
		ibnd_destroy_fabric(fabric);
	return error;
}
