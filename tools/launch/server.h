/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_LAUNCH_SERVER_H
#define HWCNT_LAUNCH_SERVER_H

/* Starts the run's server, which gets the settings that were made so far. Exits if it cannot. */
void start_server(void);

#endif
