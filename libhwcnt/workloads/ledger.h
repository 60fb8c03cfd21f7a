/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows one port's QPs from pass to pass, and takes each one's counts from the best source. */
#ifndef HWCNT_WORKLOADS_LEDGER_H
#define HWCNT_WORKLOADS_LEDGER_H

#include "psns.h"
#include "sets.h"
#include "wire.h"

struct ledger {
	struct accounts accounts;
	struct followed_qp *qps; /* by number */
	size_t qp_count;
	uint64_t last_serial;
	struct known_sets sets;
	struct wire_streams wire;
	bool had_streams;
	uint64_t wire_lead; /* the packets sent that the streams have, and the port not yet */
	struct psn_pace pace;
	bool psns_move; /* the driver is known to report current PSNs */
	struct account *device_user; /* a workload that has the device open, or NULL */
	bool is_shared; /* @device_user may not be the only one */
};

/* What has been read of a port, in this order. */
struct pass {
	const struct hwcnt_values *port;
	const struct stream_counts *streams; /* of a hwcnt device on its interface */
	size_t stream_count;
	bool has_streams;
	struct resources *resources;
	uint32_t port_number; /* that the QPs have */
	enum driver_id driver; /* of the port */
	uint64_t rate_bps;
	uint64_t read_ns;
};

/* Returns false if memory runs out, and the ledger can then only be freed. */
bool ledger_add_pass(struct ledger *ledger, struct owners *owners, const struct pass *pass,
		     struct workloads *workloads);
void ledger_free(struct ledger *ledger);

#endif
