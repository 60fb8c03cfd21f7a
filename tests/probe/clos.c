// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mesh.h"

#define DEATH_NS UINT64_C(9000000000)

struct clos_names {
	char host[16];
	char device[16];
};

static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}

static uint64_t next_bits(struct clos *clos)
{
	clos->seed += UINT64_C(0x9e3779b97f4a7c15);
	return mix(clos->seed);
}

uint32_t clos_random(struct clos *clos, uint32_t limit)
{
	return next_bits(clos) % limit;
}

static double uniform(struct clos *clos)
{
	return ((double)(next_bits(clos) >> 11) + 0.5) / 0x1p53;
}

static uint32_t count_losses(struct clos *clos, uint32_t sent, double loss)
{
	uint32_t lost = 0;
	double next = 0;

	if (loss >= 1)
		return sent;
	while (loss > 0 && (next += 1 + floor(log(uniform(clos)) / log1p(-loss))) <= sent)
		lost++;
	return lost;
}

uint32_t clos_host_count(const struct clos *clos)
{
	if (clos->mesh)
		return clos->mesh->hosts;
	return clos->pods * clos->leaves * clos->hosts;
}

uint32_t clos_leaf(const struct clos *clos, uint32_t index)
{
	return clos_host_count(clos) + index;
}

uint32_t clos_spine(const struct clos *clos, uint32_t index)
{
	return clos_leaf(clos, clos->pods * clos->leaves) + index;
}

static uint32_t core_of(const struct clos *clos, uint32_t plane, uint32_t index)
{
	return clos_spine(clos, clos->pods * clos->spines) + plane * clos->cores + index;
}

static uint32_t lanes_of(const struct clos *clos)
{
	return clos->lanes ? clos->lanes : 1;
}

struct clos_link clos_random_link(struct clos *clos)
{
	uint32_t host = clos_random(clos, clos_host_count(clos)), leaf = host / clos->hosts;
	uint32_t plane = clos_random(clos, clos->spines),
		 tier = clos_random(clos, 2 + (clos->pods > 1));
	uint32_t spine = clos_spine(clos, leaf / clos->leaves * clos->spines + plane);
	struct clos_link link = { host, clos_leaf(clos, leaf), 0 };

	if (tier == 1)
		link = (struct clos_link){ link.to, spine, clos_random(clos, lanes_of(clos)) };
	if (tier == 2)
		link = (struct clos_link){ spine,
					   core_of(clos, plane, clos_random(clos, clos->cores)),
					   0 };
	return clos_random(clos, 2) ? link : (struct clos_link){ link.to, link.from, link.lane };
}

void clos_add_loss(struct clos *clos, struct clos_link link, double loss)
{
	clos->faults[clos->fault_count++] = (struct clos_fault){ link, { loss, loss, loss }, 0 };
}

static bool is_unrouted(const struct clos *clos, uint32_t leaf, uint32_t plane)
{
	return clos->unrouted.from == clos_leaf(clos, leaf) &&
	       clos->unrouted.to == clos_spine(clos, leaf / clos->leaves * clos->spines + plane);
}

static uint64_t hash_of(const struct probe_flow *flow)
{
	return mix(mix((uint64_t)flow->from << 32 | flow->to) + flow->source);
}

static size_t find_clos_path(const struct clos *clos, const struct probe_flow *flow, uint64_t hash,
			     struct clos_link path[CLOS_MOST_LINKS])
{
	uint32_t near = flow->from / clos->hosts, far = flow->to / clos->hosts, plane;
	uint32_t nodes[CLOS_MOST_LINKS + 1] = { flow->from, clos_leaf(clos, near) };
	size_t count = 2;

