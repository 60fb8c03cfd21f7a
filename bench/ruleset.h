/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Rules in ClassBench's form, the flows that they become, and frames that hit them. */
#ifndef RULESET_H
#define RULESET_H

#include <stdbool.h>

#include "workload.h"

enum {
	SOURCE,
	DESTINATION,
	ENDS,
};

/* In host byte order. Only TCP and UDP rules have ranges of ports, since verbs name no others. */
struct range_rule {
	uint32_t address[ENDS];
	uint16_t low[ENDS];
	uint16_t high[ENDS];
	uint8_t bits[ENDS];
	uint8_t protocol;
	bool has_protocol;
};

/* The first that matches wins. */
struct ruleset {
	char name[32];
	bool is_file;
	uint32_t count;
	struct range_rule *rules;
};

/* A rule with one aligned block of each of its ranges. */
struct port_blocks {
	uint16_t port[ENDS];
	uint16_t mask[ENDS];
};

/* No rule has more. */
#define MAX_FLOWS_OF_RULE 900

/*
 * @name is a ClassBench file, or "acl", "fw" or "ipc" with ":COUNT" for a set of that kind, or
 * "nested:COUNT" for the rules of workload.h. Exits if it fails.
 */
struct ruleset ruleset_named(const char *name);

/* Returns how many flows it takes. */
uint32_t ruleset_expand(const struct range_rule *rule, struct port_blocks *flows);
/* Each is drawn from a random rule, with random values where that allows several. */
uint8_t *ruleset_frames(const struct ruleset *set, size_t count);

#endif
