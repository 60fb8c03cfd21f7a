/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A counter set of hwcntdv_create_counters(). The process keeps it, and no provider knows it. */
#ifndef HWCNT_COUNTERS_SET_H
#define HWCNT_COUNTERS_SET_H

#include "embedded_port.h"
#include "qp_points.h"

struct process_set {
	alignas(CACHE_LINE) struct ibv_counters ibv;
	struct qp_points qps;

	/* Apart, so that a slow read of a port holds up no other call. It is taken alone. */
	pthread_mutex_t port_lock;
	struct port_points ports;
	struct embedded_port embedded;
	atomic_bool has_ports;
	atomic_bool has_started_traffic;
	bool has_lost_ports; /* another thread was using them when this process was forked */

	struct process_set *prev, *next;
};

/* NULL if @counters is a provider's. */
static inline struct process_set *find_set(const struct ibv_counters *counters)
{
	return counters ? map_find(key_of(counters)) : NULL;
}

/* Of a context that is tracked. Returns NULL if memory runs out. */
struct process_set *set_create(struct ibv_context *context);
void set_destroy(struct process_set *set);

/* These return 0 or an errno. */
int set_attach_qp(struct process_set *set, struct ibv_qp *qp, const char *name, uint32_t index);
int set_attach_port(struct process_set *set, uint8_t port, const char *name, uint32_t index);
int set_read(struct process_set *set, uint64_t *values, uint32_t nvalues, uint32_t flags);

#endif
