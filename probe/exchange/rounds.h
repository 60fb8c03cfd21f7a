/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The two calls of struct probers, for one that is part of a struct cluster. */
#ifndef HWCNT_EXCHANGE_ROUNDS_H
#define HWCNT_EXCHANGE_ROUNDS_H

#include <probers.h>

int send_on_hosts(struct probers *probers, struct probe_burst *bursts, size_t count,
		  uint64_t duration_ns);
int trace_on_hosts(struct probers *probers, struct probe_trace *traces, size_t count,
		   uint64_t duration_ns);

#endif
