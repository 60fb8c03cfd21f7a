// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

#include "cgroup.h"
#include "owners.h"
#include "sources/processes.h"

#define MAX_ANCESTORS 64
#define MAX_KNOWN_NAMES 16384

/* Its key is a letter for the kind, and then a uid, a pod's UID or a job's unique id. */
struct known_name {
	UT_hash_handle hh;
	char key[64];
	char text[];
};

static struct known_name *find_name(const struct owners *owners, char kind, const char *id)
{
	struct known_name *name;
	char key[sizeof(name->key)];

	snprintf(key, sizeof(key), "%c%.62s", kind, id);
	HASH_FIND_STR(owners->names, key, name);
	return name;
}

/* Returns NULL if memory runs out. */
static const char *keep_name(struct owners *owners, char kind, const char *id, const char *text)
{
	struct known_name *name = find_name(owners, kind, id);

	if (name)
		return name->text;
	name = calloc(1, sizeof(*name) + strlen(text) + 1);
	if (!name)
		return NULL;
	snprintf(name->key, sizeof(name->key), "%c%.62s", kind, id);
	memcpy(name->text, text, strlen(text));
	HASH_ADD_STR(owners->names, key, name);
	if (name->hh.tbl)
		return name->text;
	free(name);
	return NULL;
}

static const char *name_user(struct owners *owners, uint32_t uid)
{
	struct passwd entry, *found = NULL;
	const struct known_name *name;
	char id[16], buffer[4096];

	snprintf(id, sizeof(id), "%u", uid);
	name = find_name(owners, 'u', id);
	if (name)
		return name->text;
	getpwuid_r(uid, &entry, buffer, sizeof(buffer), &found);
	return keep_name(owners, 'u', id, found ? found->pw_name : id);
}

/* The kubelet has a folder NAMESPACE_POD_UID for each. Neither name can hold a '_'. */
static void list_pods(struct owners *owners)
{
	DIR *directory = opendir(owners->pod_logs);
	struct dirent *entry;

	owners->has_listed_pods = true;
	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		char *uid = strrchr(entry->d_name, '_');

		if (uid && uid != strchr(entry->d_name, '_')) {
			*uid++ = '\0';
			keep_name(owners, 'p', uid, entry->d_name);
		}
	}
	closedir(directory);
}

static void name_pod(struct owners *owners, const char *uid, char buffer[CGROUP_NAME_SIZE],
		     struct hwcnt_workload *workload)
{
	const struct known_name *name;

	if (!find_name(owners, 'p', uid) && !owners->has_listed_pods)
		list_pods(owners);
	name = find_name(owners, 'p', uid);
	workload->pod = uid;
	if (!name)
		return;
	snprintf(buffer, CGROUP_NAME_SIZE, "%s", name->text);
	workload->pod_namespace = strsep(&buffer, "_");
	workload->pod = buffer;
}

/* A unique id does not hold the job's number, but the title of the step's daemon does. */
static const char *name_job(struct owners *owners, const char *id, struct process process)
{
	const struct known_name *name = find_name(owners, 'j', id);
	char title[64], number[16] = "";

	if (name || *id != 's')
		return name ? name->text : id;
	/* The outermost counts, since a user can give any title to a program that becomes root. */
	for (int i = 0; i < MAX_ANCESTORS && process_read(process.parent, &process); i++)
		if (!process.uid && process_read_file(process.pid, "cmdline", title, sizeof(title)))
			sscanf(title, "slurmstepd: [%15[0-9].", number);
	return *number ? keep_name(owners, 'j', id, number) ?: id : id;
}

static bool descends_from_us(struct process process)
{
	const uint32_t pid = process.pid;

	for (int i = 0;
	     i < MAX_ANCESTORS && process.parent > 1 && process.parent != (uint32_t)getpid(); i++)
		/* An ancestor that has just ended has left its children to another. */
		if (!process_read(process.parent, &process) && !process_read(pid, &process))
			return false;
	return process.parent == (uint32_t)getpid();
}

