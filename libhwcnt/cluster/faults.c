// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "faults.h"
#include "shared.h"

#define MOST_TEXTS 4
#define MOST_PLACES 16
/* Fewer cables may well fail together by chance. */
#define FEWEST_OF_SWITCH 4

struct fault {
	struct item *items; /* by device and port, and then by host */
	size_t count;
	enum hwcnt_severity severity;
	enum reach reach;
	const char *consequences;
	bool is_folded; /* into another */
};

struct faults {
	struct fault *faults;
	size_t count;
};

static int compare_faults(const struct item *a, const struct item *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if ((a->severity == HWCNT_NOTE) != (b->severity == HWCNT_NOTE))
		return a->severity == HWCNT_NOTE ? 1 : -1;
	return strcmp(a->cause, b->cause)	    ?:
		       strcmp(a->advice, b->advice) ?:
						      compare_texts(a->folds_by_text ? a->text : NULL,
					    b->folds_by_text ? b->text : NULL);
}

static int compare_ports(const struct item *a, const struct item *b)
{
	return compare_texts(a->device, b->device) ?: (a->port > b->port) - (a->port < b->port);
}

static int compare_items(const void *first, const void *second)
{
	const struct item *a = first, *b = second;

	return compare_faults(a, b)		       ?:
		       compare_ports(a, b)	       ?:
		       compare_texts(a->host, b->host) ?:
							 strcmp(a->text, b->text);
}

static int compare_names(const void *a, const void *b)
{
	return compare_texts(*(const char *const *)a, *(const char *const *)b);
}

/* Each once, up to a NULL. The caller frees the list. */
static const char **list_hosts(struct survey *survey, const struct item *items, size_t count)
{
	const char **names = survey_allocate(survey, count, sizeof(*names));
	size_t kept = 0;

	if (!names)
		return NULL;
	for (size_t i = 0; i < count; i++)
		names[i] = items[i].host;
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!kept || strcmp(names[kept - 1], names[i]) != 0)
			names[kept++] = names[i];
	names[kept] = NULL;
	return names;
}

static const char *name_hosts(struct survey *survey, const struct item *items, size_t count)
{
	const char **names = list_hosts(survey, items, count);
	const char *list = names ? survey_fold_hosts(survey, names) : "";

	free(names);
	return list;
}

static bool has_one_device(const struct fault *fault)
{
	return !compare_texts(fault->items->device, fault->items[fault->count - 1].device);
}

static bool has_one_port(const struct fault *fault)
{
	return !compare_ports(fault->items, &fault->items[fault->count - 1]);
}

/* Such as "gpu[01-04] mlx5_0/1 mlx5_1/1, gpu09 mlx5_2/1". */
static const char *name_places(struct survey *survey, const struct fault *fault)
{
	const struct item *end = fault->items + fault->count, *next;
	const char *places = "", *earlier_hosts = NULL;
	size_t shown = 0;

	for (const struct item *start = fault->items; start < end; start = next) {
		const char *hosts;

		if (shown++ == MOST_PLACES)
			return survey_format(survey, "%s and %td more", places, end - start);
		for (next = start + 1; next < end && !compare_ports(start, next);)
			next++;
		hosts = name_hosts(survey, start, next - start);
		if (compare_texts(hosts, earlier_hosts))
			places =
				survey_format(survey, "%s%s%s", places, *places ? ", " : "", hosts);
		places = survey_place(survey, places, start->device, start->port);
		earlier_hosts = hosts;
	}
	return places;
}

static const char *name_item(struct survey *survey, const struct item *item)
{
	return survey_place(survey, item->host, item->device, item->port);
}

