// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Traces among the routers of routers.sh. The tracer's clock is the test's own. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/ip_icmp.h>
#include <netinet/udp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "prober/route.h"
#include "prober/tracer.h"
#include "util/nanoseconds.h"

#define MS (NS_PER_SECOND / 1000)
#define RATE 100
#define USUAL_PORT 50000
#define SPECIAL_PORT 50001
#define SPECIAL_CLASS 0x10

static struct in6_addr gid(const char *text)
{
	struct in6_addr address;

	assert_int_equal(inet_pton(AF_INET6, text, &address), 1);
	return address;
}

static struct trace_path path_of(const char *interface, const char *from, const char *to,
				 uint16_t source_port)
{
	return (struct trace_path){ gid(from), gid(to),	   if_nametoindex(interface), 5, 17,
				    18,	       source_port };
}

static void assert_router(const struct probe_trace *trace, const char *expected)
{
	char text[INET6_ADDRSTRLEN];

	assert_true(trace->was_sent);
	assert_string_equal(inet_ntop(AF_INET6, &trace->router, text, sizeof(text)), expected);
}

/* The clock stands still until the answer has come, however slow the machine is. */
static struct probe_trace ask(struct trace_path path, uint8_t ttl, uint8_t traffic_class)
{
	struct probe_trace trace = { .ttl = ttl };
	struct tracer tracer = {};

	assert_true(tracer_add(&tracer, &trace, &path, traffic_class));
	tracer_start(&tracer, RATE, 0, NS_PER_SECOND);
	for (int i = 0; i < 20000 && tracer_work(&tracer, 0) != PROBER_FOREVER; i++)
		usleep(1000);
	tracer_free(&tracer);
	return trace;
}

static void check_paths(const char *from, const char *to, const char *const routers[3])
{
	struct trace_path usual = path_of("port", from, to, USUAL_PORT);
	struct probe_trace trace = ask(usual, 1, 0);

	assert_router(&trace, routers[0]);
	assert_false(trace.is_unreachable);
	trace = ask(usual, 2, 0);
	assert_router(&trace, routers[1]);
	trace = ask(usual, 2, SPECIAL_CLASS);
	assert_router(&trace, routers[2]);
	trace = ask(path_of("port", from, to, SPECIAL_PORT), 2, 0);
	assert_router(&trace, routers[2]);
}

static void ipv4_goes_by_interface_port_and_class(void **state)
{
	check_paths("::ffff:10.0.1.1", "::ffff:10.0.9.1",
		    (const char *[]){ "::ffff:10.0.1.2", "::ffff:10.0.2.2", "::ffff:10.0.3.2" });
}

static void ipv6_goes_by_interface_port_and_class(void **state)
{
	check_paths("fd00:1::1", "fd00:9::1",
		    (const char *[]){ "fd00:1::2", "fd00:2::2", "fd00:3::2" });
}

static void a_router_without_a_route_says_so(void **state)
{
	struct probe_trace trace = ask(path_of("port", "fd00:1::1", "fd00:8::1", USUAL_PORT), 3, 0);

	assert_router(&trace, "fd00:1::2");
	assert_true(trace.is_unreachable);
}

static uint8_t ttl_to(const char *from, const char *to)
{
	struct trace_path path = path_of("port", from, to, 0);

	return route_ttl(&path.from, &path.to, path.ifindex);
}

static void the_ttl_is_that_of_the_route(void **state)
{
	assert_int_equal(ttl_to("::ffff:10.0.1.1", "::ffff:10.0.9.1"), 50);
	assert_int_equal(ttl_to("::ffff:10.0.1.1", "::ffff:10.0.8.1"), 33);
	assert_int_equal(ttl_to("::ffff:10.0.1.1", "::ffff:10.0.1.1"), 0);
	assert_int_equal(ttl_to("fd00:1::1", "fd00:1::2"), 40);
	/* IPv6 takes the better route by another interface, as it does for an address handle. */
	assert_int_equal(ttl_to("fd00:1::1", "fd00:9::1"), 0);
	assert_int_equal(ttl_to("fd00:1::1", "fd00:8::1"), 33);
	assert_int_equal(ttl_to("fd00:1::1", "fd00:1::1"), 0);
	assert_int_equal(ttl_to("fd00:1::1", "fd00:7::1"), 0);
}

