// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "iwarp.h"
#include "phrase.h"

#define ANY_CODE (-1)

enum layer {
	LAYER_RDMAP,
	LAYER_DDP,
	LAYER_MPA,
};

struct remedy {
	const char *cause;
	const char *advice;
};

static const struct remedy rejected = {
	"application",
	"Check why the server's program would refuse, and that both ends agree on MPA's revision, markers and CRC."
};
static const struct remedy bad_access = {
	"application",
	"Check the program's keys, ranges and access flags, and when it frees its regions."
};
static const struct remedy receives = {
	"application",
	"Have that end's program post enough receives of enough size, and sooner: iWARP does not retry for one. Check its limit on incoming reads too."
};
static const struct remedy read_limits = {
	"application", "Check initiator_depth and responder_resources at both ends."
};
static const struct remedy corrupted = {
	"unknown",
	"The data changed on its way in spite of TCP's checksum. Look for errors on the path and in both hosts."
};
static const struct remedy unknown = {
	"unknown",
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

static struct hwcnt_finding finding_of(bool is_rejected, const struct remedy *remedy)
{
	struct hwcnt_finding finding = { .severity = HWCNT_WARNING,
					 .kind = "setup_failed",
					 .cause = remedy->cause,
					 .advice = remedy->advice,
					 .subject = HWCNT_SUBJECT_CONNECTION };

	if (!is_rejected) {
		finding.severity = HWCNT_CRITICAL;
		finding.kind = "connections_failed";
		finding.weight = UINT64_MAX;
	}
	return finding;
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

static void add_failure(struct hwcnt_findings *findings, const struct iwarp_failure *failure,
			size_t *instance)
{
	struct hwcnt_finding finding =
		finding_of(failure->is_rejected,
			   failure->is_rejected ? &rejected : reason_of(failure)->remedy);
	struct phrase text = describe(failure), initiator = format_address(&failure->initiator),
		      responder = format_address(&failure->responder);

	finding.text = text.chars;
	finding.requester = (struct hwcnt_endpoint){ initiator.chars, 0 };
	finding.responder = (struct hwcnt_endpoint){ responder.chars, 0 };
	finding.instance = (*instance)++;
	hwcnt_findings_add(findings, &finding, sizeof(finding));
}

static void add_unlisted(struct hwcnt_findings *findings, bool is_rejected, u64 connections,
			 size_t *instance)
{
	struct hwcnt_finding finding = finding_of(is_rejected, is_rejected ? &rejected : &unknown);
	struct phrase text = phrase_format("%s %s, past the %d failures that are listed",
					   count_of(connections, "more iWARP connection").chars,
					   is_rejected ? "got a reject" : "got a Terminate message",
					   IWARP_FAILURES);

	if (!connections)
		return;
	finding.text = text.chars;
	finding.instance = (*instance)++;
	hwcnt_findings_add(findings, &finding, sizeof(finding));
}

void judge_iwarp(struct hwcnt_findings *findings, const struct iwarp_totals *iwarp,
		 size_t *instance)
{
	for (u32 i = 0; i < iwarp->failure_count; i++)
		add_failure(findings, &iwarp->failures[i], instance);
	add_unlisted(findings, true, iwarp->unlisted_rejects, instance);
	add_unlisted(findings, false, iwarp->unlisted_terminates, instance);
}