	do {
		hash = mix(hash + 1);
		plane = hash % clos->spines;
	} while (is_unrouted(clos, near, plane) || is_unrouted(clos, far, plane));
	if (near != far)
		nodes[count++] = clos_spine(clos, near / clos->leaves * clos->spines + plane);
	if (near / clos->leaves != far / clos->leaves) {
		nodes[count++] = core_of(clos, plane, mix(hash + 2) % clos->cores);
		nodes[count++] = clos_spine(clos, far / clos->leaves * clos->spines + plane);
	}
	if (near != far)
		nodes[count++] = clos_leaf(clos, far);
	nodes[count++] = flow->to;
	for (size_t i = 0; i + 1 < count; i++)
		path[i] = (struct clos_link){ nodes[i], nodes[i + 1], 0 };
	if (near != far) {
		path[1].lane = mix(hash + 3) % lanes_of(clos);
		path[count - 3].lane = mix(hash + 4) % lanes_of(clos);
	}
	return count - 1;
}

/* Returns its length. */
static size_t find_path(const struct clos *clos, const struct probe_flow *flow, uint64_t hash,
			struct clos_link path[CLOS_MOST_LINKS])
{
	size_t length = 0;

	if (!clos->mesh)
		return find_clos_path(clos, flow, hash, path);
	for (uint32_t node = flow->from; node != flow->to; node = path[length++].to)
		path[length] = mesh_next_link(clos->mesh, node, flow->to, mix(hash + node));
	return length;
}

static bool matches(uint32_t wanted, uint32_t value)
{
	return wanted == CLOS_ANY || wanted == value;
}

static bool is_apart(const struct clos *clos, const struct clos_link *path, size_t length)
{
	return length > 2 && clos->apart.from == path[0].to &&
	       matches(clos->apart.to, path[length - 1].from);
}

static double survival_of(const struct clos *clos, const struct probe_flow *flow,
			  const struct clos_link *path, size_t length, enum probe_kind kind)
{
	double survival = 1;

	for (const struct clos_link *link = path; link < path + length; link++) {
		survival *= 1 - clos->background;
		for (size_t i = 0; i < clos->fault_count; i++) {
			const struct clos_fault *fault = &clos->faults[i];

			if (matches(fault->link.from, link->from) &&
			    matches(fault->link.to, link->to) &&
			    matches(fault->link.lane, link->lane) &&
			    (!fault->one_flow_in || hash_of(flow) % fault->one_flow_in == 0))
				survival *= 1 - fault->loss[kind];
		}
	}
	return survival;
}

static double loss_of_flow(struct clos *clos, const struct probe_flow *flow, enum probe_kind kind)
{
	uint32_t samples = clos->sprays ? 64 : 1;
	struct clos_link path[CLOS_MOST_LINKS];
	double survival = 0;

	if (clos->deaf_host && flow->to == clos->deaf_host)
		return 1;
	for (uint32_t i = 0; i < samples; i++) {
		size_t length =
			find_path(clos, flow, clos->sprays ? next_bits(clos) : hash_of(flow), path);

		if (!is_apart(clos, path, length))
			survival += survival_of(clos, flow, path, length, kind);
	}
	return 1 - survival / samples;
}

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void count_packets(struct clos *clos, uint32_t port, uint32_t packets)
{
	clos->packets[port] += packets;
	if (clos->packets[port] > clos->most_packets)
		clos->most_packets = clos->packets[port];
}

static void send_burst(struct clos *clos, struct probe_burst *burst)
{
	const struct probe_flow *flow = &burst->flow;
	bool is_busy = clos->busy_host && flow->to == clos->busy_host;
	struct clos_link path[CLOS_MOST_LINKS];
	size_t length = find_path(clos, flow, hash_of(flow), path);

	burst->is_valid = !is_busy && clos->states[flow->from] != PROBE_PORT_SILENT &&
			  clos->states[flow->to] != PROBE_PORT_SILENT;
	for (int kind = 0; kind < PROBE_KINDS; kind++) {
		uint32_t sent = burst->planned[kind];
		double loss = burst->is_valid ? loss_of_flow(clos, flow, kind) : 0.5;

		burst->sent[kind] = sent;
		burst->received[kind] = sent - count_losses(clos, sent, loss);
		count_packets(clos, flow->from, sent);
		if (burst->received[kind] && !clos->is_infiniband)
			burst->fewest_hops = burst->most_hops = length - 1;
	}
	if (clos->watch)
		clos->watch(clos->argument, burst, path, length);
}

