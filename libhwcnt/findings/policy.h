/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the user expects of each port, and the thresholds for it. */
#ifndef HWCNT_FINDINGS_POLICY_H
#define HWCNT_FINDINGS_POLICY_H

#include <math.h>

#include "kinds.h"

enum use {
	USE_UNSTATED,
	USE_UP,
	USE_UNUSED,
};

/* The limits come first, by enum kind. An expectation of 0 is none. */
enum policy_key {
	EXPECT_USE = KINDS,
	EXPECT_PFC, /* a set of priorities, with PFC_IS_STATED */
	EXPECT_PORTS,
	EXPECT_RATE, /* in bits a second */
	EXPECT_WIDTH,
	EXPECT_PCIE_WIDTH,
	EXPECT_PCIE_SPEED, /* as in struct hwcnt_hardware */
	EXPECT_MTU, /* of the interface */
	EXPECT_GID_INDEX,
	LIMIT_ECN_MARKED, /* in percent. The limit of congestion itself is in ticks */
	POLICY_KEYS,
};

#define LIMIT_OFF INFINITY
#define PFC_IS_STATED 0x100

struct policy_entry {
	char *glob;
	unsigned int key;
	double value;
};

struct hwcnt_policy {
	struct policy_entry *entries;
	size_t count;
};

/* What holds for one port or device. */
struct terms {
	double values[POLICY_KEYS];
};

/* @port may be HWCNT_NO_PORT, and @policy NULL for the defaults. */
bool policy_entry_matches(const struct policy_entry *entry, const char *device, uint32_t port);
struct terms policy_terms(const struct hwcnt_policy *policy, const char *device, uint32_t port);
/* How many events in @interval_ns make a finding. A moment is held to a whole window's limit. */
double terms_limit(const struct terms *terms, enum kind kind, uint64_t interval_ns);

#endif
