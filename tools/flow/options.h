/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The command line of "hwcnt flow", which the command and its counting program both read. */
#ifndef HWCNT_FLOW_OPTIONS_H
#define HWCNT_FLOW_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* As many as a device can read together. A capture has no such limit. */
#define FLOW_MAX_LIVE_RULES 1500

struct flow_options {
	const char *capture;
	const char *interface;
	const char *device;
	uint64_t interval_ns;
	uint64_t count;
	bool json;
	char **rules;
	int rule_count;
};

/* Exits with a message if it is wrong. */
struct flow_options flow_options_parse(int argc, char **argv);

#endif
