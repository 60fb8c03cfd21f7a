// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port spaces, which are the run's own and have nothing to do with those of sockets. */
#include "state.h"

/* Linux's default for ip_local_port_range. */
#define FIRST_EPHEMERAL 32768
#define EPHEMERAL_PORTS 28232

static struct cm_id **bucket_of(struct cm *cm, u16 port)
{
	return &cm->bound[port % PORT_BUCKETS];
}

static bool is_in_use(struct cm *cm, u16 space, u16 port)
{
	for (const struct cm_id *id = *bucket_of(cm, port); id; id = id->next_bound)
		if (id->space == space && id->local.port == port)
			return true;
	return false;
}

static int choose(struct cm_id *id)
{
	u32 start = cm_random(id->cm) % EPHEMERAL_PORTS;

	for (u32 i = 0; i < EPHEMERAL_PORTS; i++) {
		u16 port = FIRST_EPHEMERAL + (start + i) % EPHEMERAL_PORTS;

		if (!is_in_use(id->cm, id->space, port)) {
			id->local.port = port;
			return 0;
		}
	}
	return EADDRNOTAVAIL;
}

/* The errors are Linux's, also the odd one for a wildcard. */
static int check_conflicts(const struct cm_id *id, bool reuses_address)
{
	const struct cm_id *other = *bucket_of(id->cm, id->local.port);

	for (; other; other = other->next_bound) {
		if (other == id || other->space != id->space || other->local.port != id->local.port)
			continue;
		if (reuses_address && other->reuses_address)
			continue;
		if (id->is_family_only && other->is_family_only &&
		    id->local.family != other->local.family)
			continue;
		if (address_is_any(&id->local) || address_is_any(&other->local))
			return EADDRNOTAVAIL;
		if (address_equals(&id->local.ip, &other->local.ip))
			return EADDRINUSE;
	}
	return 0;
}

int port_take(struct cm_id *id)
{
	int error = id->local.port ? check_conflicts(id, id->reuses_address) : choose(id);

	if (error)
		return error;
	DL_APPEND2(*bucket_of(id->cm, id->local.port), id, prev_bound, next_bound);
	id->has_port = true;
	return 0;
}

void port_release(struct cm_id *id)
{
	if (id->has_port)
		DL_DELETE2(*bucket_of(id->cm, id->local.port), id, prev_bound, next_bound);
}

int port_make_exclusive(struct cm_id *id)
{
	int error = id->reuses_address ? check_conflicts(id, false) : 0;

	if (!error)
		id->reuses_address = false;
	return error;
}

static bool listens_on(const struct cm_id *id, const struct cm_address *address)
{
	if (address_is_any(&id->local))
		return !id->is_family_only || id->local.family == address->family;
	return id->local.family == address->family && address_equals(&id->local.ip, &address->ip);
}

struct cm_id *port_find_listener(struct cm *cm, u16 space, const struct cm_address *address,
				 bool *is_served)
{
	*is_served = false;
	for (struct cm_id *id = *bucket_of(cm, address->port); id; id = id->next_bound) {
		if (id->state != ID_LISTENING || id->space != space ||
		    id->local.port != address->port)
			continue;
		*is_served = true;
		if (listens_on(id, address))
			return id;
	}
	return NULL;
}
