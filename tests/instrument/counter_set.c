// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/hwcntdv.h>

#include "counter_set.h"

static const char *const names[] = {
	"send_messages",   "send_bytes", "write_messages",   "write_bytes",
	"read_messages",   "read_bytes", "receive_messages", "receive_bytes",
	"atomic_messages", "errors",	 "flushed",
};

#define NAMES (sizeof(names) / sizeof(names[0]))

bool counts_in_program;

struct ibv_counters *attach_counters(struct ibv_qp *qp)
{
	struct ibv_counters *counters;

	if (!counts_in_program)
		return NULL;
	counters = hwcntdv_create_counters(qp->context);
	if (!counters)
		err(1, "hwcntdv_create_counters");
	for (size_t i = 0; i < NAMES; i++) {
		int error = hwcntdv_attach_qp_counter(counters, qp, names[i], i);

		if (error)
			errx(1, "%s: %s", names[i], strerror(error));
	}
	return counters;
}

void check_counters(struct ibv_counters *counters, const char *words)
{
	uint64_t values[NAMES];
	int error = ibv_read_counters(counters, values, NAMES, 0);

	if (error)
		errx(1, "ibv_read_counters: %s", strerror(error));
	for (size_t i = 0; i < NAMES; i++) {
		const char *word = strstr(words, names[i]);
		uint64_t wanted = word ? strtoull(strchr(word, '=') + 1, NULL, 10) : 0;

		if (values[i] != wanted)
			errx(1, "%s is %" PRIu64 ", not %" PRIu64, names[i], values[i], wanted);
	}
}
