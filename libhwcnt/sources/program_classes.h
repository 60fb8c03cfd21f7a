/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The traffic classes that a device's programs ask for. The kernel lists no QP's class, so this
 * knows only those that NCCL and UCX take from the environment.
 */
#ifndef HWCNT_SOURCES_PROGRAM_CLASSES_H
#define HWCNT_SOURCES_PROGRAM_CLASSES_H

#include "processes.h"
#include "scan.h"

#define NO_TOS (-1)

struct program_class {
	const char *variable; /* NULL if the class is unknown, and then @tos is NO_TOS */
	int tos;
	unsigned int processes;
	struct process first;
};

struct program_classes {
	struct program_class *classes; /* the caller frees them */
	size_t count;
};

/* Of the device being read. */
struct program_classes program_classes_read(struct scan *scan);
/* Returns NO_TOS unless @text is a decimal number below 256. */
int parse_tos(const char *text);

#endif
