// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include <linux/errqueue.h>

#include "icmp.h"

/* A closed port is a host's answer, and a packet that is too big says nothing of the route. */
static bool read_ipv4(const struct sock_extended_err *error, const uint8_t *offender, size_t size,
		      struct icmp_answer *answer)
{
	struct sockaddr_in address;

	if (size < sizeof(address))
		return false;
	memcpy(&address, offender, sizeof(address));
	if (address.sin_family != AF_INET || !address.sin_addr.s_addr)
		return false;
	answer->router = (struct in6_addr){ .s6_addr = { [10] = 0xff, 0xff } };
	answer->router.s6_addr32[3] = address.sin_addr.s_addr;
	answer->is_unreachable = error->ee_type == ICMP_DEST_UNREACH;
	if (answer->is_unreachable)
		return error->ee_code != ICMP_PORT_UNREACH && error->ee_code != ICMP_PROT_UNREACH &&
		       error->ee_code != ICMP_FRAG_NEEDED;
	return error->ee_type == ICMP_TIME_EXCEEDED && error->ee_code == ICMP_EXC_TTL;
}

static bool read_ipv6(const struct sock_extended_err *error, const uint8_t *offender, size_t size,
		      struct icmp_answer *answer)
{
	struct sockaddr_in6 address;

	if (size < sizeof(address))
		return false;
	memcpy(&address, offender, sizeof(address));
	if (address.sin6_family != AF_INET6 || IN6_IS_ADDR_UNSPECIFIED(&address.sin6_addr))
		return false;
	answer->router = address.sin6_addr;
	answer->is_unreachable = error->ee_type == ICMP6_DST_UNREACH;
	if (answer->is_unreachable)
		return error->ee_code != ICMP6_DST_UNREACH_NOPORT;
	return error->ee_type == ICMP6_TIME_EXCEEDED && error->ee_code == ICMP6_TIME_EXCEED_TRANSIT;
}

static bool read_error(const uint8_t *data, size_t size, struct icmp_answer *answer)
{
	struct sock_extended_err error;

	if (size < sizeof(error))
		return false;
	memcpy(&error, data, sizeof(error));
	if (error.ee_origin == SO_EE_ORIGIN_ICMP)
		return read_ipv4(&error, data + sizeof(error), size - sizeof(error), answer);
	if (error.ee_origin == SO_EE_ORIGIN_ICMP6)
		return read_ipv6(&error, data + sizeof(error), size - sizeof(error), answer);
	return false;
}

/* The socket asks for no other control message. */
bool icmp_read(struct msghdr *message, struct icmp_answer *answer)
{
	struct cmsghdr *header = CMSG_FIRSTHDR(message);

	if (!header || header->cmsg_len < CMSG_LEN(0) || header->cmsg_len > message->msg_controllen)
		return false;
	if ((header->cmsg_level == SOL_IP && header->cmsg_type == IP_RECVERR) ||
	    (header->cmsg_level == SOL_IPV6 && header->cmsg_type == IPV6_RECVERR))
		return read_error(CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0), answer);
	return false;
}
