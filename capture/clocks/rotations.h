/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which files are parts of one capture, and so have one lane and one clock. */
#ifndef CLOCKS_ROTATIONS_H
#define CLOCKS_ROTATIONS_H

#include "pairs.h"

/* Gives each file the lowest number in its rotation. Returns false if memory runs out. */
bool rotations_find(const struct extent *files, u32 count, const struct pairs *pairs, u32 *firsts);

#endif
