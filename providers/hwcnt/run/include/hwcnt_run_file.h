/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A memory file that a program's processes find through the environment. */
#ifndef HWCNT_RUN_FILE_H
#define HWCNT_RUN_FILE_H

#include <sys/types.h>

/* /proc/self/fd is empty once the main thread has ended. */
#define OWN_DESCRIPTORS "/proc/thread-self/fd/"
#define OWN_DESCRIPTOR_SIZE sizeof(OWN_DESCRIPTORS "-2147483648")

/* variables.c */

/*
 * From now on, @name keeps its present value for run_variable(). For a constructor, and two names.
 */
void run_keep_variable(const char *name);
/* As getenv(). */
const char *run_variable(const char *name);

/* file.c */

/* Makes a memory file that this process's children inherit. Returns it, or -1 with errno set. */
int run_file_create(const char *variable, off_t size);
/* Opens that file again, as a new open file description. Returns -1 if it cannot be found. */
int run_file_open(const char *variable);
/* The descriptor that it was made with, or -1 if there is no such file. */
int run_file_number(const char *variable);
/* Names the process that keeps that descriptor, if there is such a file. Returns 0 or -1. */
int run_file_set_holder(const char *variable, pid_t holder);

#endif
