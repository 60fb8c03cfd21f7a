/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's traces: their pace, and which answer belongs to which. */
#ifndef HWCNT_PROBER_TRACER_H
#define HWCNT_PROBER_TRACER_H

#include "prober.h"
#include "trace_socket.h"

/* Zeros make one that is idle. */
struct tracer {
	/* These outlast a pass, since its answers may come during the next. */
	struct traced_flow *flows;
	size_t flow_count;
	uint64_t longest_round_trip_ns;
	bool has_short_quotes;
	uint64_t next_trace_ns;

	struct request *requests;
	size_t request_count;
	size_t first_waiting;
	uint64_t interval_ns;
	uint64_t last_trace_ns; /* none is sent later, so that it has time to be answered */
	uint64_t end_ns;
};

/* False if memory runs out. */
bool tracer_add(struct tracer *tracer, struct probe_trace *trace, const struct trace_path *path,
		uint8_t traffic_class);
void tracer_start(struct tracer *tracer, uint32_t traces_per_second, uint64_t now_ns,
		  uint64_t duration_ns);
/* Returns when to call it again, or PROBER_FOREVER once the traces are filled in. */
uint64_t tracer_work(struct tracer *tracer, uint64_t now_ns);
/* Forgets the traces. */
void tracer_stop(struct tracer *tracer);
void tracer_free(struct tracer *tracer);

#endif
