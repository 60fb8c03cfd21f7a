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

#include "batch.h"
#include "decoder.h"
#include "erf.h"

#define NS_PER_SECOND 1000000000ull
#define PCAP_MICROSECONDS 0xa1b2c3d4
#define PCAP_NANOSECONDS 0xa1b23c4d
#define PCAP_PATCHED 0xa1b2cd34 /* its records have eight more bytes */
#define PCAP_FILE_HEADER 24
#define PCAP_RECORD_HEADER 16
#define PCAP_LINK_TYPE_BITS 0x03ffffff
#define PCAP_HAS_FCS 0x04000000
#define PCAP_FCS_SHIFT 28 /* of its length, in units of 16 bits */
#define LINKTYPE_RAW 101

#define BYTE_ORDER_MAGIC 0x1a2b3c4d
#define BLOCK_OVERHEAD 12
#define OPTION_PACKET_FLAGS 2
#define OPTION_RESOLUTION 9
#define OPTION_FCS_LENGTH 13
#define OPTION_TIME_OFFSET 14
#define RESOLUTION_IS_BINARY 0x80
#define FLAGS_FCS_LENGTH(flags) ((flags) >> 5 & 0xf)

#define LONGEST_RECORD (16 << 20)
#define LONGEST_PCAP_FRAME (1 << 20)
#define MOST_INTERFACES 65536
#define MOST_COMPRESSIONS 3 /* one inside another */
#define FARTHEST_CHECKSUM (64 << 20)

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
	u32 fcs_length;
	u64 ticks_per_second;
	u64 ns_per_tick; /* or 0 if that is not whole */
	u64 offset_ns;
};

struct capture {
	/* The input, and then what each decompresses to. */
	struct byte_stream streams[1 + MOST_COMPRESSIONS];
	struct byte_stream *stream; /* the last of them */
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
	capture->has_known_link_type |=
		in_file == DLT_ERF || capture_knows_link_type(capture->latest_link_type);
	return capture->latest_link_type;
}

static bool check_link_types(struct capture *capture)
{
	return capture->has_known_link_type || capture->latest_link_type < 0 ||
	       stream_fail(
		       capture->stream,
		       "link type '%s' is not Ethernet, Linux cooked, raw IP, InfiniBand or ERF",
		       pcap_datalink_val_to_description_or_dlt(capture->latest_link_type));
}

/* A frame that was cut has lost its FCS already, or a part of it. */
static void drop_fcs(struct capture_record *record, u32 fcs_length)
{
	/* These two state their own lengths. */
	if (!fcs_length || record->link_type == DLT_ERF || record->link_type == DLT_INFINIBAND)
		return;
	record->length -= MIN(record->length, fcs_length);
	record->captured = MIN(record->captured, record->length);
}

static bool next_in_pcap(struct capture *capture, struct capture_record *record)
{
	struct byte_stream *stream = capture->stream;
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
	drop_fcs(record, capture->only.fcs_length);
	return true;
}

static bool set_resolution(struct capture *capture, struct interface *interface, u8 resolution)
{
	u64 base = resolution & RESOLUTION_IS_BINARY ? 2 : 10, ticks = 1;

	for (int power = resolution & ~RESOLUTION_IS_BINARY; power; power--)
		if (__builtin_mul_overflow(ticks, base, &ticks))
			return stream_fail(capture->stream, "invalid time resolution %#x",
					   resolution);
	interface->ticks_per_second = ticks;
	interface->ns_per_tick = NS_PER_SECOND % ticks ? 0 : NS_PER_SECOND / ticks;
	return true;
}

struct option {
	u16 code;
	u16 length;
	const u8 *value;
};

/* Moves *@at past it. Returns false after the last, or with the stream failed. */
static bool next_option(struct capture *capture, const u8 *body, u32 size, u32 *at,
			struct option *option)
{
	if (*at + 4 > size || !get16(capture, body + *at))
		return false;
	*option = (struct option){ get16(capture, body + *at), get16(capture, body + *at + 2),
				   body + *at + 4 };
	*at += 4 + roundup(option->length, 4);
	return *at <= size || stream_fail(capture->stream, "an option is longer than its block");
}

/* The specification has bits in its text and bytes in its example, and writers follow either. */
static u32 fcs_length_of(u8 stated)
{
	return stated < 8 ? stated : stated / 8;
}

