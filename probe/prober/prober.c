// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checks the caller's requests, hands them to the ports, and runs the event loop. */
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <time.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "host.h"
#include "util/array.h"
#include "util/nanoseconds.h"

#define QP_NUMBERS (1u << 24)
#define FIRST_MULTICAST_LID 0xc000
/* Far above any use, and far from overflow. */
#define LONGEST_DURATION_NS (UINT64_MAX / 4)

struct known_port {
	uint32_t index;
	struct prober_address address;
	UT_hash_handle hh;
};

struct prober {
	struct host host;
	struct known_port *known;
	bool has_joined;
	struct prober_run run;
	struct cmac_aes128_ctx key;
	uint32_t first_index;

	bool has_had_round;
	bool is_in_round;
	bool has_sent; /* in this round. Sending again would repeat its sequence numbers */
	uint32_t round;
	bool is_working;
};

static uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int prober_open(const struct prober_options *options, struct prober **prober)
{
	int error;

	*prober = calloc(1, sizeof(**prober));
	if (!*prober)
		return -ENOMEM;
	error = host_open(&(*prober)->host, options);
	if (error) {
		prober_close(*prober);
		*prober = NULL;
	}
	return error;
}

void prober_close(struct prober *prober)
{
	struct known_port *known, *next;

	if (!prober)
		return;
	host_close(&prober->host);
	known = prober->known;
	HASH_CLEAR(hh, prober->known);
	for (; known; known = next) {
		next = known->hh.next;
		free(known);
	}
	free(prober);
}

size_t prober_port_count(const struct prober *prober)
{
	return prober->host.port_count;
}

const struct prober_port *prober_port(const struct prober *prober, size_t port)
{
	return &prober->host.ports[port]->port.info;
}

size_t prober_skip_count(const struct prober *prober)
{
	return prober->host.skip_count;
}

const struct prober_skip *prober_skip(const struct prober *prober, size_t skip)
{
	return &prober->host.skips[skip];
}

int prober_join(struct prober *prober, const struct prober_run *run, uint32_t first_index)
{
	if (prober->has_joined || !run->packets_per_second || !run->traces_per_second ||
	    first_index > UINT32_MAX - prober->host.port_count)
		return -EINVAL;
	prober->has_joined = true;
	prober->run = *run;
	prober->run.traces_per_second = MIN(run->traces_per_second, run->packets_per_second);
	prober->first_index = first_index;
	cmac_aes128_set_key(&prober->key, run->key);
	return 0;
}

static const struct prober_address *find_address(const struct prober *prober, uint32_t index)
{
	struct known_port *known;

	HASH_FIND(hh, prober->known, &index, sizeof(index), known);
	return known ? &known->address : NULL;
}

/* Neither a group, nor QP 0 or 1, which are for management. */
static bool is_one_port(const struct prober_address *address)
{
	uint32_t ipv4 = ntohl(address->gid.s6_addr32[3]);

	if (IN6_IS_ADDR_V4MAPPED(&address->gid) && (IN_MULTICAST(ipv4) || ipv4 == INADDR_BROADCAST))
		return false;
	return !IN6_IS_ADDR_MULTICAST(&address->gid) && address->lid < FIRST_MULTICAST_LID &&
	       address->qp_number > 1 && address->qp_number < QP_NUMBERS - 1;
}

static bool are_equal(const struct prober_address *a, const struct prober_address *b)
{
	return IN6_ARE_ADDR_EQUAL(&a->gid, &b->gid) && a->lid == b->lid &&
	       a->qp_number == b->qp_number && a->qkey == b->qkey && a->mtu == b->mtu;
}

int prober_add_peer(struct prober *prober, uint32_t index, const struct prober_address *address)
{
	const struct prober_address *before = find_address(prober, index);
	struct known_port *known;

	if (before)
		return are_equal(before, address) ? 0 : -EINVAL;
	if (!is_one_port(address) || address->mtu < SMALLEST_MTU || address->mtu > LARGEST_MTU)
		return -EINVAL;
	known = calloc(1, sizeof(*known));
	if (!known)
		return -ENOMEM;
	known->index = index;
	known->address = *address;
	HASH_ADD(hh, prober->known, index, sizeof(index), known);
	if (known->hh.tbl)
		return 0;
	free(known);
	return -ENOMEM;
}

