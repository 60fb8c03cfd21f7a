// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "trunks.h"
#include "topology.h"

/* Asks one switch about each trunk that it is the first end of. */
struct crossing {
	struct task task;
	const struct hwcnt_port *const *entries;
	const struct hwcnt_device *device;
	size_t position; /* an index of its ports */
	uint16_t attribute;
	unsigned int losses;
	struct port_info link;
	bool *has_changed; /* one for all, since a discovery follows and the rest can stop */
};

static bool is_silent(const struct hwcnt_device *device)
{
	return device->node.silence && !is_unrouted(device);
}

/* Finds the next trunk from @position on. */
static void aim(struct crossing *crossing)
{
	crossing->attribute = IB_ATTR_PORT_INFO;
	for (; crossing->position < crossing->device->port_count; crossing->position++) {
		const struct hwcnt_port *port = &crossing->device->ports[crossing->position];

		if (is_trunk(port) && is_first_end(port) && !is_silent(port->peer->device) &&
		    topology_route_through(crossing->entries, port->peer, &crossing->task.route))
			return;
	}
}

static bool ask(const struct task *task, struct query *query)
{
	const struct crossing *crossing = (const struct crossing *)task;

	if (*crossing->has_changed || crossing->position == crossing->device->port_count)
		return false;
	*query = (struct query){ IB_SMI_DIRECT_CLASS, .attribute = crossing->attribute,
				 .port = crossing->device->ports[crossing->position].number };
	return true;
}

static void take(struct task *task, enum reply reply, const uint8_t *data, uint64_t now_ns)
{
	struct crossing *crossing = (struct crossing *)task;
	const struct hwcnt_port *port = &crossing->device->ports[crossing->position];

	if (is_worth_repeating(reply) && ++crossing->losses < SUBNET_TRIES)
		return;
	crossing->losses = 0;
	if (crossing->attribute == IB_ATTR_MLNX_EXT_PORT_INFO) {
		if (reply == REPLY_GOOD) {
			parse_fdr10(&crossing->link, data);
			*crossing->has_changed |= crossing->link.speed != port->attachment.speed;
		}
	} else if (reply == REPLY_GOOD) {
		crossing->link = parse_port_info(data);
		*crossing->has_changed |= !topology_has_link(port, crossing->link);
		if (may_hide_fdr10(&crossing->link, crossing->device->hardware.model)) {
			crossing->attribute = IB_ATTR_MLNX_EXT_PORT_INFO;
			return;
		}
	} else {
		*crossing->has_changed = true;
	}
	crossing->position++;
	aim(crossing);
}

static const struct task_kind crossing_kind = { sizeof(struct crossing), SUBNET_WINDOW, ask, take };

int check_trunks(struct transport *transport, const struct hwcnt_snapshot *sweep, bool *has_changed,
		 uint64_t *datagrams)
{
	const struct hwcnt_port **entries = topology_find_entries(sweep);
	struct crossing *crossings = NULL;
	int error = entries ? 0 : -ENOMEM;
	size_t count = 0;

	FOR_EACH(device, sweep->devices, sweep->device_count) {
		struct crossing *crossing;

		if (error || !device->node.is_switch || !device->port_count || is_silent(device))
			continue;
		crossing = APPEND(crossings, count);
		if (!crossing) {
			error = -ENOMEM;
			break;
		}
		crossing->entries = entries;
		crossing->device = device;
		crossing->has_changed = has_changed;
		aim(crossing);
	}
	if (!error)
		error = run_tasks(transport, &crossing_kind, crossings, count, datagrams);
	free(crossings);
	free(entries);
	return error;
}
