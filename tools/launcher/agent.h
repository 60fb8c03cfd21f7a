/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The side of launcher.h that runs on each host. It takes over the standard streams. */
#ifndef HWCNT_AGENT_H
#define HWCNT_AGENT_H

#include <stdbool.h>
#include <stddef.h>

/* Whether @argv, a subcommand's, is as launcher_start() makes it. */
bool agent_is_wanted(int argc, char **argv);
/*
 * Returns NULL unless it is so. Otherwise the agent joins, and the result is argv[0] with the
 * launch's arguments, which @argc then counts.
 *
 * From then on the process ends when nobody reads its output. If it exits with a failure, its
 * last line on stderr becomes the reason that launcher_explain() gives.
 */
char **agent_start(int *argc, char **argv);
void agent_send(const void *data, size_t size);
/* Waits for a message, which a NUL follows and the caller frees. NULL if no more will come. */
char *agent_receive(size_t *size);

#endif
