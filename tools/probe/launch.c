// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "launch.h"
#include "launcher/launcher.h"
#include "util/container.h"
#include "util/nanoseconds.h"

#define LEAST_LIFETIME_NS (60 * NS_PER_SECOND)

struct agents {
	struct probe_channel channel;
	struct launcher *launcher;
};

static struct launcher *launcher_of(struct probe_channel *channel)
{
	return CONTAINER_OF(channel, struct agents, channel)->launcher;
}

static void broadcast(struct probe_channel *channel, const void *data, size_t size)
{
	launcher_send(launcher_of(channel), ALL_HOSTS, data, size);
}

static bool wait_for_news(struct probe_channel *channel, uint64_t deadline_ns,
			  struct probe_news *news)
{
	static const enum probe_news_type types[] = { [LAUNCHER_JOINED] = PROBE_NEWS_STARTED,
						      [LAUNCHER_MESSAGE] = PROBE_NEWS_MESSAGE,
						      [LAUNCHER_LOST] = PROBE_NEWS_LOST };
	struct launcher_event event;

	if (!launcher_wait(launcher_of(channel), deadline_ns, &event))
		return false;
	*news = (struct probe_news){ types[event.type], event.host, event.data, event.size };
	return true;
}

static char *explain(struct probe_channel *channel, size_t host)
{
	return launcher_explain(launcher_of(channel), host);
}

/* This program need not be on the PATH, and its path need not be safe in a shell. */
static void launch_here(struct launch *launch)
{
	static const char *const hosts[] = { "localhost" };
	char self[PATH_MAX];

	if (!realpath("/proc/self/exe", self) || setenv("HWCNT_PROGRAM", self, true))
		err(EXIT_FAILURE, "/proc/self/exe");
	launch->command = "export HWCNT_HOST={}; exec";
	launch->program = "\"$HWCNT_PROGRAM\"";
	launch->hosts = hosts;
}

/* It grows with a long run, so that the input that keeps the agents alive stays small. */
static uint64_t lifetime_of(const struct probe_request *request)
{
	return MAX(LEAST_LIFETIME_NS,
		   MAX(2 * request->timeout_ns, request->options.duration_ns / 4));
}

struct probe_outcome probe_launched(const struct probe_request *request, const char *const *hosts,
				    size_t host_count, const char *const *arguments)
{
	struct agents agents = { .channel = { broadcast, wait_for_news, explain } };
	const struct probe_hosts asked = { .names = hosts,
					   .count = host_count,
					   .channel = &agents.channel,
					   .timeout_ns = request->timeout_ns,
					   .packets_per_second = request->packets_per_second };
	struct launch launch = { .command = request->launch,
				 .hosts = hosts,
				 .host_count = host_count,
				 .subcommand = "probe",
				 .arguments = arguments,
				 .lifetime_ns = lifetime_of(request),
				 .has_input = true };
	struct probe_outcome outcome;
	int error;

	if (!request->launch)
		launch_here(&launch);
	agents.launcher = launcher_start(&launch);
	error = probe_hosts_run(&asked, &request->options, &outcome);
	launcher_report(agents.launcher);
	launcher_finish(agents.launcher);
	if (error)
		errx(EXIT_FAILURE, "cannot probe: %s", strerror(-error));
	return outcome;
}
