// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glob.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include <linux/rtnetlink.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "route.h"
#include "util/phrase.h"

struct answer {
	uint32_t ifindex;
	uint32_t hop_limit; /* 0 unless the route has its own */
};

static int put_address(struct nl_msg *message, int type, const struct in6_addr *address)
{
	if (IN6_IS_ADDR_V4MAPPED(address))
		return nla_put_u32(message, type, address->s6_addr32[3]);
	return nla_put(message, type, sizeof(*address), address);
}

static struct nl_msg *make_request(const struct in6_addr *from, const struct in6_addr *to,
				   uint32_t ifindex)
{
	struct nl_msg *message = nlmsg_alloc_simple(RTM_GETROUTE, 0);
	bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(to);
	struct rtmsg header = {
		.rtm_family = is_ipv4 ? AF_INET : AF_INET6,
		.rtm_dst_len = is_ipv4 ? 32 : 128,
		.rtm_src_len = is_ipv4 ? 32 : 128,
	};

	if (message && !nlmsg_append(message, &header, sizeof(header), NLMSG_ALIGNTO) &&
	    !put_address(message, RTA_SRC, from) && !put_address(message, RTA_DST, to) &&
	    !nla_put_u32(message, RTA_OIF, ifindex))
		return message;
	nlmsg_free(message);
	return NULL;
}

static int take_answer(struct nl_msg *message, void *context)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	const struct rtmsg *route = nlmsg_data(header);
	struct nlattr *oif = nlmsg_find_attr(header, sizeof(*route), RTA_OIF);
	struct nlattr *metrics = nlmsg_find_attr(header, sizeof(*route), RTA_METRICS);
	struct nlattr *limit = NULL;
	struct answer *answer = context;

	if (metrics)
		limit = nla_find(nla_data(metrics), nla_len(metrics), RTAX_HOPLIMIT);
	if (oif && route->rtm_type == RTN_UNICAST)
		answer->ifindex = nla_get_u32(oif);
	if (limit)
		answer->hop_limit = nla_get_u32(limit);
	return NL_STOP;
}

static struct answer ask_kernel(struct nl_msg *request)
{
	struct nl_sock *socket = nl_socket_alloc();
	struct answer answer = {};

	if (socket && request && !nl_connect(socket, NETLINK_ROUTE) &&
	    !nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take_answer, &answer) &&
	    nl_send_auto(socket, request) >= 0)
		nl_recvmsgs_default(socket);
	nl_socket_free(socket);
	return answer;
}

/* Empty if there is none. */
static struct phrase read_line(const char *path)
{
	FILE *file = fopen(path, "re");
	struct phrase line = {};

	if (!file)
		return line;
	if (!fgets(line.chars, sizeof(line.chars), file))
		line.chars[0] = '\0';
	fclose(file);
	return line;
}

static unsigned long read_number(const char *path)
{
	return strtoul(read_line(path).chars, NULL, 10);
}

static unsigned long default_ttl(const struct in6_addr *to, uint32_t ifindex)
{
	char name[IF_NAMESIZE];

	if (IN6_IS_ADDR_V4MAPPED(to))
		return read_number("/proc/sys/net/ipv4/ip_default_ttl");
	if (!if_indextoname(ifindex, name))
		return 0;
	return read_number(phrase_format("/proc/sys/net/ipv6/conf/%s/hop_limit", name).chars);
}

uint8_t route_ttl(const struct in6_addr *from, const struct in6_addr *to, uint32_t ifindex)
{
	struct nl_msg *request = make_request(from, to, ifindex);
	struct answer answer = ask_kernel(request);
	unsigned long ttl;

	nlmsg_free(request);
	if (!ifindex || answer.ifindex != ifindex)
		return 0;
	ttl = answer.hop_limit ? answer.hop_limit : default_ttl(to, ifindex);
	return ttl <= UINT8_MAX ? ttl : 0;
}

bool route_is_balanced(uint32_t ifindex)
{
	char name[IF_NAMESIZE];
	bool is_balanced;
	glob_t modes;

	if (!if_indextoname(ifindex, name) ||
	    glob(phrase_format("/sys/class/net/%s/{,lower_*/}bonding/mode", name).chars, GLOB_BRACE,
		 NULL, &modes))
		return false;
	is_balanced = strcmp(read_line(modes.gl_pathv[0]).chars, "active-backup 1\n") != 0;
	globfree(&modes);
	return is_balanced;
}
