// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a file of the device wherever a stand-in for libc has least to rely on, and prints it. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STATE "/sys/class/infiniband/hwcnt0/ports/1/state"

static char before_libc[32], in_handler[32], without_environment[32];

static void read_into(const char *path, char text[32])
{
	int fd = open(path, O_RDONLY);

	if (fd < 0 || read(fd, text, 31) < 0)
		_exit(2);
	close(fd);
}

static void read_early(void)
{
	read_into("/proc/self/comm", before_libc);
}

/* These run before the constructors of all libraries. */
static void (*const early)(void) __attribute__((used, section(".preinit_array"))) = read_early;

static void read_in_handler(int signal)
{
	read_into(STATE, in_handler);
}

int main(void)
{
	static const char *const paths[] = { STATE, "/sys/class/infiniband",
					     "/dev/infiniband/uverbs0", "/dev/null" };
	struct sigaction action = { .sa_handler = read_in_handler };

	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
	for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++) {
		errno = EDOM;
		if (access(paths[i], R_OK) || open(paths[i], O_RDONLY) < 0 || errno != EDOM)
			err(EXIT_FAILURE, "%s", paths[i]);
	}
	clearenv();
	read_into(STATE, without_environment);
	printf("%s%s%s", before_libc, in_handler, without_environment);
	return EXIT_SUCCESS;
}
