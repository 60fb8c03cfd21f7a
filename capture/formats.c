// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * pcap and pcapng. libpcap would not do: it refuses a file whose interfaces differ, does not tell
 * them apart, and copies each frame.
 */
#include <byteswap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <pcap/pcap.h>

#include "stream.h"

#define NS_PER_SECOND 1000000000ull
#define PCAP_MICROSECONDS 0xa1b2c3d4
#define PCAP_NANOSECONDS 0xa1b23c4d
#define PCAP_PATCHED 0xa1b2cd34 /* its records have eight more bytes */
#define PCAP_FILE_HEADER 24
#define PCAP_RECORD_HEADER 16
#define PCAP_LINK_TYPE_BITS 0x03ffffff
#define LINKTYPE_RAW 101

#define BYTE_ORDER_MAGIC 0x1a2b3c4d
#define BLOCK_OVERHEAD 12
#define OPTION_RESOLUTION 9
#define OPTION_TIME_OFFSET 14
#define RESOLUTION_IS_BINARY 0x80

#define LONGEST_RECORD (16 << 20)
#define LONGEST_PCAP_FRAME (1 << 20)
#define MOST_INTERFACES 65536

enum block_type {
	BLOCK_INTERFACE = 1,
	BLOCK_OLD_PACKET = 2,
	BLOCK_SIMPLE_PACKET = 3,
	BLOCK_PACKET = 6,
	BLOCK_SECTION = 0x0a0d0d0a,
};

struct interface {
	int link_type;
	u32 snap_length;
	u64 ticks_per_second;
	u64 ns_per_tick; /* or 0 if that is not whole */
	u64 offset_ns;
};

struct capture {
	struct stream stream;
	bool is_pcapng;
	bool is_swapped;
	u32 record_header;
	struct interface only; /* of pcap */

	struct interface *interfaces; /* of this section */
	u32 interface_count;
	bool has_known_link_type;
	int latest_link_type; /* or -1 */
	u64 latest_ns;
};

static u16 get16(const struct capture *capture, const u8 *bytes)
{
	u16 value;

	memcpy(&value, bytes, sizeof(value));
	return capture->is_swapped ? bswap_16(value) : value;
}

static u32 get32(const struct capture *capture, const u8 *bytes)
{
	u32 value;

	memcpy(&value, bytes, sizeof(value));
	return capture->is_swapped ? bswap_32(value) : value;
}

static u64 get64(const struct capture *capture, const u8 *bytes)
{
	u64 value;

	memcpy(&value, bytes, sizeof(value));
	return capture->is_swapped ? bswap_64(value) : value;
}

static int note_link_type(struct capture *capture, int in_file)
{
	capture->latest_link_type = in_file == LINKTYPE_RAW ? DLT_RAW : in_file;
	capture->has_known_link_type |= capture_knows_link_type(capture->latest_link_type);
	return capture->latest_link_type;
}

static bool check_link_types(struct capture *capture)
{
	return capture->has_known_link_type || capture->latest_link_type < 0 ||
	       stream_fail(
		       &capture->stream,
		       "link type '%s' is not Ethernet, Linux cooked, raw IP, InfiniBand or ERF",
		       pcap_datalink_val_to_description_or_dlt(capture->latest_link_type));
}

static bool next_in_pcap(struct capture *capture, struct capture_record *record)
{
	struct stream *stream = &capture->stream;
	const u8 *header = stream_peek(stream, capture->record_header);
	u32 captured;

	if (!header)
		return false;
	captured = get32(capture, header + 8);
	if (captured > LONGEST_PCAP_FRAME)
		return stream_fail(stream, "invalid packet capture length %u", captured);
	header = stream_peek(stream, capture->record_header + captured);
	if (!header)
		return false;
	stream->start += capture->record_header + captured;
	*record = (struct capture_record){
		.data = header + capture->record_header,
		.captured = captured,
		.length = get32(capture, header + 12),
		.time_ns = get32(capture, header) * NS_PER_SECOND +
			   get32(capture, header + 4) * capture->only.ns_per_tick,
		.link_type = capture->only.link_type,
	};
	return true;
}

