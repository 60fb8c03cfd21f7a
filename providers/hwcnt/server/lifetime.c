// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * When the run is over. Its processes hold a lock, except one that has closed its descriptors and
 * then executed a program which has not loaded the preload library, or not yet. That one is known
 * by its environment.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "server.h"

/* For what gives no event to wait for. */
#define LOOK_AGAIN_MS 20

static FILE *open_about(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

/* In the middle of execve(), a process has a program but no arguments or environment. */
static bool is_executing(pid_t pid)
{
	FILE *arguments = open_about(pid, "cmdline");
	char path[64], program[1];
	bool has_none;

	if (!arguments)
		return false;
	has_none = fgetc(arguments) == EOF;
	fclose(arguments);
	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return has_none && readlink(path, program, sizeof(program)) > 0;
}

static bool has_our_variable(pid_t pid)
{
	static const char name[] = HWCNT_ENV_RUN "=";
	const char *value = getenv(HWCNT_ENV_RUN) ?: "";
	FILE *environment = open_about(pid, "environ");
	bool has = false;
	char *entry = NULL;
	size_t size;

	if (!environment)
		return false;
	while (!has && getdelim(&entry, &size, '\0', environment) > 0)
		has = !strncmp(entry, name, strlen(name)) && !strcmp(entry + strlen(name), value);
	free(entry);
	fclose(environment);
	return has;
}

/* Returns false if it is not one of the run. Otherwise it waits for its end, or for a while. */
static bool await_process(pid_t pid)
{
	struct pollfd end = { .events = POLLIN };

	/* A process of another run that hangs there must not keep this one for ever. */
	for (int tries = 0; tries < 50 && is_executing(pid); tries++)
		poll(NULL, 0, LOOK_AGAIN_MS);
	if (!has_our_variable(pid))
		return false;
	end.fd = (int)syscall(SYS_pidfd_open, pid, 0);
	poll(&end, 1, end.fd < 0 ? LOOK_AGAIN_MS : -1);
	if (end.fd >= 0)
		close(end.fd);
	return true;
}

static bool await_any_process(void)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	bool has_found = false;

	if (!processes)
		return false;
	while (!has_found && (entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		has_found = pid > 0 && pid != getpid() && await_process(pid);
	}
	closedir(processes);
	return has_found;
}

static int run_file;

static void *await_end(void *unused)
{
	do
		run_is_deserted(run_file, true);
	while (await_any_process() || !run_is_deserted(run_file, false));
	kill(getpid(), SIGTERM);
	return NULL;
}

static void end(struct watch *watch)
{
	exit(EXIT_SUCCESS);
}

int lifetime_watch(void)
{
	static struct watch signals = { .ready = end };
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_SETMASK, &endings, NULL);
	signals.fd = signalfd(-1, &endings, SFD_CLOEXEC);
	run_file = run_file_open(HWCNT_ENV_RUN);
	if (signals.fd < 0 || run_file < 0)
		return errno;
	return loop_add(&signals) ?: run_start_thread(await_end, NULL);
}
