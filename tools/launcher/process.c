// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "common/ticker.h"
#include "message.h"
#include "process.h"

/* For the launcher to end its tasks, before it is killed. */
#define GRACE_NS (3 * NS_PER_SECOND)

static void write_hosts(const struct launch *launch, FILE *stream)
{
	for (size_t i = 0; i < launch->host_count; i++)
		fprintf(stream, "%s%s", i ? "," : "", launch->hosts[i]);
}

static void write_argument(const char *argument, FILE *stream)
{
	char digits[2];

	do {
		hex_encode(digits, argument, 1);
		fwrite(digits, 1, sizeof(digits), stream);
	} while (*argument++);
}

/*
 * ssh and clush hand the command to another shell, and srun does not. The arguments are one word of
 * hexadecimal digits, which means the same either way.
 */
static char *make_script(const struct launch *launch)
{
	const char *rest = launch->command, *braces;
	char *script;
	size_t size;
	FILE *stream = must(open_memstream(&script, &size));

	for (; (braces = strstr(rest, "{}")); rest = braces + 2) {
		fwrite(rest, 1, braces - rest, stream);
		write_hosts(launch, stream);
	}
	/* After a pasted newline, hwcnt would be a command of its own, and run here. */
	for (size = strlen(rest); size && strchr(" \t\r\n", rest[size - 1]);)
		size--;
	fprintf(stream, "%.*s %s %s " AGENT_OPTION, (int)size, rest, launch->program ?: "hwcnt",
		launch->subcommand);
	write_argument(HWCNT_VERSION, stream);
	write_argument(text_format("%" PRIu64, launch->lifetime_ns).chars, stream);
	for (const char *const *argument = launch->arguments; *argument; argument++)
		write_argument(*argument, stream);
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	return script;
}

static void run_launcher(const char *script, const int streams[3])
{
	sigset_t none;

	/* With no terminal, ssh fails instead of waiting for a password. */
	setsid();
	for (int i = 0; i < 3; i++)
		dup2(streams[i], i);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	/* A launcher that passes the environment on would give every agent this host's name. */
	unsetenv("SLURMD_NODENAME");
	unsetenv("HWCNT_HOST");
	/* One host's failure or early end must not end the others, whatever slurm.conf says. */
	setenv("SLURM_KILL_BAD_EXIT", "0", true);
	setenv("SLURM_WAIT", "0", true);
	/* clush is written in Python, which holds back what it writes to a pipe. */
	setenv("PYTHONUNBUFFERED", "1", true);
	execl("/bin/sh", "sh", "-c", script, NULL);
	warn("cannot run /bin/sh");
	_exit(EXIT_CANNOT_RUN);
}

static void end_group(pid_t leader)
{
	const struct timespec pause = { .tv_nsec = 5000000 };
	uint64_t deadline_ns = monotonic_ns() + GRACE_NS;

	/* It has no group yet if it has only just been forked. */
	if (kill(-leader, SIGTERM))
		kill(leader, SIGKILL);
	while (monotonic_ns() < deadline_ns) {
		pid_t ended = waitpid(-leader, NULL, WNOHANG);

		if (ended < 0)
			return;
		if (!ended)
			nanosleep(&pause, NULL);
	}
	kill(-leader, SIGKILL);
}

static void supervise(const char *script, const int streams[3], int parent_fd)
{
	sigset_t all;
	pid_t launcher;
	char byte;

	/* A signal for the command, or for its whole group, must leave this to clean up. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	/* The shell may end before the launcher, which must still be waited for. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	launcher = fork();
	if (!launcher)
		run_launcher(script, streams);
	if (launcher < 0) {
		warn("cannot run the launcher");
		_exit(EXIT_FAILURE);
	}
	for (int i = 0; i < 3; i++) {
		close(streams[i]);
		close(i);
	}
	while (read(parent_fd, &byte, 1) < 0 && errno == EINTR)
		;
	end_group(launcher);
	_exit(EXIT_SUCCESS);
}

static void make_pipe(int *read_fd, int *write_fd)
{
	int fds[2];

	if (pipe2(fds, O_CLOEXEC))
		err(EXIT_FAILURE, "cannot make a pipe");
	/* If this process lacks a standard stream, a pipe would get its number. */
	*read_fd = fcntl(fds[0], F_DUPFD_CLOEXEC, 3);
	*write_fd = fcntl(fds[1], F_DUPFD_CLOEXEC, 3);
	if (*read_fd < 0 || *write_fd < 0)
		err(EXIT_FAILURE, "cannot make a pipe");
	close(fds[0]);
	close(fds[1]);
}

void process_close(struct process *process, int stream)
{
	if (process->streams[stream] >= 0)
		close(process->streams[stream]);
	process->streams[stream] = -1;
}

static void close_all(struct process *process)
{
	for (int i = 0; i < 3; i++)
		process_close(process, i);
	close(process->supervisor_fd);
}

struct process process_start(const struct launch *launch)
{
	char *script = make_script(launch);
	struct process process;
	int theirs[3], parent_fd;

	make_pipe(&theirs[STDIN_FILENO], &process.streams[STDIN_FILENO]);
	make_pipe(&process.streams[STDOUT_FILENO], &theirs[STDOUT_FILENO]);
	make_pipe(&process.streams[STDERR_FILENO], &theirs[STDERR_FILENO]);
	make_pipe(&parent_fd, &process.supervisor_fd);
	process.supervisor = fork();
	if (process.supervisor < 0)
		err(EXIT_FAILURE, "cannot run the launcher");
	if (!process.supervisor) {
		close_all(&process);
		supervise(script, theirs, parent_fd);
	}
	close(parent_fd);
	for (int i = 0; i < 3; i++) {
		close(theirs[i]);
		fcntl(process.streams[i], F_SETFL, O_NONBLOCK);
	}
	if (!launch->has_input)
		process_close(&process, STDIN_FILENO);
	free(script);
	return process;
}

void process_stop(struct process *process)
{
	close_all(process);
	waitpid(process->supervisor, NULL, 0);
}
