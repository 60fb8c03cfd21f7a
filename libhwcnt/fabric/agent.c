// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "agent.h"
#include "topology.h"
#include "trunks.h"

#define TRIES 2
#define OPTIONAL_STEPS \
	(BIT(STEP_SUM) | BIT(STEP_DISCARDS) | BIT(STEP_FEC_MODE) | BIT(STEP_FEC) | BIT(STEP_FDR10))

static const char no_answer[] = "it does not answer";

static const struct hwcnt_device *device_of(const struct agent *agent)
{
	return agent->ports->device;
}

static uint64_t capabilities_of(const struct agent *agent)
{
	return agent->ports->attachment.capabilities;
}

static const struct hwcnt_port *linked_port(const struct agent *agent)
{
	return hwcnt_device_find_port(device_of(agent), agent->position);
}

static bool is_unchecked(const struct hwcnt_port *port)
{
	return (is_trunk(port) || !is_first_end(port)) && port->peer->device->node.silence;
}

/*
 * One end tells of a cable, and check_trunks() of a trunk. A switch's empty ports are asked too,
 * for a new one.
 */
static bool should_check_link(const struct agent *agent)
{
	const struct hwcnt_port *port = linked_port(agent);

	if (!agent->checks_links || !agent->position ||
	    (!device_of(agent)->node.is_switch && port != agent->ports))
		return false;
	if (agent->is_following_up)
		return port && is_unchecked(port);
	return !port || (is_first_end(port) && !is_trunk(port));
}

static bool may_count_fec(const struct agent *agent)
{
	return capabilities_of(agent) & HAS_RS_FEC_COUNTERS &&
	       agent->ports[agent->position].attachment.has_extended_info;
}

static bool is_needed(const struct agent *agent)
{
	uint64_t capabilities = capabilities_of(agent);

	if (agent->skipped & BIT(agent->step))
		return false;
	switch (agent->step) {
	case STEP_CAPABILITIES:
		return !capabilities;
	case STEP_SUM:
		return agent->port_count > 2 && capabilities & CAN_SUM_PORTS &&
		       has_extended_traffic(capabilities) && !(capabilities & HAS_EXTENDED_ERRORS);
	case STEP_EXTENDED:
		return has_extended_traffic(capabilities);
	case STEP_COUNTERS:
		return !(capabilities & HAS_EXTENDED_ERRORS);
	case STEP_DISCARDS:
		return readings_have_discards(&agent->readings[agent->position]);
	case STEP_FEC_MODE:
		return may_count_fec(agent);
	case STEP_FEC:
		return agent->uses_rs_fec;
	case STEP_LINK:
		return should_check_link(agent);
	case STEP_FDR10:
		return linked_port(agent) &&
		       may_hide_fdr10(&agent->link, device_of(agent)->hardware.model);
	default:
		return true;
	}
}

/* Once a query has been lost, the ports that follow are not asked either. */
static bool has_missed_fec(const struct agent *agent)
{
	if (agent->skipped & BIT(STEP_FEC_MODE))
		return may_count_fec(agent);
	return agent->skipped & BIT(STEP_FEC) && agent->uses_rs_fec;
}

static void advance(struct agent *agent)
{
	agent->losses = 0;
	do {
		if (agent->step == STEP_FEC) {
			if (has_missed_fec(agent))
				readings_lose(&agent->readings[agent->position],
					      IB_GSI_PORT_EXT_SPEEDS_COUNTERS);
			agent->uses_rs_fec = false;
			agent->step =
				++agent->position < agent->port_count ? STEP_EXTENDED : STEP_LINK;
			if (agent->step == STEP_LINK)
				agent->position = 0;
		} else if (agent->step == STEP_FDR10 &&
			   agent->position < device_of(agent)->last_port) {
			agent->link = (struct port_info){};
			agent->step = STEP_LINK;
			agent->position++;
		} else {
			agent->step = agent->step == STEP_IDENTITY ? STEP_DONE : agent->step + 1;
		}
	} while (!is_needed(agent));
}

static void give_up(struct agent *agent, const char *silence)
{
	agent->silence = silence;
	agent->step = agent->has_route ? STEP_SEARCH : STEP_DONE;
}

void agent_start(struct agent *agent)
{
	if (!agent->ports->attachment.lid)
		give_up(agent, "it tells of no LID");
	else if (!is_needed(agent))
		advance(agent);
}

void agent_follow_up(struct agent *agent)
{
	if (agent->silence || !agent->checks_links)
		return;
	FOR_EACH(port, agent->ports, agent->port_count)
		agent->is_following_up |= is_unchecked(port);
	if (!agent->is_following_up)
		return;
	agent->step = STEP_LINK;
	agent->link = (struct port_info){};
	agent->position = 0;
	advance(agent);
}

bool agent_search_by(struct agent *agent, const struct route *route)
{
	struct route *known = &agent->task.route;

	if (agent->silence != no_answer ||
	    (route->hops == known->hops && !memcmp(route->ports, known->ports, route->hops)))
		return false;
	*known = *route;
	agent->step = STEP_SEARCH;
	return true;
}

