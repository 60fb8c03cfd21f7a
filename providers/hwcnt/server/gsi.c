// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* QP 1, whose owner also gets the packets for other hosts. */
#include "roce_port.h"
#include "server.h"

static void ignore(struct roce_endpoint *endpoint, const struct roce_packet *packet)
{
}

int gsi_open(struct roce_port **port)
{
	static const struct roce_endpoint_ops ops = { .receive = ignore };
	static struct roce_endpoint endpoint = { .ops = &ops };
	int error = roce_port_get(port);

	if (error || endpoint.port)
		return error;
	roce_port_lock(*port);
	error = roce_endpoint_open(*port, &endpoint, ROCE_GSI_QP);
	roce_port_unlock(*port);
	return error;
}