static bool set_resolution(struct capture *capture, struct interface *interface, u8 resolution)
{
	u64 base = resolution & RESOLUTION_IS_BINARY ? 2 : 10, ticks = 1;

	for (int power = resolution & ~RESOLUTION_IS_BINARY; power; power--)
		if (__builtin_mul_overflow(ticks, base, &ticks))
			return stream_fail(&capture->stream, "invalid time resolution %#x",
					   resolution);
	interface->ticks_per_second = ticks;
	interface->ns_per_tick = NS_PER_SECOND % ticks ? 0 : NS_PER_SECOND / ticks;
	return true;
}

static bool add_interface(struct capture *capture, const u8 *body, u32 size)
{
	struct interface added = { .ns_per_tick = 1000 }, *all;

	if (size < 8)
		return stream_fail(&capture->stream, "an interface's block is too short");
	if (capture->interface_count == MOST_INTERFACES)
		return stream_fail(&capture->stream, "more than %d interfaces", MOST_INTERFACES);
	added.link_type = note_link_type(capture, get16(capture, body));
	added.snap_length = get32(capture, body + 4) ?: UINT32_MAX;
	for (u32 at = 8; at + 4 <= size && get16(capture, body + at);) {
		u32 code = get16(capture, body + at), length = get16(capture, body + at + 2);

		at += 4;
		if (at + length > size)
			return stream_fail(&capture->stream, "an option is longer than its block");
		if (code == OPTION_RESOLUTION && length &&
		    !set_resolution(capture, &added, body[at]))
			return false;
		if (code == OPTION_TIME_OFFSET && length == sizeof(u64))
			added.offset_ns = get64(capture, body + at) * NS_PER_SECOND;
		at += roundup(length, 4);
	}
	all = reallocarray(capture->interfaces, capture->interface_count + 1, sizeof(*all));
	if (!all)
		return stream_fail(&capture->stream, "%m");
	capture->interfaces = all;
	all[capture->interface_count++] = added;
	return true;
}

static u64 time_of(const struct interface *interface, u64 ticks)
{
	if (interface->ns_per_tick)
		return interface->offset_ns + ticks * interface->ns_per_tick;
	return interface->offset_ns + ticks / interface->ticks_per_second * NS_PER_SECOND +
	       (u64)((long double)(ticks % interface->ticks_per_second) * NS_PER_SECOND /
		     interface->ticks_per_second);
}

static bool read_packet(struct capture *capture, u32 type, const u8 *body, u32 size,
			struct capture_record *record)
{
	u32 header = type == BLOCK_SIMPLE_PACKET ? 4 : 20;
	const struct interface *interface;

	if (size < header)
		return stream_fail(&capture->stream, "a packet's block is too short");
	record->interface = type == BLOCK_PACKET     ? get32(capture, body) :
			    type == BLOCK_OLD_PACKET ? get16(capture, body) :
						       0;
	if (record->interface >= capture->interface_count)
		return stream_fail(&capture->stream,
				   "a packet is from interface %u, which is not described",
				   record->interface);
	interface = &capture->interfaces[record->interface];
	record->link_type = interface->link_type;
	record->data = body + header;
	record->length = get32(capture, body + header - 4);
	if (type == BLOCK_SIMPLE_PACKET) {
		record->captured = MIN(record->length, interface->snap_length);
	} else {
		record->captured = get32(capture, body + 12);
		capture->latest_ns = time_of(interface, (u64)get32(capture, body + 4) << 32 |
								get32(capture, body + 8));
	}
	record->is_untimed = type == BLOCK_SIMPLE_PACKET;
	record->time_ns = capture->latest_ns;
	return record->captured <= size - header ||
	       stream_fail(&capture->stream, "a packet is longer than its block");
}

/* Each section has its own byte order and interfaces. */
static bool start_section(struct capture *capture)
{
	const u8 *block = stream_peek(&capture->stream, BLOCK_OVERHEAD + 4);

	if (!block)
		return false;
	capture->is_swapped ^= get32(capture, block + 8) != BYTE_ORDER_MAGIC;
	if (get32(capture, block + 8) != BYTE_ORDER_MAGIC)
		return stream_fail(&capture->stream, "unknown file format in a section's header");
	capture->interface_count = 0;
	return get16(capture, block + 12) == 1 ||
	       stream_fail(&capture->stream, "unknown pcapng version %u",
			   get16(capture, block + 12));
}

