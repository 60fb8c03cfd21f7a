// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include <hwcnt_headers.h>
#include <hwcnt_opcode.h>

#include "trace_socket.h"

/* After the C library's headers, so that it leaves out what they define. */
#include <linux/in6.h>

/* Older kernels' headers leave these out too, though the C library lacks them. */
#ifndef IPV6_FLOWLABEL_MGR
#define IPV6_FLOWLABEL_MGR 32
#define IPV6_FLOWINFO_SEND 33
#endif

#define ROCE_PORT 4791
#define DEFAULT_PKEY 0xffff
#define NONCE_SIZE 8
#define ICRC_SIZE 4

union address {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

static bool is_ipv4(const struct trace_path *path)
{
	return IN6_IS_ADDR_V4MAPPED(&path->from);
}

static union address address_of(const struct in6_addr *gid, uint16_t port, uint32_t flow_label)
{
	union address address = { .ipv6 = {} };

	if (IN6_IS_ADDR_V4MAPPED(gid))
		address.ipv4 = (struct sockaddr_in){ .sin_family = AF_INET,
						     .sin_port = htons(port),
						     .sin_addr.s_addr = gid->s6_addr32[3] };
	else
		address.ipv6 = (struct sockaddr_in6){ .sin6_family = AF_INET6,
						      .sin6_port = htons(port),
						      .sin6_flowinfo = htonl(flow_label),
						      .sin6_addr = *gid };
	return address;
}

static bool set_option(int fd, int level, int name, int value)
{
	return !setsockopt(fd, level, name, &value, sizeof(value));
}

/* Binding to an interface also selects its VRF, but needs privilege before Linux 5.7. */
static bool leave_by_interface(int fd, const struct trace_path *path)
{
	int network_index = (int)htonl(path->ifindex);

	if (set_option(fd, SOL_SOCKET, SO_BINDTOIFINDEX, (int)path->ifindex))
		return true;
	if (is_ipv4(path))
		return set_option(fd, SOL_IP, IP_UNICAST_IF, network_index);
	return set_option(fd, SOL_IPV6, IPV6_UNICAST_IF, network_index);
}

static bool set_options(int fd, const struct trace_path *path)
{
	/* The flows to several peers share a source port. */
	if (!set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) || !leave_by_interface(fd, path))
		return false;
	if (is_ipv4(path))
		return set_option(fd, SOL_IP, IP_RECVERR, 1);
	return set_option(fd, SOL_IPV6, IPV6_RECVERR, 1) &&
	       set_option(fd, SOL_IPV6, IPV6_AUTOFLOWLABEL, 0) &&
	       set_option(fd, SOL_IPV6, IPV6_FLOWINFO_SEND, 1);
}

static bool lease_flow_label(int fd, const struct trace_path *path)
{
	struct in6_flowlabel_req request = {
		.flr_dst = path->to,
		.flr_label = htonl(path->flow_label),
		.flr_action = IPV6_FL_A_GET,
		.flr_share = IPV6_FL_S_ANY,
		.flr_flags = IPV6_FL_F_CREATE,
	};

	return !setsockopt(fd, SOL_IPV6, IPV6_FLOWLABEL_MGR, &request, sizeof(request));
}

static bool connect_to_peer(int fd, const struct trace_path *path)
{
	union address to = address_of(&path->to, ROCE_PORT, path->flow_label);

	if (!connect(fd, &to.any, sizeof(to)))
		return true;
	/* The kernel demands a lease once any program holds an exclusive one. */
	return errno == EINVAL && !is_ipv4(path) && lease_flow_label(fd, path) &&
	       !connect(fd, &to.any, sizeof(to));
}

int trace_socket_open(const struct trace_path *path)
{
	union address from = address_of(&path->from, path->source_port, 0);
	int fd = socket(from.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int error;

	if (fd < 0)
		return -errno;
	if (set_options(fd, path) && !bind(fd, &from.any, sizeof(from)) &&
	    connect_to_peer(fd, path))
		return fd;
	error = errno;
	close(fd);
	return -error;
}

bool trace_make_payload(const struct trace_path *path, uint8_t payload[TRACE_SIZE])
{
	const struct hwcnt_headers headers = {
		.opcode = hwcnt_opcode_find(HWCNT_ROCE_UD, HWCNT_OPERATION_SEND, HWCNT_PLACE_ONLY,
					    false, HWCNT_EXTENSIONS),
		.pkey = DEFAULT_PKEY,
		.dest_qp = path->dest_qp,
		.source_qp = path->source_qp,
	};

	memset(payload, 0, TRACE_SIZE);
	return getrandom(payload + hwcnt_headers_write(&headers, payload), NONCE_SIZE, 0) > 0;
}

bool quote_identifies(const struct quote *quote)
{
	return quote->size >= TRACE_SIZE - ICRC_SIZE;
}

bool trace_socket_send(int fd, const struct trace_path *path, uint8_t ttl, uint8_t traffic_class,
		       const uint8_t payload[TRACE_SIZE])
{
	union address to = address_of(&path->to, ROCE_PORT, path->flow_label);
	int level = is_ipv4(path) ? SOL_IP : SOL_IPV6;

	if (!set_option(fd, level, is_ipv4(path) ? IP_TTL : IPV6_UNICAST_HOPS, ttl) ||
	    !set_option(fd, level, is_ipv4(path) ? IP_TOS : IPV6_TCLASS, traffic_class))
		return false;
	/* With an address it is routed anew. The route of connect() may ignore IP_UNICAST_IF. */
	return sendto(fd, payload, TRACE_SIZE, 0, &to.any, sizeof(to)) == TRACE_SIZE;
}

bool trace_socket_receive(int fd, struct icmp_answer *answer, struct quote *quote)
{
	for (;;) {
		_Alignas(struct cmsghdr) uint8_t control[128];
		struct iovec part = { quote->bytes, sizeof(quote->bytes) };
		struct msghdr message = { .msg_iov = &part,
					  .msg_iovlen = 1,
					  .msg_control = control,
					  .msg_controllen = sizeof(control) };
		ssize_t size = recvmsg(fd, &message, MSG_ERRQUEUE);

		if (size < 0)
			return false;
		quote->size = size;
		if (icmp_read(&message, answer))
			return true;
	}
}
