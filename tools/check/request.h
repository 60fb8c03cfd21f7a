/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The options of hwcnt check. */
#ifndef HWCNT_CHECK_REQUEST_H
#define HWCNT_CHECK_REQUEST_H

#include "saved.h"

#define DEFAULT_INTERVAL_NS NS_PER_SECOND

struct request {
	uint64_t interval_ns; /* or 0 */
	const char *since;
	const char *config;
	enum hwcnt_verdict fail_on; /* or HWCNT_VERDICT_OK */
	bool accepts;
	bool lists_kinds;
	struct saved_request saved;
	const char *launch;
	uint64_t timeout_ns; /* or 0 */
};

#endif
