// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "base/util.h"
#include "cgroup.h"

#define DIGITS "0123456789"
#define UNIQUE_JOB_ID_DIGITS 13
/* A static pod's UID is a hash, with no dashes. */
#define SHORTEST_POD_UID 32

struct walk {
	struct groups *groups;
	char path[CGROUP_PATH_SIZE]; /* up to the current component */
	bool is_unified;
	bool is_in_slurm;
	bool is_in_job;
	bool is_in_kubernetes;
};

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);

	return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

static bool is_made_of(const char *text, const char *letters)
{
	return *text && !text[strspn(text, letters)];
}

/* The unified hierarchy comes last in the file, so it may add the path to a name from another. */
static void note(const struct walk *walk, struct group *group, const char *name)
{
	if (!*group->name)
		snprintf(group->name, sizeof(group->name), "%s", name);
	if (walk->is_unified && !*group->path && !strcmp(group->name, name))
		memcpy(group->path, walk->path, sizeof(group->path));
}

static const char *job_in(const char *component)
{
	if (starts_with(component, "job_") && is_made_of(component + 4, DIGITS))
		return component + 4;
	if (*component == 's' && strlen(component + 1) == UNIQUE_JOB_ID_DIGITS &&
	    is_made_of(component + 1, DIGITS "ABCDEFGHJKMNPQRSTVWXYZ"))
		return component;
	return NULL;
}

static void look_for_job(struct walk *walk, const char *component)
{
	struct groups *groups = walk->groups;
	const char *job = walk->is_in_slurm && !walk->is_in_job ? job_in(component) : NULL;

	if (job)
		note(walk, &groups->job, job);
	else if (walk->is_in_job && !*groups->step && starts_with(component, "step_"))
		snprintf(groups->step, sizeof(groups->step), "%s", component + 5);
	walk->is_in_job |= job != NULL;
	walk->is_in_slurm |= !strcmp(component, "slurm") || starts_with(component, "slurm_") ||
			     ends_with(component, "slurmstepd.scope");
}

static void look_for_pod(struct walk *walk, const char *component)
{
	const char *start = starts_with(component, "pod") ? component : strstr(component, "-pod");
	char uid[CGROUP_NAME_SIZE];
	size_t length;

	/* From inside another pod's cgroup namespace, the way up stands for "kubepods". */
	walk->is_in_kubernetes |= strstr(component, "kubepods") || !strcmp(component, "..");
	if (!start || !walk->is_in_kubernetes)
		return;
	start = strstr(start, "pod") + 3;
	length = strspn(start, DIGITS "abcdef-_");
	if (length < SHORTEST_POD_UID || (start[length] && start[length] != '.'))
		return;
	snprintf(uid, sizeof(uid), "%.*s", (int)length, start);
	for (char *dash = uid; (dash = strchr(dash, '_'));)
		*dash = '-';
	note(walk, &walk->groups->pod, uid);
}

static void walk_path(struct walk *walk, char *path)
{
	const char *component;
	size_t length = 0;

	while ((component = strtok_r(path, "/", &path))) {
		length += snprintf(walk->path + length, sizeof(walk->path) - length, "/%s",
				   component);
		if (length >= sizeof(walk->path))
			return;
		if (ends_with(component, ".service") || ends_with(component, ".scope"))
			note(walk, &walk->groups->unit, component);
		/* What is below belongs to a user, who could name it after any job. */
		if (starts_with(component, "user@"))
			return;
		look_for_job(walk, component);
		look_for_pod(walk, component);
	}
}

void cgroup_parse(char *text, struct groups *groups)
{
	char *line;

	memset(groups, 0, sizeof(*groups));
	while ((line = strtok_r(text, "\n", &text))) {
		struct walk walk = { .groups = groups, .is_unified = starts_with(line, "0::") };

		strsep(&line, ":");
		if (strsep(&line, ":") && line)
			walk_path(&walk, line);
	}
}

bool cgroup_is_populated(const char *path)
{
	char file[CGROUP_PATH_SIZE + 32], text[TEXT_FILE_SIZE];

	snprintf(file, sizeof(file), "/sys/fs/cgroup%s/cgroup.events", path);
	return !read_text_file(AT_FDCWD, file, text) && strstr(text, "populated 1");
}
