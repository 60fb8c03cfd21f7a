// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_firewall SET
 *
 * In the guest: what a rule set adds to a packet, beside tc flower and nftables. The first rule
 * that matches counts. The peers look rules up together only if no two overlap, so they get the set
 * in as few such layers as keep its order. nftables also gets it as a plain chain.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include "contest.h"
#include "flood.h"
#include "flow_attr.h"
#include "ruleset.h"
#include "verbs_util.h"

static const char *const names[CONTENDERS] = { "nothing", "hwcnt", "flower", "layers", "plain" };

struct rule_text {
	char prefix[ENDS][INET_ADDRSTRLEN + 4];
	char ports[ENDS][12];
	char protocols[8];
};

static void write_range(char *text, size_t size, unsigned int low, unsigned int high)
{
	snprintf(text, size, low == high ? "%u" : "%u-%u", low, high);
}

static struct rule_text describe(const struct range_rule *rule)
{
	struct rule_text text;

	for (int end = 0; end < ENDS; end++) {
		snprintf(text.prefix[end], sizeof(text.prefix[end]), "%s/%u",
			 inet_ntoa((struct in_addr){ htonl(rule->address[end]) }), rule->bits[end]);
		write_range(text.ports[end], sizeof(text.ports[end]), rule->low[end],
			    rule->high[end]);
	}
	write_range(text.protocols, sizeof(text.protocols), rule->has_protocol ? rule->protocol : 0,
		    rule->has_protocol ? rule->protocol : UINT8_MAX);
	return text;
}

static bool names_ports(const struct range_rule *rule, int end)
{
	return rule->low[end] || rule->high[end] != UINT16_MAX;
}

static struct ibv_counters *add_flows(struct ibv_qp *qp, const struct range_rule *rule)
{
	struct ibv_counters *counters = traffic_counters_create(qp->context);
	const char *transport = rule->protocol == IPPROTO_TCP ? "tcp" : "udp";
	struct port_blocks blocks[MAX_FLOWS_OF_RULE];
	uint32_t count = ruleset_expand(rule, blocks);
	struct rule_text text = describe(rule);

	for (const struct port_blocks *ports = blocks; ports < blocks + count; ports++) {
		struct flow_attr attr;
		char words[160];
		int length =
			snprintf(words, sizeof(words), "trap,ip.src=%s,ip.dst=%s,ip.proto=%u/%#x",
				 text.prefix[SOURCE], text.prefix[DESTINATION], rule->protocol,
				 rule->has_protocol ? UINT8_MAX : 0);

		if (names_ports(rule, SOURCE) || names_ports(rule, DESTINATION))
			snprintf(words + length, sizeof(words) - length,
				 ",%s.src=%u/%#x,%s.dst=%u/%#x", transport, ports->port[SOURCE],
				 ports->mask[SOURCE], transport, ports->port[DESTINATION],
				 ports->mask[DESTINATION]);
		if (flow_attr_parse(&attr, words) || !flow_attr_add_count(&attr, counters) ||
		    !flow_attr_create(&attr, qp))
			errx(1, "cannot add %s", words);
	}
	return counters;
}

static bool overlap(const struct range_rule *a, const struct range_rule *b)
{
	for (int end = 0; end < ENDS; end++)
		if ((a->address[end] ^ b->address[end]) &
			    prefix_mask(MIN(a->bits[end], b->bits[end])) ||
		    a->low[end] > b->high[end] || b->low[end] > a->high[end])
			return false;
	return !a->has_protocol || !b->has_protocol || a->protocol == b->protocol;
}

static void write_filter(FILE *tc, const struct range_rule *rule, uint32_t layer)
{
	struct rule_text text = describe(rule);

	fprintf(tc, "filter add dev flower ingress protocol ip pref %u flower skip_hw", layer + 1);
	fprintf(tc, " src_ip %s dst_ip %s", text.prefix[SOURCE], text.prefix[DESTINATION]);
	if (rule->has_protocol)
		fprintf(tc, " ip_proto %#x", rule->protocol);
	for (int end = 0; end < ENDS; end++)
		if (names_ports(rule, end))
			fprintf(tc, " %s_port %s", end == SOURCE ? "src" : "dst", text.ports[end]);
	fputs(" action pass\n", tc);
}

