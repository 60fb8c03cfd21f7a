// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "parent.h"

/* The terminal sends these to the whole process group, so the child has its own. */
static bool is_from_terminal(const siginfo_t *info)
{
	return info->si_code == SI_KERNEL &&
	       (info->si_signo == SIGINT || info->si_signo == SIGQUIT ||
		info->si_signo == SIGWINCH);
}

static int wait_for(pid_t child, const sigset_t *forwarded)
{
	int status;

	for (;;) {
		siginfo_t info;

		if (sigwaitinfo(forwarded, &info) < 0)
			continue;
		if (info.si_signo == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
			return status;
		if (info.si_signo != SIGCHLD && !is_from_terminal(&info))
			kill(child, info.si_signo);
	}
}

bool fork_and_wait(int *status)
{
	/* While SIGCHLD is ignored, a child leaves no status. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	pid_t parent = getpid(), child;
	sigset_t forwarded, previous;

	/* A shell takes a job for stopped only when this process is. */
	sigfillset(&forwarded);
	sigdelset(&forwarded, SIGTSTP);
	sigdelset(&forwarded, SIGTTIN);
	sigdelset(&forwarded, SIGTTOU);
	sigprocmask(SIG_BLOCK, &forwarded, &previous);
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "cannot start the program");
	if (child) {
		*status = wait_for(child, &forwarded);
		return true;
	}
	/* SIGKILL cannot be passed on. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		raise(SIGKILL);
	signal(SIGCHLD, inherited);
	sigprocmask(SIG_SETMASK, &previous, NULL);
	return false;
}

void end_like(int status)
{
	sigset_t only;

	if (WIFEXITED(status))
		exit(WEXITSTATUS(status));
	/* A core file of this process would replace the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, WTERMSIG(status));
	raise(WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	/* The first process of a container cannot end itself with a signal. */
	exit(128 + WTERMSIG(status));
}
