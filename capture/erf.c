// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <net/ethernet.h>
#include <string.h>
#include <sys/param.h>

#include "erf.h"

#define NS_PER_SECOND 1000000000ull
#define EXTENDED 0x80 /* in the type of a header that another follows */
#define EXTENSION_SIZE 8
#define ETHERNET_PADDING 2
#define PORT_BITS 3
#define PORT_SHIFT 16 /* above the number of any interface of pcapng */

enum erf_type {
	TYPE_ETHERNET = 2,
	TYPE_COLOR_ETHERNET = 11,
	TYPE_DSM_COLOR_ETHERNET = 16,
	TYPE_COLOR_HASH_ETHERNET = 20,
	TYPE_INFINIBAND = 21,
	TYPE_IPV4 = 22,
	TYPE_IPV6 = 23,
};

struct erf_header {
	u32 fraction; /* of a second. Only the time is little-endian */
	u32 seconds;
	u8 type;
	u8 flags;
	u16 record_length;
	u16 losses;
	u16 wire_length;
};

static int link_type_of(enum erf_type type)
{
	switch (type) {
	case TYPE_ETHERNET:
	case TYPE_COLOR_ETHERNET:
	case TYPE_DSM_COLOR_ETHERNET:
	case TYPE_COLOR_HASH_ETHERNET:
		return DLT_EN10MB;
	case TYPE_INFINIBAND:
		return DLT_INFINIBAND;
	case TYPE_IPV4:
	case TYPE_IPV6:
		return DLT_RAW;
	}
	return DLT_ERF;
}

/* A card keeps the FCS unless it is told not to, and the record does not say. IP's length does. */
static bool has_fcs(const struct capture_record *record)
{
	const struct hwcnt_frame frame = { .data = record->data,
					   .linear = record->captured,
					   .captured = record->captured,
					   .length = record->length };
	struct hwcnt_layout layout;

	if (record->length <= ETH_ZLEN)
		return false;
	hwcnt_fw_locate(&frame, &layout);
	return !layout.protocol || layout.end + ETHER_CRC_LEN <= record->length;
}

void erf_unwrap(struct capture_record *record)
{
	struct erf_header header;
	u32 size = sizeof(header);

	if (record->captured < size)
		return;
	memcpy(&header, record->data, size);
	if (header.seconds || header.fraction) {
		record->time_ns = header.seconds * NS_PER_SECOND +
				  ((header.fraction * NS_PER_SECOND + (1u << 31)) >> 32);
		record->is_untimed = false;
	}
	record->link_type = link_type_of(header.type & ~EXTENDED);
	if (record->link_type == DLT_ERF)
		return;

	for (u8 type = header.type; type & EXTENDED && size < record->captured;
	     size += EXTENSION_SIZE)
		type = record->data[size];
	if (record->link_type == DLT_EN10MB)
		size += ETHERNET_PADDING;
	size = MIN(size, record->captured);
	record->interface |= (header.flags & PORT_BITS) << PORT_SHIFT;
	record->data += size;
	record->length = ntohs(header.wire_length);
	record->captured = MIN(record->captured - size, record->length);
	if (record->link_type == DLT_EN10MB && has_fcs(record)) {
		record->length -= ETHER_CRC_LEN;
		record->captured = MIN(record->captured, record->length);
	}
}
