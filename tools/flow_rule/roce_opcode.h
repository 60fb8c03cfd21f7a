/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The names of RoCE's opcodes, such as "rc_send_only" and "cnp". */
#ifndef ROCE_OPCODE_H
#define ROCE_OPCODE_H

#include <stdbool.h>
#include <stdint.h>

/* @name may be in any letter case. Returns false if no opcode has it. */
bool roce_opcode_find(const char *name, uint8_t *opcode);

#endif
