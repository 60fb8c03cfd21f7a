/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The routers' names, from a file with lines such as those of /etc/hosts. */
#ifndef HWCNT_PROBE_NAMES_H
#define HWCNT_PROBE_NAMES_H

struct router_name;

/* Exits with the line and the cause if the file is wrong. */
struct router_name *names_load(const char *path);
/* For struct probe_options. Returns NULL if @address has no name. */
const char *names_find(const char *address, void *names);
void names_free(struct router_name *names);

#endif
