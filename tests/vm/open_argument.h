/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef OPEN_ARGUMENT_H
#define OPEN_ARGUMENT_H

#include <err.h>

#include "verbs_util.h"

/* Opens the device that a program's only argument names, or exits. */
static inline struct ibv_context *open_argument(int argc, char **argv)
{
	struct ibv_context *context;

	if (argc != 2)
		errx(2, "usage: %s DEVICE", argv[0]);
	context = device_open(argv[1]);
	if (!context)
		err(1, "cannot open %s", argv[1]);
	return context;
}

#endif
