// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "failures.h"
#include "hwcnt_psn.h"
#include "stalls.h"

/* Random loss seldom takes one request so often, and an adaptive timer has no fixed period. */
#define FAILING_RETRIES 3
/* Most programs allow seven, and a card's adaptive resends use up one. */
#define HOPELESS_RETRIES 6
/* A timeout may last up to four times what was asked for. */
#define LONGEST_WAIT 4
/* Without its responses, quicker retries are more likely to follow RNR NAKs. */
#define SHORTEST_TIMEOUT_NS 4000000
/* With the usual 1,500 bytes of Ethernet. */
#define LARGEST_USUAL_PAYLOAD 1024
#define NAK_INVALID_REQUEST 0x61
#define NAK_ACCESS 0x62
#define REJECT_NO_LISTENER 8
#define REJECT_CONSUMER 28

#define MTU_ADVICE \
	"Compare the MTU of both interfaces and of every switch port between them, or give both QPs the same, lower path MTU."
#define ADDRESS_ADVICE \
	"Check each QP's GID index, the route between the two addresses both ways, and the other end's GID and QP number that the program has set."
#define WAY_BACK_ADVICE \
	"Check the way back: the requester's GID and QP number that the responder's program has set, the responder's GID index, and its route."

static const struct remedy never_answered = {
	"connections_failed", "unknown",
	ADDRESS_ADVICE " Then check that UDP port 4791 is open, and capture at the responder."
};
static const struct remedy link_local = {
	"connections_failed", "unknown",
	"The address is link-local, which no router passes on. Choose the GID index of an address that has a route, and check the other end's GID and QP number."
};
static const struct remedy never_answered_large = {
	"connections_failed", "unknown",
	ADDRESS_ADVICE " Its packets are also too large for an MTU of 1,500. " MTU_ADVICE
};
static const struct remedy black_hole = { "connections_failed", "unknown", MTU_ADVICE };
static const struct remedy stopped_answering = {
	"connections_failed", "peer",
	"Check that the responder's process and QP still exist, and that its link is up."
};
static const struct remedy cut_off = {
	"connections_failed", "unknown",
	"Both QPs are alive. Check that both ports are up, and the links and routes between them."
};
static const struct remedy answers_lost = { "connections_failed", "unknown", WAY_BACK_ADVICE };
static const struct remedy large_answers_lost = {
	"connections_failed", "unknown",
	WAY_BACK_ADVICE " The responses are also too large for an MTU of 1,500. " MTU_ADVICE
};
static const struct remedy read_answers_lost = {
	"connections_failed", "unknown",
	"A requester rejects a read's responses of the wrong size, so give both QPs the same path MTU. " WAY_BACK_ADVICE
};
static const struct remedy waiting = {
	"timeouts", "unknown",
	"Capture for longer, and at the responder too. If no answer comes, check that its QP exists, each QP's GID index, the route and the MTU."
};
static const struct remedy other_psn = {
	"setup_failed", "application",
	"The requester's sq_psn must equal the responder's rq_psn. Check how the program exchanges them."
};
static const struct remedy other_psn_or_loss = {
	"setup_failed", "unknown",
	"If this was captured at the requester, its sq_psn differs from the responder's rq_psn. Otherwise capture there: if it sends the expected PSN, compare the MTUs on the path."
};
static const struct remedy other_mtu = {
	"setup_failed", "application",
	"Give both QPs the same path MTU: the lower of the two ports' active MTUs."
};
static const struct remedy refused_first_full = {
	"connections_failed", "application",
	"Give both QPs the same path MTU. If they have, check the sizes of the responder's receives and its QP's access flags."
};
static const struct remedy refused_access = {
	"access_errors", "application",
	"Check the program's keys, ranges and access flags, and when it frees its regions."
};
static const struct remedy refused_request = {
	"connections_failed", "application",
	"Check the sizes of the responder's receives, its QP's access flags and max_dest_rd_atomic, and its completions."
};
static const struct remedy rejected = {
	"setup_failed", "application",
	"Check that the server listens on that address and port, and why it would refuse."
};
static const struct remedy unanswered = {
	"setup_failed", "peer",
	"Check that the server's RDMA device has that address, and that UDP port 4791 is open both ways."
};

static bool have_other_mtus(const struct connection *connection)
{
	return connection->path_mtu && connection->return_path_mtu &&
	       connection->path_mtu != connection->return_path_mtu;
}

