// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * watch_counters DEVICE
 *
 * Counts every frame, prints "counting" once reads show traffic, and goes on reading until the
 * device is gone. It succeeds if no value ever fell, and both exact and cached reads end in EIO.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "flow_attr.h"
#include "open_argument.h"

#define TIMEOUT_SECONDS 60

struct reader {
	const char *name;
	uint32_t flags;
	uint64_t packets;
	bool failed;
};

static void read_once(struct reader *reader, struct ibv_counters *counters)
{
	uint64_t values[TRAFFIC_INDEXES];
	int error = ibv_read_counters(counters, values, TRAFFIC_INDEXES, reader->flags);

	if (error == EIO) {
		reader->failed = true;
		return;
	}
	if (error)
		errx(1, "%s read: %s", reader->name, strerror(error));
	if (reader->failed)
		errx(1, "%s read: success after EIO", reader->name);
	if (values[INDEX_PACKETS] < reader->packets)
		errx(1, "%s read: the count fell", reader->name);
	reader->packets = values[INDEX_PACKETS];
}

static void add_rule(struct ibv_qp *qp, struct ibv_counters *counters, const char *text)
{
	struct flow_attr attr;

	if (flow_attr_parse(&attr, text) || !flow_attr_add_count(&attr, counters) ||
	    !flow_attr_create(&attr, qp))
		err(1, "cannot create the rule '%s'", text);
}

int main(int argc, char **argv)
{
	struct reader cached = { .name = "cached", .flags = IBV_READ_COUNTERS_ATTR_PREFER_CACHED };
	struct reader exact = { .name = "exact" };
	struct ibv_context *context = open_argument(argc, argv);
	struct ibv_counters *counters = traffic_counters_create(context);
	struct ibv_qp *qp = raw_qp_create(context);

	if (!counters || !qp)
		err(1, "cannot create the counters and the QP");
	add_rule(qp, counters, "all");
	add_rule(qp, counters, "count_only,egress");

	alarm(TIMEOUT_SECONDS);
	while (!cached.packets)
		read_once(&cached, counters);
	read_once(&exact, counters);
	if (exact.failed || cached.failed)
		errx(1, "EIO from a live device");
	puts("counting");
	fflush(stdout);

	while (!exact.failed || !cached.failed) {
		read_once(&exact, counters);
		read_once(&cached, counters);
	}

	/* The pages are taken away some time after the first EIO. Reads must survive that too. */
	while (access(context->device->ibdev_path, F_OK) == 0)
		read_once(&cached, counters);
	read_once(&exact, counters);
	read_once(&cached, counters);
	return ibv_close_device(context);
}
