/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What this folder offers to main.c. */
#ifndef HWCNT_FABRIC_COMMANDS_H
#define HWCNT_FABRIC_COMMANDS_H

int fabric_main(int argc, char **argv);

#endif
