/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The QPs of a device, their counter sets, and who has the device open, over netlink. */
#ifndef HWCNT_SOURCES_RESOURCES_H
#define HWCNT_SOURCES_RESOURCES_H

#include "scan.h"

/* As the kernel numbers them. */
enum qp_type {
	QP_SMI,
	QP_GSI,
	QP_RC,
	QP_UC,
	QP_UD,
	QP_RAW_PACKET = 8,
	QP_DRIVER = 255, /* such as EFA's SRD and mlx5's DC initiator */
};

enum qp_state {
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
};

#define NO_PSN UINT32_MAX
#define NO_SET UINT32_MAX

struct listed_qp {
	uint32_t number;
	uint32_t port;
	uint32_t thread; /* that made it, its PD or its context; 0 if none can be seen */
	const char *module; /* NULL for a user's */
	uint32_t pd;
	uint32_t remote; /* the number of its peer, or 0 */
	uint32_t send_psn;
	uint32_t receive_psn;
	uint32_t set;
	uint8_t type;
	uint8_t state;
	bool has_peer;
	uint8_t peer[16]; /* IPv6, or mapped IPv4 */
};

struct listed_set {
	uint32_t port;
	struct counter_set set; /* its values are raw, and not yet sealed */
};

/* A PD or a context. */
struct listed_holder {
	uint32_t number;
	uint32_t thread;
	uint32_t context;
};

enum resource_extras {
	WITH_CONTEXTS = 1 << 0,
	WITH_PEERS = 1 << 1,
};

/* QPs are in the order of their numbers. */
struct resources {
	struct listed_qp *qps;
	size_t qp_count;
	struct listed_set *sets;
	size_t set_count;
	struct listed_holder *contexts;
	size_t context_count;
	bool knows_contexts; /* which takes Linux 5.14 */
};

/*
 * Reads the device with @index, at the pace that the reader allows. Returns NULL, or the reason why
 * it failed. A part of the list would pass for the whole, so it then leaves none.
 */
const char *resources_read(struct scan *scan, uint32_t index, unsigned int extras,
			   struct resources *resources);
void resources_free(struct resources *resources);
/* Asks the card nothing. Returns 0 or a negative errno. The caller frees *@pds in either case. */
int resources_list_pds(struct scan *scan, uint32_t index, struct listed_holder **pds,
		       size_t *count);

#endif
