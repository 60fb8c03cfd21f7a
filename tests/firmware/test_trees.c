// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Tables that are large enough for forks, piles and rebuilds, against a scan of a list. Another
 * lane plays frames all the while, which rules that never change must count exactly.
 */
#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "bare.h"
#include "device/state.h"

#define MAX_RULES 2400
#define STANDING 300
#define FRAMES 512
#define CHANGES_PER_BURST 48
/* Only the other lane sends from this port, and only the standing rules match it. */
#define OTHER_LANE_BIT 0x8000

struct model_rule {
	struct hwcnt_rule spec;
	u32 handle;
	struct bare_set set;
	u64 packets;
};

struct sample {
	struct frame frame;
	struct hwcnt_frame view;
	union hwcnt_frame_key key;
};

static struct scenario {
	void (*mask)(struct hwcnt_fields *mask);
	bool ipv6;
	u8 flags;
} scenario;

/* Oldest first, and the standing ones before all. */
static struct model_rule rules[MAX_RULES];
static size_t nrules;
static struct sample samples[2][FRAMES]; /* for each lane */
static atomic_bool stopping;

static u32 clustered_address(void)
{
	return random_below(4) << 30 | random_below(8) << 17 | random_below(256);
}

/* The key is made without the parser. */
static void invent_sample(struct sample *sample, bool is_for_other_lane)
{
	struct hwcnt_fields *key = &sample->key.outer;
	const struct frame_desc desc = {
		.ipv6 = scenario.ipv6,
		.tcp = random_below(2),
		.tos = random_below(4),
		.src_port = random_below(2048) | (is_for_other_lane ? OTHER_LANE_BIT : 0),
		.dst_port = random_below(64) * 67,
		.src_ip = clustered_address(),
		.dst_ip = clustered_address(),
	};

	frame_build(&sample->frame, &desc);
	sample->view = bare_frame(sample->frame.data, sample->frame.length, HWCNT_RX);
	sample->key = (union hwcnt_frame_key){};
	fw_put_be(desc.ipv6 ? key->ipv6_src + 12 : key->ipv4_src, 4, desc.src_ip);
	fw_put_be(desc.ipv6 ? key->ipv6_dst + 12 : key->ipv4_dst, 4, desc.dst_ip);
	key->src_port = desc.src_port;
	key->dst_port = desc.dst_port;
	key->ip_protocol = desc.tcp ? IPPROTO_TCP : IPPROTO_UDP;
	key->tos = desc.tos;
}

static u32 random_prefix(void)
{
	static const u8 lengths[] = { 0, 0, 2, 15, 24, 26, 28, 30, 32, 32, 32 };

	return ~0ull << (32 - lengths[random_below(ARRAY_SIZE(lengths))]);
}

static void mask_ports(struct hwcnt_fields *mask)
{
	mask->src_port = random_below(4) ? 0 : 0xffff << random_below(12);
	mask->dst_port = random_below(3) ? 0xffff << random_below(2) * random_below(12) : 0;
	mask->ip_protocol = random_below(4) ? 0xff : 0;
}

static void firewall_mask(struct hwcnt_fields *mask)
{
	fw_put_be(mask->ipv4_src, 4, random_prefix());
	fw_put_be(mask->ipv4_dst, 4, random_prefix());
	mask_ports(mask);
}

/* More words than a fork or a rule's first line has. */
static void ipv6_mask(struct hwcnt_fields *mask)
{
	memset(mask->ipv6_src, 0xff, 12);
	fw_put_be(mask->ipv6_src + 12, 4, random_prefix());
	fw_put_be(mask->ipv6_dst + 12, 4, random_prefix());
	mask_ports(mask);
}

/* So few bits, and so scattered, that no fork is worth having. */
static void scattered_mask(struct hwcnt_fields *mask)
{
	for (size_t i = 0; i < sizeof(mask->ipv4_src); i++) {
		mask->ipv4_src[i] = random_below(3) ? 0 : 1 << random_below(8);
		mask->ipv4_dst[i] = random_below(3) ? 0 : 1 << random_below(8);
	}
	mask->src_port = 1 << random_below(11);
	mask->dst_port = 1 << random_below(12);
}

