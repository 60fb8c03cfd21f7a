/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows one port's QPs from pass to pass, and takes each one's counts from the best source. */
#ifndef HWCNT_WORKLOADS_LEDGER_H
#define HWCNT_WORKLOADS_LEDGER_H

#include "sets.h"
#include "wire.h"

/* Who has a device open. */
struct tenancy {
	uint64_t account; /* the id of the only one, or 0 if there is none */
	bool is_shared; /* or held by a stranger */
};

struct ledger {
	struct accounts accounts;
	struct followed_qp *qps; /* by number */
	size_t qp_count;
	uint64_t last_serial;
	struct known_sets sets;
	struct wire wire;
	bool had_streams;
	bool psns_move;
	struct tenancy tenancy;
	struct account *tenant;
};

/* What has been read of a port, in this order. */
struct pass {
	const struct hwcnt_values *port;
	const struct stream *streams; /* of a hwcnt device on its interface */
	size_t stream_count;
	bool has_streams;
	struct resources *resources;
	uint32_t port_number; /* that the QPs have */
	enum driver_id driver; /* of the port */
};

/* Returns false if memory runs out, and the ledger can then only be freed. */
bool ledger_add_pass(struct ledger *ledger, struct owners *owners, const struct pass *pass,
		     struct workloads *workloads);
void ledger_free(struct ledger *ledger);

#endif
