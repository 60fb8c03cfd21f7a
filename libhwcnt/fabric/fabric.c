// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A fabric's settings, and the course of a sweep. */
#include "fabric.h"
#include "agent.h"
#include "base/file.h"
#include "discovery.h"
#include "topology.h"
#include "trunks.h"

#define MAX_TIMEOUT_MS 60000
#define MAX_WINDOW 1024
#define FIRST_RETRY_NS (60 * NS_PER_S)
#define UNKNOWN_DOWNS UINT64_MAX

#define SET(fabric, member, value)                     \
	({                                             \
		pthread_mutex_lock(&(fabric)->lock);   \
		(fabric)->member = (value);            \
		pthread_mutex_unlock(&(fabric)->lock); \
		0;                                     \
	})

struct pass {
	struct hwcnt_snapshot *sweep;
	struct agent *agents;
	size_t agent_count;
	struct readings *readings;
	bool has_changed;
};

struct hwcnt_fabric *hwcnt_fabric_new(void)
{
	struct hwcnt_fabric *fabric = calloc(1, sizeof(*fabric));

	if (!fabric)
		return NULL;
	pthread_mutex_init(&fabric->lock, NULL);
	fabric->transport.ops = &umad_ops;
	fabric->transport.timeout_ms = HWCNT_FABRIC_TIMEOUT_MS;
	fabric->transport.window = HWCNT_FABRIC_WINDOW;
	fabric->max_age_ns = HWCNT_FABRIC_MAX_AGE_S * NS_PER_S;
	fabric->names = names_new();
	if (fabric->names)
		return fabric;
	hwcnt_fabric_free(fabric);
	return NULL;
}

void hwcnt_fabric_free(struct hwcnt_fabric *fabric)
{
	if (!fabric)
		return;
	hwcnt_snapshot_free(fabric->topology);
	free(fabric->downs);
	free(fabric->map.entries);
	names_release(fabric->names);
	pthread_mutex_destroy(&fabric->lock);
	free(fabric);
}

int hwcnt_fabric_set_port(struct hwcnt_fabric *fabric, const char *device, uint32_t port)
{
	if (port >= ALL_PORTS || (device && strlen(device) >= DEVICE_NAME_SIZE))
		return -EINVAL;
	pthread_mutex_lock(&fabric->lock);
	snprintf(fabric->transport.device, DEVICE_NAME_SIZE, "%s", device ?: "");
	fabric->transport.port = port;
	pthread_mutex_unlock(&fabric->lock);
	return 0;
}

int hwcnt_fabric_set_mkey(struct hwcnt_fabric *fabric, uint64_t mkey)
{
	return SET(fabric, transport.mkey, mkey);
}

int hwcnt_fabric_set_timeout(struct hwcnt_fabric *fabric, unsigned int milliseconds)
{
	if (!milliseconds || milliseconds > MAX_TIMEOUT_MS)
		return -ERANGE;
	return SET(fabric, transport.timeout_ms, milliseconds);
}

int hwcnt_fabric_set_window(struct hwcnt_fabric *fabric, unsigned int queries)
{
	if (!queries || queries > MAX_WINDOW)
		return -ERANGE;
	return SET(fabric, transport.window, queries);
}

int hwcnt_fabric_set_max_age(struct hwcnt_fabric *fabric, unsigned int seconds)
{
	return SET(fabric, max_age_ns, seconds * NS_PER_S);
}

int hwcnt_fabric_read_names(struct hwcnt_fabric *fabric, FILE *file, char cause[HWCNT_CAUSE_SIZE])
{
	int error;

	pthread_mutex_lock(&fabric->lock);
	error = name_map_read(&fabric->map, fabric->names, file, cause);
	pthread_mutex_unlock(&fabric->lock);
	return error;
}

static uint64_t now_ns(struct hwcnt_fabric *fabric)
{
	return fabric->transport.ops->now_ns(&fabric->transport);
}

