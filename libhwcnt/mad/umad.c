// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The transport of a real port. libibmad's own prints and waits, so libibumad carries MADs. */
#include <fcntl.h>
#include <infiniband/umad.h>
#include <poll.h>
#include <unistd.h>

#include "transport.h"

#define PORT_ACTIVE 4
#define IS_SM_DISABLED 0x400
#define NONE (-1)

/* QP1 and QP0. One file serves both, but for a multi-plane port, which has a device for each. */
enum interface {
	GSI,
	SMI,
};

static const struct {
	enum MAD_CLASSES class;
	enum interface interface;
} classes[] = { { IB_PERFORMANCE_CLASS, GSI },
		{ IB_SMI_CLASS, SMI },
		{ IB_SMI_DIRECT_CLASS, SMI } };

struct place {
	char device[UMAD_CA_NAME_LEN];
	int port;
};

union packet {
	ib_user_mad_t header;
	uint8_t bytes[sizeof(ib_user_mad_t) + IB_MAD_SIZE];
};

bool has_umad(void)
{
	int fd = open(IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && !close(fd);
}

static bool is_ethernet(const umad_port_t *port)
{
	return !strcmp(port->link_layer, "Ethernet");
}

static enum interface interface_of(const umad_port_t *port)
{
	return be32toh(port->capmask) & IS_SM_DISABLED ? GSI : SMI;
}

static struct place place_of(const umad_port_t *port)
{
	struct place place = { .port = port->portnum };

	memcpy(place.device, port->ca_name, sizeof(place.device));
	return place;
}

static bool are_halves(const umad_port_t *own, const umad_port_t *other)
{
	return other && other->port_guid == own->port_guid && !is_ethernet(other) &&
	       interface_of(other) != interface_of(own) && other->state == PORT_ACTIVE;
}

/*
 * The two devices of a multi-plane port have one port GUID. Of several planes, the first is used.
 */
static void find_other_half(const umad_port_t *own, struct place places[2])
{
	struct umad_device_node *devices = umad_get_ca_device_list();
	bool is_found = false;
	umad_ca_t ca;

	for (struct umad_device_node *each = devices; each && !is_found; each = each->next) {
		if (!strcmp(each->ca_name, own->ca_name) || umad_get_ca(each->ca_name, &ca) < 0)
			continue;
		for (int i = 1; i <= ca.numports && i < UMAD_CA_MAX_PORTS && !is_found; i++) {
			is_found = are_halves(own, ca.ports[i]);
			if (is_found)
				places[interface_of(ca.ports[i])] = place_of(ca.ports[i]);
		}
		umad_release_ca(&ca);
	}
	umad_free_ca_device_list(devices);
}

/* An Ethernet port would answer for any LID itself, with its own counts. */
static int check_reach(const umad_port_t *port, char *cause)
{
	if (is_ethernet(port))
		return FAIL(
			cause, -EPROTONOSUPPORT,
			"%s/%d is an Ethernet port, and a sweep needs an InfiniBand one; for RoCE, read the hosts' and the switches' own counters",
			port->ca_name, port->portnum);
	if (port->state != PORT_ACTIVE)
		return FAIL(cause, -ENETDOWN,
			    "%s/%d is not active; it needs a link and a subnet manager",
			    port->ca_name, port->portnum);
	return 0;
}

static int choose_port(struct transport *transport, struct place places[2], char *cause)
{
	const char *device = *transport->device ? transport->device : NULL;
	umad_port_t port;
	int error = 0;

	if (transport->port >= UMAD_CA_MAX_PORTS && transport->reach != REACH_OWN_PORT)
		return FAIL(cause, -ENOENT, "no adapter has a port %u", transport->port);
	if (umad_get_port(device, (int)transport->port, &port) < 0) {
		if (device)
			return FAIL(cause, -ENOENT,
				    "%s has no such InfiniBand port, or is no device", device);
		return FAIL(
			cause, -ENOENT,
			"this host has no InfiniBand port, and only InfiniBand has a fabric to sweep");
	}
	if (transport->reach != REACH_OWN_PORT)
		error = check_reach(&port, cause);
	if (!error) {
		snprintf(transport->device, sizeof(transport->device), "%s", port.ca_name);
		transport->port = port.portnum;
		transport->lid = port.base_lid;
		places[GSI] = places[SMI] = place_of(&port);
		if (port.port_guid && !is_ethernet(&port))
			find_other_half(&port, places);
	}
	umad_release_port(&port);
	return error;
}

/* The kernel would drop the agents by itself, but ibsim keeps them, and has room for only 32. */
static void close_port(struct transport *transport)
{
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (transport->agents[i] >= 0)
			umad_unregister(transport->fds[classes[i].interface], transport->agents[i]);
	if (transport->fds[SMI] >= 0 && transport->fds[SMI] != transport->fds[GSI])
		umad_close_port(transport->fds[SMI]);
	if (transport->fds[GSI] >= 0)
		umad_close_port(transport->fds[GSI]);
}

static int open_interface(struct transport *transport, const struct place places[2],
			  enum interface interface, char *cause)
{
	const struct place *place = &places[interface];
	int *fd = &transport->fds[interface];

	errno = 0;
	if (interface == SMI && !strcmp(place->device, places[GSI].device))
		*fd = transport->fds[GSI];
	else if (has_umad()) /* Without it, libibumad would print a warning. */
		*fd = umad_open_port(place->device, place->port);
	if (*fd < 0)
		return FAIL(
			cause, errno == EACCES ? -EACCES : -EOPNOTSUPP,
			"cannot open the umad device of %s/%d; that needs the module ib_umad, and root or access to /dev/infiniband/umad*",
			place->device, place->port);
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (classes[i].interface != interface)
			continue;
		transport->agents[i] = umad_register(*fd, classes[i].class, 1, 0, NULL);
		if (transport->agents[i] < 0)
			return FAIL(
				cause, -EOPNOTSUPP,
				"%s/%d may not send %s management packets. A virtual function often may not, and a multi-plane port needs its SMI device: see 'rdma dev add'",
				place->device, place->port,
				interface == SMI ? "subnet" : "performance");
	}
	return 0;
}

