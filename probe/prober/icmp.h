/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A router's answer to a trace, as a socket's error queue gives it. */
#ifndef HWCNT_PROBER_ICMP_H
#define HWCNT_PROBER_ICMP_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

struct icmp_answer {
	struct in6_addr router; /* IPv6, or mapped IPv4 */
	bool is_unreachable;
};

/* Reads the control data of @message. False for anything but "time exceeded" and "no route". */
bool icmp_read(struct msghdr *message, struct icmp_answer *answer);

#endif
