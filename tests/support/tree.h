/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A temporary directory that stands in for /sys. Each call exits if it fails. */
#ifndef TREE_H
#define TREE_H

#include <stdio.h>

#define TREE_PORT "class/infiniband/card/ports/1/"

/* Returns its path. It starts with one port of an mlx5 card, and no counter. */
const char *tree_create(void);
int tree_remove(void);

/* Opens @file for writing, with the directories that it needs. */
FILE *tree_open(const char *file);
void tree_put(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
