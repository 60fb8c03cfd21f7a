// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "hosts.h"
#include "util/nanoseconds.h"

#define UNREADABLE "gave an answer that cannot be read"

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void *cluster_allocate(struct cluster *cluster, size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	cluster->is_out_of_memory |= !memory;
	return memory;
}

void cluster_broadcast(struct cluster *cluster, struct writer *order)
{
	struct probe_channel *channel = cluster->request->channel;

	cluster->is_out_of_memory |= order->has_failed;
	if (!cluster->is_out_of_memory)
		channel->broadcast(channel, order->data, order->size);
	free(order->data);
}

/* It stays out, even if it answers after all. Otherwise it could cost a timeout in each round. */
static void dismiss(struct cluster *cluster, size_t index, const char *why)
{
	struct probe_channel *channel = cluster->request->channel;
	struct host *host = &cluster->hosts[index];

	host->is_dismissed = true;
	host->silence = why ? strdup(why) : channel->explain(channel, index);
	cluster->is_out_of_memory |= !host->silence;
	for (uint32_t i = 0; cluster->states && i < host->range.count; i++)
		cluster->states[host->range.first + i] = PROBE_PORT_SILENT;
}

struct expected {
	enum message_type type;
	answer_reader *read;
	void *context;
};

/* Returns whether that settles a host that was awaited. */
static bool take_news(struct cluster *cluster, const struct probe_news *news,
		      const struct expected *expected)
{
	struct host *host = &cluster->hosts[news->host];
	struct reader answer = { .data = news->data, .size = news->size };
	bool was_awaited = host->is_awaited;

	host->has_started = true;
	if (host->is_dismissed || news->type == PROBE_NEWS_STARTED)
		return false;
	host->is_awaited = false;
	if (news->type == PROBE_NEWS_LOST) {
		dismiss(cluster, news->host, NULL);
		return was_awaited;
	}
	require(&answer, was_awaited && get_number(&answer, MESSAGE_TRACE) == expected->type);
	if (!answer.has_failed && expected->read)
		expected->read(cluster, host, &answer, expected->context);
	if (!is_read_whole(&answer))
		dismiss(cluster, news->host, UNREADABLE);
	return was_awaited;
}

/* A large order takes long to reach all, so the timeout runs from the last answer of any host. */
void cluster_collect(struct cluster *cluster, enum message_type type, uint64_t work_ns,
		     answer_reader *read, void *context)
{
	const struct probe_hosts *request = cluster->request;
	const struct expected expected = { type, read, context };
	uint64_t deadline_ns = now_ns() + work_ns + request->timeout_ns;
	struct probe_news news;
	size_t awaited = 0;

	if (cluster->is_out_of_memory)
		return;
	for (size_t i = 0; i < request->count; i++) {
		cluster->hosts[i].is_awaited = !cluster->hosts[i].is_dismissed;
		awaited += cluster->hosts[i].is_awaited;
	}
	while (awaited && request->channel->wait(request->channel, deadline_ns, &news)) {
		if (take_news(cluster, &news, &expected)) {
			awaited--;
			deadline_ns = MAX(deadline_ns, now_ns() + request->timeout_ns);
		}
	}
	for (size_t i = 0; i < request->count; i++) {
		if (cluster->hosts[i].is_awaited)
			dismiss(cluster, i, NULL);
		cluster->hosts[i].is_awaited = false;
	}
}

void cluster_pause(struct cluster *cluster, uint64_t pause_ns)
{
	struct probe_channel *channel = cluster->request->channel;
	uint64_t deadline_ns = now_ns() + pause_ns;
	const struct expected nothing = {};
	struct probe_news news;

	while (channel->wait(channel, deadline_ns, &news))
		take_news(cluster, &news, &nothing);
}