static void add_rule(bool stands)
{
	struct model_rule *rule = &rules[nrules];
	struct hwcnt_rule *spec = &rule->spec;

	*rule = (struct model_rule){ .set = bare_create_set() };
	if (nrules > STANDING && !random_below(10)) {
		*spec = rules[STANDING + random_below(nrules - STANDING)].spec;
	} else {
		spec->value = samples[stands][random_below(FRAMES)].key;
		scenario.mask(&spec->mask.outer);
		spec->mask.outer.src_port |= OTHER_LANE_BIT;
		spec->priority = random_below(3);
	}
	spec->type = HWCNT_RULE_NORMAL;
	spec->flags = scenario.flags;
	spec->set = rule->set.handle;
	rule->handle = bare_create_rule(*spec);
	nrules++;
}

static void remove_rule(size_t i)
{
	struct model_rule *rule = &rules[i];

	bare_destroy(HWCNT_OP_DESTROY_RULE, rule->handle);
	assert_int_equal(bare_packets(&rule->set), rule->packets);
	bare_destroy(HWCNT_OP_DESTROY_SET, rule->set.handle);
	memmove(rule, rule + 1, (--nrules - i) * sizeof(*rule));
}

static bool matches(const struct hwcnt_rule *spec, const union hwcnt_frame_key *key)
{
	for (size_t i = 2; i < HWCNT_FRAME_KEY_WORDS / 2; i++)
		if ((key->words[i] ^ spec->value.words[i]) & spec->mask.words[i])
			return false;
	return true;
}

static void scan_list(const struct sample *sample, u64 times)
{
	struct model_rule *winner = NULL;

	for (struct model_rule *rule = rules; rule < rules + nrules; rule++) {
		if (!matches(&rule->spec, &sample->key))
			continue;
		if (scenario.flags & HWCNT_RULE_DONT_TRAP)
			rule->packets += times;
		else if (!winner || rule->spec.priority < winner->spec.priority)
			winner = rule;
	}
	if (winner)
		winner->packets += times;
}

static void play_both_ways(u32 lane, const struct sample *first, u32 count)
{
	struct hwcnt_frame burst[HWCNT_MAX_BURST];

	for (u32 i = 0; i < count; i++) {
		burst[i] = first[i].view;
		bare_process(lane, &burst[i]);
	}
	hwcnt_fw_batch_begin();
	hwcnt_fw_process_burst(bare.fw, lane, burst, count);
	hwcnt_fw_batch_end();
}

static void *play_until_stopped(void *rounds)
{
	do {
		for (u32 i = 0; i < FRAMES; i += HWCNT_MAX_BURST)
			play_both_ways(1, &samples[1][i], HWCNT_MAX_BURST);
		++*(u64 *)rounds;
	} while (!stopping);
	return NULL;
}

static void change_towards(size_t wanted)
{
	for (u32 changes = 1; nrules != wanted; changes++) {
		bool adds = (nrules < wanted) == (random_below(5) != 0);
		u32 count = 1 + random_below(HWCNT_MAX_BURST), first = random_below(FRAMES - count);

		if (adds && nrules < MAX_RULES)
			add_rule(false);
		else if (nrules > STANDING)
			remove_rule(STANDING + random_below(nrules - STANDING));
		if (changes % CHANGES_PER_BURST)
			continue;
		play_both_ways(0, &samples[0][first], count);
		while (count--)
			scan_list(&samples[0][first + count], 2);
	}
}

static struct fw_classifier *table(void)
{
	struct fw_stages *stages = &bare.fw->steering.stages[HWCNT_RX];

	return scenario.flags & HWCNT_RULE_DONT_TRAP ? &stages->passing : &stages->trapping;
}

