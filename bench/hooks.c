// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * In the guest: what 1,000 counted rules add to a packet, and what reading them costs, beside tc
 * flower and nftables.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "contest.h"
#include "flood.h"
#include "flow_attr.h"
#include "verbs_util.h"
#include "workload.h"

#define RULES 1000
#define MASKS 4

/* One set of intervals, and a hash set for each mask. */
static const char *const names[CONTENDERS] = { "nothing", "hwcnt", "flower", "intervals",
					       "hashes" };
static struct hwcntdv_counters_read reads[RULES];
static uint64_t values[RULES][TRAFFIC_INDEXES];
static struct ibv_context *context;

struct rule_text {
	struct tuple tuple;
	char src[INET_ADDRSTRLEN];
	char dst[INET_ADDRSTRLEN];
};

static struct rule_text describe(uint32_t number)
{
	struct rule_text text = { .tuple = workload_rule(number, MASKS) };

	inet_ntop(AF_INET, &(uint32_t){ htonl(text.tuple.src_ip) }, text.src, sizeof(text.src));
	inet_ntop(AF_INET, &(uint32_t){ htonl(text.tuple.dst_ip) }, text.dst, sizeof(text.dst));
	return text;
}

static void add_own_rule(uint32_t number, const struct rule_text *rule)
{
	const struct tuple *tuple = &rule->tuple;
	struct flow_attr attr;
	char text[160];

	snprintf(text, sizeof(text), "ipv4.src=%s/%u,ipv4.dst=%s/%u,udp.src=%u/%u,udp.dst=%u",
		 rule->src, tuple->src_bits, rule->dst, tuple->dst_bits, tuple->src_port,
		 tuple->src_port ? 0xffff : 0, tuple->dst_port);
	reads[number] = (struct hwcntdv_counters_read){ traffic_counters_create(context),
							values[number], TRAFFIC_INDEXES };
	if (flow_attr_parse_match(&attr, text) ||
	    !flow_attr_add_count(&attr, reads[number].counters) ||
	    !hwcntdv_create_count_rule(context, &attr.attr))
		errx(1, "cannot add %s", text);
}

static void write_peer_rules(FILE *tc, FILE *nft, uint32_t number, const struct rule_text *rule)
{
	const struct tuple *tuple = &rule->tuple;
	char port[8], prefixed[16];

	snprintf(port, sizeof(port), "%u", tuple->src_port);
	snprintf(prefixed, sizeof(prefixed), " . %u", tuple->src_port);
	fprintf(tc,
		"filter add dev flower ingress protocol ip pref 1 flower skip_hw ip_proto udp src_ip %s/%u dst_ip %s/%u dst_port %u %s %s action pass\n",
		rule->src, tuple->src_bits, rule->dst, tuple->dst_bits, tuple->dst_port,
		tuple->src_port ? "src_port" : "", tuple->src_port ? port : "");
	fprintf(nft, "add element netdev intervals rules { %s/%u . %s/%u . %u . %s }\n", rule->src,
		tuple->src_bits, rule->dst, tuple->dst_bits, tuple->dst_port,
		tuple->src_port ? port : "0-65535");
	fprintf(nft, "add element netdev hashes mask%u { %s . %s . %u%s }\n", number % MASKS,
		rule->src, rule->dst, tuple->dst_port, tuple->src_port ? prefixed : "");
}

static void write_tables(FILE *nft)
{
	contest_write_chain(nft, "intervals");
	contest_write_chain(nft, "hashes");
	fputs("add set netdev intervals rules { type ipv4_addr . ipv4_addr . inet_service . inet_service; flags interval; counter; }\n"
	      "add rule netdev intervals c ip saddr . ip daddr . udp dport . udp sport @rules accept\n",
	      nft);
	for (uint32_t i = 0; i < MASKS; i++) {
		struct tuple tuple = workload_rule(i, MASKS);

		fprintf(nft,
			"add set netdev hashes mask%u { type ipv4_addr . ipv4_addr . inet_service%s; size %d; counter; }\n",
			i, tuple.src_port ? " . inet_service" : "", RULES);
		fprintf(nft,
			"add rule netdev hashes c ip saddr %s . ip daddr %s . udp dport%s @mask%u accept\n",
			tuple.src_bits < 32 ? "& 255.255.255.0" : "",
			tuple.dst_bits < 32 ? "& 255.255.255.0" : "",
			tuple.src_port ? " . udp sport" : "", i);
	}
}

static void set_up(void)
{
	FILE *tc = fopen("/run/tc", "w"), *nft = fopen("/run/nft", "w");

	context = contest_begin(names);
	if (!tc || !nft)
		err(1, "cannot set up");
	write_tables(nft);
	for (uint32_t i = 0; i < RULES; i++) {
		struct rule_text rule = describe(i);

		add_own_rule(i, &rule);
		write_peer_rules(tc, nft, i, &rule);
	}
	fclose(tc);
	fclose(nft);
	shell("tc -batch /run/tc && nft -f /run/nft");
}

static double time_read(uint32_t flags, int count)
{
	double start = timing_now_ns();

	for (int i = 0; i < count; i++)
		if (hwcntdv_read_counters(context, reads, RULES, flags))
			errx(1, "cannot read");
	return (timing_now_ns() - start) / count;
}

static double time_command(const char *command)
{
	double start = timing_now_ns();

	shell("exec %s >/dev/null", command);
	return timing_now_ns() - start;
}

static void compare_reads(void)
{
	double exact[TIMING_SAMPLES], cached[TIMING_SAMPLES], peer[TIMING_SAMPLES];

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		double tc = time_command("tc -s filter show dev flower ingress");
		double nft = time_command("nft list table netdev hashes");

		peer[i] = MIN(tc, nft);
		exact[i] = time_read(0, 20);
		cached[i] = time_read(IBV_READ_COUNTERS_ATTR_PREFER_CACHED, 200);
	}
	timing_compare("an exact read of 1000 rules", exact, "the faster of tc and nft", peer, 50);
	timing_compare("a cached read of 1000 rules", cached, "the faster of tc and nft", peer,
		       1000);
}

static void check_counts(void)
{
	const size_t sent = CONTEST_FRAMES;
	uint64_t counted = 0;

	for (int i = 0; i < RULES; i++)
		counted += values[i][INDEX_PACKETS];
	if (counted != sent)
		errx(1, "counted %lu of %zu frames", counted, sent);
	shell("tc -s filter show dev flower ingress | awk '$1 == \"Sent\" { n += $4 } END { exit n != %zu }'",
	      sent);
	for (int i = NFT_SETS; i < CONTENDERS; i++)
		shell("nft list table netdev %s | grep -o 'packets [0-9]*' | awk '{ n += $2 } END { exit n != %zu }'",
		      names[i], sent);
}

int main(void)
{
	uint8_t *frames = workload_frames(CONTEST_KINDS, RULES, MASKS);

	set_up();
	contest_run(names, frames);
	compare_reads();
	check_counts();
	contest_end(names);
	free(frames);
	return timing_status();
}
