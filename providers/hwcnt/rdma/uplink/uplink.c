// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The uplink's start, and the thread that receives. */
#include <stdlib.h>

#include "roce_uplink.h"
#include "state.h"

struct uplink {
	struct roce_port *port;
	struct sender sender;
	struct listener listener;
	struct claim claim;
};

static void *listen_forever(void *argument)
{
	struct uplink *uplink = argument;

	for (;;)
		listener_serve(&uplink->listener, uplink->port);
	return NULL;
}

/* Under the port's lock, so that no packet is taken before its answer can leave. */
static int start(struct uplink *uplink)
{
	int error;

	roce_port_lock(uplink->port);
	error = run_start_thread(listen_forever, uplink);
	if (!error)
		roce_port_set_uplink(uplink->port, &uplink->sender.uplink);
	roce_port_unlock(uplink->port);
	if (error)
		listener_close(&uplink->listener);
	return error;
}

int roce_uplink_open(struct roce_port *port, unsigned int interface)
{
	struct uplink *uplink = calloc(1, sizeof(*uplink));
	int error;

	if (!uplink)
		return ENOMEM;
	uplink->port = port;
	sender_init(&uplink->sender, interface);
	error = claim_interface(&uplink->claim, interface);
	if (!error)
		error = listener_open(&uplink->listener, interface);
	if (!error)
		error = start(uplink);
	if (error) {
		claim_release(&uplink->claim);
		free(uplink);
	}
	return error;
}
