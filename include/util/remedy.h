/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The fixed part of a finding. */
#ifndef UTIL_REMEDY_H
#define UTIL_REMEDY_H

/* The advice belongs to the kind and the cause. */
struct remedy {
	const char *kind;
	const char *cause;
	const char *advice;
};

#endif
