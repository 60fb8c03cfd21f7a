// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * check_no_connection ADDRESS: every step past rdma_bind_addr that would lead to a connection on a
 * hwcnt device fails. The address is a local one, and has a listener.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#include <infiniband/sa.h>

#include "cm_id.h"

#define TIMEOUT_SECONDS 60
#define RESOLVE_MS 10000

static void expect_event(struct rdma_cm_id *id, enum rdma_cm_event_type wanted)
{
	struct rdma_cm_event *event;

	if (rdma_get_cm_event(id->channel, &event))
		err(1, "cannot get an event");
	if (event->event != wanted)
		errx(1, "got %s with status %d, expected %s", rdma_event_str(event->event),
		     event->status, rdma_event_str(wanted));
	rdma_ack_cm_event(event);
}

static void expect_error(const char *call, int result, int wanted)
{
	if (!result)
		errx(1, "%s has succeeded", call);
	if (errno != wanted)
		err(1, "%s has failed for the wrong reason", call);
}

/* As librdmacm does when ibacm knows a path. It stands in for rdma_resolve_route. */
static void supply_path(struct rdma_cm_id *id)
{
	struct ibv_path_data data = {
		.flags = IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL,
		.path = { .pkey = htons(0xffff), .dlid = htons(1), .mtu = IBV_MTU_1024 },
	};

	if (ibv_query_gid(id->verbs, id->port_num, 0, &data.path.sgid))
		errx(1, "ibv_query_gid has failed");
	data.path.dgid = data.path.sgid;
	if (rdma_set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, &data, sizeof(data)))
		err(1, "cannot set a path");
	expect_event(id, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

static void try_to_connect(struct sockaddr *address, enum rdma_port_space space)
{
	struct rdma_cm_id *listener = create_id(space), *id = create_id(space);
	struct ibv_qp_init_attr qp = { .qp_type = id->qp_type, .cap = { 1, 1, 1, 1 } };
	struct rdma_conn_param parameters = { .qp_num = 2 };

	if (rdma_bind_addr(listener, address) || rdma_listen(listener, 1))
		err(1, "cannot listen");
	if (rdma_resolve_addr(id, address, rdma_get_local_addr(listener), RESOLVE_MS))
		err(1, "cannot resolve the address");
	expect_event(id, RDMA_CM_EVENT_ADDR_RESOLVED);

	if (space == RDMA_PS_UDP)
		expect_error("rdma_join_multicast",
			     rdma_join_multicast(id, parse_address("239.1.1.1"), NULL), ENOSYS);
	expect_error("rdma_resolve_route", rdma_resolve_route(id, RESOLVE_MS), ENOSYS);
	expect_error("rdma_create_qp", rdma_create_qp(id, NULL, &qp), EOPNOTSUPP);
	expect_error("rdma_connect", rdma_connect(id, &parameters), EINVAL);

	supply_path(id);
	expect_error("rdma_connect with a path", rdma_connect(id, &parameters), EINVAL);
	if (rdma_destroy_id(id) || rdma_destroy_id(listener))
		err(1, "cannot destroy an ID");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: %s ADDRESS", argv[0]);
	alarm(TIMEOUT_SECONDS);
	try_to_connect(parse_address(argv[1]), RDMA_PS_TCP);
	try_to_connect(parse_address(argv[1]), RDMA_PS_UDP);
	return 0;
}
