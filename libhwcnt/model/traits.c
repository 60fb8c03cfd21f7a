// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "traits.h"
#include "mapping.h"

static void init_hw_counter(struct traits *traits, const char *raw)
{
	struct familiarity familiarity = drivers_familiar_with(raw);

	traits->gauge_on = drivers_with_gauge(basename(raw));
	traits->wraps_on = drivers_that_wrap(basename(raw));
	traits->votes_for = familiarity.votes_for;
	traits->other_error_on = familiarity.other_error_on;
	traits->unknown_on = ~(familiarity.known_on | mapping_drivers_using(raw));
}

void traits_init(struct traits *traits, const char *raw)
{
	const char *file = basename(raw);

	*traits = (struct traits){
		.is_of_interface = starts_with(raw, ETHTOOL_COUNTERS "/") ||
				   starts_with(raw, NET_COUNTERS "/"),
	};
	if (starts_with(raw, HW_COUNTERS "/")) {
		init_hw_counter(traits, raw);
	} else if (starts_with(raw, PMA_COUNTERS "/")) {
		traits->pma = pma_width_of(file);
		traits->pma_wraps_on = drivers_whose_pma_wraps(file);
	}
	for (enum place place = 0; place < PLACES; place++)
		traits->unfilled_on[place] = drivers_not_filling(raw, place);
	traits->unfilled_on[ON_UPLINK] |= traits->unfilled_on[ON_ETHERNET_PORT];
}

void traits_vote(const struct traits *traits, unsigned int votes[DRIVERS])
{
	if (traits->votes_for)
		votes[__builtin_ctz(traits->votes_for)]++;
}
