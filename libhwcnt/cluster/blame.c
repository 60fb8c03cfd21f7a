// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "blame.h"
#include "addresses.h"

/* One host's complaint. */
struct edge {
	const struct member *from;
	const struct complaint *complaint;
	const struct owner
		*to; /* or NULL if the address is of no known port, or of several hosts */
};

/* A host, or an unknown address, and the complaints of it. */
struct peer {
	const struct edge *edges;
	size_t count;
	size_t hosts; /* that complain */
	bool is_blamed;
};

struct graph {
	struct edge *edges;
	size_t edge_count;
	struct peer *peers;
	size_t peer_count;
};

static const struct member *host_at_end(const struct edge *edge)
{
	return edge->to ? edge->to->member : NULL;
}

static int compare_ends(const struct edge *a, const struct edge *b)
{
	if (!a->to != !b->to)
		return a->to ? -1 : 1;
	if (a->to)
		return compare_texts(a->to->member->key, b->to->member->key);
	return strcmp(a->complaint->peer, b->complaint->peer);
}

static int compare_edges(const void *first, const void *second)
{
	const struct edge *a = first, *b = second;

	return compare_ends(a, b) ?: compare_texts(a->from->key, b->from->key);
}

static void find_peers(struct graph *graph)
{
	struct peer *peer = NULL;

	qsort(graph->edges, graph->edge_count, sizeof(*graph->edges), compare_edges);
	FOR_EACH(edge, graph->edges, graph->edge_count) {
		if (!peer || compare_ends(peer->edges, edge)) {
			peer = &graph->peers[graph->peer_count++];
			peer->edges = edge;
		}
		peer->hosts += !peer->count || edge[-1].from != edge->from;
		peer->count++;
	}
}

static bool has_report(const struct peer *peer)
{
	return host_at_end(peer->edges) && host_at_end(peer->edges)->ranks.reports;
}

/* A host with a bad link fails on all its peers too, but each of those is named only by it. */
static bool blame_most_named(struct graph *graph)
{
	size_t most = 0, blamed = 0;

	FOR_EACH(peer, graph->peers, graph->peer_count)
		if (peer->hosts > most)
			most = peer->hosts;
	FOR_EACH(peer, graph->peers, graph->peer_count)
		blamed += 2 * peer->hosts > most;
	if (most < 2 || blamed >= most)
		return false;
	FOR_EACH(peer, graph->peers, graph->peer_count)
		peer->is_blamed = 2 * peer->hosts > most;
	return true;
}

static bool lacks_report(const struct graph *graph, const struct peer *peer)
{
	(void)graph;
	return !has_report(peer);
}

static bool is_in_every_complaint(const struct graph *graph, const struct peer *peer)
{
	FOR_EACH(edge, graph->edges, graph->edge_count)
		if (compare_ends(edge, peer->edges) && edge->from != host_at_end(peer->edges))
			return false;
	return true;
}

static bool blame_the_one(struct graph *graph,
			  bool (*test)(const struct graph *graph, const struct peer *peer))
{
	struct peer *found = NULL;

	FOR_EACH(peer, graph->peers, graph->peer_count) {
		if (!test(graph, peer))
			continue;
		if (found)
			return false;
		found = peer;
	}
	if (found)
		found->is_blamed = true;
	return found;
}

/* The kind and severity of some complaints, and who made them. */
static struct item sum_up(struct survey *survey, const struct edge *edges, size_t count,
			  const char **hosts)
{
	const char **names = survey_allocate(survey, count, sizeof(*names));
	struct item item = { .kind = KIND_request_stalled,
			     .cause = "unknown",
			     .folds_by_text = true,
			     .blame = BLAME_THIS_HOST,
			     .port = HWCNT_NO_PORT };
	size_t failed = 0, not_ready = 0;

	for (size_t i = 0; i < count; i++) {
		if (names)
			names[i] = edges[i].from->name;
		failed += edges[i].complaint->has_failed;
		not_ready += edges[i].complaint->is_not_ready;
		if (!edges[i].complaint->is_doubtful)
			item.severity = HWCNT_WARNING;
	}
	if (failed) {
		item.kind = not_ready == failed ? KIND_receiver_not_ready : KIND_connections_failed;
		item.severity = HWCNT_CRITICAL;
	}
	*hosts = names ? survey_fold_hosts(survey, names) : "";
	free(names);
	return item;
}

static void add_for_complainers(struct survey *survey, struct item item, const struct edge *edges,
				size_t count)
{
	FOR_EACH(edge, edges, count) {
		item.member = edge->from;
		survey_add(survey, &item);
	}
}

