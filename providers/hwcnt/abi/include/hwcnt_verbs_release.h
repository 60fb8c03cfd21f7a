/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells whether the provider can work with a libibverbs. */
#ifndef HWCNT_VERBS_RELEASE_H
#define HWCNT_VERBS_RELEASE_H

#include <stdbool.h>

/* The releases of rdma-core whose private layouts are known. */
#define HWCNT_VERBS_RELEASES "39 to 65"

/* A layout can change while the private number stays, but never without a new public version. */
struct hwcnt_verbs_release {
	unsigned int private_number;
	unsigned int public_minor;
};

/* @library is from dlopen(). */
struct hwcnt_verbs_release hwcnt_verbs_read_release(void *library);
bool hwcnt_verbs_release_is_known(struct hwcnt_verbs_release release);

#endif
