// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each round asks the nodes that are new about their ports, and then asks who is behind each link.
 * libibnetdisc does not suit a program that keeps sweeping: it prints, loses memory at each call,
 * never unregisters its agents, and may send all its queries to one switch.
 */
#include <search.h>
#include <sys/param.h>

#include "base/file.h"
#include "discovery.h"
#include "mad/port_info.h"
#include "model/cables.h"
#include "rounds.h"

/* Until they answer, nothing tells whether two links lead to one switch. */
#define PROBE_WINDOW 2

struct found_port {
	struct port_info info; /* its state is NULL until it has answered */
	struct node *peer;
	uint8_t peer_port;
};

struct node {
	uint64_t guid;
	struct node *next;
	bool is_switch;
	uint8_t last_port;
	char model[sizeof("0002c9:c738")];
	char description[IB_SMP_DATA_SIZE + 1];
	struct found_port ports[]; /* from 0 */
};

/* Asks a switch about all its ports, or an adapter about the one that the route ends at. */
struct visit {
	struct task task;
	struct node *node;
	uint16_t attribute; /* or 0 once it is done */
	unsigned int port, last_port;
	unsigned int losses;
};

/* Asks who is behind a port. */
struct probe {
	struct task task;
	struct node *from; /* or NULL, for the origin itself */
	uint8_t port;
	unsigned int tries_left;
	bool has_answer;
	uint8_t node_info[IB_SMP_DATA_SIZE];
};

struct discovery {
	struct transport *transport;
	void *by_guid; /* a tree of tsearch() */
	struct node *nodes;
	size_t node_count;
	struct node *origin;
	uint8_t origin_port;
	struct visit *visits;
	size_t visit_count;
	struct probe *probes;
	size_t probe_count;
};

static bool ask_visit(const struct task *task, struct query *query)
{
	const struct visit *visit = (const struct visit *)task;

	*query = (struct query){ IB_SMI_DIRECT_CLASS, .attribute = visit->attribute };
	if (visit->attribute != IB_ATTR_NODE_DESC)
		query->port = visit->port;
	return visit->attribute;
}

static void take_visit(struct task *task, enum reply reply, const uint8_t *data, uint64_t now_ns)
{
	struct visit *visit = (struct visit *)task;
	struct node *node = visit->node;
	struct port_info *info = &node->ports[visit->port].info;
	bool is_lost = is_worth_repeating(reply);

	if (is_lost && ++visit->losses < SUBNET_TRIES)
		return;
	visit->losses = 0;
	if (visit->attribute == IB_ATTR_NODE_DESC) {
		if (reply == REPLY_GOOD)
			memcpy(node->description, data, IB_SMP_DATA_SIZE);
		visit->attribute = IB_ATTR_PORT_INFO;
		return;
	}
	if (visit->attribute == IB_ATTR_MLNX_EXT_PORT_INFO) {
		if (reply == REPLY_GOOD)
			parse_fdr10(info, data);
		else if (is_lost)
			info->speed = SPEED_NOT_KNOWN;
	} else if (reply == REPLY_GOOD) {
		*info = parse_port_info(data);
		if (visit->port && may_hide_fdr10(info, node->model)) {
			visit->attribute = IB_ATTR_MLNX_EXT_PORT_INFO;
			return;
		}
	} else if (is_lost) {
		/* With no LID the switch counts as silent, and its other links not as gone. */
		node->ports[0].info.lid = 0;
		visit->port = visit->last_port;
	}
	visit->attribute = visit->port++ < visit->last_port ? IB_ATTR_PORT_INFO : 0;
}

static bool ask_probe(const struct task *task, struct query *query)
{
	*query = (struct query){ IB_SMI_DIRECT_CLASS, .attribute = IB_ATTR_NODE_INFO };
	return ((const struct probe *)task)->tries_left;
}

static void take_probe(struct task *task, enum reply reply, const uint8_t *data, uint64_t now_ns)
{
	struct probe *probe = (struct probe *)task;

	probe->tries_left = is_worth_repeating(reply) ? probe->tries_left - 1 : 0;
	probe->has_answer = reply == REPLY_GOOD;
	if (probe->has_answer)
		memcpy(probe->node_info, data, sizeof(probe->node_info));
}

static const struct task_kind visit_kind = { sizeof(struct visit), SUBNET_WINDOW, ask_visit,
					     take_visit };
