/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes the Gets that a sweep sends, and reads the replies, which come from strangers. */
#ifndef HWCNT_FABRIC_DATAGRAM_H
#define HWCNT_FABRIC_DATAGRAM_H

#include "base/util.h"

#define MAD_SIZE 256
#define MAD_DATA 64
#define MAX_HOPS 63
#define ALL_PORTS 0xff
#define PERMISSIVE_LID 0xffff

enum mad_class {
	CLASS_SUBNET = 0x01,
	CLASS_PERFORMANCE = 0x04,
	CLASS_DIRECTED = 0x81,
};

enum performance_attribute {
	PM_CLASS_PORT_INFO = 0x01,
	PM_COUNTERS = 0x12,
	PM_DISCARD_DETAILS = 0x16,
	PM_COUNTERS_EXTENDED = 0x1d,
	PM_EXTENDED_SPEEDS = 0x1f,
};

enum subnet_attribute {
	SM_NODE_INFO = 0x11,
	SM_PORT_INFO = 0x15,
	SM_PORT_INFO_EXTENDED = 0x33,
};

struct datagram {
	uint8_t mad[MAD_SIZE];
	uint16_t lid; /* where it goes to, or came from */
	bool is_returned; /* a request that could not be delivered, or was not answered */
};

struct query {
	enum mad_class class;
	uint16_t attribute;
	uint16_t lid;
	uint8_t port;
	uint32_t id;
};

/* The ports by which to leave each node on the way. */
struct route {
	uint8_t hops;
	uint8_t ports[MAX_HOPS];
};

enum reply {
	REPLY_FOREIGN,
	REPLY_LOST,
	REPLY_REFUSED,
	REPLY_GOOD,
};

/* Of PortInfo. The M_Key that it may show is never taken out. */
struct link_info {
	const char *state;
	bool is_up;
	uint16_t lid;
	uint32_t lanes; /* these two are 0 for a code that is not known */
	uint64_t rate_bps;
};

/* @offset and @bits count from the first byte's highest bit. Up to 8 bits, or whole bytes. */
uint64_t get_bits(const uint8_t *data, unsigned int offset, unsigned int bits);

void datagram_encode(struct datagram *datagram, const struct query *query, uint64_t mkey,
		     const struct route *route);
uint32_t datagram_id(const struct datagram *datagram);
enum reply datagram_match(const struct datagram *datagram, const struct query *query);

/* Each takes the attribute's data. */
struct link_info parse_port_info(const uint8_t *data);
uint64_t parse_node_guid(const uint8_t *data);
uint8_t parse_arrival_port(const uint8_t *data);
bool parse_uses_rs_fec(const uint8_t *data);

#endif