int prober_start_round(struct prober *prober, uint32_t round)
{
	if (prober->is_working)
		return -EBUSY;
	if (!prober->has_joined || (prober->has_had_round && round <= prober->round))
		return -EINVAL;
	prober->has_had_round = true;
	prober->is_in_round = true;
	prober->has_sent = false;
	prober->round = round;
	for (size_t i = 0; i < prober->host.port_count; i++) {
		struct host_port *own = prober->host.ports[i];

		receiver_work(&own->receiver);
		tally_clear(&own->receiver.tally);
		own->receiver.key = &prober->key;
		own->receiver.round = round;
		own->receiver.index = prober->first_index + i;
		if (port_check(&own->port))
			own->port.info.state = PROBE_PORT_WORKS;
	}
	return 0;
}

int prober_take_counts(struct prober *prober, struct prober_count **counts, size_t *count)
{
	bool has_memory = true;

	*counts = NULL;
	*count = 0;
	if (!prober->is_in_round)
		return -EINVAL;
	prober->is_in_round = false;
	for (size_t i = 0; i < prober->host.port_count; i++) {
		struct host_port *own = prober->host.ports[i];

		receiver_work(&own->receiver);
		own->receiver.key = NULL;
		port_check(&own->port);
		has_memory &= tally_list(&own->receiver.tally, counts, count);
	}
	if (has_memory)
		return 0;
	free(*counts);
	*counts = NULL;
	*count = 0;
	return -ENOMEM;
}

/* NULL unless the flow is from a source of this host to a known port of the same kind. */
static struct host_port *sender_of(const struct prober *prober, const struct probe_flow *flow)
{
	const struct prober_address *to = find_address(prober, flow->to);
	const struct prober_port *from;
	struct host_port *own;

	if (!to || flow->from - prober->first_index >= prober->host.port_count)
		return NULL;
	own = prober->host.ports[flow->from - prober->first_index];
	from = &own->port.info;
	if (flow->source >= from->sources ||
	    IN6_IS_ADDR_V4MAPPED(&from->address.gid) != IN6_IS_ADDR_V4MAPPED(&to->gid))
		return NULL;
	return own;
}

static struct peer *peer_of(struct prober *prober, struct host_port *own, uint32_t index)
{
	struct peer *peer;

	for (size_t i = 0; i < own->peer_count; i++)
		if (own->peers[i]->index == index)
			return own->peers[i];
	if (!array_make_room((void **)&own->peers, own->peer_count, sizeof(struct peer *)))
		return NULL;
	peer = peer_new(&own->port, &prober->run, index, find_address(prober, index));
	if (peer)
		own->peers[own->peer_count++] = peer;
	return peer;
}

static int abandon_work(struct prober *prober)
{
	for (size_t i = 0; i < prober->host.port_count; i++) {
		sender_stop(&prober->host.ports[i]->sender);
		tracer_stop(&prober->host.ports[i]->tracer);
	}
	return -ENOMEM;
}

static bool can_send(const struct prober *prober, const struct probe_burst *burst)
{
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		if (burst->planned[kind] > PROBER_MOST_PLANNED)
			return false;
	return sender_of(prober, &burst->flow);
}

int prober_start_sending(struct prober *prober, struct probe_burst *bursts, size_t count,
			 uint64_t duration_ns)
{
	if (prober->is_working)
		return -EBUSY;
	if (!prober->is_in_round || prober->has_sent || duration_ns > LONGEST_DURATION_NS)
		return -EINVAL;
	for (size_t i = 0; i < count; i++)
		if (!can_send(prober, &bursts[i]))
			return -EINVAL;

	for (size_t i = 0; i < count; i++) {
		struct host_port *own = sender_of(prober, &bursts[i].flow);
		struct peer *peer = peer_of(prober, own, bursts[i].flow.to);

		if (!peer || !sender_add(&own->sender, &bursts[i], peer))
			return abandon_work(prober);
	}
	for (size_t i = 0; i < prober->host.port_count; i++) {
		struct sender *sender = &prober->host.ports[i]->sender;

		sender->key = &prober->key;
		sender->round = prober->round;
		sender->pace = pace_of(prober->run.packets_per_second);
		if (!sender_start(sender, monotonic_ns(), duration_ns))
			return abandon_work(prober);
	}
	prober->has_sent = true;
	prober->is_working = true;
	return 0;
}