static const struct task_kind probe_kind = { sizeof(struct probe), PROBE_WINDOW, ask_probe,
					     take_probe };

static int run(struct discovery *discovery, const struct task_kind *kind, void *tasks, size_t count)
{
	uint64_t datagrams = 0;
	int error = 0;

	for (size_t done = 0; done < count && !error; done += MAX_TASKS)
		error = run_tasks(discovery->transport, kind, (char *)tasks + done * kind->size,
				  MIN(count - done, MAX_TASKS), &datagrams);
	return error;
}

/* A node starts with its GUID, which is the key too. */
static int compare_guids(const void *first, const void *second)
{
	const uint64_t *a = first, *b = second;

	return (*a > *b) - (*a < *b);
}

/* Returns NULL if memory runs out. */
static struct node *add_found(struct discovery *discovery, const uint8_t *node_info)
{
	uint8_t last_port = get_field(node_info, IB_NODE_NPORTS_F);
	struct node *node = calloc(1, sizeof(*node) + (last_port + 1) * sizeof(*node->ports));

	if (!node)
		return NULL;
	node->guid = get_field64(node_info, IB_NODE_GUID_F);
	node->is_switch = get_field(node_info, IB_NODE_TYPE_F) == IB_NODE_SWITCH;
	node->last_port = last_port;
	snprintf(node->model, sizeof(node->model), "%06x:%04x",
		 get_field(node_info, IB_NODE_VENDORID_F) & 0xffffff,
		 get_field(node_info, IB_NODE_DEVID_F) & 0xffff);
	if (!tsearch(node, &discovery->by_guid, compare_guids)) {
		free(node);
		return NULL;
	}
	node->next = discovery->nodes;
	discovery->nodes = node;
	return node;
}

static int add_visit(struct discovery *discovery, struct node *node, uint8_t port,
		     const struct route *route)
{
	struct visit *visit = APPEND(discovery->visits, discovery->visit_count);

	if (!visit)
		return -ENOMEM;
	visit->task.route = *route;
	visit->node = node;
	visit->attribute = IB_ATTR_NODE_DESC;
	visit->port = node->is_switch ? 0 : port;
	visit->last_port = node->is_switch ? node->last_port : port;
	return 0;
}

/* An answer that cannot be true, as from a second node with one GUID, counts as none. */
static int take_answer(struct discovery *discovery, const struct probe *probe)
{
	uint64_t guid = get_field64(probe->node_info, IB_NODE_GUID_F);
	uint8_t port = get_field(probe->node_info, IB_NODE_LOCAL_PORT_F);
	struct node **known = tfind(&guid, &discovery->by_guid, compare_guids), *node;
	struct found_port *near = probe->from ? &probe->from->ports[probe->port] : NULL;

	if (!probe->has_answer || !guid || (near && (near->peer || !port)))
		return 0;
	if (!known && port > get_field(probe->node_info, IB_NODE_NPORTS_F))
		return 0;
	/* Else a node that makes up a GUID for each answer would use all memory. */
	if (!known && ++discovery->node_count > LAST_UNICAST_LID)
		return -E2BIG;
	node = known ? *known : add_found(discovery, probe->node_info);
	if (!node)
		return -ENOMEM;
	if (port > node->last_port || node->ports[port].peer)
		return 0;
	if (near) {
		near->peer = node;
		near->peer_port = port;
		node->ports[port].peer = probe->from;
		node->ports[port].peer_port = probe->port;
	} else {
		discovery->origin = node;
		discovery->origin_port = port;
	}
	if (known && node->is_switch)
		return 0;
	return add_visit(discovery, node, port, &probe->task.route);
}

/* Only a switch passes a directed route on, and so an adapter is left only at the origin. */
static int add_probes(struct discovery *discovery, const struct visit *visit)
{
	const struct route *route = &visit->task.route;
	struct node *node = visit->node;

	if (route->hops == MAX_HOPS || (!node->is_switch && route->hops))
		return 0;
	for (unsigned int port = 1; port <= node->last_port; port++) {
		struct probe *probe;

		if (!node->ports[port].info.is_up || node->ports[port].peer)
			continue;
		probe = APPEND(discovery->probes, discovery->probe_count);
		if (!probe)
			return -ENOMEM;
		*probe = (struct probe){
			{ .route = *route }, node, port, .tries_left = SUBNET_TRIES
		};
		probe->task.route.ports[probe->task.route.hops++] = port;
	}
	return 0;
}

