// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The messages of probing: any orders for an agent, or any answers of two hosts. */
#include <probe_hosts.h>

#include "fake_prober.h"
#include "target.h"

#define HOSTS 2

static struct {
	const uint8_t *data;
	size_t size;
	char *answer;
	/* The start of the agent's first message, which has its random number. */
	uint8_t id[10];
	size_t id_size;
} input;

/* A byte gives each message's size. It gets memory of its own, whose end the sanitizer guards. */
static char *next_message(size_t *size)
{
	char *message;
	uint8_t wanted;

	consume(&wanted, 1, &input.data, &input.size);
	if (!wanted)
		return NULL;
	message = malloc(wanted);
	REQUIRE(message);
	consume(message, wanted, &input.data, &input.size);
	*size = wanted;
	return message;
}

/* No fuzzer would guess the agent's number, so it takes the place of a mark. */
static char *receive_order(struct probe_uplink *uplink, size_t *size)
{
	char *order = next_message(size), *named;
	const char *mark = order ? memchr(order, '@', *size) : NULL;
	size_t before;

	if (!mark)
		return order;
	before = mark - order;
	named = malloc(*size - 1 + input.id_size);
	REQUIRE(named);
	memcpy(named, order, before);
	memcpy(named + before, input.id, input.id_size);
	memcpy(named + before + input.id_size, mark + 1, *size - before - 1);
	*size += input.id_size - 1;
	free(order);
	return named;
}

static void send_answer(struct probe_uplink *uplink, const void *data, size_t size)
{
	const uint8_t *id = (const uint8_t *)data + 1;

	if (input.id_size)
		return;
	while (id[input.id_size++] & 0x80)
		;
	memcpy(input.id, id, input.id_size);
}

static void fuzz_agent(void)
{
	struct probe_uplink uplink = { -1, receive_order, send_answer };
	struct prober prober = fake_prober(NULL, 1);

	input.id_size = 0;
	REQUIRE(probe_serve(&prober, &uplink) <= 0);
}

static void broadcast(struct probe_channel *channel, const void *data, size_t size)
{
}

static bool wait_for_news(struct probe_channel *channel, uint64_t deadline_ns,
			  struct probe_news *news)
{
	uint8_t choice;

	consume(&choice, 1, &input.data, &input.size);
	free(input.answer);
	input.answer = next_message(&news->size);
	news->data = input.answer;
	news->host = choice % HOSTS;
	news->type = choice / HOSTS % (PROBE_NEWS_LOST + 1);
	return input.answer;
}

static char *explain(struct probe_channel *channel, size_t host)
{
	return strdup("did not answer");
}

static void fuzz_orders(void)
{
	static const char *const names[HOSTS] = { "a", "b" };
	struct probe_channel channel = { broadcast, wait_for_news, explain };
	const struct probe_hosts hosts = { names, HOSTS, &channel, 1,
					   PROBE_DEFAULT_PACKETS_PER_SECOND };
	const struct probe_options options = { .duration_ns = PROBE_DEFAULT_DURATION_NS };
	struct probe_outcome outcome;

	/* No answer of one host may spoil the run. */
	REQUIRE(!probe_hosts_run(&hosts, &options, &outcome));
	REQUIRE(hwcnt_findings_get_verdict(outcome.findings) != HWCNT_VERDICT_OK ||
		outcome.result->coverage.ports);
	probe_outcome_finish(&outcome);
	free(input.answer);
	input.answer = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t side;

	input.data = data;
	input.size = size;
	consume(&side, 1, &input.data, &input.size);
	if (side % 2)
		fuzz_agent();
	else
		fuzz_orders();
	return 0;
}
