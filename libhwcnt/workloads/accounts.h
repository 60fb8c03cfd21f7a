/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What each workload of one port has been given. In a pass the sources make claims, and then the
 * port's growth is shared out among those. QPs are read after the port, and so may be ahead of it:
 * a claim that cannot be met waits for one more pass. An estimate from PSNs is given as it is.
 */
#ifndef HWCNT_WORKLOADS_ACCOUNTS_H
#define HWCNT_WORKLOADS_ACCOUNTS_H

#include "owners.h"

struct tally {
	struct share share;
	uint64_t claimed; /* in this pass */
	uint64_t waiting; /* since the one before */
	uint64_t from_psns; /* in this pass */
	uint64_t missed_ns;
	uint32_t qps; /* that it covers in this pass */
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
	size_t present;
	uint64_t serial;
	uint64_t last_id;
	uint32_t pass;
	uint32_t refusals; /* in this pass */
	uint64_t now_ns;
	bool out_of_memory;
	struct counts port; /* as last read */
	struct counts growth;
	struct share unattributed[DEFINITIONS];
	uint32_t unseen_at[DEFINITIONS]; /* for the share of a workload that is found next */
	uint64_t psns_ahead[DEFINITIONS]; /* of the port, after the last pass */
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

/* Each speaks for @qps of the account's working QPs. */
void account_claim(struct accounts *accounts, struct account *account,
		   enum definition_id definition, uint64_t amount, uint32_t qps, bool is_estimate);
/* For one QP. */
void account_estimate(struct accounts *accounts, struct account *account,
		      enum definition_id definition, uint64_t packets);
void account_miss(struct accounts *accounts, struct account *account, definition_set counters,
		  const char *reason);
/* Marks what it is given of @counters over any interval in which @imbalance does not sum to 0. */
void account_balance(struct account *account, definition_set counters, uint64_t imbalance);
/* It had traffic up to the last pass that it was not given. */
void account_note_gap(const struct accounts *accounts, struct account *account);

/*
 * @hides_qps if a process can have QPs that are not listed. What nobody has claimed may be of such
 * a QP, or of one that came and went, and so anybody's, except in the counters @explained.
 */
void accounts_end_pass(struct accounts *accounts, bool hides_qps, definition_set explained);
/* Returns false if memory runs out. */
bool accounts_publish(const struct accounts *accounts, struct workloads *workloads);
void accounts_free(struct accounts *accounts);

#endif