static void keep_topology(struct hwcnt_fabric *fabric, struct hwcnt_snapshot *topology)
{
	hwcnt_snapshot_free(fabric->topology);
	fabric->topology = topology;
	free(fabric->downs);
	fabric->downs = NULL;
	fabric->discovered_ns = now_ns(fabric);
	if (!topology_has_strangers(topology))
		fabric->retry_ns = 0;
	else if (fabric->retry_ns < fabric->max_age_ns)
		fabric->retry_ns = 2 * fabric->retry_ns ?: FIRST_RETRY_NS;
	fabric->is_stale = false;
}

static uint64_t downs_of(const struct hwcnt_port *end)
{
	const struct hwcnt_value *near = hwcnt_values_find(&end->values, "link_downs");
	const struct hwcnt_value *far =
		end->peer ? hwcnt_values_find(&end->peer->values, "link_downs") : NULL;

	return near && far ? near->value + far->value : UNKNOWN_DOWNS;
}

/* Returns NULL if memory runs out. */
static uint64_t *list_downs(const struct hwcnt_snapshot *sweep)
{
	uint64_t *downs = calloc(sweep->sweep.links + 1, sizeof(*downs));

	for (size_t i = 0; downs && i < sweep->sweep.links; i++)
		downs[i] = downs_of(sweep->links[i]);
	return downs;
}

/* Cables that have changed places keep their states, rates and LIDs, but each has been down. */
static bool may_be_swapped(const struct hwcnt_fabric *fabric, const struct hwcnt_snapshot *sweep)
{
	size_t cables = 0;

	for (size_t i = 0; fabric->downs && i < sweep->sweep.links; i++) {
		uint64_t downs = downs_of(sweep->links[i]);

		cables += downs != fabric->downs[i] && downs != UNKNOWN_DOWNS &&
			  fabric->downs[i] != UNKNOWN_DOWNS;
	}
	return cables > 1;
}

int hwcnt_fabric_set_topology(struct hwcnt_fabric *fabric, const struct hwcnt_snapshot *sweep)
{
	struct hwcnt_snapshot *topology;
	uint64_t *downs;

	if (!sweep->is_sweep)
		return -EINVAL;
	downs = list_downs(sweep);
	if (!downs)
		return -ENOMEM;
	pthread_mutex_lock(&fabric->lock);
	topology = topology_copy(sweep, fabric->names);
	if (topology) {
		keep_topology(fabric, topology);
		fabric->downs = downs;
		/* Only a discovery can tell whether a stranger has begun to answer. */
		fabric->is_stale = topology_has_strangers(topology) ||
				   topology_lacks_origin(topology) ||
				   topology_lacks_modes(topology);
	} else {
		free(downs);
	}
	pthread_mutex_unlock(&fabric->lock);
	return topology ? 0 : -ENOMEM;
}

static int discover(struct hwcnt_fabric *fabric, char *cause)
{
	struct hwcnt_snapshot *topology = snapshot_new(fabric->names);
	int error = topology ? discover_fabric(&fabric->transport, topology, cause) : -ENOMEM;

	fabric->is_stale = true;
	if (!error)
		snapshot_seal(topology);
	if (!error && fabric->topology)
		error = topology_recall_silent(topology, fabric->topology);
	if (!error && !cables_connect(topology))
		error = -ENOMEM;
	if (error)
		hwcnt_snapshot_free(topology);
	else
		keep_topology(fabric, topology);
	return error;
}

static bool needs_discovery(struct hwcnt_fabric *fabric)
{
	uint64_t age_ns = now_ns(fabric) - fabric->discovered_ns;

	return !fabric->topology || fabric->is_stale || age_ns >= fabric->max_age_ns ||
	       (fabric->retry_ns && age_ns >= fabric->retry_ns);
}

