// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The server is detached, so that neither the program nor whoever waits for it meets the server. */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/array_size.h"
#include "hwcnt_environment.h"
#include "hwcnt_run_request.h"
#include "hwcnt_sysfs.h"
#include "provider_file.h"
#include "server.h"

static const char *const memory_files[] = { HWCNT_ENV_RUN, HWCNT_ENV_WIRE };

static void name_holder(pid_t server)
{
	for (size_t i = 0; i < ARRAY_SIZE(memory_files); i++)
		if (run_file_set_holder(memory_files[i], server))
			err(EXIT_FAILURE, "cannot set %s", memory_files[i]);
}

/* Closes all descriptors, or has them closed on exec. */
static void drop_descriptors(bool is_now)
{
	DIR *all = opendir("/proc/self/fd");
	const struct dirent *entry;

	if (!all)
		return;
	while ((entry = readdir(all))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] == '.' || fd == dirfd(all))
			continue;
		if (is_now)
			close(fd);
		else
			fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	closedir(all);
}

/* The memory files are opened anew, since the program's descriptor has the lock of its presence. */
static bool arrange_descriptors(int listener)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	drop_descriptors(false);
	for (size_t i = 0; i < ARRAY_SIZE(memory_files); i++) {
		int number = run_file_number(memory_files[i]);

		if (number >= 0 && dup2(run_file_open(memory_files[i]), number) < 0)
			return false;
	}
	return dup2(listener, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 &&
	       dup2(null, STDERR_FILENO) >= 0;
}

static void report(int pipe, int value)
{
	if (write(pipe, &value, sizeof(value)) < 0)
		_exit(EXIT_FAILURE);
}

/* It reports its PID, and then an errno if it fails. */
static void become_server(const char *path, int listener, int pipe)
{
	report(pipe, getpid());
	name_holder(getpid());
	unsetenv("LD_PRELOAD");
	if (arrange_descriptors(listener) && !chdir("/"))
		execl(path, path, NULL);
	report(pipe, errno);
	_exit(EXIT_FAILURE);
}

/* As the first process of a container does. */
static bool adopts_orphans(void)
{
	int is_subreaper = 0;

	prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
	return is_subreaper || getpid() == 1;
}

/*
 * The server's parent ends at once, unless this process would then adopt the server. That parent
 * has no exit signal, which hides it from wait().
 */
static void detach(const char *path, int listener, int pipe)
{
	bool stays = adopts_orphans();
	pid_t parent = (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);

	if (parent < 0)
		err(EXIT_FAILURE, "cannot start the run's server");
	if (parent) {
		if (!stays)
			waitpid(parent, NULL, __WALL);
		return;
	}
	setsid();
	if (!fork())
		become_server(path, listener, pipe);
	if (stays) {
		drop_descriptors(true);
		wait(NULL);
	}
	_exit(EXIT_SUCCESS);
}

/* If the caller has closed a standard stream, a new descriptor could have that number. */
static void fill_standard_streams(int fillers[3])
{
	for (int i = 0; i < 3; i++)
		fillers[i] = open("/dev/null", O_RDWR | O_CLOEXEC);
}

static bool has_server;

static void remove_files_unless_served(void)
{
	if (!has_server)
		sysfs_remove_tree();
}

/* The server removes them when the run is over. */
static void create_files(void)
{
	const char *interface = getenv(HWCNT_ENV_INTERFACE);

	atexit(remove_files_unless_served);
	sysfs_create_tree(run_get(), interface ? strtoul(interface, NULL, 10) : 0);
}

void start_server(void)
{
	int fillers[3], ends[2], listener, server, error;
	char path[PATH_MAX];

	find_provider_file("hwcnt-server", path);
	fill_standard_streams(fillers);
	listener = run_listen(run_get());
	if (listener < 0 || pipe2(ends, O_CLOEXEC))
		err(EXIT_FAILURE, "cannot make a socket for the run's server");
	error = run_mark_presence(run_file_number(HWCNT_ENV_RUN));
	if (error)
		errx(EXIT_FAILURE, "cannot lock the run's memory: %s", strerror(error));

	create_files();
	detach(path, listener, ends[1]);
	close(ends[1]);
	if (read(ends[0], &server, sizeof(server)) != sizeof(server))
		errx(EXIT_FAILURE, "cannot make a process for the run's server");
	if (read(ends[0], &error, sizeof(error)) == sizeof(error))
		errx(EXIT_FAILURE, "%s: %s", path, strerror(error));
	has_server = true;
	name_holder(server);
	close(ends[0]);
	close(listener);
	for (size_t i = 0; i < ARRAY_SIZE(fillers); i++)
		close(fillers[i]);
}