/* In the rest, nothing answers but the test. */
static struct trace_path mute_path(uint16_t source_port)
{
	return path_of("mute", "::ffff:10.0.4.1", "::ffff:10.0.9.1", source_port);
}

static uint16_t checksum(const uint8_t *bytes, size_t size)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < size; i += 2)
		sum += bytes[i] << 8 | bytes[i + 1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return htons(~sum);
}

static void enter(const char *path)
{
	int fd = open(path, O_RDONLY);

	assert_int_equal(setns(fd, CLONE_NEWNET), 0);
	close(fd);
}

static int socket_of_void(void)
{
	int fd;

	enter("/run/netns/void");
	fd = socket(AF_INET, SOCK_RAW, IPPROTO_ICMP);
	enter("/run/netns/host");
	return fd;
}

/* Sends "time exceeded" from "void", with @quoted bytes of a payload that no trace has. */
static void answer(size_t quoted)
{
	struct sockaddr_in to = { .sin_family = AF_INET, .sin_addr = { inet_addr("10.0.4.1") } };
	const struct trace_path path = mute_path(USUAL_PORT);
	int fd = socket_of_void();
	struct {
		struct icmphdr icmp;
		struct iphdr ip;
		struct udphdr udp;
		uint8_t payload[TRACE_SIZE];
	} message = {
		.icmp.type = ICMP_TIME_EXCEEDED,
		.ip = { .version = 4,
			.ihl = 5,
			.protocol = IPPROTO_UDP,
			.saddr = to.sin_addr.s_addr,
			.daddr = path.to.s6_addr32[3] },
		.udp = { .source = htons(USUAL_PORT), .dest = htons(4791) },
	};
	size_t size = sizeof(message) - TRACE_SIZE + quoted;

	assert_true(trace_make_payload(&path, message.payload));
	message.icmp.checksum = checksum((uint8_t *)&message, size);
	assert_int_equal(sendto(fd, &message, size, 0, (struct sockaddr *)&to, sizeof(to)), size);
	close(fd);
}

static void start(struct tracer *tracer, struct probe_trace *traces, int count, uint64_t now_ns)
{
	const struct trace_path path = mute_path(USUAL_PORT);

	for (int i = 0; i < count; i++) {
		traces[i] = (struct probe_trace){ .ttl = i + 1 };
		assert_true(tracer_add(tracer, &traces[i], &path, 0));
	}
	tracer_start(tracer, RATE, now_ns, 10 * NS_PER_SECOND);
	tracer_work(tracer, now_ns);
}

/* ICMP comes in order, so all before a short quote has come too. */
static void await_short_quote(struct tracer *tracer, uint64_t now_ns)
{
	tracer->has_short_quotes = false;
	answer(0);
	for (int i = 0; i < 20000 && !tracer->has_short_quotes; i++) {
		usleep(1000);
		tracer_work(tracer, now_ns);
	}
	assert_true(tracer->has_short_quotes);
}

static void a_short_quote_of_the_only_trace_is_taken(void **state)
{
	struct tracer tracer = {};
	struct probe_trace trace;

	start(&tracer, &trace, 1, 0);
	await_short_quote(&tracer, MS);
	assert_router(&trace, "::ffff:10.0.4.2");
	tracer_free(&tracer);
}