static int make_agents(struct pass *pass, bool checks_links)
{
	const struct hwcnt_snapshot *sweep = pass->sweep;
	const struct hwcnt_port **entries = topology_find_entries(sweep);
	struct readings *readings = calloc(2 * sweep->sweep.links + 1, sizeof(*readings));
	bool is_whole = entries && readings;

	pass->readings = readings;
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		size_t each = device->node.is_switch ? device->port_count : 1;

		for (size_t i = 0; is_whole && i < device->port_count; i += each) {
			struct agent *agent = APPEND(pass->agents, pass->agent_count);

			is_whole = agent;
			if (!agent)
				break;
			agent->ports = &device->ports[i];
			agent->port_count = each;
			agent->readings = readings;
			agent->checks_links = checks_links;
			agent->has_route =
				topology_route(entries, agent->ports, &agent->task.route);
			agent_start(agent);
			readings += each;
		}
	}
	free(entries);
	return is_whole ? 0 : -ENOMEM;
}

static void end_pass(struct pass *pass)
{
	hwcnt_snapshot_free(pass->sweep);
	free(pass->agents);
	free(pass->readings);
	*pass = (struct pass){};
}

static int run_agents(struct transport *transport, struct pass *pass, uint64_t *datagrams)
{
	int error = run_tasks(transport, &agent_kind, pass->agents, pass->agent_count, datagrams);

	FOR_EACH(agent, pass->agents, pass->agent_count)
		if (agent->silence)
			pass->sweep->devices[node_index(agent->ports->device)].node.silence =
				agent->silence;
	return error;
}

/* A node may be silent only because its directed route passes a switch that has hung. */
static int search_by_other_routes(struct pass *pass, bool *has_searches)
{
	const struct hwcnt_port **entries = topology_find_entries(pass->sweep);
	struct route route;

	if (!entries)
		return -ENOMEM;
	*has_searches = false;
	FOR_EACH(agent, pass->agents, pass->agent_count)
		if (agent->silence && topology_route(entries, agent->ports, &route))
			*has_searches |= agent_search_by(agent, &route);
	free(entries);
	return 0;
}

/*
 * If a silent switch answers by another cable, it is the first cable that has failed. The routes
 * over that are then worthless, and a discovery has to find others.
 */
static int search_by_other_cables(struct transport *transport, struct pass *pass,
				  uint64_t *datagrams)
{
	const struct hwcnt_port **entries = topology_find_entries(pass->sweep);
	struct route route;

	if (!entries)
		return -ENOMEM;
	FOR_EACH(agent, pass->agents, pass->agent_count) {
		const struct hwcnt_device *device = agent->ports->device;

		agent->tries_other_cable = agent->silence && device->node.is_switch &&
					   topology_other_route(entries, device, &route) &&
					   agent_search_by(agent, &route);
	}
	free(entries);
	return run_agents(transport, pass, datagrams);
}

static int ask_agents(struct transport *transport, struct pass *pass, uint64_t *datagrams)
{
	bool has_searches = true;
	int error = 0;

	while (has_searches && !error)
		error = run_agents(transport, pass, datagrams) ?:
				search_by_other_routes(pass, &has_searches);
	error = error ?: search_by_other_cables(transport, pass, datagrams);
	if (error)
		return error;
	FOR_EACH(agent, pass->agents, pass->agent_count)
		agent_follow_up(agent);
	return run_agents(transport, pass, datagrams);
}

/* What an agent gave is worth nothing until it has shown whose it is. */
static int take_results(struct hwcnt_fabric *fabric, const struct agent *agent)
{
	size_t index = node_index(agent->ports->device);
	const struct hwcnt_device *device = agent->ports->device;
	struct hwcnt_port *known = fabric->topology->devices[index].ports;
	int error = 0;

	for (size_t i = 0; i < agent->port_count && !error; i++) {
		struct hwcnt_port *port = &agent->ports[i];

		if (agent->silence)
			port->attachment.capabilities = 0;
		else
			error = readings_to_values(&agent->readings[i], fabric->names,
						   &port->values);
		known[port - device->ports].attachment.capabilities = port->attachment.capabilities;
	}
	return error;
}

static int fail_at_port(const struct transport *transport, int error, char *cause)
{
	return FAIL(cause, error, "%s/%u: %s", transport->device, transport->port,
		    error_reason(-error));
}

