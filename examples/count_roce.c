// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Counts RoCE packets by their opcode, which no standard verb can match.
 *
 *   count_roce [-d DEVICE] [-- COMMAND...]
 *
 * It counts while COMMAND runs. A capture needs no command:
 *
 *   hwcnt run --pcap FILE -- count_roce
 *
 * Build it with: cc count_roce.c $(pkg-config --cflags --libs libhwcntdv)
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <infiniband/hwcntdv.h>

enum {
	PACKETS,
	BYTES,
	NVALUES
};
enum {
	RECEIVED,
	SENT,
	NDIRECTIONS
};

static const struct row {
	const char *name;
	uint8_t opcode;
	uint8_t mask;
} rows[] = {
	{ "all RoCE", 0x00, 0x00 },
	{ "RC send first", 0x00, 0xff },
	{ "RC send middle", 0x01, 0xff },
	{ "RC send last", 0x02, 0xfe }, /* with or without immediate data */
	{ "RC send only", 0x04, 0xfe },
	{ "RC write first", 0x06, 0xff },
	{ "RC write middle", 0x07, 0xff },
	{ "RC write last", 0x08, 0xfe },
	{ "RC write only", 0x0a, 0xfe },
	{ "RC read request", 0x0c, 0xff },
	{ "RC acknowledge", 0x11, 0xff },
	{ "UD", 0x60, 0xe0 },
	{ "CNP", 0x81, 0xff },
};

#define NROWS (sizeof(rows) / sizeof(rows[0]))
#define NRULES (NROWS * NDIRECTIONS)

static void check(int error, const char *what)
{
	if (error)
		errx(1, "%s: %s", what, strerror(error));
}

/* Opens the device called @name, or else the first hwcnt device. */
static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);

	for (size_t i = 0; list && list[i]; i++) {
		struct ibv_context *context;

		if (!hwcntdv_is_supported(list[i]) ||
		    (name && strcmp(name, ibv_get_device_name(list[i])) != 0))
			continue;
		context = ibv_open_device(list[i]);
		if (!context)
			err(1, "cannot open %s", ibv_get_device_name(list[i]));
		ibv_free_device_list(list);
		return context;
	}
	errx(1, "found no hwcnt device%s%s", name ? " called " : "", name ? name : "");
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

/* A count-only rule needs no QP, and cannot disturb the traffic that it counts. */
static struct ibv_flow *create_rule(const struct row *row, bool sent, struct ibv_counters *counters)
{
	/* The specs follow the attribute with no padding. */
	struct __attribute__((packed, aligned(4))) {
		struct ibv_flow_attr attr;
		struct hwcntdv_flow_spec_roce roce;
		struct ibv_flow_spec_counter_action count;
	} rule = {
		.attr = {
			.type = IBV_FLOW_ATTR_NORMAL,
			.size = sizeof(rule),
			.num_of_specs = 2,
			.port = 1,
			.flags = sent ? IBV_FLOW_ATTR_FLAGS_EGRESS : 0,
		},
		.roce = {
			.type = HWCNTDV_FLOW_SPEC_ROCE,
			.size = sizeof(rule.roce),
			.version = HWCNTDV_ROCE_ANY,
			.val.opcode = row->opcode,
			.mask.opcode = row->mask,
		},
		.count = {
			.type = IBV_FLOW_SPEC_ACTION_COUNT,
			.size = sizeof(rule.count),
			.counters = counters,
		},
	};
	struct ibv_flow *flow = hwcntdv_create_count_rule(counters->context, &rule.attr);

	if (!flow)
		err(1, "hwcntdv_create_count_rule for %s", row->name);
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

static void print_table(const char *device, const struct hwcntdv_counters_read *reads)
{
	printf("%-16s %12s %14s %12s %14s\n", device, "rx packets", "rx bytes", "tx packets",
	       "tx bytes");
	for (size_t i = 0; i < NROWS; i++) {
		const uint64_t *rx = reads[i * NDIRECTIONS + RECEIVED].values;
		const uint64_t *tx = reads[i * NDIRECTIONS + SENT].values;

		printf("%-16s %12" PRIu64 " %14" PRIu64 " %12" PRIu64 " %14" PRIu64 "\n",
		       rows[i].name, rx[PACKETS], rx[BYTES], tx[PACKETS], tx[BYTES]);
	}
}

static int count(struct ibv_context *context, char **command)
{
	struct hwcntdv_counters_read reads[NRULES];
	uint64_t values[NRULES][NVALUES];
	struct ibv_flow *rules[NRULES];
	int status;

	for (size_t i = 0; i < NRULES; i++) {
		reads[i].counters = create_counters(context);
		reads[i].values = values[i];
		reads[i].ncounters = NVALUES;
		rules[i] = create_rule(&rows[i / NDIRECTIONS], i % NDIRECTIONS == SENT,
				       reads[i].counters);
	}

	status = command[0] ? run(command) : 0;

	check(hwcntdv_read_counters(context, reads, NRULES, 0), "hwcntdv_read_counters");
	print_table(ibv_get_device_name(context->device), reads);

	for (size_t i = 0; i < NRULES; i++) {
		check(ibv_destroy_flow(rules[i]), "ibv_destroy_flow");
		check(ibv_destroy_counters(reads[i].counters), "ibv_destroy_counters");
	}
	return status;
}

int main(int argc, char **argv)
{
	struct ibv_context *context;
	const char *name = NULL;
	int option, status;

	while ((option = getopt(argc, argv, "+d:")) != -1) {
		if (option != 'd')
			errx(2, "usage: count_roce [-d DEVICE] [-- COMMAND...]");
		name = optarg;
	}

	context = open_device(name);
	status = count(context, argv + optind);
	ibv_close_device(context);
	return status;
}
