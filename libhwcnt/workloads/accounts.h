/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An account holds one workload's share of a port's counters. A pass is one reading of the port.
 * In it, each source claims increments for accounts, and the claims are then granted up to the
 * port's own growth. QPs are read after the port, and so may be ahead of it: the excess of a claim
 * is deferred for one pass. Estimates from PSNs are not capped.
 */
#ifndef HWCNT_WORKLOADS_ACCOUNTS_H
#define HWCNT_WORKLOADS_ACCOUNTS_H

#include "owners.h"

/* One counter of one account. */
struct tally {
	struct share share;
	uint64_t claimed; /* in this pass */
	uint64_t deferred; /* claimed in the last pass, and not yet granted */
	uint64_t from_psns; /* in this pass */
	uint64_t missed_ns; /* when it last had no figure for a pass, or 0 */
	uint32_t qps; /* how many working QPs the claims of this pass cover */
};

struct account {
	UT_hash_handle hh;
	uint64_t id;
	struct identity *identity;
	uint32_t pid;
	uint64_t start;
	char *cgroup; /* these three are as in struct owner */
	struct tally *tallies; /* in the vocabulary's order */
	size_t tally_count;

	uint32_t references; /* from QPs that are followed */
	uint32_t working_qps; /* in this pass */
	bool has_had_qps;
	/* Passes: the latest with the device open, the latest with traffic of unknown kinds. */
	uint32_t present_at;
	uint32_t working_at;
	uint32_t ended_at;
	char key[];
};

/* What a port has counted, in one pass or in all. */
struct counts {
	definition_set known;
	definition_set approximate;
	uint64_t values[DEFINITIONS];
};

struct accounts {
	const struct selection *selection;
	size_t limit; /* or 0 */
	bool keeps_ended;
	bool is_by_qp;

	struct account *table; /* oldest first */
	size_t present; /* the accounts that have not ended */
	uint64_t serial;
	uint64_t last_id;
	uint32_t pass;
	uint32_t refusals; /* by accounts_open() at @limit, in this pass */
	uint64_t now_ns;
	bool out_of_memory;
	struct counts port; /* as last read */
	struct counts growth;
	struct share unattributed[DEFINITIONS];
	/* The last pass with growth that may belong to a workload that was not yet known. */
	uint32_t unseen_at[DEFINITIONS];
	/* By how much PSN estimates exceeded the port. It comes off the next unattributed part. */
	uint64_t psns_ahead[DEFINITIONS];
};

#define FOR_EACH_IN(id, set)                          \
	for (int(id) = 0; (id) < DEFINITIONS; (id)++) \
		if ((set)&definition_bit(&definitions[id]))
#define BIT_OF(name) definition_bit(&definitions[DEFINITION_##name])

static inline bool counts_know(const struct counts *counts, enum definition_id definition)
{
	return counts->known & definition_bit(&definitions[definition]);
}

/* The first pass shares out all that the port has ever counted. */
void accounts_start_pass(struct accounts *accounts, const struct hwcnt_values *port);
/* Notes that @owner has the device open. Returns NULL at the limit, or if memory runs out. */
struct account *accounts_open(struct accounts *accounts, const struct owner *owner);

/*
 * Claims @amount for @qps of the account's working QPs (RTR or later). If the claims of a pass
 * cover only some of those, the share is an estimate; if none, it is missing.
 */
void account_claim(struct accounts *accounts, struct account *account,
		   enum definition_id definition, uint64_t amount, uint32_t qps, bool is_estimate);
/* Adds one QP's @packets, as estimated from its PSNs. */
void account_estimate(struct accounts *accounts, struct account *account,
		      enum definition_id definition, uint64_t packets);
/* One QP has no figure for @counters in this pass, so the account has none either. */
void account_miss(struct accounts *accounts, struct account *account, definition_set counters,
		  const char *reason);
/*
 * @imbalance is the difference, in this pass, between two counts that should agree. The shares of
 * @counters are approximate over any interval in which those differences do not sum to 0.
 */
void account_add_imbalance(struct account *account, definition_set counters, uint64_t imbalance);
/* One of the account's QPs was left out of the last pass, so its totals have a gap. */
void account_note_gap(const struct accounts *accounts, struct account *account);

/*
 * Grants the claims. @hides_qps if a process can have QPs that the kernel does not list. Unclaimed
 * growth may come from such a QP, or from one that lived only between two passes. So it marks every
 * account's share as an estimate, except in the counters @explained.
 */
void accounts_end_pass(struct accounts *accounts, bool hides_qps, definition_set explained);
/* Returns false if memory runs out. */
bool accounts_publish(const struct accounts *accounts, struct workloads *workloads);
void accounts_free(struct accounts *accounts);

#endif