static int run_pass(struct hwcnt_fabric *fabric, struct pass *pass, struct hwcnt_sweep *cost,
		    char *cause)
{
	struct transport *transport = &fabric->transport;
	int error;

	pass->sweep = topology_copy(fabric->topology, fabric->names);
	error = pass->sweep ? make_agents(pass, !cost->has_discovered) : -ENOMEM;
	if (!error && pass->agent_count > MAX_TASKS)
		error = FAIL(cause, -E2BIG, "the topology has more ports than a subnet has LIDs");
	if (error)
		return error;
	pass->sweep->time_ns = clock_ns(CLOCK_REALTIME);
	pass->sweep->read_ns = now_ns(fabric);
	error = ask_agents(transport, pass, &cost->datagrams);
	if (error)
		return fail_at_port(transport, error, cause);
	FOR_EACH(agent, pass->agents, pass->agent_count) {
		/* If even the sender's own LID is silent, this is not the fabric that was known. */
		pass->has_changed |= agent->has_changed ||
				     (agent->silence && agent->ports->attachment.is_origin);
		error = error ?: take_results(fabric, agent);
	}
	pass->has_changed |= may_be_swapped(fabric, pass->sweep);
	if (error || cost->has_discovered)
		return error;
	error = check_trunks(transport, pass->sweep, &pass->has_changed, &cost->datagrams);
	return error ? fail_at_port(transport, error, cause) : 0;
}

static int name_nodes(struct hwcnt_fabric *fabric, struct hwcnt_snapshot *sweep)
{
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		struct hwcnt_node *node = &device->node;

		node->name = name_map_find(&fabric->map, node->guid) ?: node->description;
		if (!*node->name)
			node->name = names_add_text(fabric->names, device->name);
		if (!node->name)
			return -ENOMEM;
	}
	return sweep_mark_namesakes(sweep) ? 0 : -ENOMEM;
}

static int sweep_locked(struct hwcnt_fabric *fabric, struct pass *pass, char *cause)
{
	struct hwcnt_sweep cost = { .has_discovered = needs_discovery(fabric) };
	uint64_t start_ns = now_ns(fabric);
	int error = cost.has_discovered ? 0 : run_pass(fabric, pass, &cost, cause);

	if (!error && (cost.has_discovered || pass->has_changed)) {
		end_pass(pass);
		cost.has_discovered = true;
		error = discover(fabric, cause) ?: run_pass(fabric, pass, &cost, cause);
	}
	if (error)
		return error;
	fabric->is_stale = pass->has_changed;
	free(fabric->downs);
	fabric->downs = list_downs(pass->sweep);
	cost.nodes = pass->sweep->sweep.nodes;
	cost.links = pass->sweep->sweep.links;
	cost.duration_ns = now_ns(fabric) - start_ns;
	pass->sweep->sweep = cost;
	return fabric->downs ? name_nodes(fabric, pass->sweep) : -ENOMEM;
}

static int open_and_sweep(struct hwcnt_fabric *fabric, struct pass *pass, char *cause)
{
	struct transport *transport = &fabric->transport;
	int error = transport->ops->open(transport, cause);

	if (error)
		return error == -ENOENT ? -ENODEV : error;
	error = sweep_locked(fabric, pass, cause);
	transport->ops->close(transport);
	return error;
}

int hwcnt_fabric_sweep(struct hwcnt_fabric *fabric, struct hwcnt_snapshot **sweep,
		       char cause[HWCNT_CAUSE_SIZE])
{
	struct pass pass = {};
	int error;

	pthread_mutex_lock(&fabric->lock);
	error = open_and_sweep(fabric, &pass, cause);
	pthread_mutex_unlock(&fabric->lock);
	if (!error) {
		*sweep = pass.sweep;
		pass.sweep = NULL;
	}
	end_pass(&pass);
	return error == -ENOMEM ? FAIL(cause, error, "out of memory") : error;
}
