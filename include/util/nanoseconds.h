/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef UTIL_NANOSECONDS_H
#define UTIL_NANOSECONDS_H

#include <stdint.h>

#define NS_PER_SECOND UINT64_C(1000000000)

#endif
