/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An InfiniBand fabric. A sweep of it is a snapshot with a device for each node, which is named by
 * its GUID, as in "0x0002c90300000001", and has those of its ports that have a link.
 */
#ifndef LIBHWCNT_FABRIC_H
#define LIBHWCNT_FABRIC_H

#include <libhwcnt/findings.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcnt_fabric;

#define HWCNT_FABRIC_TIMEOUT_MS 500
#define HWCNT_FABRIC_WINDOW 64
#define HWCNT_FABRIC_MAX_AGE_S 900

/* Sends nothing yet. Returns NULL if memory runs out. */
struct hwcnt_fabric *hwcnt_fabric_new(void);
void hwcnt_fabric_free(struct hwcnt_fabric *fabric);

/* The port of this host to send from. NULL and 0 each leave the choice to the library. */
int hwcnt_fabric_set_port(struct hwcnt_fabric *fabric, const char *device, uint32_t port);
int hwcnt_fabric_set_mkey(struct hwcnt_fabric *fabric, uint64_t mkey);
/* For each datagram, from 1 to 60000. A node is silent after three in a row. */
int hwcnt_fabric_set_timeout(struct hwcnt_fabric *fabric, unsigned int milliseconds);
/* The queries in flight, from 1 to 1024. */
int hwcnt_fabric_set_window(struct hwcnt_fabric *fabric, unsigned int queries);
/* A topology is discovered again when it is so old, even if no sweep has seen it change. */
int hwcnt_fabric_set_max_age(struct hwcnt_fabric *fabric, unsigned int seconds);
/* Reads a node name map, in place of any earlier one. */
int hwcnt_fabric_read_names(struct hwcnt_fabric *fabric, FILE *file, char cause[HWCNT_CAUSE_SIZE]);
/* Has the next sweep start from the topology of @sweep. Fails with -EINVAL if that is no sweep. */
int hwcnt_fabric_set_topology(struct hwcnt_fabric *fabric, const struct hwcnt_snapshot *sweep);

/* Reads every linked port, and discovers the fabric if it is unknown, has changed or is old. */
int hwcnt_fabric_sweep(struct hwcnt_fabric *fabric, struct hwcnt_snapshot **sweep,
		       char cause[HWCNT_CAUSE_SIZE]);

/*
 * Saves @sweep as hwcnt_snapshot_save() does with HWCNT_SAVE_BRIEF. Unless they are NULL, it adds
 * the figures of the difference @growth, and the members of the JSON object @more.
 */
int hwcnt_sweep_save(const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
		     const char *more, FILE *file);

/* The cables that some hosts use: their own, and those that traffic between them can cross. */
struct hwcnt_cables;

/*
 * As hwcnt_check() of sweeps, for the cables of @hosts, which ends with NULL. A host that no sweep
 * has is a finding. Fails with -ENOENT if all are so.
 */
int hwcnt_cables_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		       const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		       const char *const *hosts, struct hwcnt_findings **findings,
		       struct hwcnt_cables **cables);
/* Takes other cables and nodes out of @sweep, or a difference. Does nothing if either is NULL. */
void hwcnt_cables_limit(const struct hwcnt_cables *cables, struct hwcnt_snapshot *sweep);
void hwcnt_cables_free(struct hwcnt_cables *cables);

/* What a sweep took. Only @nodes and @links are saved. */
struct hwcnt_sweep {
	size_t nodes;
	size_t links;
	uint64_t duration_ns;
	uint64_t datagrams; /* sent, apart from those of a discovery */
	bool has_discovered;
};

struct hwcnt_node {
	uint64_t guid;
	const char *name; /* from the node name map, or else the description, or else the GUID */
	const char *description; /* which the node's owner chooses */
	const char *silence; /* why it has no counters, or NULL if it answered */
	bool is_switch;
	bool has_namesake; /* in its sweep, so that only the GUID tells them apart */
};

/* Each is NULL for a host's own snapshot. They also work on a difference of sweeps. */
const struct hwcnt_sweep *hwcnt_snapshot_get_sweep(const struct hwcnt_snapshot *snapshot);
const struct hwcnt_node *hwcnt_device_get_node(const struct hwcnt_device *device);
/* One end of each cable: a switch's, if it has one. */
const struct hwcnt_port *hwcnt_snapshot_get_link(const struct hwcnt_snapshot *snapshot,
						 size_t index);
/* The other end. NULL if the link is up, and what is behind it has never answered. */
const struct hwcnt_port *hwcnt_port_get_peer(const struct hwcnt_port *port);
const struct hwcnt_device *hwcnt_port_get_device(const struct hwcnt_port *port);
/* Where the port's agent answers, in a sweep. 0 if unknown. */
uint32_t hwcnt_port_get_lid(const struct hwcnt_port *port);

#ifdef __cplusplus
}
#endif

#endif
