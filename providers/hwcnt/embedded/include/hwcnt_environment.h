/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How "hwcnt run" tells the preload library where its frames come from, and where they go. */
#ifndef HWCNT_ENVIRONMENT_H
#define HWCNT_ENVIRONMENT_H

#define HWCNT_ENV_PCAP "HWCNT_RUN_PCAP"
/* How many frames the capture had when it was checked. */
#define HWCNT_ENV_FRAMES "HWCNT_RUN_FRAMES"
#define HWCNT_ENV_REALTIME "HWCNT_RUN_REALTIME"
#define HWCNT_ENV_STOP_AFTER_NS "HWCNT_RUN_STOP_AFTER_NS"

/* The index of the interface whose addresses the device has. With no other source, it listens. */
#define HWCNT_ENV_INTERFACE "HWCNT_RUN_INTERFACE"

/* The memory file of the raw frames between processes, as run_file_create() names it. */
#define HWCNT_ENV_WIRE "HWCNT_RUN_WIRE"

#endif
