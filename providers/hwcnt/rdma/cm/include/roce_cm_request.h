/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How a write() to an event channel travels to the run's server, and its response back. */
#ifndef ROCE_CM_REQUEST_H
#define ROCE_CM_REQUEST_H

#include <sys/stat.h>

#include <hwcnt/types.h>

/* A channel is the read end of a pipe, which has this mode and is known by its inode. */
#define CM_CHANNEL_MODE (S_IFIFO | S_ISVTX | 0600)
#define CM_MAX_MESSAGE 512

struct cm_request {
	u64 channel;
	/* What a command names by a descriptor or by a pointer. */
	u64 old_channel; /* of MIGRATE_ID */
	u8 option[4]; /* of SET_OPTION */

	u32 command;
	u32 room; /* for the response */
	u8 arguments[CM_MAX_MESSAGE]; /* zeros stand for what an older library leaves out */
};

struct cm_response {
	u64 address; /* in the program */
	u32 size;
	u8 bytes[CM_MAX_MESSAGE];
};

#endif
