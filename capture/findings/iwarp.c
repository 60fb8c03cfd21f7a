// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "iwarp.h"

#define ANY_CODE (-1)

enum layer {
	LAYER_RDMAP,
	LAYER_DDP,
	LAYER_MPA,
};

static const struct remedy rejected = {
	"setup_failed", "application",
	"Check why the server's program would refuse, and that both ends agree on MPA's revision, markers and CRC."
};
static const struct remedy bad_access = {
	"connections_failed", "application",
	"Check the program's keys, ranges and access flags, and when it frees its regions."
};
static const struct remedy receives = {
	"connections_failed", "application",
	"Have that end's program post enough receives of enough size, and sooner: iWARP does not retry for one. Check its limit on incoming reads too."
};
static const struct remedy read_limits = {
	"connections_failed", "application",
	"Check initiator_depth and responder_resources at both ends."
};
static const struct remedy corrupted = {
	"connections_failed", "unknown",
	"The data changed on its way in spite of TCP's checksum. Look for errors on the path and in both hosts."
};
static const struct remedy unknown = {
	"connections_failed", "unknown",
	"Look at the completions, asynchronous events and kernel log of the end that sent it."
};

/* RFC 5040, 5041, 5044 and 6581. The first row that fits counts. */
static const struct reason {
	enum layer layer;
	u8 type;
	int code;
	const char *text;
	const struct remedy *remedy;
} reasons[] = {
	{ LAYER_RDMAP, 0, ANY_CODE, "a local catastrophic error of RDMAP", &unknown },
	{ LAYER_RDMAP, 1, ANY_CODE, "a remote protection error", &bad_access },
	{ LAYER_RDMAP, 2, ANY_CODE, "a remote operation error", &unknown },
	{ LAYER_DDP, 0, ANY_CODE, "a local catastrophic error of DDP", &unknown },
	{ LAYER_DDP, 1, 4, "an invalid DDP version", &unknown },
	{ LAYER_DDP, 1, ANY_CODE, "a tagged buffer error", &bad_access },
	{ LAYER_DDP, 2, 2, "a message with no buffer for it", &receives },
	{ LAYER_DDP, 2, 5, "a message too long for its buffer", &receives },
	{ LAYER_DDP, 2, ANY_CODE, "an untagged buffer error", &unknown },
	{ LAYER_MPA, 0, 2, "a wrong MPA CRC", &corrupted },
	{ LAYER_MPA, 0, 6, "too few resources for incoming reads", &read_limits },
	{ LAYER_MPA, 0, ANY_CODE, "an MPA error", &unknown },
};

static const struct reason *reason_of(const struct iwarp_failure *failure)
{
	static const struct reason other = { .text = "an error", .remedy = &unknown };

	for (size_t i = 0; failure->has_reason && i < sizeof(reasons) / sizeof(*reasons); i++)
		if (reasons[i].layer == failure->layer && reasons[i].type == failure->type &&
		    (reasons[i].code == ANY_CODE || reasons[i].code == failure->code))
			return &reasons[i];
	return &other;
}

static struct phrase describe(const struct iwarp_failure *failure)
{
	struct phrase why = phrase_format("; the capture lacks the reason");

	if (failure->is_rejected)
		return phrase_format("the MPA reply rejected %s to port %u",
				     count_of(failure->connections, "iWARP connection").chars,
				     failure->port);
	if (failure->has_reason)
		why = phrase_format(", for %s (layer %u, type %u, code 0x%02x)",
				    reason_of(failure)->text, failure->layer, failure->type,
				    failure->code);
	return phrase_format(
		"the %s terminated %s to port %u%s", failure->is_by_responder ? "server" : "client",
		count_of(failure->connections, "iWARP connection").chars, failure->port, why.chars);
}

static void add_failure(struct verdict *verdict, const struct iwarp_failure *failure)
{
	const struct endpoint initiator = { .address = failure->initiator };
	const struct endpoint responder = { .address = failure->responder };

	if (failure->is_rejected)
		verdict_add(verdict, (struct place){ &initiator, &responder, 0 }, HWCNT_WARNING,
			    &rejected, "%s", describe(failure).chars);
	else
		verdict_add(verdict, (struct place){ &initiator, &responder, UINT64_MAX },
			    HWCNT_CRITICAL, reason_of(failure)->remedy, "%s",
			    describe(failure).chars);
}

static struct phrase describe_unlisted(u64 connections, const char *fate)
{
	return phrase_format("%s got %s, past the %d failures that are listed",
			     count_of(connections, "more iWARP connection").chars, fate,
			     IWARP_FAILURES);
}

void judge_iwarp(struct verdict *verdict)
{
	const struct iwarp_totals *iwarp = &verdict->evidence->traffic->iwarp;

	for (u32 i = 0; i < iwarp->failure_count; i++)
		add_failure(verdict, &iwarp->failures[i]);
	if (iwarp->unlisted_rejects)
		verdict_add(verdict, (struct place){}, HWCNT_WARNING, &rejected, "%s",
			    describe_unlisted(iwarp->unlisted_rejects, "a reject").chars);
	if (iwarp->unlisted_terminates)
		verdict_add(
			verdict, (struct place){ .weight = UINT64_MAX }, HWCNT_CRITICAL, &unknown,
			"%s",
			describe_unlisted(iwarp->unlisted_terminates, "a Terminate message").chars);
}
