// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <ifaddrs.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "port.h"
#include "route.h"

/* A Q_Key with this bit needs privilege. */
#define CONTROLLED_QKEY 0x80000000u
#define SOFT_ROCE_VENDOR_ID 0xffffff

bool port_fail(struct port *port, const char *format, ...)
{
	va_list arguments;

	if (port_has_failed(port))
		return false;
	port->info.state = PROBE_PORT_FAILED;
	va_start(arguments, format);
	vsnprintf(port->info.failure, sizeof(port->info.failure), format, arguments);
	va_end(arguments);
	return false;
}

bool port_fail_to(struct port *port, const char *action, int error)
{
	return port_fail(port, "cannot %s: %s%s", action, strerror(error),
			 error == ENOMEM ? " (is \"ulimit -l\" too low?)" : "");
}

static bool query_active(struct port *port, struct ibv_port_attr *attributes)
{
	int error = ibv_query_port(port->context, port->info.number, attributes);

	if (error)
		return port_fail_to(port, "query it", error);
	if (attributes->state == IBV_PORT_DOWN)
		return port_fail(port, "it is down");
	if (attributes->state != IBV_PORT_ACTIVE)
		return port_fail(port, "it is not active");
	return true;
}

bool port_check(struct port *port)
{
	struct ibv_port_attr attributes = {};

	return !port_has_failed(port) && query_active(port, &attributes);
}

static struct in6_addr address_of(const struct ibv_gid_entry *entry)
{
	struct in6_addr address;

	memcpy(&address, entry->gid.raw, sizeof(address));
	return address;
}

enum gid_rank {
	GID_UNUSABLE,
	GID_IPV6,
	GID_IPV4,
};

static enum gid_rank rank_gid(const struct ibv_gid_entry *entry)
{
	struct in6_addr address = address_of(entry);

	if (entry->gid_type != IBV_GID_TYPE_ROCE_V2 || IN6_IS_ADDR_LINKLOCAL(&address) ||
	    IN6_IS_ADDR_UNSPECIFIED(&address))
		return GID_UNUSABLE;
	return IN6_IS_ADDR_V4MAPPED(&address) ? GID_IPV4 : GID_IPV6;
}

static bool is_address(const struct sockaddr *candidate, const struct in6_addr *address)
{
	const struct sockaddr_in6 *ipv6 = (const void *)candidate;
	const struct sockaddr_in *ipv4 = (const void *)candidate;

	if (candidate->sa_family == AF_INET6)
		return IN6_ARE_ADDR_EQUAL(&ipv6->sin6_addr, address);
	return candidate->sa_family == AF_INET && IN6_IS_ADDR_V4MAPPED(address) &&
	       ipv4->sin_addr.s_addr == address->s6_addr32[3];
}

/* A device that network namespaces share lists the GIDs of them all. */
static bool is_of_other_namespace(const struct ibv_gid_entry *entry)
{
	struct in6_addr address = address_of(entry);
	struct ifaddrs *all;
	bool is_here = false;

	/* The embedded device has 127.0.0.1 also where the loopback interface is down. */
	if (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[12] == IN_LOOPBACKNET)
		return false;
	if (getifaddrs(&all))
		return false;
	for (const struct ifaddrs *each = all; each; each = each->ifa_next)
		is_here |= each->ifa_addr && is_address(each->ifa_addr, &address);
	freeifaddrs(all);
	return !is_here;
}

static void take_gid(struct port *port, const struct ibv_gid_entry *entry)
{
	port->info.address.gid = address_of(entry);
	port->gid_index = entry->gid_index;
	port->ifindex = entry->ndev_ifindex;
}

static bool use_gid(struct port *port, int index)
{
	struct ibv_gid_entry entry;

	if (ibv_query_gid_ex(port->context, port->info.number, index, &entry, 0))
		return port_fail(port, "it has no GID at index %d", index);
	if (!port->info.is_infiniband && rank_gid(&entry) == GID_UNUSABLE)
		return port_fail(port, "its GID at index %d is link-local or not RoCE v2", index);
	take_gid(port, &entry);
	return true;
}

