/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The command line of "hwcnt probe", which each host's agent reads too. */
#ifndef HWCNT_PROBE_OPTIONS_H
#define HWCNT_PROBE_OPTIONS_H

#include <probe_hosts.h>

#include "reading/reading.h"

struct probe_request {
	struct probe_options options;
	const char *hosts;
	const char *launch;
	uint64_t timeout_ns;
	uint32_t packets_per_second;
	int gid_index; /* or -1 */
	const char *names;
	const char *html;
	const char *output;
	enum hwcnt_verdict fail_on;
};

/* Starts @reading, which gets the selection of devices. Exits if the command line is wrong. */
struct probe_request probe_parse(struct reading *reading, int argc, char **argv, bool is_agent);

#endif
