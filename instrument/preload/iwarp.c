// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The addresses of an iWARP QP. The kernel connects it, so only librdmacm has them. */
#include <string.h>

#include <rdma/rdma_cma.h>

#include "hwcnt_loader.h"
#include "preload.h"

/* In the form of a RoCE v2 GID. */
static void copy_address(uint8_t gid[16], const struct sockaddr_storage *address)
{
	static const uint8_t ipv4_prefix[12] = { [10] = 0xff, [11] = 0xff };
	const struct sockaddr_in6 *ipv6 = (const void *)address;
	const struct sockaddr_in *ipv4 = (const void *)address;

	if (address->ss_family == AF_INET6) {
		memcpy(gid, &ipv6->sin6_addr, sizeof(ipv6->sin6_addr));
	} else if (address->ss_family == AF_INET) {
		memcpy(gid, ipv4_prefix, sizeof(ipv4_prefix));
		memcpy(gid + sizeof(ipv4_prefix), &ipv4->sin_addr, sizeof(ipv4->sin_addr));
	}
}

/* A program that makes its QP itself gives librdmacm only the number. */
static struct tracked_qp *find_numbered(const struct ibv_context *ibv, uint32_t number)
{
	const struct tracked_context *context = find_context(ibv);
	struct tracked_qp *qp;

	if (!context)
		return NULL;
	tracking_lock();
	qp = context->qps;
	while (qp && qp->number != number)
		qp = qp->next;
	tracking_unlock();
	return qp ? find_qp(qp->ibv) : NULL;
}

/* Comes before the call, after which another thread may destroy @id. */
static void note_addresses(const struct rdma_cm_id *id, const struct rdma_conn_param *parameters)
{
	struct tracked_qp *qp = NULL;

	if (!id->verbs || id->verbs->device->transport_type != IBV_TRANSPORT_IWARP)
		return;
	if (id->qp)
		qp = find_qp(id->qp);
	else if (parameters)
		qp = find_numbered(id->verbs, parameters->qp_num);
	if (!qp)
		return;
	qp->record->identity.port = id->port_num;
	copy_address(qp->record->identity.address, &id->route.addr.src_storage);
	copy_address(qp->record->identity.peer_address, &id->route.addr.dst_storage);
}

OPTIONAL_STAND_IN(int, rdma_connect, "RDMACM_1.0", struct rdma_cm_id *id,
		  struct rdma_conn_param *parameters)
{
	note_addresses(id, parameters);
	return LOADER_OPTIONAL(rdma_connect)(id, parameters);
}

OPTIONAL_STAND_IN(int, rdma_accept, "RDMACM_1.0", struct rdma_cm_id *id,
		  struct rdma_conn_param *parameters)
{
	note_addresses(id, parameters);
	return LOADER_OPTIONAL(rdma_accept)(id, parameters);
}
