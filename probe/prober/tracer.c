// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The kernel matches an answer to a flow's socket, and the quoted payload matches it to a trace.
 * A router may quote no payload (RFC 792). Its answer is then taken only if the flow has had just
 * one trace without an answer for the last LATEST_ANSWER_NS.
 */
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "tracer.h"
#include "util/array.h"
#include "util/nanoseconds.h"

#define LATEST_ANSWER_NS NS_PER_SECOND
#define FIRST_PATIENCE_NS (NS_PER_SECOND / 4)
#define LEAST_PATIENCE_NS (NS_PER_SECOND / 10)
#define PATIENCE_IN_ROUND_TRIPS 3
#define POLLING_PERIOD_NS (NS_PER_SECOND / 100)
#define NO_REQUEST SIZE_MAX

struct traced_flow {
	struct trace_path path;
	int fd; /* -1 unless an answer is awaited, since ICMP for probes would reach it too */
	size_t latest; /* the request of this pass that was sent last, or NO_REQUEST */
	uint32_t unanswered; /* of this pass */
	uint64_t doubt_end_ns; /* until then, a trace before the latest may still be answered */
};

enum request_state {
	REQUEST_WAITS,
	REQUEST_SENT,
	REQUEST_DONE,
};

struct request {
	struct probe_trace *trace;
	size_t flow;
	size_t earlier; /* of the same flow, or NO_REQUEST */
	enum request_state state;
	uint8_t traffic_class;
	uint8_t payload[TRACE_SIZE];
	uint64_t sent_ns;
};

static struct traced_flow *flow_of(struct tracer *tracer, const struct trace_path *path)
{
	struct traced_flow *flow;

	for (size_t i = 0; i < tracer->flow_count; i++) {
		flow = &tracer->flows[i];
		if (flow->path.source_port == path->source_port &&
		    IN6_ARE_ADDR_EQUAL(&flow->path.to, &path->to))
			return flow;
	}
	flow = APPEND(tracer->flows, tracer->flow_count);
	if (flow)
		*flow = (struct traced_flow){ .path = *path, .fd = -1, .latest = NO_REQUEST };
	return flow;
}

bool tracer_add(struct tracer *tracer, struct probe_trace *trace, const struct trace_path *path,
		uint8_t traffic_class)
{
	struct traced_flow *flow = flow_of(tracer, path);
	struct request *request = flow ? APPEND(tracer->requests, tracer->request_count) : NULL;

	if (!request)
		return false;
	request->trace = trace;
	request->flow = flow - tracer->flows;
	request->traffic_class = traffic_class;
	return true;
}

static uint64_t patience_ns(const struct tracer *tracer)
{
	uint64_t patience = PATIENCE_IN_ROUND_TRIPS * tracer->longest_round_trip_ns;

	if (!patience)
		return FIRST_PATIENCE_NS;
	return MIN(MAX(patience, LEAST_PATIENCE_NS), LATEST_ANSWER_NS);
}

void tracer_start(struct tracer *tracer, uint32_t traces_per_second, uint64_t now_ns,
		  uint64_t duration_ns)
{
	tracer->interval_ns = howmany(NS_PER_SECOND, traces_per_second);
	tracer->end_ns = now_ns + duration_ns;
	tracer->last_trace_ns = tracer->end_ns - MIN(patience_ns(tracer), duration_ns / 3);
}

/* The flow's latest trace, if that has no answer. */
static struct request *awaited(const struct tracer *tracer, const struct traced_flow *flow)
{
	if (flow->latest == NO_REQUEST || tracer->requests[flow->latest].state != REQUEST_SENT)
		return NULL;
	return &tracer->requests[flow->latest];
}

static bool is_quoted(const struct request *request, const struct quote *quote)
{
	return request->state == REQUEST_SENT &&
	       !memcmp(request->payload, quote->bytes, quote->size);
}

static struct request *match(struct tracer *tracer, const struct traced_flow *flow,
			     const struct quote *quote)
{
	struct request *request = awaited(tracer, flow);

	if (quote_identifies(quote)) {
		for (size_t i = flow->latest; i != NO_REQUEST; i = tracer->requests[i].earlier)
			if (is_quoted(&tracer->requests[i], quote))
				return &tracer->requests[i];
		return NULL;
	}
	if (!request || !is_quoted(request, quote))
		return NULL;
	tracer->has_short_quotes = true;
	return request->sent_ns >= flow->doubt_end_ns ? request : NULL;
}

static void close_socket(struct traced_flow *flow)
{
	if (flow->fd >= 0)
		close(flow->fd);
	flow->fd = -1;
}

