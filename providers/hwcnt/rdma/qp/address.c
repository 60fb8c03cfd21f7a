// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From the address vector of a QP or of an address handle to a path. */
#include "state.h"

/* The first RoCE v2 GID, if there is one. */
#define DEFAULT_GID 1

/* A program for InfiniBand names a LID alone. All of a run has one LID, so that is this port. */
static void name_own_port(const struct run *run, struct roce_address *address)
{
	if (!run_get_gid(run, DEFAULT_GID, &address->source))
		run_get_gid(run, 0, &address->source);
	address->destination = address->source;
}

int resolve_address(const struct ibv_ah_attr *attr, u32 source_qp, u32 dest_qp,
		    struct roce_path *path)
{
	const struct run *run = run_get();
	struct roce_address address = {};

	if (!run)
		return EOPNOTSUPP;
	if (attr->port_num != HWCNT_PORT)
		return EINVAL;
	if (!attr->is_global) {
		name_own_port(run, &address);
		return roce_path_init(path, run, &address, source_qp, dest_qp);
	}
	if (!run_get_gid(run, attr->grh.sgid_index, &address.source))
		return ENODATA;
	memcpy(&address.destination, &attr->grh.dgid, sizeof(address.destination));
	if (!address.destination.words[0] && !address.destination.words[1])
		return EINVAL;
	address.flow_label = attr->grh.flow_label;
	address.traffic_class = attr->grh.traffic_class;
	address.hop_limit = attr->grh.hop_limit;
	return roce_path_init(path, run, &address, source_qp, dest_qp);
}

int roce_check_address(const struct ibv_ah_attr *attr)
{
	struct roce_path unused;

	return attr->is_global ? resolve_address(attr, 0, 0, &unused) : EINVAL;
}
