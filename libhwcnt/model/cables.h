/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What makes a snapshot a sweep of a fabric: nodes by GUID, and ports that know their other end. */
#ifndef HWCNT_MODEL_CABLES_H
#define HWCNT_MODEL_CABLES_H

#include "snapshot.h"

#define LAST_UNICAST_LID 0xbfff

#define FOR_EACH_LINK(port, sweep_)                                                \
	for (const struct hwcnt_port *const *port##_at = (sweep_)->links, *(port); \
	     ((port) = *port##_at); port##_at++)

/* The silence of a node that is alive, and whose counters cannot be reached. */
#define SILENCE_UNROUTED \
	"it answers only by a directed route, so its agent or the way to its LID has failed"
/* That of a node whose refusal has come back, so that its cable works. */
#define SILENCE_REFUSAL "it refuses a query"

struct guid_name {
	char text[sizeof("0x0123456789abcdef")];
};

struct guid_name guid_name(uint64_t guid);
/* Returns NULL if memory runs out. */
struct hwcnt_device *sweep_add_node(struct hwcnt_snapshot *sweep, uint64_t guid);
/* These need a snapshot that is sealed. */
struct hwcnt_device *sweep_find_node(const struct hwcnt_snapshot *sweep, uint64_t guid);
struct hwcnt_port *sweep_find_port(const struct hwcnt_snapshot *sweep, uint64_t guid,
				   uint32_t number);
/* Joins the ports, and lists the links up to a NULL. Returns false if memory runs out. */
bool cables_connect(struct hwcnt_snapshot *sweep);
/* Does so again after ports were taken out. Namesakes stay marked. */
void cables_relist(struct hwcnt_snapshot *sweep);
/* Call this again if the names change after cables_connect(). It fails as that does. */
bool sweep_mark_namesakes(struct hwcnt_snapshot *sweep);
/* Whether the list of links has the cable by this end. */
bool is_first_end(const struct hwcnt_port *port);

static inline bool is_unrouted(const struct hwcnt_device *device)
{
	return device->node.silence && !strcmp(device->node.silence, SILENCE_UNROUTED);
}

static inline size_t node_index(const struct hwcnt_device *device)
{
	return device - device->snapshot->devices;
}

#endif
