/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Decompresses the bytes of one stream, to be the input of another. */
#ifndef CAPTURE_DECODER_H
#define CAPTURE_DECODER_H

#include "stream.h"

/*
 * Each makes @plain->input, which reads @packed. Where that fails, it has set @plain's status.
 * They return false if @packed is not of their kind, or with @plain failed.
 */
bool decode_gzip(struct byte_stream *packed, struct byte_stream *plain);
bool decode_with_libarchive(struct byte_stream *packed, struct byte_stream *plain);

#endif
