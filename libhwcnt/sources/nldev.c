// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "nldev.h"
#include "netlink.h"

static bool on_device(const struct nlattr *first, int length, void *scan)
{
	const struct nlattr *name = nla_find(first, length, ATTR(DEV_NAME));
	const struct nlattr *index = nla_find(first, length, ATTR(DEV_INDEX));
	const struct nlattr *ports = nla_find(first, length, ATTR(PORT_INDEX));
	struct listed_device *listed;

	listed = name && index && ports ? scan_found_device(scan, nla_get_string(name)) : NULL;
	if (listed) {
		listed->index = nla_get_u32(index);
		listed->last_port = nla_get_u32(ports);
	}
	return true;
}

static int call(struct scan *scan, struct nl_msg *request, netlink_handler *handle, void *argument)
{
	int error = netlink_call(scan->netlink, request, handle, argument);

	scan->out_of_memory |= !request;
	return -error;
}

/* Should this fail, sysfs still lists the devices. */
void nldev_list_devices(struct scan *scan)
{
	call(scan, netlink_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, NO_INDEX, NO_PORT), on_device,
	     scan);
}

struct link_query {
	struct scan *scan;
	struct hwcnt_port *port;
};

static bool on_link(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *netdev = nla_find(first, length, ATTR(NDEV_NAME));
	const struct nlattr *ifindex = nla_find(first, length, ATTR(NDEV_INDEX));
	const struct nlattr *state = nla_find(first, length, ATTR(PORT_STATE));
	struct link_query *query = argument;

	if (state && nla_get_u8(state) - 1u < PORT_STATES)
		query->port->state = port_states[nla_get_u8(state) - 1];
	if (ifindex)
		query->port->ifindex = nla_get_u32(ifindex);
	if (netdev)
		query->port->netdev =
			scan_check_memory(query->scan, escaped_copy(nla_get_string(netdev)));
	return true;
}

void nldev_read_link(struct scan *scan, struct hwcnt_port *port)
{
	call(scan, netlink_request(RDMA_NLDEV_CMD_PORT_GET, 0, scan->device->index, port->number),
	     on_link, &(struct link_query){ scan, port });
}

void nldev_add_counters(const struct scan_scope *scope, const struct nlattr *nest)
{
	struct nlattr *entry;
	int left;

	if (!nest)
		return;
	nla_for_each_nested(entry, nest, left) {
		const struct nlattr *file = nested(entry, ATTR(STAT_HWCOUNTER_ENTRY_NAME));
		const struct nlattr *value = nested(entry, ATTR(STAT_HWCOUNTER_ENTRY_VALUE));

		if (file && value)
			scope_add(
				scope,
				scan_found_counter(scope->scan, HW_COUNTERS, nla_get_string(file)),
				nla_get_u64(value));
	}
}

static bool on_counters(const struct nlattr *first, int length, void *scope)
{
	nldev_add_counters(scope, nla_find(first, length, ATTR(STAT_HWCOUNTERS)));
	return true;
}

int nldev_read_counters(const struct scan_scope *scope, const struct hwcnt_port *port)
{
	struct scan *scan = scope->scan;

	return call(scan,
		    netlink_request(RDMA_NLDEV_CMD_STAT_GET, 0, scan->device->index, port->number),
		    on_counters, (void *)scope);
}
