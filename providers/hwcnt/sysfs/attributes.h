/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The port's files whose values change. */
#ifndef HWCNT_SYSFS_ATTRIBUTES_H
#define HWCNT_SYSFS_ATTRIBUTES_H

#include "hwcnt_run.h"

/* Those of the link come first, and those of congestion control last. */
enum attribute_kind {
	ATTRIBUTE_STATE,
	ATTRIBUTE_PHYSICAL_STATE,
	ATTRIBUTE_RATE,
	ATTRIBUTE_LINK_DOWNS,
	ATTRIBUTE_PORT_COUNTER,
	ATTRIBUTE_DATA, /* a port counter of bytes, in the PMA's units */
	ATTRIBUTE_UNICAST, /* all packets of a port counter, less the multicast ones */
	ATTRIBUTE_TRANSPORT_COUNTER,
	ATTRIBUTE_CC_PARAMETER,
	ATTRIBUTE_CC_STATISTIC,
	ATTRIBUTE_CC_CLEARED,
	ATTRIBUTE_CC_CLEAR,
	ATTRIBUTE_CC_FLOWS,
};

struct attribute {
	const char *directory; /* below the port's */
	const char *name;
	enum attribute_kind kind;
	u32 number; /* of the counter, parameter or statistic */
};

/* Up to one with no name. Of two with one path, the first counts. */
extern const struct attribute attributes[];

/* @counters is from run_read_port_counters(). */
bool attribute_exists(const struct run *run, const u64 counters[HWCNT_COUNTERS],
		      const struct attribute *attribute);
bool attribute_is_writable(const struct attribute *attribute);
/* Of one that holds a plain number. */
u64 attribute_read(struct run *run, const struct attribute *attribute);

#endif
