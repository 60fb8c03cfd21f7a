/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A UDP socket whose datagrams routers hash as they do a flow's probes. */
#ifndef HWCNT_PROBER_TRACE_SOCKET_H
#define HWCNT_PROBER_TRACE_SOCKET_H

#include <stdint.h>

#include "icmp.h"

/* A BTH, a DETH, eight bytes of payload and an ICRC. */
#define TRACE_SIZE 32

/* What a router may hash. Addresses are GIDs. */
struct trace_path {
	struct in6_addr from;
	struct in6_addr to;
	uint32_t ifindex;
	uint32_t flow_label;
	uint32_t source_qp;
	uint32_t dest_qp;
	uint16_t source_port;
};

/* The part of a trace's payload that came back. A router need quote none of it. */
struct quote {
	uint8_t bytes[TRACE_SIZE];
	size_t size;
};

/* Returns a descriptor, or a negative errno. */
int trace_socket_open(const struct trace_path *path);
/* Makes a payload that no other trace has, and that nobody who has not seen it can guess. */
bool trace_make_payload(const struct trace_path *path, uint8_t payload[TRACE_SIZE]);
bool trace_socket_send(int fd, const struct trace_path *path, uint8_t ttl, uint8_t traffic_class,
		       const uint8_t payload[TRACE_SIZE]);
/* False once no answer waits. */
bool trace_socket_receive(int fd, struct icmp_answer *answer, struct quote *quote);
/* Whether a quote is long enough to tell which trace it is of. */
bool quote_identifies(const struct quote *quote);

#endif
