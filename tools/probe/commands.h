/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What this folder offers to main.c. */
#ifndef HWCNT_PROBE_COMMANDS_H
#define HWCNT_PROBE_COMMANDS_H

int probe_main(int argc, char **argv);

#endif
