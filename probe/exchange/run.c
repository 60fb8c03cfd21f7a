// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Gathers the hosts' ports, has the engine probe with them, and finishes the findings. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>

#include "absences.h"
#include "rounds.h"

/* Even at a low rate, the traces are only a small part of it. */
#define PROBES_FOR_TRACE 4

static void read_ports(struct cluster *cluster, struct host *host, struct reader *answer,
		       void *unused)
{
	size_t count;

	host->id = get_number(answer, UINT64_MAX);
	count = get_number(answer, MOST_PORTS_OF_HOST);
	host->ports = cluster_allocate(cluster, count, sizeof(*host->ports));
	for (size_t i = 0; host->ports && i < count; i++)
		get_port(answer, &host->ports[i].told);
	host->skip_count = get_number(answer, MOST_PORTS_OF_HOST);
	host->skips = cluster_allocate(cluster, host->skip_count, sizeof(*host->skips));
	for (size_t i = 0; host->skips && i < host->skip_count; i++)
		get_skip(answer, &host->skips[i]);
	if (!is_read_whole(answer))
		return;
	host->range.count = count;
	host->is_dismissed = !count;
}

static void list_ports_of(struct cluster *cluster, size_t index, struct probe_outcome *outcome)
{
	struct host *host = &cluster->hosts[index];

	host->range.first = outcome->port_count;
	host->range.total = cluster->probers.port_count;
	for (size_t i = 0; i < host->range.count; i++) {
		const struct prober_port *port = &host->ports[i].told;
		const char *device = strdup(port->device);

		cluster->is_out_of_memory |= !device;
		if (host->is_dismissed)
			cluster->states[outcome->port_count] = PROBE_PORT_SILENT;
		outcome->ports[outcome->port_count++] = (struct probe_port){
			.host = cluster->request->names[index],
			.device = device,
			.number = port->number,
			.address = port->address.gid,
			.is_infiniband = port->is_infiniband,
			.mtu = port->address.mtu,
			.sources = port->sources,
			.is_traceable = port->is_traceable,
		};
	}
}

static void gather_ports(struct cluster *cluster, struct probe_outcome *outcome)
{
	struct probers *probers = &cluster->probers;

	cluster_collect(cluster, MESSAGE_PORTS, 0, read_ports, NULL);
	for (size_t i = 0; i < cluster->request->count; i++)
		probers->port_count += cluster->hosts[i].range.count;
	outcome->ports = cluster_allocate(cluster, probers->port_count, sizeof(*outcome->ports));
	cluster->states = cluster_allocate(cluster, probers->port_count, sizeof(*cluster->states));
	probers->ports = outcome->ports;
	probers->states = cluster->states;
	for (size_t i = 0; i < cluster->request->count && !cluster->is_out_of_memory; i++)
		list_ports_of(cluster, i, outcome);
}

static int join(struct cluster *cluster, const struct probe_options *options)
{
	struct prober_run run = { .traffic_class = options->job_class,
				  .other_class = options->other_class,
				  .packets_per_second = cluster->probers.packets_per_second,
				  .traces_per_second = cluster->probers.traces_per_second };
	struct writer order = {};

	if (getrandom(run.key, sizeof(run.key), 0) < 0)
		return -errno;
	put_number(&order, MESSAGE_JOIN);
	put_run(&order, &run);
	put_number(&order, cluster->probers.port_count);
	for (size_t i = 0; i < cluster->request->count; i++) {
		const struct host *host = &cluster->hosts[i];

		put_number(&order, host->id);
		put_number(&order, host->range.count);
		for (size_t port = 0; port < host->range.count; port++)
			put_address(&order, &host->ports[port].told.address);
	}
	cluster_broadcast(cluster, &order);
	cluster_collect(cluster, MESSAGE_JOIN, 0, NULL, NULL);
	return cluster->is_out_of_memory ? -ENOMEM : 0;
}

/* One port with no peer is unused. If all of a host's are so, nothing is known of that host. */
static size_t count_ports_of_lone_hosts(struct cluster *cluster, const struct probe_result *result)
{
	bool *has_peer = cluster_allocate(cluster, cluster->probers.port_count, sizeof(*has_peer));
	size_t count = 0;

	for (size_t i = 0; has_peer && i < result->pair_count; i++)
		has_peer[result->pairs[i].from] = true;
	for (size_t i = 0; has_peer && i < cluster->request->count; i++) {
		const struct port_range *range = &cluster->hosts[i].range;

		if (!memchr(has_peer + range->first, true, range->count))
			count += range->count;
	}
	free(has_peer);
	return MIN(count, result->coverage.lone_ports);
}

static int conclude(struct cluster *cluster, struct probe_outcome *outcome)
{
	const struct probe_coverage *probed = &outcome->result->coverage;
	size_t unseen = count_ports_of_lone_hosts(cluster, outcome->result);
	struct hwcnt_coverage coverage = { .judged = probed->ports,
					   .unused = probed->lone_ports - unseen,
					   .unreadable = probed->unjudged_ports + unseen };

	/* Its finding is only a note, and earlier rounds must not make that OK. */
	if (cluster->request->count == 1 && cluster->hosts->silence)
		coverage = (struct hwcnt_coverage){ .unreadable = outcome->port_count };
	report_absences(cluster, outcome);
	if (cluster->is_out_of_memory)
		return -ENOMEM;
	return hwcnt_findings_finish(outcome->findings, &coverage);
}

static int run(struct cluster *cluster, const struct probe_options *options,
	       struct probe_outcome *outcome)
{
	int error;

	outcome->findings = hwcnt_findings_new(NULL, 0);
	if (!outcome->findings)
		return -ENOMEM;
	gather_ports(cluster, outcome);
	if (cluster->is_out_of_memory)
		return -ENOMEM;
	error = join(cluster, options);
	if (!error)
		error = probe_run(&cluster->probers, options, outcome->findings, &outcome->result);
	return error ?: conclude(cluster, outcome);
}

int probe_hosts_run(const struct probe_hosts *hosts, const struct probe_options *options,
		    struct probe_outcome *outcome)
{
	struct cluster cluster = {
		.probers = { .packets_per_second = hosts->packets_per_second,
			     .traces_per_second = MIN(hosts->packets_per_second / PROBES_FOR_TRACE,
						      PROBE_DEFAULT_TRACES_PER_SECOND),
			     .send = send_on_hosts,
			     .trace = trace_on_hosts },
		.request = hosts,
		.hosts = calloc(hosts->count + 1, sizeof(*cluster.hosts)),
	};
	int error;

	*outcome = (struct probe_outcome){};
	if (!cluster.hosts)
		return -ENOMEM;
	error = run(&cluster, options, outcome);
	for (size_t i = 0; i < hosts->count; i++) {
		free(cluster.hosts[i].silence);
		free(cluster.hosts[i].ports);
		free(cluster.hosts[i].skips);
	}
	free(cluster.hosts);
	free(cluster.states);
	return error;
}

void probe_outcome_finish(struct probe_outcome *outcome)
{
	for (size_t i = 0; i < outcome->skip_count; i++) {
		free(outcome->skips[i].what);
		free(outcome->skips[i].reason);
	}
	for (size_t i = 0; i < outcome->port_count; i++)
		free((char *)outcome->ports[i].device);
	free(outcome->skips);
	free(outcome->ports);
	hwcnt_findings_free(outcome->findings);
	probe_result_free(outcome->result);
}