static bool choose_gid(struct port *port, int count)
{
	enum gid_rank best = GID_UNUSABLE;
	struct ibv_gid_entry entry;

	for (int index = 0; index < count && best != GID_IPV4; index++) {
		if (ibv_query_gid_ex(port->context, port->info.number, index, &entry, 0) ||
		    rank_gid(&entry) <= best || is_of_other_namespace(&entry))
			continue;
		best = rank_gid(&entry);
		take_gid(port, &entry);
	}
	if (best == GID_UNUSABLE)
		return port_fail(port, "it has no RoCE v2 GID with a routable IP address");
	return true;
}

/* Outside the first network namespace, sysfs lacks the files that tell Soft-RoCE. */
static void recognize_soft_roce(struct port *port)
{
	struct ibv_device_attr attributes;

	if (port->driver->rule == SOURCE_PORT_UNKNOWN &&
	    !ibv_query_device(port->context, &attributes) &&
	    attributes.vendor_id == SOFT_ROCE_VENDOR_ID)
		port->driver = probe_driver_find("rxe");
}

static bool describe(struct port *port, int gid_index)
{
	struct prober_port *info = &port->info;
	struct ibv_port_attr attributes = {};

	if (!query_active(port, &attributes))
		return false;
	info->address.mtu = 128u << attributes.active_mtu;
	info->is_infiniband = attributes.link_layer != IBV_LINK_LAYER_ETHERNET;
	if (info->is_infiniband) {
		info->address.lid = attributes.lid;
		info->sources = 1;
		port->needs_grh = attributes.flags & IBV_QPF_GRH_REQUIRED;
		return use_gid(port, 0);
	}
	recognize_soft_roce(port);
	info->sources = port->driver->sources;
	port->needs_grh = true;
	if (gid_index >= 0 ? !use_gid(port, gid_index) : !choose_gid(port, attributes.gid_tbl_len))
		return false;
	info->is_traceable =
		port->driver->rule != SOURCE_PORT_UNKNOWN && !route_is_balanced(port->ifindex);
	return true;
}

bool port_open(struct port *port, struct ibv_device *device, int gid_index)
{
	uint32_t *qkey = &port->info.address.qkey;

	if (port->driver->refusal)
		return port_fail(port, "%s", port->driver->refusal);
	if (!device)
		return port_fail(port, "libibverbs has no provider or no device file for it");
	if (device->transport_type == IBV_TRANSPORT_IWARP)
		return port_fail(port, "iWARP has no UD QPs");
	if (device->transport_type != IBV_TRANSPORT_IB)
		return port_fail(port, "it is neither RoCE nor InfiniBand");

	port->context = ibv_open_device(device);
	if (!port->context)
		return port_fail_to(port, "open it", errno);
	if (!describe(port, gid_index))
		return false;
	port->pd = ibv_alloc_pd(port->context);
	if (!port->pd)
		return port_fail_to(port, "allocate a PD", errno);

	/* With a Q_Key of its own, packets for an earlier QP of this number take no receive. */
	if (getrandom(qkey, sizeof(*qkey), 0) < 0)
		return port_fail_to(port, "choose a Q_Key", errno);
	*qkey &= ~CONTROLLED_QKEY;
	return true;
}

void port_close(struct port *port)
{
	if (port->pd)
		ibv_dealloc_pd(port->pd);
	if (port->context)
		ibv_close_device(port->context);
}

static int make_ready(const struct port *port, struct ibv_qp *qp)
{
	struct ibv_qp_attr attributes = {
		.qp_state = IBV_QPS_INIT,
		.port_num = port->info.number,
		.qkey = port->info.address.qkey,
	};
	int error;

	error = ibv_modify_qp(qp, &attributes,
			      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
	if (error)
		return error;
	attributes.qp_state = IBV_QPS_RTR;
	error = ibv_modify_qp(qp, &attributes, IBV_QP_STATE);
	if (error)
		return error;
	attributes.qp_state = IBV_QPS_RTS;
	return ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_SQ_PSN);
}

struct ibv_qp *port_create_qp(struct port *port, struct ibv_cq *cq, uint32_t sends,
			      uint32_t receives)
{
	struct ibv_qp_init_attr attributes = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = sends,
			 .max_recv_wr = receives,
			 .max_send_sge = 2,
			 .max_recv_sge = 2 },
		.qp_type = IBV_QPT_UD,
		.sq_sig_all = 1,
	};
	struct ibv_qp *qp = ibv_create_qp(port->pd, &attributes);
	int error;

	if (!qp)
		return NULL;
	error = make_ready(port, qp);
	if (!error)
		return qp;
	ibv_destroy_qp(qp);
	errno = error;
	return NULL;
}
