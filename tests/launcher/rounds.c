// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: rounds LAUNCHER SIZE HOST...
 * Sends messages of SIZE bytes to all hosts and to each, and checks what their agents send back.
 * This is also the agent, under the name "hwcnt".
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "common/text.h"
#include "common/ticker.h"
#include "launcher/agent.h"
#include "launcher/launcher.h"

#define ROUNDS 4
#define PATIENCE_NS (120 * NS_PER_SECOND)

static const char *const arguments[] = { "a b", "", "'\"$(false)*;\n\\", NULL };

static int echo(int argc, char **argv)
{
	char *message;
	size_t size;

	for (int i = 0; arguments[i]; i++)
		if (argc != 4 || strcmp(argv[i + 1], arguments[i]) != 0)
			errx(EXIT_FAILURE, "the arguments have changed");
	while ((message = agent_receive(&size))) {
		agent_send(message, size);
		free(message);
	}
	return EXIT_SUCCESS;
}

/* Bytes that do not compress. In the odd rounds they differ from host to host. */
static void fill(char *data, size_t size, unsigned int round, size_t host)
{
	unsigned int seed = round + (round % 2 ? ROUNDS * host : 0);

	for (size_t i = 0; i < size; i++)
		data[i] = (char)rand_r(&seed);
}

static struct launcher_event expect(struct launcher *launcher, enum launcher_event_type type)
{
	struct launcher_event event;

	if (!launcher_wait(launcher, monotonic_ns() + PATIENCE_NS, &event)) {
		launcher_report(launcher);
		errx(EXIT_FAILURE, "a host is silent");
	}
	if (event.type != type) {
		char *why = launcher_explain(launcher, event.host);

		errx(EXIT_FAILURE, "host %zu %s", event.host, why);
	}
	return event;
}

static void play(struct launcher *launcher, size_t hosts, size_t size, unsigned int round)
{
	char *data = must(malloc(size + 1));

	for (size_t host = 0; host < (round % 2 ? hosts : 1); host++) {
		fill(data, size, round, host);
		launcher_send(launcher, round % 2 ? host : ALL_HOSTS, data, size);
	}
	for (size_t i = 0; i < hosts; i++) {
		struct launcher_event event = expect(launcher, LAUNCHER_MESSAGE);

		fill(data, size, round, event.host);
		if (event.size != size || memcmp(event.data, data, size) != 0)
			errx(EXIT_FAILURE, "host %zu has another message", event.host);
	}
	free(data);
}

int main(int argc, char **argv)
{
	const char *lifetime = getenv("LIFETIME_NS");
	const struct launch launch = {
		.command = argv[1],
		.hosts = (const char *const *)argv + 3,
		.host_count = argc - 3,
		.subcommand = "echo",
		.arguments = arguments,
		.lifetime_ns = lifetime ? strtoull(lifetime, NULL, 10) : PATIENCE_NS,
		.has_input = true,
	};
	int agent_argc = argc - 1;
	char **agent_argv = agent_start(&agent_argc, argv + 1);
	struct launcher *launcher;

	if (agent_argv)
		return echo(agent_argc, agent_argv);
	launcher = launcher_start(&launch);
	for (size_t i = 0; i < launch.host_count; i++)
		expect(launcher, LAUNCHER_JOINED);
	for (unsigned int round = 0; round < ROUNDS; round++)
		play(launcher, launch.host_count, strtoul(argv[2], NULL, 10), round);
	launcher_finish(launcher);
	return EXIT_SUCCESS;
}