static struct trace_path path_of(const struct host_port *own, const struct peer *peer,
				 uint16_t source)
{
	const struct port *port = &own->port;
	uint32_t qp_number = sender_qp_number(&own->sender, source);

	return (struct trace_path){
		.from = port->info.address.gid,
		.to = peer->address.gid,
		.ifindex = port->ifindex,
		.flow_label = driver_flow_label(port->driver, source),
		.source_qp = qp_number,
		.dest_qp = peer->address.qp_number,
		.source_port = driver_source_port(port->driver, source, qp_number),
	};
}

static bool add_trace(struct prober *prober, struct probe_trace *trace)
{
	struct host_port *own = sender_of(prober, &trace->flow);
	struct peer *peer = peer_of(prober, own, trace->flow.to);
	struct trace_path path;

	trace->was_sent = false;
	trace->is_unreachable = false;
	trace->router = in6addr_any;
	if (!peer)
		return false;
	/* A route that stays in the host would deliver the trace, whatever its TTL. */
	if (!own->port.info.is_traceable || port_has_failed(&own->port) || !peer->route_ttl)
		return true;
	path = path_of(own, peer, trace->flow.source);
	return tracer_add(&own->tracer, trace, &path,
			  trace->is_other_class ? prober->run.other_class :
						  prober->run.traffic_class);
}

int prober_start_tracing(struct prober *prober, struct probe_trace *traces, size_t count,
			 uint64_t duration_ns)
{
	if (prober->is_working)
		return -EBUSY;
	if (!prober->has_joined || duration_ns > LONGEST_DURATION_NS)
		return -EINVAL;
	for (size_t i = 0; i < count; i++)
		if (!sender_of(prober, &traces[i].flow) || !traces[i].ttl ||
		    traces[i].ttl > PROBE_MAX_HOPS)
			return -EINVAL;

	for (size_t i = 0; i < count; i++)
		if (!add_trace(prober, &traces[i]))
			return abandon_work(prober);
	for (size_t i = 0; i < prober->host.port_count; i++)
		tracer_start(&prober->host.ports[i]->tracer, prober->run.traces_per_second,
			     monotonic_ns(), duration_ns);
	prober->is_working = true;
	return 0;
}

/* Returns when there is more to send or to trace, or PROBER_FOREVER. */
static uint64_t work(struct prober *prober)
{
	uint64_t next_ns = PROBER_FOREVER;

	for (size_t i = 0; i < prober->host.port_count; i++) {
		struct host_port *own = prober->host.ports[i];
		uint64_t sender_ns = sender_work(&own->sender, monotonic_ns());
		uint64_t tracer_ns = tracer_work(&own->tracer, monotonic_ns());

		next_ns = MIN(next_ns, MIN(sender_ns, tracer_ns));
	}
	return next_ns;
}

/* Polling at intervals costs less than an interrupt for each probe. Returns when it is next due. */
static uint64_t receive(struct prober *prober)
{
	uint64_t period_ns = PROBER_FOREVER;

	if (!prober->is_in_round || !prober->host.port_count)
		return PROBER_FOREVER;
	for (size_t i = 0; i < prober->host.port_count; i++) {
		struct receiver *receiver = &prober->host.ports[i]->receiver;
		uint64_t own_ns = receiver_period_ns(receiver, prober->run.packets_per_second);

		receiver_work(receiver);
		period_ns = MIN(period_ns, own_ns);
	}
	return monotonic_ns() + period_ns;
}

static int sleep_until(int fd, uint64_t wake_ns)
{
	uint64_t now_ns = monotonic_ns(), left_ns = wake_ns > now_ns ? wake_ns - now_ns : 0;
	struct timespec left = { (time_t)(left_ns / NS_PER_SECOND),
				 (long)(left_ns % NS_PER_SECOND) };
	struct pollfd watched = { .fd = fd, .events = POLLIN };

	return ppoll(&watched, 1, wake_ns == PROBER_FOREVER ? NULL : &left, NULL);
}

int prober_wait(struct prober *prober, int fd, uint64_t timeout_ns)
{
	uint64_t end_ns = PROBER_FOREVER;

	if (timeout_ns <= LONGEST_DURATION_NS)
		end_ns = monotonic_ns() + timeout_ns;
	do {
		uint64_t work_ns = work(prober), receive_ns = receive(prober);
		int ready;

		if (prober->is_working && work_ns == PROBER_FOREVER) {
			prober->is_working = false;
			return PROBER_DONE;
		}
		ready = sleep_until(fd, MIN(end_ns, MIN(work_ns, receive_ns)));
		if (ready)
			return ready < 0 ? -errno : PROBER_READABLE;
	} while (monotonic_ns() < end_ns);
	return PROBER_TIMEOUT;
}
