/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* hwcnt check --launch: each host sends its snapshots, and this one judges them together. */
#ifndef HWCNT_CHECK_LAUNCH_H
#define HWCNT_CHECK_LAUNCH_H

#include "request.h"

/*
 * Each host parses the command's arguments again, so they are copied before parsing cuts them up.
 */
char **copy_arguments(int argc, char **argv);
void free_arguments(char **arguments);

/* Adds one to the copied @arguments. Returns the exit status. */
int check_launched(struct reading *reading, const struct request *request, char **arguments);

#endif
