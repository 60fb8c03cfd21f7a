/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a host answers to "hwcnt check --launch". */
#ifndef HWCNT_CHECK_ANSWER_H
#define HWCNT_CHECK_ANSWER_H

#include "request.h"

/* What a verdict from the answer's snapshots would miss. */
enum gap {
	GAP_NONE,
	GAP_NO_PAST,
	GAP_SHORT_PAST,
	GAP_BETWEEN,
	GAP_COUNT,
};

/*
 * One message: a byte with the gap, the snapshots, and with --since the host's verdict, each with a
 * NUL after it.
 */
void send_answer(struct reading *reading, const struct request *request);

#endif
