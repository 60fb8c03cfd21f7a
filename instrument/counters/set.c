// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

#include "set.h"
#include "verbs/device_sets.h"

/* As many as a set of a hwcnt device has. */
#define MAX_INDEXES 8191

/* Under tracking_lock(). */
static struct process_set *sets;

/* A thread that the child does not have may have been reading a set. */
static void free_locks_in_child(void)
{
	struct process_set *set;

	DL_FOREACH(sets, set) {
		if (pthread_mutex_trylock(&set->port_lock))
			set->has_lost_ports = true;
		pthread_mutex_init(&set->port_lock, NULL);
		pthread_mutex_init(&set->qps.lock, NULL);
	}
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, free_locks_in_child);
}

struct process_set *set_create(struct ibv_context *context)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	/* On cache lines of its own, since a read writes to the locks. */
	struct process_set *set = aligned_alloc(CACHE_LINE, sizeof(*set));

	if (!set)
		return NULL;
	*set = (struct process_set){
		.ibv.context = context,
		.qps.lock = PTHREAD_MUTEX_INITIALIZER,
		.port_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!map_add(key_of(&set->ibv), set)) {
		free(set);
		return NULL;
	}
	pthread_once(&once, watch_forks);
	tracking_lock();
	DL_APPEND(sets, set);
	tracking_unlock();
	return set;
}

void set_destroy(struct process_set *set)
{
	map_remove(key_of(&set->ibv));
	qp_points_free(&set->qps);
	if (!set->has_lost_ports) {
		port_points_free(&set->ports);
		embedded_port_free(&set->embedded);
	}
	tracking_lock();
	DL_DELETE(sets, set);
	tracking_unlock();
	free(set);
}

int set_attach_qp(struct process_set *set, struct ibv_qp *qp, const char *name, uint32_t index)
{
	if (!qp || qp->context != set->ibv.context || !name || index >= MAX_INDEXES)
		return EINVAL;
	return qp_points_attach(&set->qps, find_context(qp->context), qp, name, index);
}

/* Files are read under the lock, and a thread that was cancelled there would keep it. */
static int lock_ports(struct process_set *set)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&set->port_lock);
	return cancel_state;
}

static void unlock_ports(struct process_set *set, int cancel_state)
{
	pthread_mutex_unlock(&set->port_lock);
	pthread_setcancelstate(cancel_state, NULL);
}

int set_attach_port(struct process_set *set, uint8_t port, const char *name, uint32_t index)
{
	struct ibv_context *context = set->ibv.context;
	struct library library;
	int error = EOPNOTSUPP, cancel_state;

	if (!name || index >= MAX_INDEXES)
		return EINVAL;
	if (set->has_lost_ports)
		return EIO;
	if (!load_libhwcnt(&library))
		return ELIBACC;
	cancel_state = lock_ports(set);
	if (is_embedded(context))
		error = embedded_port_attach(&set->embedded, &library, context, port, name, index);
	if (error == EOPNOTSUPP)
		error = port_points_attach(&set->ports, &library, context->device->name, port, name,
					   index);
	if (!error)
		set->has_ports = true;
	unlock_ports(set, cancel_state);
	return error;
}

static int read_ports(struct process_set *set, uint64_t *values, uint32_t nvalues,
		      bool may_be_cached)
{
	int error, embedded_error, cancel_state;

	if (set->has_lost_ports)
		return EIO;
	/* Under "hwcnt run --pcap", the first read of any set plays the capture. */
	if (!set->has_started_traffic) {
		error = hwcnt_start_traffic(set->ibv.context);
		if (error)
			return error;
		may_be_cached = false;
		set->has_started_traffic = true;
	}
	cancel_state = lock_ports(set);
	error = port_points_read(&set->ports, values, nvalues, may_be_cached);
	embedded_error = port_points_read(&set->embedded.points, values, nvalues, may_be_cached);
	unlock_ports(set, cancel_state);
	return embedded_error ?: error;
}

int set_read(struct process_set *set, uint64_t *values, uint32_t nvalues, uint32_t flags)
{
	int qp_error, port_error = 0;

	if (flags & ~IBV_READ_COUNTERS_ATTR_PREFER_CACHED)
		return EINVAL;
	qp_error = qp_points_read(&set->qps, values, nvalues);
	if (set->has_ports)
		port_error = read_ports(set, values, nvalues, flags);
	return port_error ?: qp_error;
}
