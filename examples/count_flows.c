// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Counts a few kinds of traffic with nothing but standard verbs.
 *
 *   count_flows [-d DEVICE] [-- COMMAND...]
 *
 * It counts while COMMAND runs. A capture needs no command:
 *
 *   hwcnt run --pcap FILE -- count_flows
 *
 * Build it with: cc count_flows.c $(pkg-config --cflags --libs libibverbs)
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <infiniband/verbs.h>

enum {
	PACKETS,
	BYTES,
	NVALUES
};

/* A field that is 0 matches anything. */
static const struct row {
	const char *name;
	uint16_t ether_type;
	enum ibv_flow_spec_type transport;
	uint16_t dst_port;
	uint32_t flags;
} rows[] = {
	{ .name = "all frames received" },
	{ .name = "all frames sent", .flags = IBV_FLOW_ATTR_FLAGS_EGRESS },
	{ .name = "IPv4 received", .ether_type = 0x0800 },
	{ .name = "RoCEv2 received", .transport = IBV_FLOW_SPEC_UDP, .dst_port = 4791 },
	{ .name = "RoCEv2 sent",
	  .transport = IBV_FLOW_SPEC_UDP,
	  .dst_port = 4791,
	  .flags = IBV_FLOW_ATTR_FLAGS_EGRESS },
	{ .name = "TCP received", .transport = IBV_FLOW_SPEC_TCP },
	{ .name = "ARP received", .ether_type = 0x0806 },
};

#define NROWS (sizeof(rows) / sizeof(rows[0]))

static void check(int error, const char *what)
{
	if (error)
		errx(1, "%s: %s", what, strerror(error));
}

static bool has_counters(struct ibv_context *context)
{
	struct ibv_counters_init_attr attr = {};
	struct ibv_counters *counters = ibv_create_counters(context, &attr);

	return counters && !ibv_destroy_counters(counters);
}

/* Opens the device called @name, or else the first one that has flow counters. */
static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (size_t i = 0; list && list[i] && !context; i++) {
		if (name && strcmp(name, ibv_get_device_name(list[i])) != 0)
			continue;
		context = ibv_open_device(list[i]);
		if (!context && name)
			err(1, "cannot open %s", name);
		if (context && !name && !has_counters(context)) {
			ibv_close_device(context);
			context = NULL;
		}
	}
	if (!context)
		errx(1, "found no device %s", name ? name : "with flow counters");
	ibv_free_device_list(list);
	return context;
}

/* A flow needs a QP, even one that never receives. */
static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_recv_wr = 1, .max_recv_sge = 1 },
	};
	struct ibv_qp *qp = ibv_create_qp(pd, &attr);

	if (!qp)
		err(1, "ibv_create_qp");
	return qp;
}

static struct ibv_counters *create_counters(struct ibv_context *context)
{
	struct ibv_counter_attach_attr packets = { .counter_desc = IBV_COUNTER_PACKETS,
						   .index = PACKETS };
	struct ibv_counter_attach_attr bytes = { .counter_desc = IBV_COUNTER_BYTES,
						 .index = BYTES };
	struct ibv_counters_init_attr attr = {};
	struct ibv_counters *counters = ibv_create_counters(context, &attr);

	if (!counters)
		err(1, "ibv_create_counters");
	check(ibv_attach_counters_point_flow(counters, &packets, NULL), "attach packets");
	check(ibv_attach_counters_point_flow(counters, &bytes, NULL), "attach bytes");
	return counters;
}

static struct ibv_flow *create_flow(struct ibv_qp *qp, const struct row *row,
				    struct ibv_counters *counters)
{
	/* The specs follow the attribute with no padding. The last is used only if it is needed. */
	struct __attribute__((packed, aligned(4))) {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_counter_action count;
		struct ibv_flow_spec_eth eth;
		struct ibv_flow_spec_tcp_udp ports;
	} rule = {
		.attr = {
			.type = IBV_FLOW_ATTR_NORMAL,
			.size = sizeof(rule) - (row->transport ? 0 : sizeof(rule.ports)),
			.num_of_specs = row->transport ? 3 : 2,
			.port = 1,
			/* The frame goes on to other rules and to the host. */
			.flags = IBV_FLOW_ATTR_FLAGS_DONT_TRAP | row->flags,
		},
		.count = {
			.type = IBV_FLOW_SPEC_ACTION_COUNT,
			.size = sizeof(rule.count),
			.counters = counters,
		},
		.eth = {
			.type = IBV_FLOW_SPEC_ETH,
			.size = sizeof(rule.eth),
			.val.ether_type = htons(row->ether_type),
			.mask.ether_type = row->ether_type ? 0xffff : 0,
		},
		.ports = {
			.type = row->transport,
			.size = sizeof(rule.ports),
			.val.dst_port = htons(row->dst_port),
			.mask.dst_port = row->dst_port ? 0xffff : 0,
		},
	};
	struct ibv_flow *flow = ibv_create_flow(qp, &rule.attr);

	if (!flow)
		err(1, "ibv_create_flow for %s", row->name);
	return flow;
}

static int run(char **command)
{
	int status;
	pid_t pid;

	errno = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);
	if (errno || waitpid(pid, &status, 0) < 0)
		err(1, "cannot run %s", command[0]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

static int count(struct ibv_qp *qp, char **command)
{
	struct ibv_counters *counters[NROWS];
	struct ibv_flow *flows[NROWS];
	uint64_t values[NVALUES];
	int status;

	for (size_t i = 0; i < NROWS; i++) {
		counters[i] = create_counters(qp->context);
		flows[i] = create_flow(qp, &rows[i], counters[i]);
	}

	status = command[0] ? run(command) : 0;

	printf("%-20s %12s %14s\n", ibv_get_device_name(qp->context->device), "packets", "bytes");
	for (size_t i = 0; i < NROWS; i++) {
		check(ibv_read_counters(counters[i], values, NVALUES, 0), "ibv_read_counters");
		printf("%-20s %12" PRIu64 " %14" PRIu64 "\n", rows[i].name, values[PACKETS],
		       values[BYTES]);
		check(ibv_destroy_flow(flows[i]), "ibv_destroy_flow");
		check(ibv_destroy_counters(counters[i]), "ibv_destroy_counters");
	}
	return status;
}

int main(int argc, char **argv)
{
	struct ibv_context *context;
	const char *name = NULL;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	int option, status;

	while ((option = getopt(argc, argv, "+d:")) != -1) {
		if (option != 'd')
			errx(2, "usage: count_flows [-d DEVICE] [-- COMMAND...]");
		name = optarg;
	}

	context = open_device(name);
	pd = ibv_alloc_pd(context);
	if (!pd)
		err(1, "ibv_alloc_pd");
	cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	if (!cq)
		err(1, "ibv_create_cq");
	qp = create_qp(pd, cq);

	status = count(qp, argv + optind);

	check(ibv_destroy_qp(qp), "ibv_destroy_qp");
	check(ibv_destroy_cq(cq), "ibv_destroy_cq");
	check(ibv_dealloc_pd(pd), "ibv_dealloc_pd");
	ibv_close_device(context);
	return status;
}