/* A slow port sends the same share of each burst. */
static void cut_short(struct clos *clos, struct probe_burst *bursts, size_t count, double most)
{
	double *planned = calloc(clos->probers.port_count, sizeof(*planned));

	if (!planned)
		abort();
	for (size_t i = 0; i < count; i++)
		for (int kind = 0; kind < PROBE_KINDS; kind++)
			planned[bursts[i].flow.from] += bursts[i].planned[kind];
	for (size_t i = 0; i < count; i++) {
		double share = most / planned[bursts[i].flow.from];

		for (int kind = 0; share < 1 && kind < PROBE_KINDS; kind++)
			bursts[i].planned[kind] =
				(uint32_t)(bursts[i].planned[kind] * share + uniform(clos));
	}
	free(planned);
}

static int send_bursts(struct probers *probers, struct probe_burst *bursts, size_t count,
		       uint64_t duration_ns)
{
	struct clos *clos = (struct clos *)probers;
	double start = cpu_ns();

	clos->elapsed_ns += duration_ns;
	if (clos->dying_host && clos->elapsed_ns > DEATH_NS)
		clos->states[clos->dying_host] = PROBE_PORT_SILENT;
	if (clos->busy_host)
		clos->states[clos->busy_host] = PROBE_PORT_BUSY;
	if (clos->slow_rate)
		cut_short(clos, bursts, count, clos->slow_rate * 1e-9 * (double)duration_ns);
	for (size_t i = 0; i < count; i++)
		if (!clos->stalls_after || clos->packets[bursts[i].flow.from] < clos->stalls_after)
			send_burst(clos, &bursts[i]);
	clos->simulation_ns += cpu_ns() - start;
	return 0;
}

/* Its second word is its node. */
static struct in6_addr address_of(uint32_t node, uint32_t neighbour, uint32_t lane)
{
	const uint32_t words[] = { htonl(0xfd000000), htonl(node), htonl(neighbour), htonl(lane) };
	struct in6_addr address;

	memcpy(&address, words, sizeof(address));
	return address;
}

static struct in6_addr answer_at(const struct clos *clos, const struct probe_flow *flow,
				 const struct clos_link *path, size_t hop)
{
	const struct clos_link *link = &path[hop];
	bool is_on_way_down = link->from > link->to;

	if (!hop && clos->has_one_gateway_address)
		return address_of(CLOS_ANY, 0, 0);
	if (hop && clos->answers == CLOS_ONE_ADDRESS)
		return address_of(link->to, CLOS_ANY, 0);
	if (clos->mesh && clos->answers == CLOS_OUTBOUND_ADDRESS) {
		const struct clos_link back = mesh_next_link(clos->mesh, link->to, flow->from,
							     mix(flow->from + link->to));

		return address_of(back.from, back.to, back.lane);
	}
	if (is_on_way_down && clos->answers == CLOS_OUTBOUND_ADDRESS)
		return address_of(link->to, mix(flow->from + link->to) % clos->spines, CLOS_ANY);
	return address_of(link->to, link->from,
			  clos->answers == CLOS_OUTBOUND_ADDRESS ? 0 : link->lane);
}

static void send_trace(struct clos *clos, struct probe_trace *trace)
{
	const struct probe_flow *flow = &trace->flow;
	enum probe_kind kind = trace->is_other_class ? PROBE_OTHER_CLASS : PROBE_SMALL;
	struct clos_link path[CLOS_MOST_LINKS];
	size_t length = find_path(clos, flow, clos->sprays ? next_bits(clos) : hash_of(flow), path);

	trace->was_sent = true;
	count_packets(clos, flow->from, 1);
	if (trace->ttl >= length) {
		clos->traces_at_cards++;
		return;
	}
	if ((trace->ttl > 1 && is_apart(clos, path, length)) ||
	    matches(clos->silent_router, path[trace->ttl - 1].to) ||
	    uniform(clos) >
		    survival_of(clos, flow, path, trace->ttl, kind) * (1 - clos->lost_answers))
		return;
	trace->router = answer_at(clos, flow, path, trace->ttl - 1);
}

