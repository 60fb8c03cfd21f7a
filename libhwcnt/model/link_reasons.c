// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "link_reasons.h"
#include "base/util.h"

/* In the order of enum ethtool_link_ext_state. */
/* clang-format off */
static const struct link_reason reasons[] = {
	{ "autonegotiation failed", CULPRIT_CABLE_OR_PEER,
	  { "no partner was detected", "no acknowledgement came", "the next page exchange failed",
	    "no partner was detected at the forced speed", "the ends differ in FEC",
	    "the ends have no speed in common" } },
	{ "link training failed", CULPRIT_CABLE_OR_PEER,
	  { "no frame lock", "it timed out", "the partner's receiver is not ready",
	    "the partner reports a fault" } },
	{ "the ends do not match", CULPRIT_SETTINGS,
	  { "no block lock", "no alignment marker lock", "the lanes are not aligned",
	    "Fire code FEC has no lock", "Reed-Solomon FEC has no lock" } },
	{ "the signal is bad", CULPRIT_CABLE_OR_PEER,
	  { "many physical errors", "the rate is not supported", "the reference clock is lost",
	    "the analogue signal is lost" } },
	{ "no cable is plugged in", CULPRIT_MODULE, {} },
	{ "the cable has a problem", CULPRIT_MODULE, { "it is not supported", "it failed its test" } },
	{ "the module's memory is unreadable or wrong", CULPRIT_MODULE, {} },
	{ "calibration failed", CULPRIT_CABLE_OR_PEER, {} },
	{ "the module needs more power than the card can give", CULPRIT_HOST, {} },
	{ "the module is too hot", CULPRIT_HOST, {} },
	{ "the module has a fault", CULPRIT_MODULE, { "it did not become ready" } },
};
/* clang-format on */

const struct link_reason *link_reason_by_number(unsigned int state)
{
	return state < ARRAY_SIZE(reasons) ? &reasons[state] : NULL;
}

const struct link_reason *link_reason_by_text(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (!strcmp(reasons[i].text, text))
			return &reasons[i];
	return NULL;
}