static void judge_refusal(struct verdict *verdict, const struct connection *connection)
{
	struct place place = place_of(connection, UINT64_MAX);
	u8 nak = connection->fatal_nak;

	if (nak == NAK_ACCESS)
		verdict_add(
			verdict, place, HWCNT_CRITICAL, &refused_access,
			"the responder refused a request for lack of access (NAK %#x), which ends the connection",
			nak);
	else if (nak == NAK_INVALID_REQUEST && have_other_mtus(connection))
		verdict_add(
			verdict, place, HWCNT_CRITICAL, &other_mtu,
			"the ends disagree on the path MTU: the requester has %u, and the responder %u and so refused a request (NAK %#x)",
			connection->path_mtu, connection->return_path_mtu, nak);
	else if (nak == NAK_INVALID_REQUEST && connection->obstacle.is_first_full)
		verdict_add(
			verdict, place, HWCNT_CRITICAL, &refused_first_full,
			"the responder refused the first packet that fills the path MTU of %u (NAK %#x), as it does if the ends disagree on the path MTU. That ends the connection",
			connection->path_mtu, nak);
	else
		verdict_add(verdict, place, HWCNT_CRITICAL, &refused_request,
			    "the responder refused a request (NAK %#x), which ends the connection",
			    nak);
}

static bool is_link_local(const union hwcnt_address *address)
{
	return address->bytes[0] == 0xfe && (address->bytes[1] & 0xc0) == 0x80;
}

static const struct remedy *remedy_for_silence(const struct connection *connection)
{
	if (connection->path.source_port && (is_link_local(&connection->requester.address) ||
					     is_link_local(&connection->responder.address)))
		return &link_local;
	if (connection->path.source_port && connection->obstacle.size > LARGEST_USUAL_PAYLOAD)
		return &never_answered_large;
	return &never_answered;
}

static const struct remedy *remedy_for_lost_answers(const struct connection *connection)
{
	if (connection->path.source_port && connection->obstacle.size > LARGEST_USUAL_PAYLOAD)
		return &large_answers_lost;
	return connection->obstacle.is_read ? &read_answers_lost : &answers_lost;
}

/* Whether the capture goes on for so long that one more retry would be in it. */
static bool has_given_up(const struct verdict *verdict, const struct connection *connection)
{
	const struct retries *retries = &connection->retries;

	if (!retries->at_one_interval || retries->is_answered ||
	    !has_steady_clock(verdict->evidence) || retries->interval_ns < SHORTEST_TIMEOUT_NS)
		return false;
	/* It may have ended well, if the capture has one direction alone. */
	if (!connection->pairing && retries->count < FAILING_RETRIES)
		return false;
	return verdict->evidence->traffic->last_ns >
	       retries->last_ns + LONGEST_WAIT * retries->interval_ns;
}

static struct phrase describe_retries(const struct connection *connection)
{
	u32 count = connection->retries.count;

	return phrase_format("%u %s in a row, and %s lost", count, count == 1 ? "retry" : "retries",
			     format_time(connection->stalled_ns).chars);
}

static void judge_stuck(struct verdict *verdict, const struct connection *connection,
			enum hwcnt_severity severity)
{
	const struct obstacle *obstacle = &connection->obstacle;
	struct place place = place_of(connection, UINT64_MAX);
	struct phrase retries = describe_retries(connection);
	/* A NAK for the first request shows that a later one has arrived. */
	bool has_passed_any = !obstacle->is_first_request || connection->counts.naks;

	if (obstacle->is_missing)
		verdict_add(
			verdict, place, severity, &black_hole,
			"one request never arrives, and later ones do, as when only packets above some MTU are lost: %s",
			retries.chars);
	else if (obstacle->size && has_passed_any)
		verdict_add(
			verdict, place, severity, &black_hole,
			"smaller packets get through, and the first of %u bytes does not, as on a path with a smaller MTU: %s",
			obstacle->size, retries.chars);
	else if (connection->retries.is_answered)
		verdict_add(verdict, place, severity, remedy_for_lost_answers(connection),
			    "the responder answers, and the requester does not get it: %s%s",
			    retries.chars, describe_doubt(verdict, connection));
	else if (!has_passed_any)
		verdict_add(verdict, place, severity, remedy_for_silence(connection),
			    "the capture has no answer to any of its requests: %s", retries.chars);
	else if (connection->is_responder_retrying)
		verdict_add(verdict, place, severity, &cut_off,
			    "both ends send again, and neither gets an answer: %s", retries.chars);
	else if (connection->pairing)
		verdict_add(verdict, place, severity, &stopped_answering,
			    "the responder stopped answering: %s", retries.chars);
	else
		verdict_add(verdict, place, severity, &stopped_answering,
			    "the requester gets no further, and the capture has no responses: %s",
			    retries.chars);
}

