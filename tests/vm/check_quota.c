// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * check_quota DEVICE
 *
 * Checks that an unprivileged user's two contexts share exactly the reported number of counter
 * sets. Then prints "process PID is full", and holds the sets until standard input ends.
 */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <infiniband/hwcntdv.h>

#include "open_argument.h"

static struct ibv_counters *expect_room(struct ibv_context *context)
{
	struct ibv_counters *counters = counters_create(context);

	if (!counters)
		err(1, "cannot create counters");
	return counters;
}

static void expect_full(struct ibv_context *context)
{
	if (counters_create(context))
		errx(1, "created a counter set beyond the quota");
	if (errno != EDQUOT)
		err(1, "expected EDQUOT");
}

int main(int argc, char **argv)
{
	struct ibv_context *contexts[] = { open_argument(argc, argv), open_argument(argc, argv) };
	struct hwcntdv_device_attr attr;
	struct ibv_counters *first;

	errno = hwcntdv_query_device(contexts[0], &attr, sizeof(attr));
	if (errno)
		err(1, "cannot query the device");

	first = expect_room(contexts[0]);
	for (uint32_t i = 1; i < attr.user_max_counter_sets; i++)
		expect_room(contexts[i % 2]);
	expect_full(contexts[0]);
	expect_full(contexts[1]);

	errno = ibv_destroy_counters(first);
	if (errno)
		err(1, "cannot destroy counters");
	expect_room(contexts[1]);
	expect_full(contexts[0]);

	printf("process %d is full\n", getpid());
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
