// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/socket.h>

#include "mad.h"

/* Base version 1, the CM's class in its version 2, and the method Send. */
#define CM_SEND 0x01070203

#define IP_VERSION 1
#define IP_PORT 2
#define IP_SOURCE 4
#define IP_DESTINATION 20
/* The two bytes that mark a mapped address are 0 in the header. */
#define IPV4_MARK 10

u64 mad_get(const u8 *mad, enum mad_field field)
{
	u32 first = field >> 8, end = first + (field & 0xff);
	u64 value = 0;

	for (u32 bit = first; bit < end; bit++)
		value = value << 1 | (mad[bit / 8] >> (7 - bit % 8) & 1);
	return value;
}

void mad_set(u8 *mad, enum mad_field field, u64 value)
{
	u32 first = field >> 8;

	for (u32 bit = first + (field & 0xff); bit-- > first; value >>= 1)
		mad[bit / 8] |= (value & 1) << (7 - bit % 8);
}

void mad_start(u8 *mad, enum mad_attribute attribute, u64 transaction)
{
	memset(mad, 0, CM_MAD_SIZE);
	mad_set(mad, MAD_VERSIONS_AND_METHOD, CM_SEND);
	mad_set(mad, MAD_TRANSACTION, transaction);
	mad_set(mad, MAD_ATTRIBUTE, attribute);
}

bool mad_is_for_cm(const u8 *mad)
{
	return mad_get(mad, MAD_VERSIONS_AND_METHOD) == CM_SEND;
}

bool mad_put_private(u8 *mad, enum mad_offset offset, const u8 *data, u8 size)
{
	if (offset + size > CM_MAD_SIZE)
		return false;
	if (size)
		memcpy(mad + offset, data, size);
	return true;
}

u8 mad_get_private(const u8 *mad, enum mad_offset offset, u8 *data)
{
	memcpy(data, mad + offset, CM_MAD_SIZE - offset);
	return CM_MAD_SIZE - offset;
}

static void put_ip(u8 *place, const struct cm_address *address)
{
	memcpy(place, &address->ip, sizeof(address->ip));
	if (address->family == AF_INET)
		memset(place + IPV4_MARK, 0, 2);
}

void mad_put_ip_header(u8 *header, const struct cm_address *source,
		       const struct cm_address *destination)
{
	header[IP_VERSION] = source->family == AF_INET ? 4 << 4 : 6 << 4;
	header[IP_PORT] = source->port >> 8;
	header[IP_PORT + 1] = source->port;
	put_ip(header + IP_SOURCE, source);
	put_ip(header + IP_DESTINATION, destination);
}

static void get_ip(const u8 *place, u8 version, struct cm_address *address)
{
	*address = (struct cm_address){ .family = version == 4 ? AF_INET : AF_INET6 };
	memcpy(&address->ip, place, sizeof(address->ip));
	if (version == 4) {
		memset(address->ip.bytes, 0, IPV4_MARK);
		memset(address->ip.bytes + IPV4_MARK, 0xff, 2);
	}
}

bool mad_get_ip_header(const u8 *header, struct cm_address *source, struct cm_address *destination)
{
	u8 version = header[IP_VERSION] >> 4;

	if (header[0] || (version != 4 && version != 6))
		return false;
	get_ip(header + IP_SOURCE, version, source);
	get_ip(header + IP_DESTINATION, version, destination);
	source->port = header[IP_PORT] << 8 | header[IP_PORT + 1];
	return true;
}
