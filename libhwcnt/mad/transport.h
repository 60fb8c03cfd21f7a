/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The way to the management agents, and its clock. */
#ifndef HWCNT_MAD_TRANSPORT_H
#define HWCNT_MAD_TRANSPORT_H

#include <hwcnt.h>

#include "datagram.h"

#define DEVICE_NAME_SIZE 20

enum reach {
	/* Every class, from an active InfiniBand port. */
	REACH_SUBNET,
	/* The same, but subnet management only if the port may send it. */
	REACH_REMOTE_PORT,
	/* The port's own performance agent, whatever its state and its link layer. */
	REACH_OWN_PORT,
};

struct transport {
	const struct transport_ops *ops;
	enum reach reach;
	char device[DEVICE_NAME_SIZE]; /* empty until it is set or chosen */
	uint32_t port; /* 0 likewise */
	uint16_t lid; /* its own, once it is open */
	uint64_t mkey;
	unsigned int timeout_ms;
	unsigned int window;
	uint16_t sequence;
	/* For umad.c alone. */
	int fds[2];
	int agents[3];
};

/* Each int is 0 or a negative errno. */
struct transport_ops {
	/* Fails with -ENOENT if there is no such port. */
	int (*open)(struct transport *transport, char *cause);
	void (*close)(struct transport *transport);
	int (*send)(struct transport *transport, const struct datagram *datagram);
	/* Fails with -ETIMEDOUT if nothing comes. */
	int (*receive)(struct transport *transport, struct datagram *datagram, uint64_t wait_ns);
	uint64_t (*now_ns)(struct transport *transport);
};

extern const struct transport_ops umad_ops;

/* Whether the module ib_umad is loaded. */
bool has_umad(void);

#define FAIL(cause, error, ...) (snprintf(cause, HWCNT_CAUSE_SIZE, __VA_ARGS__), (error))

#endif