static const char *describe(struct survey *survey, const struct fault *fault)
{
	const struct item *worst = fault->items;
	bool has_one_text = true;
	const char *text = "";

	FOR_EACH(item, fault->items, fault->count) {
		has_one_text &= !strcmp(item->text, fault->items->text);
		if (item->severity > worst->severity)
			worst = item;
	}
	if (has_one_text && has_one_port(fault))
		return worst->text;
	if (has_one_text)
		return survey_format(survey, "%s (on %s)", worst->text, name_places(survey, fault));
	if (fault->count > MOST_TEXTS)
		return survey_format(survey, "on %s, %s (one of %zu, on %s)",
				     name_item(survey, worst), worst->text, fault->count,
				     name_places(survey, fault));
	FOR_EACH(item, fault->items, fault->count)
		text = survey_format(survey, "%s%son %s, %s", text, *text ? "; " : "",
				     name_item(survey, item), item->text);
	return text;
}

/* Transport counters tell that a peer or the path failed, and not which. */
static bool is_symptom(const struct fault *fault)
{
	const struct item *item = fault->items;

	if (item->blame || item->severity == HWCNT_NOTE || strcmp(item->cause, "unknown") != 0)
		return false;
	return item->kind == KIND_connections_failed || item->kind == KIND_timeouts ||
	       item->kind == KIND_resends;
}

static bool has_rail(const struct fault *fault, const char *device)
{
	FOR_EACH(item, fault->items, fault->count)
		if (!item->device || !compare_texts(item->device, device))
			return true;
	return false;
}

static bool reaches(const struct fault *fault, const struct fault *symptom)
{
	if (fault->reach == REACH_NONE)
		return false;
	/* Packets that are lost on another rail did not cross this link. */
	if (fault->reach == REACH_ALL && symptom->items->kind != KIND_resends)
		return true;
	FOR_EACH(item, symptom->items, symptom->count)
		if ((item == symptom->items || compare_ports(item - 1, item)) &&
		    !has_rail(fault, item->device))
			return false;
	return true;
}

static bool are_on_one_host(const struct fault *a, const struct fault *b)
{
	FOR_EACH(item, a->items, a->count)
		if (strcmp(item->host, b->items->host) != 0)
			return false;
	FOR_EACH(item, b->items, b->count)
		if (strcmp(item->host, a->items->host) != 0)
			return false;
	return true;
}

static bool has_host(const struct fault *fault, const char *host)
{
	FOR_EACH(item, fault->items, fault->count)
		if (!strcmp(item->host, host))
			return true;
	return false;
}

static bool may_explain(const struct fault *fault, const struct fault *other)
{
	const struct item *item = other->items;

	if (fault == other || fault->is_folded)
		return false;
	if (fault->severity == HWCNT_NOTE && !fault->items->is_reboot)
		return false;
	/* What the host itself counted came before its reboot, or long after. */
	if (fault->items->is_reboot && !item->blame && are_on_one_host(fault, other))
		return false;
	if (!item->blame)
		return reaches(fault, other);
	if (fault->items->blame || item->kind == KIND_receiver_not_ready)
		return false;
	if (item->blame == BLAME_UNDECIDED)
		return fault->reach == REACH_ALL;
	return item->blame == BLAME_THIS_HOST && has_host(fault, item->host) &&
	       reaches(fault, other);
}

/* Returns NULL unless just one fault, or one host, can explain @other. */
static struct fault *find_origin(const struct faults *all, const struct fault *other)
{
	struct fault *origin = NULL;
	bool is_ambiguous = false;

	FOR_EACH(fault, all->faults, all->count) {
		if (!may_explain(fault, other))
			continue;
		if (!origin || fault->reach > origin->reach) {
			origin = fault;
			is_ambiguous = false;
		} else if (fault->reach == origin->reach && !are_on_one_host(origin, fault)) {
			is_ambiguous = true;
		} else if (fault->reach == origin->reach && origin->items->is_reboot) {
			origin = fault;
		}
	}
	return is_ambiguous ? NULL : origin;
}

