/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Records together with the buffer that they were read to, so that they outlast the next read. */
#ifndef CAPTURE_BATCH_H
#define CAPTURE_BATCH_H

#include "hwcnt_capture.h"

#define BATCH_RECORDS 2048

struct batch {
	u8 *buffer; /* from malloc(), or NULL */
	size_t size;
	u32 count;
	struct capture_record records[BATCH_RECORDS];
};

/* Replaces what @batch holds. It gets some records with CAPTURE_RECORD, and otherwise none. */
enum capture_status capture_next_batch(struct capture *capture, struct batch *batch);

#endif
