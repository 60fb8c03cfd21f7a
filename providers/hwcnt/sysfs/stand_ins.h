/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the stand-ins for libc share. They may be called in a signal handler, or before any
 * constructor has run, so they take no lock and allocate nothing.
 */
#ifndef HWCNT_SYSFS_STAND_INS_H
#define HWCNT_SYSFS_STAND_INS_H

#include <alloca.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>

#include "layout.h"

/* A function of libc that a stand-in hides. */
struct next {
	const char *name;
	void *_Atomic function;
};

/*
 * Begins the definition of libc's function @name. In C it has another name, since libc's headers
 * may define it, rename it, or promise that its path is not NULL.
 */
#define STAND_IN(type, name, ...)                                                                \
	static struct next next_##name = { #name, NULL };                                        \
	static struct next *const listed_##name __attribute__((used, section("hwcnt_next"))) =   \
		&next_##name;                                                                    \
	__attribute__((visibility("default"))) type stand_in_##name(__VA_ARGS__) __asm__(#name); \
	type stand_in_##name(__VA_ARGS__)

/* NULL if this libc lacks it. */
#define LIBC(name) ((__typeof__(&stand_in_##name))next_find(&next_##name))

/*
 * NULL too until the constructor has run. An allocator makes some calls while it sets itself up,
 * and dlsym() may allocate. Those then go straight to the kernel.
 */
#define KNOWN_LIBC(name) ((__typeof__(&stand_in_##name))next_##name.function)

/* next.c */

void *next_find(struct next *next);

/* paths.c */

/* No file of the tree needs more, and a signal handler's stack may be small. */
#define PLACE_SIZE (ROOT_SIZE + 256)

enum place_kind {
	PLACE_OF_HOST,
	PLACE_IN_TREE,
	PLACE_VERBS_NODE,
	PLACE_CM_NODE,
};

struct place {
	enum place_kind kind;
	char path[PLACE_SIZE]; /* in the tree, if it is there */
};

/* All that most paths cost. If not, it is the host's or starts inside the tree. */
bool may_be_ours(const char *path);
/* Returns the path to give to libc in place of @path, with the same @directory_fd. Keeps errno. */
const char *redirect(int directory_fd, const char *path, struct place *place);
/* NULL if the run has no tree. */
const char *tree_root(void);
/* Turns a path in the tree into the one that it stands for. */
void hide_root(char *path);

#define REDIRECT_AT(directory_fd, path) redirect(directory_fd, path, alloca(sizeof(struct place)))
#define REDIRECT(path) REDIRECT_AT(AT_FDCWD, path)

/* values.c */

/*
 * False, with errno kept, unless @path is a file of the tree whose value changes. Otherwise @fd is
 * a file with its present value, or one that takes a new value, or -1 with errno set.
 */
bool open_value(int directory_fd, const char *path, int flags, int *fd);
/* Makes what fstat() says of such a file agree with stat(), or cp would refuse it. */
void disguise_value(struct stat *status);

#endif
