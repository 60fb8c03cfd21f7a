/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* For the benchmarks that run in the guest. Each exits if it fails. */
#ifndef FLOOD_H
#define FLOOD_H

#include <stddef.h>

#include "packet_socket.h"

#define FLOOD_FRAME_SIZE 64

/* Sends @count frames, going round the @kinds that lie one after the other at @frames. */
void flood(int fd, const uint8_t *frames, size_t kinds, size_t count);
void pin_to(int cpu);
void shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
