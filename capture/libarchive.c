// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * libarchive is loaded only for a file that needs it. It brings a dozen libraries with it, and the
 * embedded device lives in a process that may have its own versions of them.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <archive.h>

#include "decoder.h"

#define LIBARCHIVE "libarchive.so.13"
#define INPUT_FILTER (-1)

/* clang-format off */
#define ARCHIVE_CALLS(X) \
	X(read_new) X(read_support_filter_zstd) X(read_support_filter_xz) \
	X(read_support_filter_bzip2) X(read_support_filter_lz4) X(read_support_format_raw) \
	X(read_support_format_empty) X(read_open) X(read_next_header) X(read_data_block) \
	X(read_free) X(error_string) X(filter_count) X(filter_bytes)
/* clang-format on */
#define DECLARE(name) __typeof__(archive_##name) *(name);
#define LOAD(name) \
	is_whole = is_whole && (unpacker->name = dlsym(library, "archive_" #name)) != NULL;

struct unpacker {
	ARCHIVE_CALLS(DECLARE)
	struct archive *archive;
	struct byte_stream *packed, *plain;
	la_int64_t fed;
	const void *block;
	size_t block_size;
};

static la_ssize_t feed_archive(struct archive *archive, void *argument, const void **buffer)
{
	struct unpacker *unpacker = argument;
	struct byte_stream *packed = unpacker->packed;
	la_ssize_t size;

	*buffer = stream_peek(packed, 1);
	if (!*buffer)
		return packed->status == CAPTURE_FAILED ? -1 : 0;
	size = (la_ssize_t)(packed->end - packed->start);
	packed->start = packed->end;
	unpacker->fed += size;
	return size;
}

/* libarchive has one error number for all, so only its words tell a cut from damage. */
static void stop(struct unpacker *unpacker)
{
	const char *cause = unpacker->error_string(unpacker->archive) ?: "truncated";
	enum capture_status input = unpacker->packed->status;

	if (input == CAPTURE_FAILED)
		stream_inherit(unpacker->plain, unpacker->packed);
	else if (input != CAPTURE_RECORD &&
		 (strcasestr(cause, "truncated") || strcasestr(cause, "no progress")))
		unpacker->plain->status = CAPTURE_TRUNCATED;
	else
		stream_fail(unpacker->plain, "it is damaged: %s", cause);
}

/* libarchive ends in silence at a further part of bzip2 or lz4 whose header is damaged. */
static ssize_t end_input(struct unpacker *unpacker)
{
	if (unpacker->filter_bytes(unpacker->archive, INPUT_FILTER) < unpacker->fed ||
	    stream_peek(unpacker->packed, 1))
		stream_fail(unpacker->plain,
			    "it is damaged: other bytes follow the compressed ones");
	else if (unpacker->packed->status != CAPTURE_END)
		stream_inherit(unpacker->plain, unpacker->packed);
	else
		return 0;
	return -1;
}

static ssize_t read_unpacked(void *cookie, void *buffer, size_t size)
{
	struct unpacker *unpacker = cookie;
	la_int64_t offset;

	while (!unpacker->block_size) {
		int status = unpacker->read_data_block(unpacker->archive, &unpacker->block,
						       &unpacker->block_size, &offset);

		if (status == ARCHIVE_OK)
			continue;
		unpacker->block_size = 0;
		if (status == ARCHIVE_EOF)
			return end_input(unpacker);
		stop(unpacker);
		return -1;
	}
	size = MIN(size, unpacker->block_size);
	memcpy(buffer, unpacker->block, size);
	unpacker->block = (const u8 *)unpacker->block + size;
	unpacker->block_size -= size;
	return (ssize_t)size;
}

static void close_unpacker(void *cookie)
{
	struct unpacker *unpacker = cookie;

	if (unpacker->archive)
		unpacker->read_free(unpacker->archive);
	free(unpacker);
}

bool decode_with_libarchive(struct byte_stream *packed, struct byte_stream *plain)
{
	void *library = dlopen(LIBARCHIVE, RTLD_NOW | RTLD_LOCAL);
	struct unpacker *unpacker = calloc(1, sizeof(*unpacker));
	struct archive_entry *entry;
	struct archive *archive;
	bool is_whole = library;
	int status;

	if (!unpacker)
		return stream_fail(plain, "%m");
	unpacker->packed = packed;
	unpacker->plain = plain;
	plain->input = (struct capture_input){ .read = read_unpacked,
					       .close = close_unpacker,
					       .cookie = unpacker };
	ARCHIVE_CALLS(LOAD)
	if (!is_whole)
		return stream_fail(plain, "unknown file format; if it is compressed, install %s",
				   LIBARCHIVE);
	archive = unpacker->archive = unpacker->read_new();
	if (!archive)
		return stream_fail(plain, "%m");
	unpacker->read_support_filter_zstd(archive);
	unpacker->read_support_filter_xz(archive);
	unpacker->read_support_filter_bzip2(archive);
	unpacker->read_support_filter_lz4(archive);
	unpacker->read_support_format_raw(archive);
	unpacker->read_support_format_empty(archive);
	status = unpacker->read_open(archive, unpacker, NULL, feed_archive, NULL);
	if (status == ARCHIVE_OK)
		status = unpacker->read_next_header(archive, &entry);
	if (status == ARCHIVE_OK)
		return unpacker->filter_count(archive) > 1;
	if (status == ARCHIVE_EOF)
		return stream_fail(plain, "it is empty, or damaged");
	if (packed->status == CAPTURE_FAILED)
		stream_inherit(plain, packed);
	return stream_fail(plain, "cannot decompress: it is damaged or truncated (%s)",
			   unpacker->error_string(archive) ?: "no cause is given");
}