static void run_scenario(void)
{
	pthread_t thread;
	u64 rounds = 0;
	u32 rebuilds;

	for (u32 i = 0; i < 2 * FRAMES; i++)
		invent_sample(&samples[i % 2][i / 2], i % 2);
	while (nrules < STANDING)
		add_rule(true);
	stopping = false;
	assert_int_equal(pthread_create(&thread, NULL, play_until_stopped, &rounds), 0);
	change_towards(MAX_RULES);
	change_towards(STANDING);
	stopping = true;
	pthread_join(thread, NULL);

	for (u32 i = 0; i < FRAMES; i++)
		scan_list(&samples[1][i], 2 * rounds);
	while (nrules)
		remove_rule(random_below(nrules));
	fw_lock(&bare.fw->core);
	rebuilds = table()->generation;
	fw_unlock(&bare.fw->core);
	assert_true(rebuilds > 2);
	assert_int_equal(hwcnt_load(&table()->tree.root), 0);
}

static void run_first_and_all(void (*mask)(struct hwcnt_fields *mask), bool ipv6)
{
	scenario = (struct scenario){ mask, ipv6, 0 };
	run_scenario();
	scenario.flags = HWCNT_RULE_DONT_TRAP;
	run_scenario();
}

static void prefixes_and_ranges(void **state)
{
	run_first_and_all(firewall_mask, false);
}

static void rules_of_many_words(void **state)
{
	run_first_and_all(ipv6_mask, true);
}

static void masks_that_share_nothing(void **state)
{
	run_first_and_all(scattered_mask, false);
}

static void add_source(u32 address, u32 mask)
{
	struct hwcnt_rule rule = {};

	fw_put_be(rule.value.outer.ipv4_src, 4, address);
	fw_put_be(rule.mask.outer.ipv4_src, 4, mask);
	bare_create_rule(rule);
}

static const struct fw_fork *tidied_root(void)
{
	struct fw_steering *steering = &bare.fw->steering;
	struct fw_classifier *counters = &steering->stages[HWCNT_RX].counters;

	fw_lock(&bare.fw->core);
	while (fw_classifier_rebuild_some(&steering->tools, counters))
		continue;
	fw_unlock(&bare.fw->core);
	assert_int_equal(fw_link_kind(counters->tree.root), FW_LINK_FORK);
	return fw_link_target(counters->tree.root);
}

static void prefixes_share_one_fork_though_the_shortest_come_last(void **state)
{
	for (u32 i = 0; i < 9000; i++)
		add_source(i * 1021 << 8, ~0u << i / 1000);
	assert_int_equal(tidied_root()->rest, 0);
}

/* Addresses that fill one bucket of one device are spread in another's. */
static void collisions_cannot_be_chosen(void **state)
{
	union hwcnt_frame_key key = {};
	const struct fw_fork *fork;
	u32 colliding[200], tags = 0;

	for (size_t i = 0; i < ARRAY_SIZE(colliding); i++)
		add_source(random_bits(), ~0u);
	fork = tidied_root();
	for (size_t found = 0; found < ARRAY_SIZE(colliding);) {
		fw_put_be(key.outer.ipv4_src, 4, colliding[found] = random_bits());
		found += fw_fork_bucket(fork, fw_fork_hash_key(fork, &key)) == fork->buckets;
	}
	assert_int_equal(bare_teardown(NULL) || bare_setup(NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(colliding); i++)
		add_source(colliding[i], ~0u);
	fork = tidied_root();
	for (u32 i = 0; i < fw_fork_buckets(fork); i++)
		tags += fw_count_bits(fork->buckets[i].tags & FW_EACH_TAG(0x80));
	assert_in_range(tags, ARRAY_SIZE(colliding) / 2, ARRAY_SIZE(colliding));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(prefixes_and_ranges),
		BARE_TEST(rules_of_many_words),
		BARE_TEST(masks_that_share_nothing),
		BARE_TEST(prefixes_share_one_fork_though_the_shortest_come_last),
		BARE_TEST(collisions_cannot_be_chosen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
