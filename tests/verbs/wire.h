/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Frames across the veth pair. When a call returns, the kernel has finished with its frames. */
#ifndef WIRE_H
#define WIRE_H

#include "frame.h"

/* Exits if the environment variable @name is not set. */
const char *required_env(const char *name);

void wire_open(void);

/* The device receives @count frames. Returns how many reached the host's IPv4 stack. */
unsigned int wire_receive(const struct frame_desc *desc, unsigned int count);

/* The host sends @count frames. Returns how many reached the peer. */
unsigned int wire_send(const struct frame_desc *desc, unsigned int count);

/* The next frame that a QP has sent to the peer. */
void wire_take_sent(struct frame *frame);
/* Discards what QPs have sent. */
void wire_forget(void);

#endif
