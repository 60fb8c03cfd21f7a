/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows the connection manager's messages, which name both QPs of a connection. */
#ifndef CONNECTIONS_CM_H
#define CONNECTIONS_CM_H

#include "streams.h"

/* Empty when zeroed. */
struct setups {
	struct exchange *table;
	LIST_OF(struct setup *) all;
	u64 unlisted;
};

/* @packet is a datagram to QP 1, of the stream with @key. */
void setups_take(struct setups *setups, struct streams *streams, struct memory *memory,
		 const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet,
		 struct stream_key key);
void setups_release(struct setups *setups);

#endif
