// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <endian.h>
#include <net/if.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

#include "agent.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "lines.h"
#include "message.h"
#include "util/array.h"

#define CHECKS_IN_LIFETIME 20

static struct {
	struct sender sender;
	struct receiver from_one, from_all;
	struct lines lines;
	char *message;
	size_t message_size;
	char *words;
	char **argv;
	int lifetime_ms;
	atomic_bool has_had_input; /* since the last check */
	char *errors;
	size_t errors_size;
} agent;

static void send_message(enum frame_type type, const void *data, size_t size)
{
	message_write(&agent.sender, type, data, size, stdout);
	if (fflush(stdout))
		_exit(EXIT_FAILURE);
}

void agent_send(const void *data, size_t size)
{
	send_message(FRAME_FROM_AGENT, data, size);
}

static void on_frame(void *unused, const struct frame *frame, const char *prefix)
{
	uint64_t to = le64toh(frame->agent);
	struct receiver *receiver = to == EVERY_AGENT ? &agent.from_all : &agent.from_one;

	if (frame->type != FRAME_TO_AGENT || (to != EVERY_AGENT && to != agent.sender.agent))
		return;
	free(agent.message);
	agent.message = message_add_frame(receiver, frame, &agent.message_size);
	if (receiver->is_damaged)
		errx(EXIT_FAILURE, "the launcher lost a part of its input");
}

char *agent_receive(size_t *size)
{
	char *message;
	int character, last = EOF;

	agent.lines.on_frame = on_frame;
	while (!agent.message && (character = getchar_unlocked()) != EOF) {
		atomic_store_explicit(&agent.has_had_input, true, memory_order_relaxed);
		/* Most of the input is the empty lines that fill its blocks. */
		if (character != '\n' || last != '\n')
			lines_feed(&agent.lines, &(char){ (char)character }, 1);
		last = character;
	}
	message = agent.message;
	agent.message = NULL;
	*size = agent.message_size;
	return message;
}

static void write_name(const char *name, FILE *stream)
{
	if (name && *name)
		fwrite(name, 1, strlen(name) + 1, stream);
}

static void write_addresses(FILE *stream)
{
	struct ifaddrs *all;
	char text[NI_MAXHOST];

	if (getifaddrs(&all))
		return;
	for (const struct ifaddrs *each = all; each; each = each->ifa_next)
		if (each->ifa_addr && !(each->ifa_flags & IFF_LOOPBACK) &&
		    !getnameinfo(each->ifa_addr, sizeof(struct sockaddr_in6), text, sizeof(text),
				 NULL, 0, NI_NUMERICHOST))
			write_name(text, stream);
	freeifaddrs(all);
}

/* The names come in the order in which they are believed. */
static void say_hello(void)
{
	char name[HOST_NAME_MAX + 1] = "", *hello;
	size_t size;
	FILE *stream = must(open_memstream(&hello, &size));
	const char *given = getenv("HWCNT_HOST");

	write_name(HWCNT_VERSION, stream);
	if (given && *given) {
		write_name(given, stream);
	} else {
		write_name(getenv("SLURMD_NODENAME"), stream);
		gethostname(name, HOST_NAME_MAX);
		write_name(name, stream);
		write_addresses(stream);
	}
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	/* A banner or a prompt may have left its line open. */
	putchar('\n');
	send_message(FRAME_HELLO, hello, size);
	free(hello);
}

/*
 * ssh sends no signal when its connection ends. Only the output's reader goes away.
 * Under Slurm not even that, if srun is killed before it can cancel the job.
 */
static void *watch_launcher(void *unused)
{
	struct pollfd output = { .fd = STDOUT_FILENO };
	int quiet = 0;

	while (quiet < CHECKS_IN_LIFETIME &&
	       TEMP_FAILURE_RETRY(poll(&output, 1, agent.lifetime_ms / CHECKS_IN_LIFETIME)) == 0)
		quiet = atomic_exchange(&agent.has_had_input, false) ? 0 : quiet + 1;
	_exit(EXIT_FAILURE);
}

static void send_failure(int status, void *unused)
{
	char *line;

	if (!status || fflush(stderr))
		return;
	if (agent.errors_size)
		agent.errors[agent.errors_size - 1] = '\0';
	line = strrchr(agent.errors, '\n');
	line = line ? line + 1 : agent.errors;
	send_message(FRAME_FAILURE, line, strlen(line));
	/* mpirun would end the other hosts' agents for a failure. */
	_exit(EXIT_SUCCESS);
}

/* The words are the release, the lifetime and the arguments. Returns how many there are. */
static size_t decode_words(const char *digits)
{
	size_t size = strlen(digits) / 2, count = 0;
	char **word;

	agent.words = must(calloc(size + 1, 1));
	if (!hex_decode(agent.words, digits, size))
		return 0;
	for (size_t at = 0; at < size; at += strlen(agent.words + at) + 1) {
		word = must(APPEND(agent.argv, count));
		*word = agent.words + at;
	}
	must(APPEND(agent.argv, count));
	return count - 1;
}

bool agent_is_wanted(int argc, char **argv)
{
	return argc == 2 && !strncmp(argv[1], AGENT_OPTION, strlen(AGENT_OPTION));
}

char **agent_start(int *argc, char **argv)
{
	pthread_t watcher;
	size_t count;

	if (!agent_is_wanted(*argc, argv))
		return NULL;
	count = decode_words(argv[1] + strlen(AGENT_OPTION));
	if (count < 2)
		errx(EXIT_USAGE, "--agent is only for the hwcnt that --launch starts");
	if (getrandom(&agent.sender.agent, sizeof(agent.sender.agent), 0) < 0)
		err(EXIT_FAILURE, "getrandom");
	agent.sender.agent |= 1;

	/* One write for each line, which a pipe keeps whole among those of other agents. */
	setvbuf(stdout, NULL, _IOLBF, 0);
	say_hello();
	/* The arguments of another release may mean something else. */
	if (strcmp(agent.argv[0], HWCNT_VERSION) != 0)
		exit(EXIT_SUCCESS);
	stderr = must(open_memstream(&agent.errors, &agent.errors_size));
	on_exit(send_failure, NULL);
	agent.lifetime_ms = (int)MIN(strtoull(agent.argv[1], NULL, 10) / 1000000, INT_MAX);
	if (pthread_create(&watcher, NULL, watch_launcher, NULL) || pthread_detach(watcher))
		errx(EXIT_FAILURE, "cannot start a thread");

	agent.argv[1] = argv[0];
	*argc = (int)count - 1;
	return agent.argv + 1;
}
