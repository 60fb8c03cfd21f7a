/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The exporter's listening socket. */
#ifndef HWCNT_LISTENER_H
#define HWCNT_LISTENER_H

/* @address is [HOST:]PORT. Prints the URL of the metrics, or exits if it cannot listen. */
int listen_on(const char *address, const char *scheme);

#endif