static int open_port(struct transport *transport, char *cause)
{
	struct place places[2];
	int error = choose_port(transport, places, cause);

	if (error)
		return error;
	transport->fds[GSI] = transport->fds[SMI] = NONE;
	FOR_EACH(agent, transport->agents, ARRAY_SIZE(classes))
		*agent = NONE;
	error = open_interface(transport, places, GSI, cause);
	if (!error && transport->reach == REACH_SUBNET)
		error = open_interface(transport, places, SMI, cause);
	else if (!error && transport->reach == REACH_REMOTE_PORT)
		open_interface(transport, places, SMI, cause);
	if (error)
		close_port(transport);
	return error;
}

static int send_datagram(struct transport *transport, const struct datagram *datagram)
{
	uint32_t class = get_field(datagram->mad, IB_MAD_MGMTCLASS_F);
	union packet packet = { .bytes = {} };
	size_t i = 0;
	int result;

	while (i < ARRAY_SIZE(classes) - 1 && classes[i].class != class)
		i++;
	if (transport->agents[i] < 0)
		return -EOPNOTSUPP;
	memcpy(umad_get_mad(&packet), datagram->mad, IB_MAD_SIZE);
	if (classes[i].interface == GSI)
		umad_set_addr(&packet, datagram->lid, 1, 0, IB_DEFAULT_QP1_QKEY);
	else
		umad_set_addr(&packet, datagram->lid, 0, 0, 0);
	result = umad_send(transport->fds[classes[i].interface], transport->agents[i], &packet,
			   IB_MAD_SIZE, (int)transport->timeout_ms, 0);
	return result < 0 ? result : 0;
}

static int receive_datagram(struct transport *transport, struct datagram *datagram,
			    uint64_t wait_ns)
{
	struct pollfd files[] = { { .fd = transport->fds[GSI], .events = POLLIN },
				  { .fd = transport->fds[SMI], .events = POLLIN } };
	nfds_t count = files[SMI].fd >= 0 && files[SMI].fd != files[GSI].fd ? 2 : 1;
	union packet packet = { .bytes = {} };
	int length = IB_MAD_SIZE, result;

	/* libibumad's own wait takes a signal for a broken device. */
	do
		result = poll(files, count, (int)((wait_ns + NS_PER_MS - 1) / NS_PER_MS));
	while (result < 0 && errno == EINTR);
	if (result <= 0)
		return result ? -errno : -ETIMEDOUT;
	result = umad_recv(files[files[SMI].revents ? SMI : GSI].fd, &packet, &length, 0);
	if (result < 0)
		return result;
	memcpy(datagram->mad, umad_get_mad(&packet), IB_MAD_SIZE);
	datagram->lid = be16toh(packet.header.addr.lid);
	datagram->is_returned = umad_status(&packet);
	return 0;
}

static uint64_t now_ns(struct transport *transport)
{
	return clock_ns(CLOCK_MONOTONIC);
}

const struct transport_ops umad_ops = {
	.open = open_port,
	.close = close_port,
	.send = send_datagram,
	.receive = receive_datagram,
	.now_ns = now_ns,
};
