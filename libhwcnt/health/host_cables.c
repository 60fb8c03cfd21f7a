// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds the cables that a list of hosts uses, and checks only those. */
#include <strings.h>

#include "model/diff.h"
#include "paths.h"
#include "sweep.h"

#define SWEEPS 3

struct listed_host {
	const char *name;
	size_t adapters; /* the most that one sweep has */
	size_t counted; /* in the sweep at hand */
};

struct host_list {
	struct listed_host *hosts; /* sorted by their short names */
	size_t count;
};

struct hwcnt_cables {
	struct cable_set set;
};

static int compare_words(const char *a, const char *b, const char *ends)
{
	size_t first = strcspn(a, ends), second = strcspn(b, ends);

	if (first != second)
		return first > second ? 1 : -1;
	return strncasecmp(a, b, first);
}

static int compare_short_names(const void *first, const void *second)
{
	const struct listed_host *a = first, *b = second;

	return compare_words(a->name, b->name, ". ");
}

static bool has_domain(const char *name)
{
	return name[strcspn(name, ". ")] == '.';
}

/* Counts an adapter for each host that @text starts with. Returns the first's number, or 0. */
static size_t match_hosts(const struct host_list *list, const char *text)
{
	const struct listed_host key = { .name = text };
	struct listed_host *host =
		bsearch(&key, list->hosts, list->count, sizeof(key), compare_short_names);
	size_t number = 0;

	if (!host)
		return 0;
	while (host > list->hosts && !compare_short_names(host - 1, &key))
		host--;
	for (; host < list->hosts + list->count && !compare_short_names(host, &key); host++) {
		if (has_domain(host->name) && has_domain(text) &&
		    compare_words(host->name, text, " "))
			continue;
		if (++host->counted > host->adapters)
			host->adapters = host->counted;
		if (!number)
			number = host - list->hosts + 1;
	}
	return number;
}

static void add_adapter(struct cable_set *set, const struct hwcnt_device *adapter, size_t host,
			size_t *hosts_at)
{
	FOR_EACH(port, adapter->ports, adapter->port_count) {
		size_t *known;

		cable_set_add(set, port);
		if (!port->peer || !port->peer->device->node.is_switch)
			continue;
		known = &hosts_at[node_index(port->peer->device)];
		*known = *known && *known != host ? SEVERAL_HOSTS : host;
	}
}

/* Returns false if memory runs out. */
static bool add_cables(struct cable_set *set, const struct host_list *list,
		       const struct hwcnt_snapshot *sweep)
{
	size_t *hosts_at = calloc(sweep->device_count + 1, sizeof(*hosts_at));
	bool has_memory;

	if (!hosts_at)
		return false;
	FOR_EACH(host, list->hosts, list->count)
		host->counted = 0;
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		const struct hwcnt_node *node = &device->node;
		size_t host;

		if (node->is_switch)
			continue;
		host = match_hosts(list, node->name) ?: match_hosts(list, node->description);
		if (host)
			add_adapter(set, device, host, hosts_at);
	}
	has_memory = add_paths(set, sweep, hosts_at);
	free(hosts_at);
	return has_memory;
}

/* Whether a host of the list has fewer adapters than another host of the fabric. */
static bool may_lack_adapters(const struct host_list *list, const struct hwcnt_snapshot *sweep)
{
	size_t fewest = SIZE_MAX;

	FOR_EACH(host, list->hosts, list->count)
		if (host->adapters < fewest)
			fewest = host->adapters;
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		size_t adapters = 1;

		FOR_EACH(other, sweep->devices, sweep->device_count)
			adapters += other > device && share_a_host(device, other);
		if (adapters > fewest)
			return true;
	}
	return false;
}

/* What has never answered may be a switch on a path, or an adapter of one of the hosts. */
static void add_strangers(struct cable_set *set, const struct host_list *list,
			  const struct hwcnt_snapshot *sweep)
{
	bool has_others = false;

	FOR_EACH_LINK(end, sweep) {
		if (end->peer)
			continue;
		if (cable_set_reaches(set, end->device))
			cable_set_add(set, end);
		else
			has_others = true;
	}
	if (!has_others || !may_lack_adapters(list, sweep))
		return;
	FOR_EACH_LINK(end, sweep) {
		if (!end->peer)
			cable_set_add(set, end);
	}
}

static int compare_naturally(const void *first, const void *second)
{
	const char *const *a = first, *const *b = second;

	return strverscmp(*a, *b);
}

/* Returns NULL if memory runs out. */
static const char **list_missing(const struct host_list *list)
{
	const char **names = calloc(list->count + 1, sizeof(*names));
	size_t count = 0;

	FOR_EACH(host, list->hosts, list->count)
		if (names && !host->adapters)
			names[count++] = host->name;
	if (names)
		qsort(names, count, sizeof(*names), compare_naturally);
	return names;
}