static bool can_judge_retries(const struct connection *connection)
{
	if (!connection->retries.count || connection->counts.lacks_times ||
	    connection->counts.lacks_answers || connection->may_have_responses)
		return false;
	return connection->pairing || connection->retries.interval_ns >= SHORTEST_TIMEOUT_NS;
}

static enum failure judge_retries(struct verdict *verdict, const struct connection *connection)
{
	const struct retries *retries = &connection->retries;
	bool is_hopeless =
		retries->at_one_interval >= HOPELESS_RETRIES || has_given_up(verdict, connection);

	if (is_hopeless) {
		judge_stuck(verdict, connection, HWCNT_CRITICAL);
	} else if (retries->at_one_interval >= FAILING_RETRIES && !retries->is_answered) {
		judge_stuck(verdict, connection, HWCNT_WARNING);
	} else if (retries->count >= FAILING_RETRIES && retries->at_one_interval &&
		   !retries->is_answered) {
		verdict_add(verdict, place_of(connection, connection->stalled_ns), HWCNT_WARNING,
			    &waiting, "no answer so far: %s", describe_retries(connection).chars);
	} else {
		return FAILURE_NONE;
	}
	return FAILURE_STUCK;
}

/* Away from the requester, its first requests may have been lost before the capture point. */
static void judge_first_psn(struct verdict *verdict, const struct connection *connection)
{
	const struct obstacle *obstacle = &connection->obstacle;
	s32 unseen = hwcnt_psn_distance(obstacle->first_psn, obstacle->expected_psn);
	struct place place = place_of(connection, UINT64_MAX);

	if (unseen > 0 && unseen <= HWCNT_PSN_WINDOW && connection->vantage != VANTAGE_BOTH)
		verdict_add(
			verdict, place, HWCNT_CRITICAL, &other_psn_or_loss,
			"the requester starts at %u, and the responder expects %u: either the ends disagree on the first PSN, or the requests between are lost before the capture point",
			obstacle->first_psn, obstacle->expected_psn);
	else
		verdict_add(
			verdict, place, HWCNT_CRITICAL, &other_psn,
			"the ends disagree on the first PSN: the requester starts at %u, and the responder expects %u",
			obstacle->first_psn, obstacle->expected_psn);
}

enum failure judge_failure(struct verdict *verdict, const struct connection *connection)
{
	const struct obstacle *obstacle = &connection->obstacle;
	bool is_smaller = connection->mtu_mismatch == MTU_OF_REQUESTER_IS_SMALLER;

	if (connection->mtu_mismatch) {
		verdict_add(
			verdict, place_of(connection, UINT64_MAX), HWCNT_CRITICAL, &other_mtu,
			"the ends disagree on the path MTU: the requester's is %s, since its reads take %s PSNs than their responses do",
			is_smaller ? "smaller" : "larger", is_smaller ? "more" : "fewer");
		return FAILURE_MISMATCHED;
	}
	if (connection->fatal_nak) {
		judge_refusal(verdict, connection);
		return FAILURE_REFUSED;
	}
	if (obstacle->has_other_first_psn && !connection->is_unaligned) {
		judge_first_psn(verdict, connection);
		return FAILURE_STUCK;
	}
	return can_judge_retries(connection) ? judge_retries(verdict, connection) : FAILURE_NONE;
}

void judge_setup(struct verdict *verdict, const struct setup *setup)
{
	const struct place place = { &setup->active, &setup->passive, 0 };
	unsigned int port = setup->service_id & 0xffff;
	const char *why = "";

	if (setup->reject_reason == REJECT_NO_LISTENER)
		why = ": nobody listens";
	else if (setup->reject_reason == REJECT_CONSUMER)
		why = ": the program refused";
	if (setup->outcome == SETUP_REJECTED)
		verdict_add(verdict, place, HWCNT_WARNING, &rejected,
			    "the request to connect to port %u was rejected, with reason %u%s",
			    port, setup->reject_reason, why);
	/* A single request may just be the last thing that was captured. */
	else if (setup->outcome == SETUP_UNANSWERED)
		verdict_add(verdict, place, setup->requests > 1 ? HWCNT_WARNING : HWCNT_NOTE,
			    &unanswered, "%s to connect to port %u got no answer",
			    count_of(setup->requests, "request").chars, port);
}