static bool has_one_port(const struct peer *peer)
{
	const struct owner *first = peer->edges->to;

	FOR_EACH(edge, peer->edges, peer->count)
		if (edge->to->port != first->port || strcmp(edge->to->device, first->device) != 0)
			return false;
	return true;
}

static const char *verb_of(enum kind kind)
{
	if (kind == KIND_receiver_not_ready)
		return "found no receive posted at";
	return kind == KIND_request_stalled ? "waited for" : "got no answer from";
}

static void report_peer(struct survey *survey, const struct graph *graph, const struct peer *peer)
{
	const struct owner *owner = peer->edges->to;
	const char *address = peer->edges->complaint->peer, *hosts;
	struct item item = sum_up(survey, peer->edges, peer->count, &hosts);

	if (peer->hosts > 1 && item.severity == HWCNT_NOTE)
		item.severity = HWCNT_WARNING;
	if (peer->hosts > 1 || !has_report(peer) || item.kind == KIND_receiver_not_ready)
		item.cause = "peer";
	item.text = survey_format(
		survey, "ranks on %s %s %s%s%s", hosts, verb_of(item.kind),
		owner ? survey_format(survey, "%s (%s)", owner->member->name, address) : address,
		has_report(peer) ? "" : ", which left no report",
		graph->peer_count > 1 ? "; ranks also failed on or waited for other peers" : "");
	if (!owner) {
		item.advice = "Add the hosts' snapshots, from 'hwcnt show --json', to learn whose "
			      "address that is. Then look at its rank's log and its ports.";
		item.blame = BLAME_STRANGER;
		add_for_complainers(survey, item, peer->edges, peer->count);
		return;
	}
	item.advice = "Look at that rank's log, and run 'hwcnt check --since' on its host.";
	item.member = owner->member;
	if (has_one_port(peer)) {
		item.device = owner->device;
		item.port = owner->port;
	}
	survey_add(survey, &item);
}

static bool is_earlier(const struct complaint *a, const struct complaint *b)
{
	return a->time_ns && (!b->time_ns || a->time_ns < b->time_ns);
}

static void report_undecided(struct survey *survey, const struct graph *graph)
{
	const struct edge *first = graph->edges;
	const char *hosts;
	struct item item = sum_up(survey, graph->edges, graph->edge_count, &hosts);

	FOR_EACH(edge, graph->edges, graph->edge_count)
		if (is_earlier(edge->complaint, first->complaint))
			first = edge;
	item.text = survey_format(
		survey, "ranks on %s %s %zu peers, of which none stands out; %s was %s on %s",
		hosts, verb_of(item.kind), graph->peer_count,
		first->complaint->time_ns ? "by the hosts' clocks, the first" : "one",
		first->from->name, first->to ? first->to->member->name : first->complaint->peer);
	item.advice = "Add two snapshots of each host, from before and after the job. "
		      "If the hosts are sound, look at the switches between them.";
	item.blame = BLAME_UNDECIDED;
	add_for_complainers(survey, item, graph->edges, graph->edge_count);
}

static void judge_graph(struct survey *survey, struct graph *graph, const struct owners *owners)
{
	struct edge *edge = graph->edges;

	FOR_EACH_HOST(member, survey->cluster)
		FOR_EACH(complaint, member->ranks.complaints, member->ranks.complaint_count)
			*edge++ = (struct edge){ member, complaint,
						 find_sole_owner(owners, complaint->peer) };
	find_peers(graph);
	if (!blame_most_named(graph) && !blame_the_one(graph, is_in_every_complaint) &&
	    !blame_the_one(graph, lacks_report))
		report_undecided(survey, graph);
	FOR_EACH(peer, graph->peers, graph->peer_count)
		if (peer->is_blamed)
			report_peer(survey, graph, peer);
}

void find_blamed_peers(struct survey *survey)
{
	struct owners owners = {};
	struct graph graph = {};

	FOR_EACH_HOST(member, survey->cluster)
		graph.edge_count += member->ranks.complaint_count;
	if (!graph.edge_count)
		return;
	graph.edges = survey_allocate(survey, graph.edge_count, sizeof(*graph.edges));
	graph.peers = survey_allocate(survey, graph.edge_count, sizeof(*graph.peers));
	if (graph.edges && graph.peers && list_owners(survey->cluster, &owners))
		judge_graph(survey, &graph, &owners);
	else
		survey->out_of_memory = true;
	free(owners.owners);
	free(graph.edges);
	free(graph.peers);
}
