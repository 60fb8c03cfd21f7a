// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Stands in for as much of librdmacm as a raw packet program needs to find its device by an
 * address. Where the kernel has no RDMA CM, the channels and ids are made here.
 */
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>
#include <utlist.h>

#include "embedded.h"
#include "hwcnt_interface.h"

#define REAL_CM(function) LOADER_FUNCTION(dlopen("librdmacm.so.1", RTLD_LAZY), function)

/*
 * The library's other calls write to the channel's file, which fails on a timer that is never set.
 * Before that they read past the public part of an id, and must find zeros.
 */
struct stand_in {
	union {
		struct rdma_event_channel channel;
		struct rdma_cm_id id;
		char reserved[2048];
	};
	struct rdma_event_channel private_channel; /* of an id that was given none */
	struct stand_in *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stand_in *stand_ins;
/* As the library's own, these are shared by all ids. They last as long as the process. */
static struct ibv_pd *_Atomic shared_pd;

static void lock_list(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_list(void)
{
	pthread_mutex_unlock(&lock);
}

/* What a child opens is a device of its own. */
static void start_child(void)
{
	shared_pd = NULL;
	unlock_list();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(lock_list, unlock_list, start_child);
}

static int fail(int error)
{
	errno = error;
	return -1;
}

static struct stand_in *create(bool needs_file)
{
	struct stand_in *created = calloc(1, sizeof(*created));

	if (!created)
		return NULL;
	created->private_channel.fd =
		needs_file ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;
	if (needs_file && created->private_channel.fd < 0) {
		free(created);
		return NULL;
	}
	lock_list();
	LL_PREPEND(stand_ins, created);
	unlock_list();
	return created;
}

static bool is_stand_in(const void *object)
{
	const struct stand_in *each;

	lock_list();
	for (each = stand_ins; each && each != object; each = each->next)
		continue;
	unlock_list();
	return each;
}

static void destroy(struct stand_in *stand_in)
{
	lock_list();
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds it
	LL_DELETE(stand_ins, stand_in);
	unlock_list();
	if (stand_in->private_channel.fd >= 0)
		close(stand_in->private_channel.fd);
	free(stand_in);
}

EXPORT struct rdma_event_channel *rdma_create_event_channel(void)
{
	struct rdma_event_channel *channel = REAL_CM(rdma_create_event_channel)();
	struct stand_in *created;

	if (channel || !embedded_interface())
		return channel;
	created = create(true);
	if (!created)
		return NULL;
	created->channel = created->private_channel;
	return &created->channel;
}

EXPORT void rdma_destroy_event_channel(struct rdma_event_channel *channel)
{
	if (is_stand_in(channel))
		destroy((struct stand_in *)channel);
	else
		REAL_CM(rdma_destroy_event_channel)(channel);
}

static bool has_kernel_cm(void)
{
	struct rdma_event_channel *channel = REAL_CM(rdma_create_event_channel)();

	if (channel)
		REAL_CM(rdma_destroy_event_channel)(channel);
	return channel;
}

EXPORT int rdma_create_id(struct rdma_event_channel *channel, struct rdma_cm_id **id, void *context,
			  enum rdma_port_space ps)
{
	struct stand_in *created;

	if (channel ? !is_stand_in(channel) : !embedded_interface() || has_kernel_cm())
		return REAL_CM(rdma_create_id)(channel, id, context, ps);
	created = create(!channel);
	if (!created)
		return -1;
	created->id.channel = channel ?: &created->private_channel;
	created->id.context = context;
	created->id.ps = ps;
	created->id.qp_type = ps == RDMA_PS_UDP || ps == RDMA_PS_IPOIB ? IBV_QPT_UD : IBV_QPT_RC;
	*id = &created->id;
	return 0;
}

EXPORT int rdma_destroy_id(struct rdma_cm_id *id)
{
	if (!is_stand_in(id))
		return REAL_CM(rdma_destroy_id)(id);
	destroy((struct stand_in *)id);
	return 0;
}

static struct ibv_pd *open_pd(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;
	struct ibv_pd *pd;

	errno = ENODEV;
	if (list && *list && embedded_is_ours(*list))
		context = LOADER_FUNCTION(loader_find_library(NULL), ibv_open_device)(*list);
	if (list)
		LOADER_FUNCTION(loader_find_library(NULL), ibv_free_device_list)(list);
	pd = context ? LOADER_FUNCTION(loader_find_library(NULL), ibv_alloc_pd)(context) : NULL;
	if (context && !pd)
		LOADER_FUNCTION(loader_find_library(NULL), ibv_close_device)(context);
	return pd;
}

static struct ibv_pd *get_shared_pd(void)
{
	struct ibv_pd *known = shared_pd, *opened;
	struct ibv_context *context;

	if (known)
		return known;
	opened = open_pd();
	if (!opened || atomic_compare_exchange_strong(&shared_pd, &known, opened))
		return opened;
	context = opened->context;
	LOADER_FUNCTION(loader_find_library(NULL), ibv_dealloc_pd)(opened);
	LOADER_FUNCTION(loader_find_library(NULL), ibv_close_device)(context);
	return known;
}

EXPORT int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	struct rdma_addr *route = &id->route.addr;
	unsigned int interface = embedded_interface();
	struct ibv_pd *pd;

	if (!interface || !interface_has_address(interface, addr))
		return is_stand_in(id) ? fail(ENODEV) : REAL_CM(rdma_bind_addr)(id, addr);
	if (id->verbs)
		return fail(EINVAL);
	pd = get_shared_pd();
	if (!pd)
		return -1;
	id->verbs = pd->context;
	id->pd = pd;
	id->port_num = HWCNT_PORT;
	memcpy(&route->src_storage, addr,
	       addr->sa_family == AF_INET ? sizeof(route->src_sin) : sizeof(route->src_sin6));
	if (ibv_query_gid(id->verbs, HWCNT_PORT, 0, &route->addr.ibaddr.sgid))
		return -1;
	return ibv_query_pkey(id->verbs, HWCNT_PORT, 0, &route->addr.ibaddr.pkey);
}

/* The kernel does not know that the id is bound, and would listen on every address and any port. */
EXPORT int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	if (id->verbs && embedded_is_ours(id->verbs->device))
		return fail(EOPNOTSUPP);
	return REAL_CM(rdma_listen)(id, backlog);
}
