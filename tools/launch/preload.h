/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Arranges for the programs that this process executes to have hwcnt's preload libraries. */
#ifndef HWCNT_PRELOAD_H
#define HWCNT_PRELOAD_H

#include <stdbool.h>
#include <stdint.h>

/* For the counting of their verbs calls. Exits with the cause if that cannot be done. */
void preload_counting(void);

/* For an embedded device, one of these comes first. Each exits if its source cannot be used. */
void preload_capture(const char *path, bool realtime);
void preload_interface(const char *name);
void preload_wire(void);
/* After preload_interface(), for a run with a server. RoCE then reaches other hosts. */
void preload_uplink(void);

/* These add to it, and exit in the same way. */
void preload_addresses_of(const char *interface);
void preload_recording(const char *path);
void preload_stop_after(uint64_t ns);

#endif
