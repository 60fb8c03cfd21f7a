/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From the faults that inference has blamed to the links that each finding names. */
#ifndef HWCNT_PROBE_ACCOUNTS_H
#define HWCNT_PROBE_ACCOUNTS_H

#include "verdicts.h"

/* What is said of one fault, and of those that are folded into it. */
struct account {
	const struct fault *fault;
	const char *kind; /* of its finding */
	double loss; /* of the probes that @kind is about */

	struct ends *links;
	size_t link_count;
	bool is_switch;
	bool may_be_switch; /* or the only host's link, which then is in @links */

	const struct account *folded_into; /* or NULL */
	double loss_back; /* in the other direction of the same cable, or 0 */
	bool is_around_switch; /* @links all lose, and lead to it or from it */
};

/* Lists the links of the account's fault, and marks them in the result. */
void list_links(const struct judging *judging, struct account *account);
void add_named_link(const struct judging *judging, struct account *account, struct ends link);
/* Whether the nodes @a and @b may be two addresses of one router. */
bool may_be_one_router(const struct judging *judging, uint32_t a, uint32_t b);
/* Whether the flows of any one port cross both routers. */
bool has_port_seen_both(const struct judging *judging, uint32_t a, uint32_t b);

/* Where one fault shows as several, leaves one account for it. */
void fold_accounts(const struct judging *judging, struct account *accounts, size_t count);

static inline const struct part *best_part(const struct judging *judging, const struct fault *fault)
{
	return &judging->paths->parts[fault->parts[0]];
}

static inline bool is_unknown(const struct judging *judging, uint32_t node)
{
	return is_unknown_node(&judging->paths->routers, node);
}

#endif