static int send_traces(struct probers *probers, struct probe_trace *traces, size_t count,
		       uint64_t duration_ns)
{
	struct clos *clos = (struct clos *)probers;
	uint32_t *sent = calloc(probers->port_count, sizeof(*sent));
	uint32_t rate = clos->slow_traces ? clos->slow_traces : probers->traces_per_second;
	double start = cpu_ns();

	if (!sent)
		abort();
	clos->elapsed_ns += duration_ns;
	for (size_t i = 0; i < count; i++)
		if (sent[traces[i].flow.from]++ < rate * duration_ns / 1000000000)
			send_trace(clos, &traces[i]);
	free(sent);
	clos->simulation_ns += cpu_ns() - start;
	return 0;
}

static bool is_bond(const struct clos *clos, uint32_t host)
{
	size_t leaves = 0;

	for (size_t i = 0; clos->mesh && i < clos->mesh->link_count; i++)
		leaves += clos->mesh->links[i].from == host;
	return leaves > 1 && !clos->hides_bonds;
}

static void make_ports(struct clos *clos)
{
	uint32_t count = clos_host_count(clos), rails = clos->rails ? clos->rails : 1;

	clos->ports = calloc(count, sizeof(*clos->ports));
	clos->states = calloc(count, sizeof(*clos->states));
	clos->names = calloc(count, sizeof(*clos->names));
	clos->packets = calloc(count, sizeof(*clos->packets));
	if (!clos->ports || !clos->states || !clos->names || !clos->packets)
		abort();
	for (uint32_t i = 0; i < count; i++) {
		if (i < 64 && clos->absent_hosts >> i & 1)
			clos->states[i] = PROBE_PORT_SILENT;
		snprintf(clos->names[i].host, sizeof(clos->names[i].host), "gpu%u", i / rails);
		snprintf(clos->names[i].device, sizeof(clos->names[i].device), "mlx5_%u",
			 i % rails);
		clos->ports[i] = (struct probe_port){
			.host = clos->names[i].host,
			.device = clos->names[i].device,
			.number = 1,
			.address = address_of(i, 0, 0),
			.is_infiniband = clos->is_infiniband,
			.mtu = 4096,
			.sources = clos->is_infiniband ? 1 : PROBE_MAX_SOURCES,
			.is_traceable =
				!clos->is_untraceable && !clos->is_infiniband && !is_bond(clos, i),
		};
	}
	clos->probers = (struct probers){ clos->ports,
					  clos->states,
					  count,
					  PROBE_DEFAULT_PACKETS_PER_SECOND,
					  PROBE_DEFAULT_TRACES_PER_SECOND,
					  send_bursts,
					  send_traces };
}

struct hwcnt_findings *clos_probe(struct clos *clos, struct probe_result **result)
{
	const struct probe_options options = { .duration_ns = PROBE_DEFAULT_DURATION_NS,
					       .job_class = 106 };
	struct hwcnt_findings *findings = hwcnt_findings_new(NULL, 0);

	make_ports(clos);
	if (!findings || probe_run(&clos->probers, &options, findings, result) ||
	    hwcnt_findings_finish(findings, NULL))
		abort();
	free(clos->packets);
	free(clos->names);
	free(clos->states);
	free(clos->ports);
	return findings;
}

uint32_t clos_node_of(const char *const *addresses)
{
	uint32_t node = CLOS_ANY, words[4];

	for (; *addresses; addresses++) {
		if (inet_pton(AF_INET6, *addresses, words) != 1 ||
		    (node != CLOS_ANY && ntohl(words[1]) != node))
			return CLOS_ANY;
		node = ntohl(words[1]);
	}
	return node;
}

bool clos_is_named(const struct hwcnt_finding *finding, struct clos_link link)
{
	for (const struct hwcnt_hop *hop = finding->links; hop && hop->from; hop++)
		if (clos_node_of(hop->from) == link.from && clos_node_of(hop->to) == link.to)
			return true;
	return false;
}
