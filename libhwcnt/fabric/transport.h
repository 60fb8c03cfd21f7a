/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The way to a fabric, and its clock. */
#ifndef HWCNT_FABRIC_TRANSPORT_H
#define HWCNT_FABRIC_TRANSPORT_H

#include "datagram.h"
#include "model/snapshot.h"

#define DEVICE_NAME_SIZE 20

struct transport {
	const struct transport_ops *ops;
	char device[DEVICE_NAME_SIZE]; /* empty until it is set or chosen */
	uint32_t port; /* 0 likewise */
	uint64_t mkey;
	unsigned int timeout_ms;
	unsigned int window;
	uint16_t sequence;
	int fd;
	int agents[3];
};

/* Each int is 0 or a negative errno. */
struct transport_ops {
	/* Adds the nodes and their linked ports to @topology. The transport is not open. */
	int (*discover)(struct transport *transport, struct hwcnt_snapshot *topology, char *cause);
	int (*open)(struct transport *transport, char *cause);
	void (*close)(struct transport *transport);
	int (*send)(struct transport *transport, enum mad_class class,
		    const struct datagram *datagram);
	/* Fails with -ETIMEDOUT if nothing comes. */
	int (*receive)(struct transport *transport, struct datagram *datagram, uint64_t wait_ns);
	uint64_t (*now_ns)(struct transport *transport);
};

extern const struct transport_ops umad_ops;

#define FAIL(cause, error, ...) (snprintf(cause, HWCNT_CAUSE_SIZE, __VA_ARGS__), (error))

#endif
