// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "lossy.h"
#include "stalls.h"

#define MOST_LISTED_PORTS 16
/* A connection on a bad path can be too short to lose anything. */
#define LOSSY_PER_SOUND 4

enum trait {
	TRAIT_REQUESTER,
	TRAIT_RESPONDER,
	TRAIT_PORT,
	TRAIT_DSCP,
	TRAIT_ECN,
	TRAIT_PRIORITY,
	TRAIT_VLAN,
	TRAITS,
};

static const struct remedy shared = {
	"resends", "unknown", "Look for the queue, the link or the port that only those take."
};
static const struct remedy by_path = {
	"resends", "unknown",
	"Switches choose a path by the UDP source port. Look for a link that only those ports are hashed to."
};

static bool has_same(enum trait trait, const struct connection *a, const struct connection *b)
{
	switch (trait) {
	case TRAIT_REQUESTER:
		return !memcmp(&a->requester.address, &b->requester.address,
			       sizeof(a->requester.address));
	case TRAIT_RESPONDER:
		return !memcmp(&a->responder.address, &b->responder.address,
			       sizeof(a->responder.address));
	case TRAIT_PORT:
		return a->path.source_port == b->path.source_port;
	case TRAIT_DSCP:
		return path_dscp(&a->path) == path_dscp(&b->path);
	case TRAIT_ECN:
		return path_is_ecn_capable(&a->path) == path_is_ecn_capable(&b->path);
	case TRAIT_PRIORITY:
		return path_priority(&a->path) == path_priority(&b->path);
	default:
		return path_vlan(&a->path) == path_vlan(&b->path);
	}
}

static struct phrase describe(enum trait trait, const struct connection *connection)
{
	const struct network_path *path = &connection->path;

	switch (trait) {
	case TRAIT_REQUESTER:
		return phrase_format("the requester %s",
				     format_address(&connection->requester.address).chars);
	case TRAIT_RESPONDER:
		return phrase_format("the responder %s",
				     format_address(&connection->responder.address).chars);
	case TRAIT_PORT:
		return phrase_format("UDP source port %u", path->source_port);
	case TRAIT_DSCP:
		return phrase_format("DSCP %u", path_dscp(path));
	case TRAIT_ECN:
		return phrase_format("packets that are %sECN-capable",
				     path_is_ecn_capable(path) ? "" : "not ");
	case TRAIT_PRIORITY:
		return phrase_format("VLAN priority %u", path_priority(path));
	default:
		return phrase_format("VLAN %u", path_vlan(path));
	}
}

static bool is_lossy(const struct connection *connection)
{
	return !connection->is_unaligned &&
	       rewinds_for_loss(&connection->counts) > connection->counts.possible_reuses;
}

struct comparison {
	struct connection worst; /* the first lossy one */
	size_t lossy, sound;
	size_t lossy_alike[TRAITS], sound_alike[TRAITS];
	struct phrase ports;
};

static void compare(struct comparison *comparison, const struct connection *connection)
{
	size_t *alike = is_lossy(connection) ? comparison->lossy_alike : comparison->sound_alike;

	for (enum trait trait = 0; trait < TRAITS; trait++)
		alike[trait] += has_same(trait, connection, &comparison->worst);
	if (!is_lossy(connection)) {
		comparison->sound++;
		return;
	}
	if (comparison->lossy < MOST_LISTED_PORTS)
		comparison->ports =
			phrase_format("%s%s%u", comparison->ports.chars,
				      comparison->lossy ? ", " : "", connection->path.source_port);
	comparison->lossy++;
}

static bool find_worst(const struct evidence *evidence, struct connection *worst)
{
	for_each_connection(evidence, index, worst)
		if (is_lossy(worst))
			return true;
	return false;
}

void compare_lossy_connections(struct verdict *verdict)
{
	struct comparison comparison = {};
	struct connection connection;
	struct phrase traits = { "" }, lossy;

	if (!find_worst(verdict->evidence, &comparison.worst))
		return;
	for_each_connection(verdict->evidence, index, &connection)
		compare(&comparison, &connection);
	if (comparison.lossy < 2 || !comparison.sound)
		return;

	for (enum trait trait = 0; trait < TRAITS; trait++)
		if (comparison.lossy_alike[trait] == comparison.lossy &&
		    comparison.sound_alike[trait] < comparison.sound &&
		    LOSSY_PER_SOUND * comparison.sound_alike[trait] <= comparison.lossy)
			traits = phrase_format("%s%s%s", traits.chars, *traits.chars ? " and " : "",
					       describe(trait, &comparison.worst).chars);
	lossy = phrase_format("the %zu of %zu connections that resend", comparison.lossy,
			      comparison.lossy + comparison.sound);
	if (*traits.chars)
		verdict_add(verdict, (struct place){ .weight = UINT64_MAX }, HWCNT_NOTE, &shared,
			    "%s all have %s, unlike the others", lossy.chars, traits.chars);
	else if (comparison.worst.path.source_port && comparison.lossy <= MOST_LISTED_PORTS &&
		 comparison.lossy < comparison.sound)
		verdict_add(
			verdict, (struct place){ .weight = UINT64_MAX }, HWCNT_NOTE, &by_path,
			"%s share no address, DSCP or VLAN that the others lack; their UDP source ports are %s",
			lossy.chars, comparison.ports.chars);
}
