// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Has the kernel give each process a counter set of its own. */
#include "sources/netlink.h"
#include "vendors/lookup.h"

/* From Linux 6.15. It adds the optional counters, which hold the packets and bytes. */
#define ATTR_WITH_OPTIONAL_COUNTERS 104

static int set_mode(struct nl_sock *socket, const struct hwcnt_port *port, uint32_t mask,
		    bool with_optional)
{
	struct nl_msg *request =
		netlink_request(RDMA_NLDEV_CMD_STAT_SET, 0, port->device->index, port->number);

	if (request) {
		nla_put_u32(request, ATTR(STAT_RES), ATTR(RES_QP));
		nla_put_u32(request, ATTR(STAT_MODE), RDMA_COUNTER_MODE_AUTO);
		nla_put_u32(request, ATTR(STAT_AUTO_MODE_MASK), mask);
		if (with_optional)
			nla_put_u8(request, ATTR_WITH_OPTIONAL_COUNTERS, 1);
	}
	return netlink_call(socket, request, NULL, NULL);
}

int hwcnt_port_switch_process_sets(const struct hwcnt_port *port, bool on)
{
	uint32_t mask = on ? RDMA_COUNTER_MASK_PID : 0;
	struct nl_sock *socket;
	int error;

	/* The kernel accepts the mode on other drivers too, and then binds nothing. */
	if (on && !drivers[port->device->driver]->has_counter_sets)
		return -EOPNOTSUPP;
	error = port->device->index == NO_INDEX ? -ENODEV : netlink_open(&socket);
	if (error)
		return error;
	/* Until the last QP with a set of an earlier mode has ended, the kernel gives EBUSY. */
	error = set_mode(socket, port, mask, on);
	if (error == -EINVAL && on)
		error = set_mode(socket, port, mask, false);
	nl_socket_free(socket);
	return error;
}