static void take_answers(struct tracer *tracer, struct traced_flow *flow, uint64_t now_ns)
{
	struct icmp_answer answer;
	struct quote quote;

	while (trace_socket_receive(flow->fd, &answer, &quote)) {
		struct request *request = match(tracer, flow, &quote);

		if (!request)
			continue;
		request->state = REQUEST_DONE;
		request->trace->router = answer.router;
		request->trace->is_unreachable = answer.is_unreachable;
		flow->unanswered--;
		tracer->longest_round_trip_ns =
			MAX(tracer->longest_round_trip_ns, now_ns - request->sent_ns);
	}
	if (!flow->unanswered ||
	    now_ns >= tracer->requests[flow->latest].sent_ns + LATEST_ANSWER_NS)
		close_socket(flow);
}

static void give_up_latest(const struct tracer *tracer, struct traced_flow *flow)
{
	const struct request *request = awaited(tracer, flow);

	if (request)
		flow->doubt_end_ns = request->sent_ns + LATEST_ANSWER_NS;
}

static bool is_free(const struct tracer *tracer, const struct traced_flow *flow, uint64_t now_ns)
{
	const struct request *request = awaited(tracer, flow);

	if (!tracer->has_short_quotes)
		return !request || now_ns >= request->sent_ns + patience_ns(tracer);
	if (request)
		return now_ns >= request->sent_ns + LATEST_ANSWER_NS;
	return now_ns >= flow->doubt_end_ns;
}

static void send_trace(struct tracer *tracer, struct request *request, uint64_t now_ns)
{
	struct traced_flow *flow = &tracer->flows[request->flow];
	int fd = flow->fd >= 0 ? flow->fd : trace_socket_open(&flow->path);

	/* Other flows will close theirs. */
	if (fd == -EMFILE)
		return;
	request->state = REQUEST_DONE;
	if (fd < 0)
		return;
	flow->fd = fd;
	if (!trace_make_payload(&flow->path, request->payload) ||
	    !trace_socket_send(fd, &flow->path, request->trace->ttl, request->traffic_class,
			       request->payload)) {
		if (!flow->unanswered)
			close_socket(flow);
		return;
	}
	give_up_latest(tracer, flow);
	request->state = REQUEST_SENT;
	request->sent_ns = now_ns;
	request->earlier = flow->latest;
	request->trace->was_sent = true;
	flow->latest = request - tracer->requests;
	flow->unanswered++;
}

static void send_next(struct tracer *tracer, uint64_t now_ns)
{
	for (size_t i = tracer->first_waiting; i < tracer->request_count; i++) {
		struct request *request = &tracer->requests[i];

		if (request->state == REQUEST_WAITS &&
		    is_free(tracer, &tracer->flows[request->flow], now_ns)) {
			send_trace(tracer, request, now_ns);
			tracer->next_trace_ns = now_ns + tracer->interval_ns;
			break;
		}
	}
	while (tracer->first_waiting < tracer->request_count &&
	       tracer->requests[tracer->first_waiting].state != REQUEST_WAITS)
		tracer->first_waiting++;
}

static bool awaits_answers(const struct tracer *tracer, uint64_t now_ns)
{
	for (size_t i = 0; i < tracer->flow_count; i++) {
		const struct traced_flow *flow = &tracer->flows[i];

		if (flow->fd >= 0 &&
		    now_ns < tracer->requests[flow->latest].sent_ns + patience_ns(tracer))
			return true;
	}
	return false;
}

uint64_t tracer_work(struct tracer *tracer, uint64_t now_ns)
{
	bool has_more;

	if (!tracer->request_count)
		return PROBER_FOREVER;
	for (size_t i = 0; i < tracer->flow_count; i++)
		if (tracer->flows[i].fd >= 0)
			take_answers(tracer, &tracer->flows[i], now_ns);

	has_more = tracer->first_waiting < tracer->request_count && now_ns < tracer->last_trace_ns;
	if (now_ns >= tracer->end_ns || (!has_more && !awaits_answers(tracer, now_ns))) {
		tracer_stop(tracer);
		return PROBER_FOREVER;
	}
	if (has_more && now_ns >= tracer->next_trace_ns)
		send_next(tracer, now_ns);
	if (has_more && now_ns < tracer->next_trace_ns)
		return MIN(tracer->next_trace_ns, now_ns + POLLING_PERIOD_NS);
	return now_ns + POLLING_PERIOD_NS;
}

void tracer_stop(struct tracer *tracer)
{
	for (size_t i = 0; i < tracer->flow_count; i++) {
		struct traced_flow *flow = &tracer->flows[i];

		give_up_latest(tracer, flow);
		close_socket(flow);
		flow->latest = NO_REQUEST;
		flow->unanswered = 0;
	}
	free(tracer->requests);
	tracer->requests = NULL;
	tracer->request_count = 0;
	tracer->first_waiting = 0;
}

void tracer_free(struct tracer *tracer)
{
	tracer_stop(tracer);
	free(tracer->flows);
}
