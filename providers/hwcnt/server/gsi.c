// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* QP 1. MADs arrive in the port's thread, and wait in a queue for the main thread. */
#include <errno.h>
#include <sys/eventfd.h>

#include <utlist.h>

#include "server.h"

#define UD_SEND_ONLY 0x64
#define GSI_QKEY 0x80010000
#define ECN_BITS 3
/* Some 20 MB. The sender of a MAD that is dropped tries again. */
#define MAX_QUEUED 65536

struct arrival {
	struct roce_address reply;
	u8 mad[CM_MAD_SIZE];
	struct arrival *prev, *next;
};

static struct roce_endpoint endpoint;
static struct watch bell = { .fd = -1 };

/* Under the port's lock. */
static mad_handler *handler;
static struct arrival *queue;
static u32 queued;
static u32 next_psn;

static void receive(struct roce_endpoint *unused, const struct roce_packet *packet)
{
	struct arrival *arrival;

	if (!handler || packet->headers.opcode != UD_SEND_ONLY ||
	    packet->headers.qkey != GSI_QKEY || packet->payload_size != CM_MAD_SIZE ||
	    queued == MAX_QUEUED)
		return;
	arrival = malloc(sizeof(*arrival));
	if (!arrival)
		return;
	arrival->reply = (struct roce_address){
		.source = packet->route.destination,
		.destination = packet->route.source,
		.flow_label = packet->route.flow_label,
		.traffic_class = packet->route.traffic_class & ~ECN_BITS,
	};
	memcpy(arrival->mad, packet->payload, CM_MAD_SIZE);
	DL_APPEND(queue, arrival);
	if (!queued++)
		eventfd_write(bell.fd, 1);
}

static void hand_over(struct watch *unused)
{
	struct arrival *all, *arrival, *next;
	eventfd_t rings;

	eventfd_read(bell.fd, &rings);
	roce_port_lock(endpoint.port);
	all = queue;
	queue = NULL;
	queued = 0;
	roce_port_unlock(endpoint.port);
	DL_FOREACH_SAFE(all, arrival, next) {
		handler(&arrival->reply, arrival->mad);
		free(arrival);
	}
}

/* No packet of this endpoint ever waits. */
static void transmit(struct roce_endpoint *unused)
{
}

int gsi_open(struct roce_port **port)
{
	static const struct roce_endpoint_ops ops = { .receive = receive, .transmit = transmit };
	struct roce_port *started;
	int error = roce_port_get(&started);

	if (port)
		*port = started;
	if (error || endpoint.port)
		return error;
	endpoint.ops = &ops;
	roce_port_lock(started);
	error = roce_endpoint_open(started, &endpoint, ROCE_GSI_QP);
	roce_port_unlock(started);
	if (error)
		endpoint.port = NULL;
	return error;
}

int gsi_serve(mad_handler *new_handler)
{
	int error = gsi_open(NULL);

	if (error || handler)
		return error;
	if (bell.fd < 0)
		bell.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	bell.ready = hand_over;
	error = bell.fd < 0 ? errno : loop_add(&bell);
	if (error)
		return error;
	roce_port_lock(endpoint.port);
	handler = new_handler;
	roce_port_unlock(endpoint.port);
	return 0;
}

void gsi_send(const struct roce_address *address, const u8 mad[CM_MAD_SIZE])
{
	struct roce_path path;
	struct roce_outgoing packet = {
		.path = &path,
		.headers = { .opcode = UD_SEND_ONLY,
			     .dest_qp = ROCE_GSI_QP,
			     .qkey = GSI_QKEY,
			     .source_qp = ROCE_GSI_QP },
		.payload_size = CM_MAD_SIZE,
		.never_waits = true,
	};
	u8 *payload;

	if (roce_path_init(&path, run_get(), address, ROCE_GSI_QP, ROCE_GSI_QP))
		return;
	roce_port_lock(endpoint.port);
	packet.headers.psn = next_psn++ & 0xffffff;
	payload = roce_begin_packet(&endpoint, &packet);
	if (payload) {
		memcpy(payload, mad, CM_MAD_SIZE);
		roce_end_packet(&endpoint, &packet);
	}
	roce_port_unlock(endpoint.port);
}
