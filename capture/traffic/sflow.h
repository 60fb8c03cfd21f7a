/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The sampled frames of an sFlow datagram, version 5. */
#ifndef TRAFFIC_SFLOW_H
#define TRAFFIC_SFLOW_H

#include "hwcnt_fw.h"

/* @frame stands for @rate frames. */
typedef void sflow_taker(void *argument, struct hwcnt_frame *frame, u32 rate);

void sflow_read(const u8 *datagram, u32 size, sflow_taker *take, void *argument);

#endif
