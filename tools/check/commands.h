/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What this folder offers to main.c. */
#ifndef HWCNT_CHECK_COMMANDS_H
#define HWCNT_CHECK_COMMANDS_H

int check_main(int argc, char **argv);

#endif