static void report_missing(struct hwcnt_findings *findings, const struct host_list *list)
{
	const char **names = list_missing(list);
	char *folded = names ? hwcnt_hosts_fold(names) : NULL;
	const struct hwcnt_finding finding = {
		.severity = HWCNT_WARNING,
		.kind = kinds[KIND_device_missing].name,
		.cause = "unknown",
		.text = "no adapter in the fabric has such a name, so these cables were not checked",
		.advice =
			"See whether the host is up and linked, and whether its node_desc starts with its name, as rdma-ndd makes it. If not, give --node-name-map.",
		.subject = HWCNT_SUBJECT_HOSTS,
		.hosts = names,
		.place = folded,
	};

	if (!names || (names[0] && !folded))
		findings->out_of_memory = true;
	else if (names[0])
		hwcnt_findings_add(findings, &finding, sizeof(finding));
	free(folded);
	free(names);
}

/* A finding may be about another cable, as when congestion spreads from it. */
static void add_named_cables(struct cable_set *set, const struct hwcnt_findings *findings,
			     const struct hwcnt_snapshot *sweep)
{
	const struct hwcnt_finding *finding;

	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)); i++) {
		const struct hwcnt_device *device =
			finding->device ? hwcnt_snapshot_find_device(sweep, finding->device) : NULL;
		const struct hwcnt_port *end =
			device ? hwcnt_device_find_port(device, finding->port) : NULL;

		if (end)
			cable_set_add(set, end);
	}
}

/* Returns false if memory runs out. */
static bool sort_hosts(struct host_list *list, const char *const *names)
{
	while (names[list->count])
		list->count++;
	list->hosts = calloc(list->count + 1, sizeof(*list->hosts));
	if (!list->hosts)
		return false;
	for (size_t i = 0; i < list->count; i++)
		list->hosts[i].name = names[i];
	qsort(list->hosts, list->count, sizeof(*list->hosts), compare_short_names);
	return true;
}

/* The earlier sweeps add the cables that have gone since. */
static int find_cables(struct cable_set *set, const struct host_list *list,
		       const struct review *review)
{
	const struct hwcnt_snapshot *const sweeps[SWEEPS] = { review->baseline, review->before,
							      review->now };

	for (size_t i = 0; i < SWEEPS; i++)
		if (sweeps[i] && !cable_set_prepare(set, sweeps[i]))
			return -ENOMEM;
	for (size_t i = 0; i < SWEEPS; i++)
		if (sweeps[i] && !add_cables(set, list, sweeps[i]))
			return -ENOMEM;
	FOR_EACH(host, list->hosts, list->count) {
		if (host->adapters) {
			add_strangers(set, list, review->now);
			return 0;
		}
	}
	return -ENOENT;
}

static int judge_hosts(struct review *review, const struct host_list *list)
{
	review->findings = hwcnt_findings_new(review->policy, 0);
	if (!review->findings)
		return -ENOMEM;
	report_missing(review->findings, list);
	judge_sweeps(review);
	return hwcnt_findings_finish(review->findings, NULL);
}

static int require_sweeps(const struct review *review)
{
	uint64_t interval_ns;

	if (review->now->is_difference)
		return -EINVAL;
	if (!review->now->is_sweep || (review->baseline && !review->baseline->is_sweep) ||
	    (review->before && !review->before->is_sweep))
		return -EXDEV;
	return review->before ? diff_interval(review->before, review->now, &interval_ns) : 0;
}

int hwcnt_cables_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		       const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		       const char *const *hosts, struct hwcnt_findings **findings,
		       struct hwcnt_cables **cables)
{
	static const struct hwcnt_policy defaults;
	struct review review = {
		.policy = policy ?: &defaults, .baseline = baseline, .before = before, .now = now
	};
	struct hwcnt_cables *found;
	struct host_list list = {};
	int error = require_sweeps(&review);

	if (error)
		return error;
	found = calloc(1, sizeof(*found));
	if (!found)
		return -ENOMEM;
	review.chosen = &found->set;
	error = sort_hosts(&list, hosts) ? find_cables(&found->set, &list, &review) : -ENOMEM;
	if (!error)
		error = judge_hosts(&review, &list);
	free(list.hosts);
	if (error) {
		hwcnt_findings_free(review.findings);
		hwcnt_cables_free(found);
		return error;
	}
	add_named_cables(&found->set, review.findings, now);
	*findings = review.findings;
	*cables = found;
	return 0;
}

void hwcnt_cables_limit(const struct hwcnt_cables *cables, struct hwcnt_snapshot *sweep)
{
	if (cables && sweep && sweep->is_sweep)
		cable_set_limit(&cables->set, sweep);
}

void hwcnt_cables_free(struct hwcnt_cables *cables)
{
	if (cables)
		free(cables->set.nodes);
	free(cables);
}
