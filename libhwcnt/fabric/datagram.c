// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "datagram.h"

#define METHOD_GET 0x01
#define METHOD_RESPONSE 0x81
#define STATUS_BUSY 0x0001
#define STATUS_RETURNING 0x8000

enum offset {
	AT_BASE_VERSION = 0,
	AT_CLASS = 1,
	AT_CLASS_VERSION = 2,
	AT_METHOD = 3,
	AT_STATUS = 4,
	AT_HOP_COUNT = 7,
	AT_ID = 12, /* the kernel owns the upper half of the transaction's */
	AT_ATTRIBUTE = 16,
	AT_MODIFIER = 20,
	AT_MKEY = 24,
	AT_ROUTE_LIDS = 32,
	AT_PORT_SELECT = MAD_DATA + 1,
	AT_FIRST_HOP = 129,
};

static uint64_t get(const uint8_t *data, unsigned int offset, unsigned int bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | data[offset++];
	return value;
}

static void put(uint8_t *data, unsigned int offset, unsigned int bytes, uint64_t value)
{
	for (; bytes--; value >>= 8)
		data[offset + bytes] = value;
}

uint64_t get_bits(const uint8_t *data, unsigned int offset, unsigned int bits)
{
	if (bits >= 8)
		return get(data, offset / 8, bits / 8);
	return data[offset / 8] >> (8 - offset % 8 - bits) & (BIT(bits) - 1);
}

void datagram_encode(struct datagram *datagram, const struct query *query, uint64_t mkey,
		     const struct route *route)
{
	uint8_t *mad = datagram->mad;

	*datagram = (struct datagram){ .lid = query->lid };
	mad[AT_BASE_VERSION] = 1;
	mad[AT_CLASS] = query->class;
	mad[AT_CLASS_VERSION] = 1;
	mad[AT_METHOD] = METHOD_GET;
	put(mad, AT_ID, 4, query->id);
	put(mad, AT_ATTRIBUTE, 2, query->attribute);
	if (query->class == CLASS_PERFORMANCE) {
		mad[AT_PORT_SELECT] = query->port;
		return;
	}
	put(mad, AT_MODIFIER, 4, query->port);
	put(mad, AT_MKEY, 8, mkey);
	if (query->class != CLASS_DIRECTED)
		return;
	datagram->lid = PERMISSIVE_LID;
	put(mad, AT_ROUTE_LIDS, 2, PERMISSIVE_LID);
	put(mad, AT_ROUTE_LIDS + 2, 2, PERMISSIVE_LID);
	mad[AT_HOP_COUNT] = route->hops;
	memcpy(mad + AT_FIRST_HOP, route->ports, route->hops);
}

uint32_t datagram_id(const struct datagram *datagram)
{
	return get(datagram->mad, AT_ID, 4);
}

static bool is_about_port(const uint8_t *mad, const struct query *query)
{
	if (query->class != CLASS_PERFORMANCE)
		return get(mad, AT_MODIFIER, 4) == query->port;
	return query->attribute == PM_CLASS_PORT_INFO || mad[AT_PORT_SELECT] == query->port;
}

enum reply datagram_match(const struct datagram *datagram, const struct query *query)
{
	const uint8_t *mad = datagram->mad;
	unsigned int status = get(mad, AT_STATUS, 2);

	if (datagram_id(datagram) != query->id || mad[AT_CLASS] != query->class ||
	    get(mad, AT_ATTRIBUTE, 2) != query->attribute)
		return REPLY_FOREIGN;
	if (datagram->is_returned)
		return REPLY_LOST;
	if (mad[AT_BASE_VERSION] != 1 || mad[AT_METHOD] != METHOD_RESPONSE)
		return REPLY_FOREIGN;
	if (query->class == CLASS_DIRECTED)
		status &= ~STATUS_RETURNING;
	else if (datagram->lid != query->lid)
		return REPLY_FOREIGN;
	if (status)
		return status == STATUS_BUSY ? REPLY_LOST : REPLY_REFUSED;
	return is_about_port(mad, query) ? REPLY_GOOD : REPLY_FOREIGN;
}

/* The round figures that the kernel gives for a host's port. */
static uint64_t lane_mbps(const uint8_t *data)
{
	static const uint32_t basic[16] = { [1] = 2500, [2] = 5000, [4] = 10000 };
	static const uint32_t extended[16] = {
		[1] = 14000, [2] = 25000, [4] = 50000, [8] = 100000
	};

	if (get_bits(data, 449, 2))
		return 200000;
	if (get_bits(data, 496, 4))
		return extended[get_bits(data, 496, 4)];
	return basic[get_bits(data, 280, 4)];
}

struct link_info parse_port_info(const uint8_t *data)
{
	static const char *const states[16] = { NULL, "DOWN", "INIT", "ARMED", "ACTIVE" };
	static const uint8_t widths[256] = { [1] = 1, [2] = 4, [4] = 8, [8] = 12, [16] = 2 };
	unsigned int state = get_bits(data, 260, 4);
	uint32_t lanes = widths[data[31]];

	return (struct link_info){
		.state = states[state] ?: "UNKNOWN",
		.is_up = state > 1,
		.lid = get(data, 16, 2),
		.lanes = lanes,
		.rate_bps = lanes * lane_mbps(data) * 1000000,
	};
}

uint64_t parse_node_guid(const uint8_t *data)
{
	return get(data, 12, 8);
}

uint8_t parse_arrival_port(const uint8_t *data)
{
	return data[36];
}

bool parse_uses_rs_fec(const uint8_t *data)
{
	unsigned int mode = get(data, 4, 2);

	return get(data, 0, 4) & 1 && (mode == 2 || mode == 3);
}
