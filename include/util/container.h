/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef UTIL_CONTAINER_H
#define UTIL_CONTAINER_H

#include <stddef.h>

/* The structure of @type whose @member lies at @pointer. */
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#endif
