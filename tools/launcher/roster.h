/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells which of the listed hosts a name stands for. */
#ifndef HWCNT_LAUNCHER_ROSTER_H
#define HWCNT_LAUNCHER_ROSTER_H

#include <stddef.h>
#include <stdint.h>

#define NO_HOST SIZE_MAX

struct roster {
	struct roster_entry *entries; /* sorted by name */
	size_t count;
};

/* Exits if a name is not safe to give to a shell or to a launcher. */
struct roster roster_create(const char *const *hosts, size_t count);
void roster_finish(struct roster *roster);

/* Each returns an index into the hosts, or NO_HOST. Case does not matter. */

size_t roster_find(const struct roster *roster, const char *name);
/* Takes "gpu1" for "gpu1.example.org" and the reverse, if only one host fits. */
size_t roster_find_by_short_name(const struct roster *roster, const char *name);
/* The host that @line names as "HOST: ". @rest gets what follows that. */
size_t roster_find_label(const struct roster *roster, const char *line, const char **rest);

#endif
