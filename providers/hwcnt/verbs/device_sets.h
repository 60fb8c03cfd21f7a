/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The calls of hwcntdv.h that take a counter set, for the sets of a hwcnt device. Their public
 * forms are in instrument/counters, which has a second kind of set.
 */
#ifndef HWCNT_DEVICE_SETS_H
#define HWCNT_DEVICE_SETS_H

#include <infiniband/hwcntdv.h>

int hwcnt_attach_port_counter(struct ibv_counters *counters, uint8_t port, const char *name,
			      uint32_t index);
struct ibv_flow *hwcnt_create_count_rule(struct ibv_context *context,
					 const struct ibv_flow_attr *attr);
int hwcnt_read_sets(struct ibv_context *context, const struct hwcntdv_counters_read *reads,
		    size_t nreads, uint32_t flags);

/* The transport's start_traffic. It does nothing on another vendor's context. */
int hwcnt_start_traffic(struct ibv_context *ibv);

#endif