static void write_layer(FILE *nft, uint32_t layer)
{
	fprintf(nft,
		"add set netdev layers s%1$u { type ipv4_addr . ipv4_addr . inet_proto . inet_service . inet_service; flags interval; counter; }\n"
		"add rule netdev layers c ip saddr . ip daddr . ip protocol . th sport . th dport @s%1$u accept\n",
		layer);
}

static void write_nft_rule(FILE *nft, const struct range_rule *rule, uint32_t layer)
{
	struct rule_text text = describe(rule);

	fprintf(nft, "add element netdev layers s%u { %s . %s . %s . %s . %s }\n", layer,
		text.prefix[SOURCE], text.prefix[DESTINATION], text.protocols, text.ports[SOURCE],
		text.ports[DESTINATION]);
	fputs("add rule netdev plain c meta protocol ip", nft);
	for (int end = 0; end < ENDS; end++)
		if (rule->bits[end])
			fprintf(nft, " ip %caddr %s", "sd"[end], text.prefix[end]);
	if (rule->has_protocol)
		fprintf(nft, " ip protocol %u", rule->protocol);
	for (int end = 0; end < ENDS; end++)
		if (names_ports(rule, end))
			fprintf(nft, " th %cport %s", "sd"[end], text.ports[end]);
	fputs(" counter accept\n", nft);
}

/* Returns the number of layers. */
static uint32_t load_peers(const struct ruleset *set)
{
	FILE *tc = fopen("/run/tc", "w"), *nft = fopen("/run/nft", "w");
	uint32_t *layers = calloc(set->count, sizeof(*layers)), count = 0;

	if (!tc || !nft || !layers)
		err(1, "cannot set up");
	contest_write_chain(nft, names[NFT_SETS]);
	contest_write_chain(nft, names[NFT_OTHER]);
	for (uint32_t i = 0; i < set->count; i++) {
		for (uint32_t earlier = 0; earlier < i; earlier++)
			if (overlap(&set->rules[earlier], &set->rules[i]))
				layers[i] = MAX(layers[i], layers[earlier] + 1);
		if (layers[i] == count)
			write_layer(nft, count++);
		write_filter(tc, &set->rules[i], layers[i]);
		write_nft_rule(nft, &set->rules[i], layers[i]);
	}
	fclose(tc);
	fclose(nft);
	free(layers);
	shell("tc -batch /run/tc && nft -f /run/nft");
	return count;
}

/* The peers list their rules in orders of their own. */
static void check_counts(struct ibv_counters *const *counters, uint32_t count)
{
	FILE *ours = fopen("/run/counts", "w");

	for (uint32_t i = 0; i < count; i++) {
		uint64_t packets;

		if (!ours || ibv_read_counters(counters[i], &packets, 1, 0))
			errx(1, "cannot read");
		fprintf(ours, "%lu\n", packets);
	}
	fclose(ours);
	shell("sort -o /run/counts /run/counts && awk '{ n += $1 } END { exit n != %zu }' /run/counts",
	      CONTEST_FRAMES);
	/* flower gives a few of these frames to no filter, not even to one that matches all. */
	shell("tc -s filter show dev flower ingress | awk '$1 == \"Sent\" { n += $4 } END { exit n < 0.9 * %1$zu || n > %1$zu }'",
	      CONTEST_FRAMES);
	for (int i = NFT_SETS; i < CONTENDERS; i++)
		shell("nft list table netdev %s | grep -o 'packets [0-9]*' | cut -d' ' -f2 | sort | cmp /run/counts",
		      names[i]);
}

int main(int argc, char **argv)
{
	struct ibv_counters **counters;
	struct ruleset set;
	struct ibv_qp *qp;
	uint8_t *frames;

	if (argc != 2)
		errx(2, "name a rule set");
	set = ruleset_named(argv[1]);
	frames = ruleset_frames(&set, CONTEST_KINDS);
	counters = calloc(set.count, sizeof(struct ibv_counters *));
	qp = raw_qp_create(contest_begin(names));
	if (!qp || !counters)
		err(1, "cannot set up");
	for (uint32_t i = 0; i < set.count; i++)
		counters[i] = add_flows(qp, &set.rules[i]);
	printf("%s, which is %u layers for the peers:\n", set.name, load_peers(&set));

	contest_run(names, frames);
	check_counts(counters, set.count);
	contest_end(names);
	free(counters);
	free(frames);
	free(set.rules);
	return timing_status();
}
