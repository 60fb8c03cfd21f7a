// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sorts what is loaded by host. */
#include <search.h>

#include "json/load.h"
#include "members.h"
#include "model/identity.h"
#include "verdict.h"

struct hwcnt_cluster *hwcnt_cluster_new(void)
{
	return calloc(1, sizeof(struct hwcnt_cluster));
}

static void free_member(void *argument)
{
	struct member *member = argument;

	for (size_t i = 0; i < member->snapshot_count; i++)
		hwcnt_snapshot_free(member->snapshots[i]);
	free(member->snapshots);
	hwcnt_findings_free(member->verdict);
	ranks_free(&member->ranks);
	free(member->key);
	free(member->name);
	free(member);
}

void hwcnt_cluster_free(struct hwcnt_cluster *cluster)
{
	if (!cluster)
		return;
	tdestroy(cluster->by_key, free_member);
	FOR_EACH(host, cluster->expected, cluster->expected_count) {
		free(host->name);
		free(host->reason);
	}
	free(cluster->expected);
	free(cluster->members);
	free(cluster);
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct member *)a)->key, ((const struct member *)b)->key);
}

/* Adds it as @name if it is new. Returns NULL if memory runs out. */
static struct member *get_member(struct hwcnt_cluster *cluster, const char *key, const char *name)
{
	struct member **found =
		tfind(&(struct member){ .key = (char *)key }, &cluster->by_key, compare_keys);
	struct member *member;

	if (found)
		return *found;
	member = calloc(1, sizeof(*member));
	if (!member)
		return NULL;
	*member = (struct member){ strdup(key), strdup(name), .index = cluster->count };
	if (!member->key || !member->name ||
	    !array_make_room((void **)&cluster->members, cluster->count, sizeof(void *)) ||
	    !tsearch(member, &cluster->by_key, compare_keys)) {
		free_member(member);
		return NULL;
	}
	cluster->members[cluster->count++] = member;
	return member;
}

static const char *first_guid(const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		const char *guid = device->hardware.node_guid ?: device->hardware.system_guid;

		if (guid && guid[strspn(guid, "0:")])
			return guid;
	}
	return NULL;
}

/* A GUID tells hosts apart that have no name, or all the same one, such as "localhost". */
static struct member *member_of_snapshot(struct hwcnt_cluster *cluster,
					 const struct hwcnt_snapshot *snapshot, const char *label)
{
	if (snapshot->host && *snapshot->host) {
		struct member *member = get_member(cluster, snapshot->host, snapshot->host);

		if (!member || !member->last || !are_of_different_hosts(member->last, snapshot))
			return member;
	}
	return get_member(cluster, first_guid(snapshot) ?: label, label);
}

/* Takes @snapshot over. Returns false if memory runs out. */
static bool keep_snapshot(struct member *member, struct hwcnt_snapshot *snapshot)
{
	size_t count = member->snapshot_count, place = count;

	while (place && member->snapshots[place - 1]->time_ns > snapshot->time_ns)
		place--;
	if (place && snapshot->time_ns &&
	    member->snapshots[place - 1]->time_ns == snapshot->time_ns) {
		hwcnt_snapshot_free(snapshot);
		return true;
	}
	if (!array_make_room((void **)&member->snapshots, count, sizeof(void *))) {
		hwcnt_snapshot_free(snapshot);
		return false;
	}
	memmove(member->snapshots + place + 1, member->snapshots + place,
		(count - place) * sizeof(void *));
	member->snapshots[place] = snapshot;
	member->snapshot_count++;
	member->first = count ? member->snapshots[0] : NULL;
	member->last = member->snapshots[count];
	return true;
}

struct input {
	struct document document;
	const char *host;
	const char *label;
};

static void add_snapshot(struct hwcnt_cluster *cluster, struct hwcnt_reader *reader,
			 struct input *input)
{
	struct document *document = &input->document;
	struct hwcnt_snapshot *snapshot = snapshot_of_document(reader, document);
	struct member *member = NULL;

	if (!snapshot)
		return;
	if (snapshot->is_sweep)
		document_fail(document, -EXDEV, "a fabric's sweep is for 'hwcnt fabric'");
	else if (snapshot->is_difference)
		document_fail(document, -EINVAL,
			      "a difference is no snapshot; save one with 'hwcnt show --json'");
	else if (input->host)
		member = get_member(cluster, input->host, input->host);
	else
		member = member_of_snapshot(cluster, snapshot, input->label);
	document_check_memory(document, member);
	if (!member)
		hwcnt_snapshot_free(snapshot);
	else if (!keep_snapshot(member, snapshot))
		document_check_memory(document, NULL);
}

static void add_report(struct hwcnt_cluster *cluster, struct input *input)
{
	struct document *document = &input->document;
	const char *name = json_object_get_string(
		document_member(document, document->root, "host", json_type_string));
	struct ranks trial = {};
	struct member *member;

	if (input->host)
		name = input->host;
	if (!name || !*name)
		name = input->label;
	/* A report that turns out to be broken must leave nothing behind. */
	ranks_load(&trial, document);
	ranks_free(&trial);
	if (document->error)
		return;
	member = document_check_memory(document, get_member(cluster, name, name));
	if (member)
		ranks_load(&member->ranks, document);
}

static void add_verdict(struct hwcnt_cluster *cluster, struct input *input)
{
	struct document *document = &input->document;
	struct hwcnt_findings *verdict = findings_of_document(document);
	struct member *member;

	if (!verdict)
		return;
	member = document_check_memory(document, get_member(cluster, input->host, input->host));
	if (!member) {
		hwcnt_findings_free(verdict);
		return;
	}
	hwcnt_findings_free(member->verdict);
	member->verdict = verdict;
}

static void add_document(struct hwcnt_cluster *cluster, struct hwcnt_reader *reader,
			 struct input *input)
{
	json_object *root = input->document.root;

	if (json_object_object_get(root, "verbs"))
		add_report(cluster, input);
	else if (input->host && json_object_object_get(root, "status"))
		add_verdict(cluster, input);
	else
		add_snapshot(cluster, reader, input);
}

int hwcnt_cluster_load(struct hwcnt_cluster *cluster, struct hwcnt_reader *reader, FILE *file,
		       const char *host, const char *label, char cause[HWCNT_CAUSE_SIZE])
{
	struct input input = { .document.cause = cause, host, label ? label : "unnamed" };

	document_read(&input.document, file);
	if (!input.document.error)
		add_document(cluster, reader, &input);
	json_object_put(input.document.root);
	return input.document.error;
}

int hwcnt_cluster_expect(struct hwcnt_cluster *cluster, const char *host, const char *reason)
{
	struct expected_host copy = { strdup(host), reason ? strdup(reason) : NULL }, *slot = NULL;

	if (copy.name && (copy.reason || !reason))
		slot = APPEND(cluster->expected, cluster->expected_count);
	if (slot) {
		*slot = copy;
		return 0;
	}
	free(copy.name);
	free(copy.reason);
	return -ENOMEM;
}

const char *hwcnt_cluster_get_host(const struct hwcnt_cluster *cluster, size_t index)
{
	return index < cluster->count ? cluster->members[index]->name : NULL;
}
