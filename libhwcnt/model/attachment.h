/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_MODEL_ATTACHMENT_H
#define HWCNT_MODEL_ATTACHMENT_H

#include "speeds.h"

/* Where a port is in a fabric. */
struct attachment {
	uint64_t peer_guid; /* 0 if nothing has answered there */
	uint32_t peer_port;
	uint32_t lid;
	uint64_t capabilities; /* of its agent, or 0 until that has been asked */
	/* Release 0.2 saved none of these four. */
	enum speed speed;
	uint32_t supported; /* widths and speeds, or 0 if they are not known */
	uint32_t enabled;
	bool has_extended_info; /* it answers PortInfoExtended */
	bool is_origin; /* the sweep was sent from it */
};

#endif
