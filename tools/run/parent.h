/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lets the command stay as the program's parent, and still stand for it. */
#ifndef HWCNT_RUN_PARENT_H
#define HWCNT_RUN_PARENT_H

#include <stdbool.h>

/*
 * Forks, and returns false in the child. The parent passes its signals on, and returns true once
 * the child has ended, with the status of waitpid().
 */
bool fork_and_wait(int *status);
/* Ends this process with the same exit status or signal. */
void end_like(int status) __attribute__((noreturn));

#endif