static void forged_and_ambiguous_answers_are_ignored(void **state)
{
	struct probe_trace traces[3];
	struct tracer tracer = {};

	start(&tracer, traces, 3, 0);
	tracer_work(&tracer, 100 * MS);
	assert_false(traces[1].was_sent);
	tracer_work(&tracer, 300 * MS);
	answer(TRACE_SIZE);
	await_short_quote(&tracer, 301 * MS);
	assert_router(&traces[0], "::");
	assert_router(&traces[1], "::");

	/* From now on, a flow's next trace waits until no earlier one can be answered. */
	tracer_work(&tracer, 1200 * MS);
	assert_false(traces[2].was_sent);
	tracer_work(&tracer, 1300 * MS);
	await_short_quote(&tracer, 1301 * MS);
	assert_router(&traces[2], "::ffff:10.0.4.2");
	tracer_free(&tracer);
}

static void an_answer_to_the_last_pass_is_ignored(void **state)
{
	struct probe_trace first, second;
	struct tracer tracer = {};

	start(&tracer, &first, 1, 0);
	assert_int_equal(tracer_work(&tracer, 300 * MS), PROBER_FOREVER);
	start(&tracer, &second, 1, 300 * MS);
	await_short_quote(&tracer, 301 * MS);
	assert_router(&second, "::");
	tracer_free(&tracer);
}

static void traces_keep_to_their_rate_and_time(void **state)
{
	struct probe_trace traces[300];
	struct tracer tracer = {};
	uint64_t now_ns = 0, next_ns;
	int sent = 0;

	for (int i = 0; i < 300; i++) {
		struct trace_path path = mute_path(USUAL_PORT + i);

		traces[i] = (struct probe_trace){ .ttl = 1 };
		assert_true(tracer_add(&tracer, &traces[i], &path, 0));
	}
	tracer_start(&tracer, RATE, 0, 2 * NS_PER_SECOND);
	while ((next_ns = tracer_work(&tracer, now_ns)) != PROBER_FOREVER) {
		assert_true(next_ns > now_ns);
		/* Half a second is lost, and must not be made up for. */
		now_ns = next_ns == 500 * MS ? 1000 * MS : next_ns;
	}
	for (int i = 0; i < 300; i++)
		sent += traces[i].was_sent;
	assert_int_equal(sent, 125);
	assert_true(now_ns <= 2 * NS_PER_SECOND);
	tracer_free(&tracer);
}

static void make_bond(const char *directory, const char *mode)
{
	FILE *file;

	assert_int_equal(mkdir(directory, 0700) || chdir(directory), 0);
	assert_int_equal(mkdir("bonding", 0700), 0);
	file = fopen("bonding/mode", "w");
	assert_non_null(file);
	fputs(mode, file);
	assert_int_equal(fclose(file), 0);
}

/* A user's namespace cannot load the bonding driver, so only its files are there. */
static void a_bond_balances_unless_it_is_active_backup(void **state)
{
	assert_int_equal(mount("none", "/sys/class/net", "tmpfs", 0, NULL), 0);
	assert_false(route_is_balanced(if_nametoindex("port")));
	make_bond("/sys/class/net/port", "802.3ad 4\n");
	assert_true(route_is_balanced(if_nametoindex("port")));
	make_bond("/sys/class/net/mute", "active-backup 1\n");
	assert_false(route_is_balanced(if_nametoindex("mute")));
	assert_int_equal(mkdir("/sys/class/net/lo", 0700), 0);
	make_bond("/sys/class/net/lo/lower_bond0", "balance-xor 2\n");
	assert_true(route_is_balanced(if_nametoindex("lo")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ipv4_goes_by_interface_port_and_class),
		cmocka_unit_test(ipv6_goes_by_interface_port_and_class),
		cmocka_unit_test(a_router_without_a_route_says_so),
		cmocka_unit_test(the_ttl_is_that_of_the_route),
		cmocka_unit_test(a_short_quote_of_the_only_trace_is_taken),
		cmocka_unit_test(forged_and_ambiguous_answers_are_ignored),
		cmocka_unit_test(an_answer_to_the_last_pass_is_ignored),
		cmocka_unit_test(traces_keep_to_their_rate_and_time),
		cmocka_unit_test(a_bond_balances_unless_it_is_active_backup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