static bool next_in_pcapng(struct capture *capture, struct capture_record *record)
{
	struct stream *stream = &capture->stream;
	const u8 *block;

	while ((block = stream_peek(stream, BLOCK_OVERHEAD))) {
		u32 type = get32(capture, block), size;

		if (type == BLOCK_SECTION && !start_section(capture))
			return false;
		size = get32(capture, stream->buffer + stream->start + 4);
		if (size < BLOCK_OVERHEAD || size % 4 || size > LONGEST_RECORD)
			return stream_fail(stream, "invalid block length %u", size);
		block = stream_peek(stream, size);
		if (!block)
			break;
		if (get32(capture, block + size - 4) != size)
			return stream_fail(stream, "the two lengths of a block differ");
		stream->start += size;
		size -= BLOCK_OVERHEAD;
		if (type == BLOCK_PACKET || type == BLOCK_OLD_PACKET || type == BLOCK_SIMPLE_PACKET)
			return read_packet(capture, type, block + 8, size, record);
		if (type == BLOCK_INTERFACE && !add_interface(capture, block + 8, size))
			return false;
	}
	check_link_types(capture);
	return false;
}

enum capture_status capture_next(struct capture *capture, struct capture_record *record)
{
	if (capture->is_pcapng ? next_in_pcapng(capture, record) : next_in_pcap(capture, record))
		return CAPTURE_RECORD;
	return capture->stream.status;
}

/* Returns it, with the byte order set, or 0 if the bytes are no capture. */
static u32 find_magic(struct capture *capture)
{
	const u8 *bytes = stream_peek(&capture->stream, sizeof(u32));

	for (int swapped = 0; bytes && swapped < 2; swapped++) {
		u32 magic;

		capture->is_swapped = swapped;
		magic = get32(capture, bytes);
		if (magic == PCAP_MICROSECONDS || magic == PCAP_NANOSECONDS ||
		    magic == PCAP_PATCHED || magic == BLOCK_SECTION)
			return magic;
	}
	return 0;
}

static bool read_file_header(struct capture *capture)
{
	struct stream *stream = &capture->stream;
	u32 magic = find_magic(capture);
	const u8 *header;

	if (!magic && stream->status == CAPTURE_RECORD && stream_unpack(stream))
		magic = find_magic(capture);
	if (!magic && stream->status == CAPTURE_RECORD)
		return stream_fail(stream, "unknown file format: it is neither pcap nor pcapng");
	header = magic ? stream_peek(stream, PCAP_FILE_HEADER) : NULL;
	if (!header)
		return stream_fail(stream, stream->end ? "its header is truncated" : "it is empty");
	capture->is_pcapng = magic == BLOCK_SECTION;
	if (capture->is_pcapng)
		return start_section(capture);

	if (get16(capture, header + 4) != 2)
		return stream_fail(stream, "unknown pcap version %u", get16(capture, header + 4));
	stream->start += PCAP_FILE_HEADER;
	capture->record_header = PCAP_RECORD_HEADER + (magic == PCAP_PATCHED ? 8 : 0);
	capture->only.ns_per_tick = magic == PCAP_NANOSECONDS ? 1 : 1000;
	capture->only.link_type =
		note_link_type(capture, get32(capture, header + 20) & PCAP_LINK_TYPE_BITS);
	return check_link_types(capture);
}

struct capture *capture_open_input(struct capture_input input, char error[CAPTURE_ERROR_SIZE])
{
	struct capture *capture = calloc(1, sizeof(*capture));

	if (!capture) {
		snprintf(error, CAPTURE_ERROR_SIZE, "%m");
		stream_close(&(struct stream){ .input = input });
		return NULL;
	}
	capture->stream.input = input;
	capture->latest_link_type = -1;
	if (read_file_header(capture))
		return capture;
	memcpy(error, capture->stream.error, CAPTURE_ERROR_SIZE);
	capture_close(capture);
	return NULL;
}

const char *capture_error(const struct capture *capture)
{
	return capture->stream.error;
}

void capture_close(struct capture *capture)
{
	stream_close(&capture->stream);
	free(capture->interfaces);
	free(capture);
}
