// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The real orders, agents and engine, with fake ports. Agents take turns, and no time passes. */
#include <probe_hosts.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "fake_prober.h"

#define HOSTS 5
#define ODD 2
#define MOST_MESSAGE 65536
#define TIMEOUT_S 3600

enum mishap {
	NOTHING,
	FALLS_SILENT,
	ANSWERS_LATE,
	IS_CUT_SHORT,
	ANSWERS_TWICE
};

struct agent {
	struct probe_uplink uplink;
	struct prober prober;
	pthread_t thread;
	int socket;
	int error;
	char answer[MOST_MESSAGE];
	ssize_t size;
	int waiting; /* how often the answer is still to be delivered */
	bool is_held;
};

static struct world {
	struct fake_network network;
	struct agent agents[HOSTS];
	/* What befalls the host ODD at that order. Its ports are the answer to order 0. */
	enum mishap mishap;
	int mishap_order;
	int orders;
	int timeouts;
	struct probe_outcome outcome;
} world;

static char *receive_order(struct probe_uplink *uplink, size_t *size)
{
	char *order = malloc(MOST_MESSAGE);
	ssize_t got = read(uplink->fd, order, MOST_MESSAGE);

	*size = got;
	if (got > 0)
		return order;
	free(order);
	return NULL;
}

static void send_answer(struct probe_uplink *uplink, const void *data, size_t size)
{
	if (send(uplink->fd, data, size, MSG_NOSIGNAL) != (ssize_t)size)
		abort();
}

static void *serve(void *argument)
{
	struct agent *agent = argument;

	agent->error = probe_serve(&agent->prober, &agent->uplink);
	close(agent->uplink.fd);
	return NULL;
}

static enum mishap mishap_of(size_t host)
{
	return host == ODD && world.orders == world.mishap_order ? world.mishap : NOTHING;
}

static void take_answer(size_t host)
{
	struct agent *agent = &world.agents[host];
	enum mishap mishap = mishap_of(host);

	agent->size = read(agent->socket, agent->answer, MOST_MESSAGE);
	agent->waiting = agent->size > 0 && mishap != FALLS_SILENT;
	agent->waiting += mishap == ANSWERS_TWICE;
	agent->size -= mishap == IS_CUT_SHORT;
	agent->is_held = mishap == ANSWERS_LATE;
}

static void broadcast(struct probe_channel *channel, const void *data, size_t size)
{
	assert_true(size < MOST_MESSAGE);
	world.orders++;
	for (size_t i = 0; i < HOSTS; i++) {
		if (world.agents[i].is_held || mishap_of(i) == FALLS_SILENT)
			world.agents[i].is_held = false;
		else if (send(world.agents[i].socket, data, size, MSG_NOSIGNAL) > 0)
			take_answer(i);
	}
}

static bool wait_for_news(struct probe_channel *channel, uint64_t deadline_ns,
			  struct probe_news *news)
{
	struct timespec now;

	for (size_t i = 0; i < HOSTS; i++) {
		struct agent *agent = &world.agents[i];

		if (!agent->waiting || agent->is_held)
			continue;
		agent->waiting--;
		*news = (struct probe_news){ PROBE_NEWS_MESSAGE, i, agent->answer, agent->size };
		return true;
	}
	clock_gettime(CLOCK_MONOTONIC, &now);
	world.timeouts += deadline_ns / 1000000000 > (uint64_t)now.tv_sec + TIMEOUT_S / 2;
	return false;
}

static char *explain(struct probe_channel *channel, size_t host)
{
	return strdup("did not answer");
}

static struct prober *prepare(void)
{
	probe_outcome_finish(&world.outcome);
	memset(&world, 0, sizeof(world));
	for (size_t i = 0; i < HOSTS; i++)
		world.agents[i].prober = fake_prober(&world.network, i + 1);
	return &world.agents[ODD].prober;
}

static enum hwcnt_verdict run(void)
{
	static const char *const names[HOSTS] = { "gpu1", "gpu2", "gpu3", "gpu4", "gpu5" };
	struct probe_channel channel = { broadcast, wait_for_news, explain };
	const struct probe_hosts hosts = { names, HOSTS, &channel, TIMEOUT_S * 1000000000ULL,
					   PROBE_DEFAULT_PACKETS_PER_SECOND };
	const struct probe_options options = { .duration_ns = PROBE_DEFAULT_DURATION_NS };

