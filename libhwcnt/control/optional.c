// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Lists and switches optional counters. */
#include "sources/netlink.h"

struct visitor {
	void (*visit)(struct visitor *visitor, const char *name, uint32_t index, bool is_on);
};

static bool on_status(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *table = nla_find(first, length, ATTR(STAT_HWCOUNTERS));
	struct visitor *visitor = argument;
	struct nlattr *entry;
	int left;

	if (!table)
		return true;
	nla_for_each_nested(entry, table, left) {
		const struct nlattr *name = nested(entry, ATTR(STAT_HWCOUNTER_ENTRY_NAME));
		const struct nlattr *index = nested(entry, ATTR(STAT_HWCOUNTER_INDEX));
		const struct nlattr *is_on = nested(entry, ATTR(STAT_HWCOUNTER_DYNAMIC));

		if (name && index && is_on)
			visitor->visit(visitor, nla_get_string(name), nla_get_u32(index),
				       nla_get_u8(is_on));
	}
	return true;
}

static int call(const struct hwcnt_port *port, struct nl_msg *request, struct visitor *visitor)
{
	struct nl_sock *socket;
	int error = port->device->index == NO_INDEX ? -ENODEV : netlink_open(&socket);

	if (error) {
		nlmsg_free(request);
		return error;
	}
	error = netlink_call(socket, request, visitor ? on_status : NULL, visitor);
	nl_socket_free(socket);
	return error;
}

static struct nl_msg *port_request(const struct hwcnt_port *port, int command)
{
	return netlink_request(command, 0, port->device->index, port->number);
}

static int visit_optional_counters(const struct hwcnt_port *port, struct visitor *visitor)
{
	int error = call(port, port_request(port, RDMA_NLDEV_CMD_STAT_GET_STATUS), visitor);

	if (error != -EINVAL)
		return error;
	/*
	 * That is the answer both of a port with no counters at all, and of a kernel that does not
	 * know the command. Only the first also refuses the older one, which reads the counters.
	 */
	error = call(port, port_request(port, RDMA_NLDEV_CMD_STAT_GET), visitor);
	if (!error)
		return -ENOSYS;
	return error == -EINVAL ? 0 : error;
}

struct listing {
	struct visitor visitor;
	void (*visit)(const char *name, bool is_on, void *argument);
	void *argument;
};

static void list_one(struct visitor *visitor, const char *name, uint32_t index, bool is_on)
{
	struct listing *listing = (struct listing *)visitor;

	listing->visit(name, is_on, listing->argument);
}

int hwcnt_port_list_optional(const struct hwcnt_port *port,
			     void (*visit)(const char *name, bool is_on, void *argument),
			     void *argument)
{
	struct listing listing = { { list_one }, visit, argument };

	return visit_optional_counters(port, &listing.visitor);
}

struct change {
	struct visitor visitor;
	const char *name;
	bool on;
	bool found;
	struct nl_msg *request;
};

/* The kernel turns off every counter that the request does not list. */
static void keep_or_change(struct visitor *visitor, const char *name, uint32_t index, bool is_on)
{
	struct change *change = (struct change *)visitor;
	bool is_named = !strcmp(name, change->name);

	change->found |= is_named;
	if (is_named ? change->on : is_on)
		nla_put_u32(change->request, ATTR(STAT_HWCOUNTER_INDEX), index);
}

int hwcnt_port_switch_optional(const struct hwcnt_port *port, const char *name, bool on)
{
	struct change change = {
		{ keep_or_change }, name, on, false, port_request(port, RDMA_NLDEV_CMD_STAT_SET)
	};
	struct nlattr *list;
	int error;

	if (!change.request)
		return -ENOMEM;
	/* nla_nest_end() would drop an empty list, which is how all are turned off. */
	list = nla_reserve(change.request, ATTR(STAT_HWCOUNTERS) | NLA_F_NESTED, 0);
	error = visit_optional_counters(port, &change.visitor);
	if (error || !change.found) {
		nlmsg_free(change.request);
		return error ? error : -ENOENT;
	}
	list->nla_len = (char *)nlmsg_tail(nlmsg_hdr(change.request)) - (char *)list;
	return call(port, change.request, NULL);
}
