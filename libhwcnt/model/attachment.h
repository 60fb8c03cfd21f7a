/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_MODEL_ATTACHMENT_H
#define HWCNT_MODEL_ATTACHMENT_H

#include <stdbool.h>
#include <stdint.h>

/* Where a port is in a fabric. */
struct attachment {
	uint64_t peer_guid; /* 0 if nothing has answered there */
	uint32_t peer_port;
	uint32_t lid;
	uint64_t capabilities; /* of its agent, or 0 until that has been asked */
	bool is_origin; /* the sweep was sent from it */
};

#endif
