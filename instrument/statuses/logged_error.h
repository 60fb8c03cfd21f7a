/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one message of a log tells. */
#ifndef HWCNT_STATUSES_LOGGED_ERROR_H
#define HWCNT_STATUSES_LOGGED_ERROR_H

#include "statuses.h"

#define LOG_FIELD_SIZE 72

enum log_writer {
	WRITER_OTHER,
	WRITER_NCCL, /* RCCL and the plug-ins too */
	WRITER_UCX,
};

/* The strings are printable ASCII, and "" where the log does not tell. */
struct logged_error {
	enum log_writer writer;
	const struct call_failure *call; /* NULL for a completion */
	uint32_t status;
	bool has_vendor_code;
	uint32_t vendor_code;
	enum vendor vendor;
	char host[LOG_FIELD_SIZE];
	char pid[LOG_FIELD_SIZE];
	char device[LOG_FIELD_SIZE];
	char gid[LOG_FIELD_SIZE];
	char qp[LOG_FIELD_SIZE];
	char operation[LOG_FIELD_SIZE];
	char peer[LOG_FIELD_SIZE]; /* NCCL gives the address of its socket, and UCX a GID or a LID
				    */
	char peer_gid[LOG_FIELD_SIZE]; /* only from NCCL */
	char peer_qp[LOG_FIELD_SIZE];
};

#endif
