// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libarchive would not do for gzip: it ignores the checksum. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ZLIB_CONST
#include <zlib.h>

#include "decoder.h"

#define WITH_GZIP_HEADER 16
/* How far damage near the end of a member can move the size that it expands to. */
#define SIZE_TOLERANCE 4096

struct gzip {
	struct byte_stream *packed, *plain;
	z_stream zlib;
	bool is_between_members;
	u32 last_word; /* the last four bytes that were taken */
};

/*
 * Damage to the mark that ends the data has zlib take the trailer for more data, and then wait for
 * the rest. A file that was cut short does not end with about its own size, as a trailer does.
 */
static bool ends_with_trailer(const struct gzip *gzip)
{
	u32 difference = gzip->last_word - (u32)gzip->zlib.total_out;

	return gzip->last_word && difference + SIZE_TOLERANCE <= 2 * SIZE_TOLERANCE;
}

static ssize_t end_input(struct gzip *gzip)
{
	if (gzip->packed->status != CAPTURE_END)
		stream_inherit(gzip->plain, gzip->packed);
	else if (gzip->is_between_members)
		return 0;
	else if (ends_with_trailer(gzip))
		stream_fail(gzip->plain, "it is damaged: gzip's data runs into its checksum");
	else
		gzip->plain->status = CAPTURE_TRUNCATED;
	return -1;
}

static ssize_t read_gzip(void *cookie, void *buffer, size_t size)
{
	struct gzip *gzip = cookie;
	struct byte_stream *packed = gzip->packed;
	z_stream *zlib = &gzip->zlib;

	zlib->next_out = buffer;
	zlib->avail_out = size;
	while (zlib->avail_out == size) {
		const u8 *bytes = stream_peek(packed, 1);
		size_t taken;
		int status;

		if (gzip->is_between_members && !bytes)
			return end_input(gzip);
		/* gzip itself allows padding with zeros. */
		if (gzip->is_between_members && !*bytes) {
			packed->start++;
			continue;
		}
		/* With no more input, zlib may still hold output. */
		zlib->next_in = bytes;
		zlib->avail_in = bytes ? packed->end - packed->start : 0;
		status = inflate(zlib, Z_NO_FLUSH);
		if (!bytes && status == Z_BUF_ERROR)
			return end_input(gzip);
		if (status != Z_OK && status != Z_STREAM_END) {
			stream_fail(gzip->plain, "%s: %s",
				    status == Z_MEM_ERROR ? "cannot decompress" : "it is damaged",
				    zlib->msg ?: zError(status));
			return -1;
		}
		taken = bytes ? zlib->next_in - bytes : 0;
		for (size_t i = taken - MIN(taken, sizeof(gzip->last_word)); i < taken; i++)
			gzip->last_word = gzip->last_word >> 8 | (u32)bytes[i] << 24;
		packed->start += taken;
		gzip->is_between_members = status == Z_STREAM_END;
		if (gzip->is_between_members)
			inflateReset(zlib);
	}
	return (ssize_t)(size - zlib->avail_out);
}

static void close_gzip(void *cookie)
{
	inflateEnd(&((struct gzip *)cookie)->zlib);
	free(cookie);
}

bool decode_gzip(struct byte_stream *packed, struct byte_stream *plain)
{
	const u8 *magic = stream_peek(packed, 2);
	struct gzip *gzip;

	if (!magic || memcmp(magic, "\x1f\x8b", 2) != 0)
		return false;
	gzip = calloc(1, sizeof(*gzip));
	if (!gzip || inflateInit2(&gzip->zlib, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK) {
		free(gzip);
		return stream_fail(plain, "cannot decompress: out of memory");
	}
	gzip->packed = packed;
	gzip->plain = plain;
	plain->input =
		(struct capture_input){ .read = read_gzip, .close = close_gzip, .cookie = gzip };
	return true;
}