static bool add_interface(struct capture *capture, const u8 *body, u32 size)
{
	struct interface added = { .ns_per_tick = 1000 }, *all;
	struct option option;

	if (size < 8)
		return stream_fail(capture->stream, "an interface's block is too short");
	if (capture->interface_count == MOST_INTERFACES)
		return stream_fail(capture->stream, "more than %d interfaces", MOST_INTERFACES);
	added.link_type = note_link_type(capture, get16(capture, body));
	added.snap_length = get32(capture, body + 4) ?: UINT32_MAX;
	for (u32 at = 8; next_option(capture, body, size, &at, &option);) {
		if (option.code == OPTION_RESOLUTION && option.length &&
		    !set_resolution(capture, &added, *option.value))
			return false;
		if (option.code == OPTION_FCS_LENGTH && option.length)
			added.fcs_length = fcs_length_of(*option.value);
		if (option.code == OPTION_TIME_OFFSET && option.length == sizeof(u64))
			added.offset_ns = get64(capture, option.value) * NS_PER_SECOND;
	}
	if (capture->stream->status == CAPTURE_FAILED)
		return false;
	all = reallocarray(capture->interfaces, capture->interface_count + 1, sizeof(*all));
	if (!all)
		return stream_fail(capture->stream, "%m");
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
	struct option option;
	u32 fcs_length;

	if (size < header)
		return stream_fail(capture->stream, "a packet's block is too short");
	record->interface = 0;
	if (type == BLOCK_PACKET)
		record->interface = get32(capture, body);
	else if (type == BLOCK_OLD_PACKET)
		record->interface = get16(capture, body);
	if (record->interface >= capture->interface_count)
		return stream_fail(capture->stream,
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
	if (record->captured > size - header)
		return stream_fail(capture->stream, "a packet is longer than its block");

	fcs_length = interface->fcs_length;
	for (u32 at = header + roundup(record->captured, 4);
	     type != BLOCK_SIMPLE_PACKET && next_option(capture, body, size, &at, &option);)
		if (option.code == OPTION_PACKET_FLAGS && option.length == sizeof(u32))
			fcs_length = FLAGS_FCS_LENGTH(get32(capture, option.value)) ?: fcs_length;
	drop_fcs(record, fcs_length);
	return capture->stream->status != CAPTURE_FAILED;
}

/* Each section has its own byte order and interfaces. */
static bool start_section(struct capture *capture)
{
	const u8 *block = stream_peek(capture->stream, BLOCK_OVERHEAD + 4);

	if (!block)
		return false;
	capture->is_swapped ^= get32(capture, block + 8) != BYTE_ORDER_MAGIC;
	if (get32(capture, block + 8) != BYTE_ORDER_MAGIC)
		return stream_fail(capture->stream, "unknown file format in a section's header");
	capture->interface_count = 0;
	return get16(capture, block + 12) == 1 ||
	       stream_fail(capture->stream, "unknown pcapng version %u",
			   get16(capture, block + 12));
}

static bool next_in_pcapng(struct capture *capture, struct capture_record *record)
{
	struct byte_stream *stream = capture->stream;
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
	if (stream->status != CAPTURE_RECORD)
		check_link_types(capture);
	return false;
}

/* Damage to compressed data makes nonsense of the format before a checksum shows the cause. */
__attribute__((noinline)) static void look_for_damage(struct capture *capture)
{
	struct byte_stream *stream = capture->stream;
	char error[CAPTURE_ERROR_SIZE];

	if (stream == capture->streams || stream->input_has_ended)
		return;
	memcpy(error, stream->error, sizeof(error));
	stream->status = CAPTURE_RECORD;
	for (size_t skipped = 0; skipped < FARTHEST_CHECKSUM && stream_peek(stream, 1);) {
		skipped += stream->end - stream->start;
		stream->start = stream->end;
	}
	stream->start = stream->end;
	stream->input_has_ended = true;
	stream_fail(stream, "%s%s", error,
		    stream->status == CAPTURE_END ? "" : "; the compressed file may be damaged");
}

static bool next_record(struct capture *capture, struct capture_record *record)
{
	if (!(capture->is_pcapng ? next_in_pcapng(capture, record) : next_in_pcap(capture, record)))
		return false;
	if (record->link_type == DLT_ERF)
		erf_unwrap(record);
	return true;
}

/* Flattened, since calls would be a third of its work. */
__attribute__((flatten)) enum capture_status capture_next(struct capture *capture,
							  struct capture_record *record)
{
	if (capture->stream->status != CAPTURE_FAILED && next_record(capture, record))
		return CAPTURE_RECORD;
	if (capture->stream->status == CAPTURE_FAILED)
		look_for_damage(capture);
	return capture->stream->status;
}

enum capture_status capture_next_batch(struct capture *capture, struct batch *batch)
{
	enum capture_status status = capture_next(capture, batch->records);
	struct byte_stream *stream = capture->stream;

	batch->count = status == CAPTURE_RECORD;
	if (!batch->count)
		return status;
	stream->is_held = true;
	while (batch->count < BATCH_RECORDS && next_record(capture, &batch->records[batch->count]))
		batch->count++;
	stream->is_held = false;
	if (stream_exchange(stream, &batch->buffer, &batch->size))
		return CAPTURE_RECORD;
	batch->count = 0;
	return CAPTURE_FAILED;
}

/* Returns it, with the byte order set, or 0 if the bytes are no capture. */
static u32 find_magic(struct capture *capture)
{
	const u8 *bytes = stream_peek(capture->stream, sizeof(u32));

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

/* Returns false if the stream is not compressed, or with it failed. */
static bool decompress(struct capture *capture)
{
	struct byte_stream *packed = capture->stream, *plain = packed + 1;

	if (packed == &capture->streams[MOST_COMPRESSIONS])
		return false;
	if (decode_gzip(packed, plain) ||
	    (plain->status == CAPTURE_RECORD && decode_with_libarchive(packed, plain))) {
		capture->stream = plain;
		return true;
	}
	if (plain->status == CAPTURE_FAILED)
		stream_inherit(packed, plain);
	return false;
}

static bool read_file_header(struct capture *capture)
{
	u32 magic = find_magic(capture), link;
	bool is_short = capture->stream->status != CAPTURE_RECORD;
	struct byte_stream *stream;
	const u8 *header;

	while (!magic && !is_short && decompress(capture)) {
		magic = find_magic(capture);
		is_short = capture->stream->status != CAPTURE_RECORD;
	}
	stream = capture->stream;
	if (!magic && !is_short)
		return stream_fail(stream, "unknown file format: it is neither pcap nor pcapng");
	header = magic ? stream_peek(stream, PCAP_FILE_HEADER) : NULL;
	if (!header)
		return stream_fail(stream, stream->status == CAPTURE_END ?
						   "it is empty" :
						   "its header is truncated");
	capture->is_pcapng = magic == BLOCK_SECTION;
	if (capture->is_pcapng)
		return start_section(capture);

	if (get16(capture, header + 4) != 2)
		return stream_fail(stream, "unknown pcap version %u", get16(capture, header + 4));
	stream->start += PCAP_FILE_HEADER;
	capture->record_header = PCAP_RECORD_HEADER + (magic == PCAP_PATCHED ? 8 : 0);
	capture->only.ns_per_tick = magic == PCAP_NANOSECONDS ? 1 : 1000;
	link = get32(capture, header + 20);
	capture->only.link_type = note_link_type(capture, link & PCAP_LINK_TYPE_BITS);
	if (link & PCAP_HAS_FCS)
		capture->only.fcs_length = 2 * (link >> PCAP_FCS_SHIFT);
	return check_link_types(capture);
}

struct capture *capture_open_input(struct capture_input input, char error[CAPTURE_ERROR_SIZE])
{
	struct capture *capture = calloc(1, sizeof(*capture));

	if (!capture) {
		snprintf(error, CAPTURE_ERROR_SIZE, "%m");
		stream_close(&(struct byte_stream){ .input = input });
		return NULL;
	}
	capture->stream = capture->streams;
	capture->stream->input = input;
	capture->latest_link_type = -1;
	if (read_file_header(capture))
		return capture;
	look_for_damage(capture);
	memcpy(error, capture->stream->error, CAPTURE_ERROR_SIZE);
	capture_close(capture);
	return NULL;
}

u32 capture_interface_count(const struct capture *capture)
{
	return capture->interface_count;
}

const char *capture_error(const struct capture *capture)
{
	return capture->stream->error;
}

void capture_close(struct capture *capture)
{
	for (int i = MOST_COMPRESSIONS; i >= 0; i--)
		stream_close(&capture->streams[i]);
	free(capture->interfaces);
	free(capture);
}
