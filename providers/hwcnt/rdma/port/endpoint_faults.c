// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The faults that act on a program's QPs, and not on frames. QP 1 is not the program's. */
#include "roce_faults.h"
#include "state.h"

static bool fail(struct roce_endpoint *endpoint)
{
	return endpoint->number != ROCE_GSI_QP && endpoint->ops->fail &&
	       endpoint->ops->fail(endpoint);
}

static bool takes_receive_request(const struct hwcnt_bth_opcode *opcode)
{
	if (opcode->operation == HWCNT_OPERATION_SEND)
		return opcode->place == HWCNT_PLACE_FIRST || opcode->place == HWCNT_PLACE_ONLY;
	return opcode->offsets[HWCNT_IMMDT];
}

bool endpoint_meets_faults(struct roce_endpoint *endpoint, struct roce_packet *packet,
			   const u8 *frame, u32 length)
{
	struct run *run = endpoint->port->run;
	bool is_from_afar = run_find_gid(run, &packet->route.source) < 0;
	u64 now_ns = run_clock_ns();
	struct run_fault *fault =
		faults_find(run, RUN_FAULT_QP_ERROR, frame, length, is_from_afar, now_ns);

	if (fault && fail(endpoint)) {
		run_fault_count_action(fault);
		return false;
	}
	if (takes_receive_request(packet->opcode))
		packet->not_ready =
			faults_find(run, RUN_FAULT_NOT_READY, frame, length, is_from_afar, now_ns);
	return true;
}

void roce_fail_endpoints(struct run_fault *fault)
{
	struct roce_port *port = port_of_process();
	struct roce_endpoint *endpoint, *next;

	if (!port)
		return;
	roce_port_lock(port);
	HASH_ITER(hh, port->endpoints, endpoint, next)
		if (fail(endpoint) && fault)
			run_fault_count_action(fault);
	roce_port_unlock(port);
}