static int run_round(struct discovery *discovery)
{
	int error = run(discovery, &probe_kind, discovery->probes, discovery->probe_count);

	discovery->visit_count = 0;
	FOR_EACH(probe, discovery->probes, discovery->probe_count)
		error = error ?: take_answer(discovery, probe);
	if (!error)
		error = run(discovery, &visit_kind, discovery->visits, discovery->visit_count);
	discovery->probe_count = 0;
	FOR_EACH(visit, discovery->visits, discovery->visit_count)
		error = error ?: add_probes(discovery, visit);
	return error;
}

/* Where one end's answer was lost, the other's tells of the same link. */
static void describe_link(struct hwcnt_port *port, const struct found_port *found)
{
	struct port_info near = found->info, far = near;

	if (found->peer)
		far = found->peer->ports[found->peer_port].info;
	if (!near.is_up)
		near = far;
	if (!far.is_up)
		far = near;
	port->state = near.state;
	port->lanes = near.lanes;
	near.speed = MAX(near.speed, far.speed);
	port->attachment.speed = near.speed;
	/* Only the query that tells QDR from FDR10 can have been lost by itself. */
	if (!near.speed && near.supported & MODE_OF_SPEED(SPEED_QDR))
		near.speed = SPEED_QDR;
	port->rate_bps = port_info_rate_bps(&near);
}

static bool add_port(const struct discovery *discovery, struct hwcnt_device *device,
		     const struct node *node, unsigned int number)
{
	const struct found_port *found = &node->ports[number];
	const struct port_info *agent = &node->ports[node->is_switch ? 0 : number].info;
	struct hwcnt_port *port = device_add_port(device, number);

	if (!port)
		return false;
	port->link_layer = "InfiniBand";
	port->attachment = (struct attachment){
		.peer_guid = found->peer ? found->peer->guid : 0,
		.peer_port = found->peer_port,
		.lid = agent->lid <= LAST_UNICAST_LID ? agent->lid : 0,
		.supported = found->info.supported,
		.enabled = found->info.enabled,
		.has_extended_info = agent->has_extended_info,
		.is_origin = node == discovery->origin &&
			     (node->is_switch || number == discovery->origin_port),
	};
	describe_link(port, found);
	return true;
}

static bool add_node(const struct discovery *discovery, struct hwcnt_snapshot *topology,
		     const struct node *node)
{
	struct hwcnt_device *device = sweep_add_node(topology, node->guid);

	if (!device)
		return false;
	device->node.is_switch = node->is_switch;
	device->last_port = node->last_port;
	device->node.description = names_add_text(topology->names, node->description);
	device->hardware.model = names_add_text(topology->names, node->model);
	for (unsigned int i = 1; i <= node->last_port; i++)
		if ((node->ports[i].info.is_up || node->ports[i].peer) &&
		    !add_port(discovery, device, node, i))
			return false;
	return device->node.description && device->hardware.model;
}

/* An adapter that tells its GUID and nothing of its port would pass for a fabric with no cables. */
static bool has_started(const struct discovery *discovery)
{
	const struct node *origin = discovery->origin;

	return origin && origin->ports[origin->is_switch ? 0 : discovery->origin_port].info.state;
}

int discover_fabric(struct transport *transport, struct hwcnt_snapshot *topology, char *cause)
{
	struct discovery discovery = { .transport = transport };
	struct probe *own = APPEND(discovery.probes, discovery.probe_count);
	int error = 0;

	if (!own)
		return -ENOMEM;
	own->tries_left = SUBNET_TRIES;
	while (discovery.probe_count && !error)
		error = run_round(&discovery);
	if (error == -E2BIG)
		error = FAIL(cause, error, "more nodes answer than a subnet has LIDs");
	else if (error)
		error = FAIL(cause, error, "%s/%u: %s", transport->device, transport->port,
			     error_reason(-error));
	else if (!has_started(&discovery))
		error = FAIL(
			cause, -EIO,
			"cannot discover the fabric from %s/%u: that needs a port that may send subnet management packets, and the M_Key if the subnet demands one",
			transport->device, transport->port);
	for (const struct node *node = discovery.nodes; node && !error; node = node->next)
		if (!add_node(&discovery, topology, node))
			error = -ENOMEM;
	tdestroy(discovery.by_guid, free);
	free(discovery.visits);
	free(discovery.probes);
	return error;
}
