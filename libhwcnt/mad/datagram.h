/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes management datagrams, and matches the replies, which come from strangers. */
#ifndef HWCNT_MAD_DATAGRAM_H
#define HWCNT_MAD_DATAGRAM_H

#include <infiniband/mad.h>

#include "base/util.h"

#define MAD_DATA IB_PC_DATA_OFFS /* which is a subnet management packet's too */
#define MAX_HOPS (IB_SUBNET_PATH_HOPS_MAX - 1)
#define ALL_PORTS 0xff
#define PERMISSIVE_LID 0xffff

struct datagram {
	uint8_t mad[IB_MAD_SIZE];
	uint16_t lid; /* where it goes to, or came from */
	bool is_returned; /* a request that could not be delivered, or was not answered */
};

struct query {
	enum MAD_CLASSES class;
	uint16_t attribute;
	uint16_t lid;
	uint8_t port;
	uint32_t id; /* the low half of the transaction's; the kernel owns the rest */
};

/* The ports by which to leave each node on the way. */
struct route {
	uint8_t hops;
	uint8_t ports[MAX_HOPS];
};

enum reply {
	REPLY_FOREIGN,
	REPLY_LOST,
	REPLY_BUSY,
	REPLY_BAD_FIELD,
	REPLY_REFUSED,
	REPLY_OTHER_PORT,
	REPLY_GOOD,
};

/* Makes a Get. Only a directed one needs @route. */
void datagram_encode(struct datagram *datagram, const struct query *query, uint64_t mkey,
		     const struct route *route);
uint32_t datagram_id(const struct datagram *datagram);
enum reply datagram_match(const struct datagram *datagram, const struct query *query);

static inline bool is_worth_repeating(enum reply reply)
{
	return reply == REPLY_LOST || reply == REPLY_BUSY;
}

/* libibmad's own take no const. */
static inline uint32_t get_field(const uint8_t *data, enum MAD_FIELDS field)
{
	return mad_get_field((void *)data, 0, field);
}

static inline uint64_t get_field64(const uint8_t *data, enum MAD_FIELDS field)
{
	return mad_get_field64((void *)data, 0, field);
}

#endif
