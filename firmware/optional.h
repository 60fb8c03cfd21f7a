/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Optional counters: rules of the device's own, in the COUNTERS stages while they are wanted. */
#ifndef FW_OPTIONAL_H
#define FW_OPTIONAL_H

#include "rule.h"

#define FW_OPTIONALS 4

struct fw_optional {
	struct fw_rule *rule; /* NULL while off */
	u64 earlier; /* what earlier rules counted */
	u32 holds; /* its points, and its switch */
	bool switched_on;
};

/* These need the device's mutex, and do nothing for a counter that is not optional. */
int fw_optional_hold(struct hwcnt_fw *fw, enum hwcnt_counter counter);
void fw_optional_release(struct hwcnt_fw *fw, enum hwcnt_counter counter);

/* Sets the optional counters among @values. Needs the device's mutex. */
void fw_optionals_read(struct hwcnt_fw *fw, u64 values[HWCNT_COUNTERS]);
void fw_optionals_destroy(struct hwcnt_fw *fw);

#endif
