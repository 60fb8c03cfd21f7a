// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From IP addresses to the device, and to a path. */
#include "state.h"

#define HOP_LIMIT 64

/* A loopback address has no GID of its own on a device that has an interface. */
static int find_gid(const struct cm *cm, const struct cm_address *address, union hwcnt_address *gid)
{
	const struct run *run = cm->host->run;

	*gid = address->ip;
	if (!address_is_loopback(address))
		return cm->host->claim_address(gid);
	if (run_find_gid(run, gid) < 0 && !run_get_gid(run, 1, gid))
		run_get_gid(run, 0, gid);
	return 0;
}

int resolve_bind(struct cm_id *id, const struct cm_address *address)
{
	bool has_device = !address_is_any(address);
	union hwcnt_address gid = {};
	int error;

	if (id->state != ID_IDLE)
		return EINVAL;
	error = has_device ? find_gid(id->cm, address, &gid) : 0;
	if (error)
		return error;
	if (!id->has_set_family_only)
		id->is_family_only = address->family == AF_INET;
	id->local = *address;
	error = port_take(id);
	if (error) {
		id->local = (struct cm_address){};
		return error;
	}
	id->has_device = has_device;
	id->path.source = gid;
	id->state = ID_BOUND;
	return 0;
}

static int route_within_device(struct cm_id *id, const union hwcnt_address *gid)
{
	if (!id->has_device)
		id->local.ip = id->remote.ip;
	if (!id->has_device || address_is_loopback(&id->local))
		id->path.source = *gid;
	id->path.destination = address_is_loopback(&id->remote) ? id->path.source : *gid;
	return 0;
}

static int route_to_other_host(struct cm_id *id)
{
	const struct cm_host *host = id->cm->host;
	union hwcnt_address source;
	int error = host->find_source(&id->remote.ip, id->remote.scope, &source);

	if (error)
		return error;
	if (address_is_loopback(&id->local))
		return ENETUNREACH;
	if (!id->has_device) {
		error = host->claim_address(&source);
		if (error)
			return error;
		id->local.ip = id->path.source = source;
	}
	id->path.destination = id->remote.ip;
	return 0;
}

static int find_path(struct cm_id *id)
{
	union hwcnt_address gid;
	int error;

	/* As with a socket, the wildcard stands for this host. */
	if (address_is_any(&id->remote))
		id->remote.ip =
			id->has_device ? id->local.ip : address_loopback(id->remote.family).ip;
	if (id->has_device &&
	    run_address_is_ipv4(&id->local.ip) != run_address_is_ipv4(&id->remote.ip))
		return ENETUNREACH;
	error = find_gid(id->cm, &id->remote, &gid);
	if (error == EADDRNOTAVAIL)
		return route_to_other_host(id);
	return error ?: route_within_device(id, &gid);
}

int resolve_destination(struct cm_id *id, const struct cm_address *source,
			const struct cm_address *destination)
{
	const struct cm_address any = address_any(destination->family);
	int error = id->state == ID_IDLE ? resolve_bind(id, source->family ? source : &any) : 0;

	if (error)
		return error;
	if (id->state != ID_BOUND || id->local.family != destination->family)
		return EINVAL;
	id->remote = *destination;
	error = find_path(id);
	if (!error) {
		id->local.scope = id->local.scope ?: destination->scope;
		id->has_device = true;
		id->state = ID_ADDRESS_RESOLVED;
	}
	return event_post(id, error ? EVENT_ADDR_ERROR : EVENT_ADDR_RESOLVED, -error) ? 0 : ENOMEM;
}

int resolve_route(struct cm_id *id)
{
	if (id->state != ID_ADDRESS_RESOLVED)
		return EINVAL;
	/* As Linux's, the label depends on the ports, and so spreads connections over paths. */
	id->path.flow_label = (31u * id->local.port + id->remote.port) & 0xfffff;
	id->path.hop_limit = HOP_LIMIT;
	id->mtu = id->cm->host->path_mtu();
	id->state = ID_ROUTE_RESOLVED;
	return event_post(id, EVENT_ROUTE_RESOLVED, 0) ? 0 : ENOMEM;
}