	for (size_t i = 0; i < HOSTS; i++) {
		struct agent *agent = &world.agents[i];
		int ends[2];

		assert_false(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
		agent->socket = ends[0];
		agent->uplink = (struct probe_uplink){ ends[1], receive_order, send_answer };
		assert_false(pthread_create(&agent->thread, NULL, serve, agent));
		take_answer(i);
	}
	assert_int_equal(probe_hosts_run(&hosts, &options, &world.outcome), 0);
	for (size_t i = 0; i < HOSTS; i++) {
		close(world.agents[i].socket);
		pthread_join(world.agents[i].thread, NULL);
		if (i != ODD || !world.mishap)
			assert_int_equal(world.agents[i].error, 0);
	}
	return hwcnt_findings_get_verdict(world.outcome.findings);
}

static void assert_no_loss(void)
{
	for (size_t i = 0; i < world.outcome.result->pair_count; i++)
		assert_int_equal(world.outcome.result->pairs[i].lost, 0);
}

static const struct hwcnt_finding *only_absence(const char *place)
{
	const struct hwcnt_finding *finding = hwcnt_findings_get(world.outcome.findings, 0);

	assert_non_null(finding);
	assert_null(hwcnt_findings_get(world.outcome.findings, 1));
	assert_string_equal(finding->kind, "host_silent");
	assert_string_equal(finding->place, place);
	assert_no_loss();
	return finding;
}

static void sound_hosts_lose_nothing(void **state)
{
	prepare();
	assert_int_equal(run(), HWCNT_VERDICT_OK);
	assert_no_loss();
	assert_int_equal(world.outcome.result->coverage.ports, HOSTS * FAKE_PORTS);
	assert_int_equal(world.outcome.result->coverage.routers, FAKE_PORTS);
	assert_int_equal(world.timeouts, 0);
}

/* The look-alike of the busy port: what a port that works lacks is a loss. */
static void loss_reaches_the_engine(void **state)
{
	prepare()->bad_round = 1;
	assert_int_not_equal(run(), HWCNT_VERDICT_OK);
	assert_string_equal(hwcnt_findings_get(world.outcome.findings, 0)->kind, "packets_lost");
	assert_non_null(
		strstr(hwcnt_findings_get(world.outcome.findings, 0)->place, "gpu3 card0/1"));
}

static void a_mishap_at_any_order_is_no_loss(void **state)
{
	int orders;

	prepare();
	run();
	orders = world.orders;
	for (enum mishap mishap = FALLS_SILENT; mishap <= ANSWERS_TWICE; mishap++) {
		for (int order = 0; order <= orders; order++) {
			prepare();
			world.mishap = mishap;
			world.mishap_order = order;
			assert_int_equal(run(), HWCNT_VERDICT_WARNING);
			only_absence("gpu3");
			assert_int_equal(world.timeouts, mishap <= ANSWERS_LATE);
		}
	}
}

static void a_busy_port_is_said_and_not_blamed(void **state)
{
	for (uint32_t round = 1; round <= 3; round += 2) {
		struct prober *odd = prepare();

		odd->bad_round = round;
		odd->bad_state = PROBE_PORT_BUSY;
		assert_int_equal(run(), round == 1 ? HWCNT_VERDICT_UNKNOWN : HWCNT_VERDICT_OK);
		assert_no_loss();
		assert_int_equal(world.outcome.skip_count, 1);
		assert_string_equal(world.outcome.skips[0].what, "gpu3 card0/1");
	}
}

static void a_port_that_fails_is_a_finding(void **state)
{
	struct prober *odd = prepare();

	odd->bad_round = 2;
	odd->bad_state = PROBE_PORT_FAILED;
	strcpy(odd->ports[0].failure, "it went \033down");
	assert_int_equal(run(), HWCNT_VERDICT_WARNING);
	assert_string_equal(only_absence("gpu3 card0/1")->text, "stopped probing: it went ?down");
}

static void take_second_port_down(struct prober *prober)
{
	prober->port_count = 1;
	prober->skip = (struct prober_skip){ "card1", 1, "it is down" };
}

static void a_port_is_missed_only_if_most_hosts_use_it(void **state)
{
	take_second_port_down(prepare());
	assert_int_equal(run(), HWCNT_VERDICT_WARNING);
	only_absence("gpu3 card1/1");

	prepare();
	for (size_t i = 0; i < 3; i++)
		take_second_port_down(&world.agents[i].prober);
	assert_int_equal(run(), HWCNT_VERDICT_OK);
	assert_int_equal(world.outcome.skip_count, 1);
	assert_string_equal(world.outcome.skips[0].what, "gpu[1-3] card1/1");
}

static void a_host_with_no_peer_is_not_ok(void **state)
{
	struct prober *odd = prepare();

	strcpy(odd->ports[0].device, "other0");
	assert_int_equal(run(), HWCNT_VERDICT_OK);

	odd = prepare();
	strcpy(odd->ports[0].device, "other0");
	strcpy(odd->ports[1].device, "other1");
	assert_int_equal(run(), HWCNT_VERDICT_UNKNOWN);
}

static void a_host_with_no_port_is_a_finding(void **state)
{
	prepare()->port_count = 0;
	assert_int_equal(run(), HWCNT_VERDICT_WARNING);
	assert_string_equal(only_absence("gpu3")->text, "has no RDMA port");
}

/* The fake prober aborts if it is told to send there. */
static void a_multicast_address_is_refused(void **state)
{
	prepare()->ports[0].address.gid.s6_addr[0] = 0xff;
	assert_int_equal(run(), HWCNT_VERDICT_WARNING);
	assert_string_equal(only_absence("gpu3")->text, "gave an answer that cannot be read");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sound_hosts_lose_nothing),
		cmocka_unit_test(loss_reaches_the_engine),
		cmocka_unit_test(a_mishap_at_any_order_is_no_loss),
		cmocka_unit_test(a_busy_port_is_said_and_not_blamed),
		cmocka_unit_test(a_port_that_fails_is_a_finding),
		cmocka_unit_test(a_port_is_missed_only_if_most_hosts_use_it),
		cmocka_unit_test(a_host_with_no_peer_is_not_ok),
		cmocka_unit_test(a_host_with_no_port_is_a_finding),
		cmocka_unit_test(a_multicast_address_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