/* Returns the group that makes the workload, or NULL if no group does. */
static const struct group *narrow(enum hwcnt_by by, const struct groups *groups,
				  struct hwcnt_workload *workload)
{
	switch (by) {
	case HWCNT_BY_JOB:
		*workload = (struct hwcnt_workload){ .job = workload->job, .user = workload->user };
		return &groups->job;
	case HWCNT_BY_POD:
		*workload = (struct hwcnt_workload){ .pod = workload->pod,
						     .pod_namespace = workload->pod_namespace };
		return &groups->pod;
	case HWCNT_BY_UNIT:
		*workload = (struct hwcnt_workload){ .unit = workload->unit };
		return &groups->unit;
	case HWCNT_BY_USER:
		*workload = (struct hwcnt_workload){ .user = workload->user };
		return NULL;
	case HWCNT_BY_PROGRAM:
		*workload = (struct hwcnt_workload){ .is_program = true };
		return NULL;
	default:
		return NULL;
	}
}

/* Returns false if memory runs out. */
static bool describe(struct owners *owners, const struct process *process, struct owner *owner)
{
	struct hwcnt_workload workload = { .pid = process->pid, .command = process->command };
	char text[8192], pod[CGROUP_NAME_SIZE], key[OWNER_KEY_SIZE];
	const struct group *group;
	struct groups groups;

	if (!process_read_file(process->pid, "cgroup", text, sizeof(text)))
		return true;
	cgroup_parse(text, &groups);
	workload.user = name_user(owners, process->uid);
	workload.job = *groups.job.name ? name_job(owners, groups.job.name, *process) : NULL;
	workload.step = *groups.step ? groups.step : NULL;
	workload.unit = *groups.unit.name ? groups.unit.name : NULL;
	if (*groups.pod.name)
		name_pod(owners, groups.pod.name, pod, &workload);
	if (!workload.user)
		return false;
	if (!uid_is_real(process->uid))
		workload.user = NULL;
	if (!workload.user && owners->by == HWCNT_BY_USER)
		return true;

	group = narrow(owners->by, &groups, &workload);
	if ((group && !*group->name) || (workload.is_program && !descends_from_us(*process)))
		return true;
	/* By the labels, since a pod or a job that is made again has them under another id. */
	if (workload.pid)
		snprintf(key, sizeof(key), "%u %" PRIu64, process->pid, process->start);
	else if (workload.pod)
		snprintf(key, sizeof(key), "%s/%s", workload.pod_namespace ?: "", workload.pod);
	else
		snprintf(key, sizeof(key), "%s",
			 workload.job	       ?:
				 workload.unit ?:
				 workload.user ?:
						 "program");
	owner->pid = process->pid;
	owner->start = process->start;
	owner->key = strdup(key);
	owner->cgroup = group && *group->path ? strdup(group->path) : NULL;
	owner->identity = identity_new(&workload);
	return owner->key && owner->identity && (owner->cgroup || !group || !*group->path);
}

static void free_owner(struct owner *owner)
{
	identity_release(owner->identity);
	free(owner->key);
	free(owner->cgroup);
	free(owner);
}

const struct owner *owners_find(struct owners *owners, uint32_t thread)
{
	struct process process;
	struct owner *owner;

	HASH_FIND(hh, owners->threads, &thread, sizeof(thread), owner);
	if (owner)
		return owner;
	owner = calloc(1, sizeof(*owner));
	if (!owner)
		return NULL;
	owner->thread = thread;
	if (!owners->sees_processes || !process_read(thread, &process) ||
	    describe(owners, &process, owner))
		HASH_ADD(hh, owners->threads, thread, sizeof(thread), owner);
	if (owner->hh.tbl)
		return owner;
	free_owner(owner);
	return NULL;
}

static void forget_names(struct owners *owners)
{
	struct known_name *name = owners->names, *next;

	HASH_CLEAR(hh, owners->names);
	for (; name; name = next) {
		next = name->hh.next;
		free(name);
	}
}

void owners_forget(struct owners *owners)
{
	struct owner *owner = owners->threads, *next;

	HASH_CLEAR(hh, owners->threads);
	for (; owner; owner = next) {
		next = owner->hh.next;
		free_owner(owner);
	}
	if (HASH_COUNT(owners->names) > MAX_KNOWN_NAMES)
		forget_names(owners);
	owners->has_listed_pods = false;
	owners->sees_processes = proc_is_ours();
}

void owners_free(struct owners *owners)
{
	owners_forget(owners);
	forget_names(owners);
}
