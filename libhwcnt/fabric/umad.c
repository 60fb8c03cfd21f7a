// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The transport of a real port. libibmad's own prints and waits, so libibumad carries MADs. */
#include <infiniband/umad.h>
#include <poll.h>

#include "discovery.h"

#define QP1_QKEY 0x80010000
#define PORT_ACTIVE 4

static const enum mad_class classes[] = { CLASS_PERFORMANCE, CLASS_SUBNET, CLASS_DIRECTED };

union packet {
	ib_user_mad_t header;
	uint8_t bytes[sizeof(ib_user_mad_t) + MAD_SIZE];
};

static int choose_port(struct transport *transport, char *cause)
{
	const char *device = *transport->device ? transport->device : NULL;
	umad_port_t port;
	int error = 0;

	if (umad_get_port(device, (int)transport->port, &port) < 0)
		return device ?
			       FAIL(cause, -ENODEV,
				    "%s has no such InfiniBand port, or is no device", device) :
			       FAIL(cause, -ENODEV,
				    "this host has no InfiniBand port, and only InfiniBand has a fabric to sweep");
	if (!strcmp(port.link_layer, "Ethernet"))
		error = FAIL(
			cause, -EPROTONOSUPPORT,
			"%s/%d is an Ethernet port, and a sweep needs an InfiniBand one; for RoCE, read the hosts' and the switches' own counters",
			port.ca_name, port.portnum);
	else if (port.state != PORT_ACTIVE)
		error = FAIL(cause, -ENETDOWN,
			     "%s/%d is not active; it needs a link and a subnet manager",
			     port.ca_name, port.portnum);
	if (!error) {
		snprintf(transport->device, sizeof(transport->device), "%s", port.ca_name);
		transport->port = port.portnum;
	}
	umad_release_port(&port);
	return error;
}

/* The kernel would drop the agents by itself, but ibsim keeps them, and has room for only 32. */
static void release(struct transport *transport, size_t agents)
{
	while (agents--)
		umad_unregister(transport->fd, transport->agents[agents]);
	umad_close_port(transport->fd);
}

static void close_port(struct transport *transport)
{
	release(transport, ARRAY_SIZE(classes));
}

static int open_port(struct transport *transport, char *cause)
{
	int error = choose_port(transport, cause);

	if (error)
		return error;
	transport->fd = umad_open_port(transport->device, (int)transport->port);
	if (transport->fd < 0)
		return FAIL(
			cause, transport->fd,
			"cannot open the umad device of %s/%u; that needs the module ib_umad, and root or access to /dev/infiniband/umad*",
			transport->device, transport->port);
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		transport->agents[i] = umad_register(transport->fd, classes[i], 1, 0, NULL);
		if (transport->agents[i] >= 0)
			continue;
		release(transport, i);
		return FAIL(
			cause, transport->agents[i],
			"%s/%u may not send management packets; a virtual function often may not",
			transport->device, transport->port);
	}
	return 0;
}

/* libibnetdisc would print such faults, and not return them. */
static int discover(struct transport *transport, struct hwcnt_snapshot *topology, char *cause)
{
	int error = open_port(transport, cause);

	if (error)
		return error;
	close_port(transport);
	return discover_fabric(transport, topology, cause);
}

static int send_datagram(struct transport *transport, enum mad_class class,
			 const struct datagram *datagram)
{
	bool is_general = class == CLASS_PERFORMANCE;
	union packet packet = { .bytes = {} };
	size_t i = 0;
	int result;

	while (i < ARRAY_SIZE(classes) - 1 && classes[i] != class)
		i++;
	memcpy(umad_get_mad(&packet), datagram->mad, MAD_SIZE);
	umad_set_addr(&packet, datagram->lid, is_general, 0, is_general ? (int)QP1_QKEY : 0);
	result = umad_send(transport->fd, transport->agents[i], &packet, MAD_SIZE,
			   (int)transport->timeout_ms, 0);
	return result < 0 ? result : 0;
}

static int receive_datagram(struct transport *transport, struct datagram *datagram,
			    uint64_t wait_ns)
{
	union packet packet = { .bytes = {} };
	struct pollfd readable = { .fd = transport->fd, .events = POLLIN };
	int length = MAD_SIZE, result;

	/* libibumad's own wait takes a signal for a broken device. */
	do
		result = poll(&readable, 1, (int)((wait_ns + NS_PER_MS - 1) / NS_PER_MS));
	while (result < 0 && errno == EINTR);
	if (result <= 0)
		return result ? -errno : -ETIMEDOUT;
	result = umad_recv(transport->fd, &packet, &length, 0);
	if (result < 0)
		return result;
	memcpy(datagram->mad, umad_get_mad(&packet), MAD_SIZE);
	datagram->lid = be16toh(packet.header.addr.lid);
	datagram->is_returned = umad_status(&packet);
	return 0;
}

static uint64_t now_ns(struct transport *transport)
{
	return clock_ns(CLOCK_MONOTONIC);
}

const struct transport_ops umad_ops = {
	.discover = discover,
	.open = open_port,
	.close = close_port,
	.send = send_datagram,
	.receive = receive_datagram,
	.now_ns = now_ns,
};
