// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The server leaves the interface of --netdev alone until the run has a use for RoCE. */
#include <stdlib.h>

#include "hwcnt_environment.h"
#include "roce_port.h"
#include "roce_uplink.h"
#include "server.h"

static struct roce_port *port;
static bool is_open;

/* A process may end as soon as its last acknowledgement is in the server's ring. */
static void send_last_packets(void)
{
	roce_port_drain(port);
}

int uplink_open(void)
{
	int error;

	if (is_open || !run_get()->has_uplink)
		return 0;
	error = gsi_open(&port);
	if (!error)
		error = roce_uplink_open(port,
					 strtoul(getenv(HWCNT_ENV_INTERFACE) ?: "0", NULL, 10));
	if (error)
		return error;
	is_open = true;
	atexit(send_last_packets);
	return 0;
}

int uplink_take_request(const void *request, size_t size, struct run_answer *answer)
{
	return uplink_open();
}