static void fold_consequence(struct survey *survey, const struct faults *all, struct fault *other)
{
	struct fault *origin = find_origin(all, other);
	const char *text = other->items->text;

	if (!origin)
		return;
	if (!other->items->blame)
		text = survey_format(survey, "%s on %s may follow from it",
				     kinds[other->items->kind].name, name_places(survey, other));
	origin->consequences = survey_format(survey, "%s; %s", origin->consequences, text);
	if (other->severity > origin->severity)
		origin->severity = other->severity;
	other->is_folded = true;
}

static void blame_what_is_shared(struct hwcnt_finding *finding, const struct fault *fault,
				 const struct shared *shared)
{
	enum kind kind = fault->items->kind;

	if (shared->hosts < FEWEST_OF_SWITCH ||
	    (kind != KIND_port_down && kind != KIND_link_flapping))
		return;
	if (strcmp(finding->cause, "cable") != 0 && strcmp(finding->cause, "unknown") != 0)
		return;
	if (shared->is_of_network && !shared->is_of_card) {
		finding->cause = "switch";
		finding->advice = "So many cables seldom fail together. Look at the switch that "
				  "these ports lead to: its power, its log and its settings.";
	} else {
		finding->cause = "unknown";
		finding->advice = "So many cables seldom fail together. Look at what these ports "
				  "share, such as a switch, a rack's power or their firmware.";
	}
}

static void report_fault(struct survey *survey, const struct fault *fault,
			 struct hwcnt_findings *findings)
{
	const struct item *item = fault->items;
	const char **hosts = list_hosts(survey, fault->items, fault->count);
	struct hwcnt_finding finding = {
		.severity = fault->severity,
		.cause = item->cause,
		.advice = item->advice,
		.subject = HWCNT_SUBJECT_HOSTS,
		.hosts = hosts,
		.device = has_one_device(fault) ? item->device : NULL,
		.port = has_one_port(fault) ? item->port : HWCNT_NO_PORT,
		/* Each is another fault, even on the same hosts, unless both are differences. */
		.instance = item->kind == KIND_host_differs && fault->severity != HWCNT_NOTE ?
				    0 :
				    findings->added + 1
	};
	struct shared shared = { .text = "" };

	if (!hosts)
		return;
	if (fault->severity != HWCNT_NOTE && item->kind != KIND_host_differs)
		shared = find_shared(survey, fault->items, fault->count);
	blame_what_is_shared(&finding, fault, &shared);
	finding.text = survey_format(survey, "%s%s%s", describe(survey, fault), shared.text,
				     fault->consequences);
	findings_add(findings, &finding, item->kind, 0);
	free(hosts);
}

static void group_items(struct survey *survey, struct faults *all)
{
	struct fault *fault = NULL;

	if (survey->count)
		qsort(survey->items, survey->count, sizeof(*survey->items), compare_items);
	FOR_EACH(item, survey->items, survey->count) {
		if (!fault || compare_faults(fault->items, item)) {
			fault = &all->faults[all->count++];
			*fault = (struct fault){ .items = item, .consequences = "" };
		}
		fault->count++;
		if (item->severity > fault->severity)
			fault->severity = item->severity;
		if (item->reach > fault->reach)
			fault->reach = item->reach;
	}
}

void fold_into_faults(struct survey *survey, struct hwcnt_findings *findings)
{
	struct faults all = { survey_allocate(survey, survey->count, sizeof(*all.faults)), 0 };

	if (!all.faults)
		return;
	group_items(survey, &all);
	FOR_EACH(fault, all.faults, all.count) {
		if (!fault->items->blame)
			continue;
		fold_consequence(survey, &all, fault);
		if (fault->items->kind == KIND_connections_failed)
			fault->reach =
				fault->items->blame == BLAME_THIS_HOST ? REACH_ALL : REACH_RAIL;
	}
	FOR_EACH(fault, all.faults, all.count)
		if (is_symptom(fault))
			fold_consequence(survey, &all, fault);
	FOR_EACH(fault, all.faults, all.count)
		if (!fault->is_folded)
			report_fault(survey, fault, findings);
	free(all.faults);
}