static struct query agent_query(const struct agent *agent)
{
	static const struct query queries[STEP_DONE] = {
		[STEP_CAPABILITIES] = { IB_PERFORMANCE_CLASS, .attribute = CLASS_PORT_INFO },
		[STEP_SUM] = { IB_PERFORMANCE_CLASS, IB_GSI_PORT_COUNTERS, .port = ALL_PORTS },
		[STEP_EXTENDED] = { IB_PERFORMANCE_CLASS, .attribute = IB_GSI_PORT_COUNTERS_EXT },
		[STEP_COUNTERS] = { IB_PERFORMANCE_CLASS, .attribute = IB_GSI_PORT_COUNTERS },
		[STEP_DISCARDS] = { IB_PERFORMANCE_CLASS,
				    .attribute = IB_GSI_PORT_XMIT_DISCARD_DETAILS },
		[STEP_FEC_MODE] = { IB_SMI_CLASS, .attribute = IB_ATTR_PORT_INFO_EXT },
		[STEP_FEC] = { IB_PERFORMANCE_CLASS, .attribute = IB_GSI_PORT_EXT_SPEEDS_COUNTERS },
		[STEP_LINK] = { IB_SMI_CLASS, .attribute = IB_ATTR_PORT_INFO },
		[STEP_FDR10] = { IB_SMI_CLASS, .attribute = IB_ATTR_MLNX_EXT_PORT_INFO },
		[STEP_IDENTITY] = { IB_SMI_CLASS, .attribute = IB_ATTR_NODE_INFO },
		[STEP_SEARCH] = { IB_SMI_DIRECT_CLASS, .attribute = IB_ATTR_PORT_INFO },
	};
	struct query query = queries[agent->step];

	query.lid = agent->ports->attachment.lid;
	if (agent->step >= STEP_EXTENDED && agent->step <= STEP_FEC)
		query.port = agent->ports[agent->position].number;
	else if (agent->step == STEP_LINK || agent->step == STEP_FDR10)
		query.port = agent->position;
	else if (agent->step == STEP_SEARCH && !device_of(agent)->node.is_switch)
		query.port = agent->ports->number;
	return query;
}

/* A sum of 0 is exactly what each port would say. */
static void take_sum(struct agent *agent, const uint8_t *data)
{
	struct readings sum = {};

	readings_parse(&sum, IB_GSI_PORT_COUNTERS, capabilities_of(agent), data);
	if (!readings_are_zero(&sum))
		return;
	FOR_EACH(readings, agent->readings, agent->port_count)
		*readings = sum;
	agent->skipped |= BIT(STEP_COUNTERS);
}

static bool is_same_node(const struct agent *agent, const uint8_t *data)
{
	const struct hwcnt_node *node = &device_of(agent)->node;

	return get_field64(data, IB_NODE_GUID_F) == node->guid &&
	       (node->is_switch || get_field(data, IB_NODE_LOCAL_PORT_F) == agent->ports->number);
}

static void take_data(struct agent *agent, const uint8_t *data, uint64_t now_ns)
{
	switch (agent->step) {
	case STEP_CAPABILITIES:
		FOR_EACH(port, agent->ports, agent->port_count)
			port->attachment.capabilities = parse_capabilities(data);
		break;
	case STEP_SUM:
		take_sum(agent, data);
		break;
	case STEP_FEC_MODE:
		agent->uses_rs_fec = parse_uses_rs_fec(data);
		break;
	case STEP_LINK:
		agent->link = parse_port_info(data);
		agent->has_changed |= !topology_has_link(linked_port(agent), agent->link);
		break;
	case STEP_FDR10:
		parse_fdr10(&agent->link, data);
		agent->has_changed |= agent->link.speed != linked_port(agent)->attachment.speed;
		break;
	case STEP_IDENTITY:
		if (is_same_node(agent, data))
			break;
		agent->has_changed = true;
		agent->silence = "another port answers at its LID";
		break;
	default:
		readings_parse(&agent->readings[agent->position], agent_query(agent).attribute,
			       capabilities_of(agent), data);
		/* The first reply has the traffic, whose rate needs the time most. */
		if (!agent->ports[agent->position].read_ns)
			agent->ports[agent->position].read_ns = now_ns;
	}
}

static unsigned int tries_of(const struct agent *agent)
{
	return agent_query(agent).class == IB_PERFORMANCE_CLASS ? TRIES : SUBNET_TRIES;
}

static void take(struct task *task, enum reply reply, const uint8_t *data, uint64_t now_ns)
{
	struct agent *agent = (struct agent *)task;

	if (agent->step == STEP_SEARCH) {
		agent->has_changed |= reply == REPLY_GOOD &&
				      (agent->tries_other_cable ||
				       parse_port_info(data).lid != agent->ports->attachment.lid);
		/*
		 * A switch that has hung silences the sound nodes whose LIDs are routed through it.
		 */
		if (reply == REPLY_GOOD && agent->silence == no_answer)
			agent->silence = SILENCE_UNROUTED;
		agent->step = STEP_DONE;
	} else if (reply == REPLY_GOOD) {
		take_data(agent, data, now_ns);
		advance(agent);
	} else if (is_worth_repeating(reply) && ++agent->losses < tries_of(agent)) {
		return;
	} else if (OPTIONAL_STEPS & BIT(agent->step)) {
		/* A refusal may be for this port alone, and costs no time. */
		if (is_worth_repeating(reply))
			agent->skipped |= BIT(agent->step);
		advance(agent);
	} else {
		give_up(agent, is_worth_repeating(reply) ? no_answer : SILENCE_REFUSAL);
	}
}

static bool ask(const struct task *task, struct query *query)
{
	const struct agent *agent = (const struct agent *)task;

	if (agent->step == STEP_DONE)
		return false;
	*query = agent_query(agent);
	return true;
}

const struct task_kind agent_kind = { sizeof(struct agent), SUBNET_WINDOW, ask, take };
