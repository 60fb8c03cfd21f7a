// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The stages against a plain scan of a list, while rules come and go. */
#include <netinet/in.h>
#include <string.h>

#include "bare.h"

#define MASKS 12
#define MAX_RULES 1500
#define STEPS 12000

struct model_rule {
	struct hwcnt_rule spec;
	u32 handle;
	struct bare_set set;
	u64 packets;
	u64 bytes;
};

/* Oldest first. */
static struct model_rule rules[MAX_RULES];
static size_t nrules;

/* Few values in each field, so that rules overlap and frames hit them. */
static struct frame_desc random_frame(void)
{
	return (struct frame_desc){
		.length = 80 + random_below(200),
		.tcp = random_below(2),
		.tos = random_below(4),
		.src_port = random_below(16),
		.dst_port = random_below(16),
		.src_ip = random_below(16),
		.dst_ip = random_below(16),
	};
}

/* Made without the parser. */
static union hwcnt_frame_key key_of(const struct frame_desc *desc)
{
	return (union hwcnt_frame_key){ .outer = {
						.ipv4_src[3] = desc->src_ip,
						.ipv4_dst[3] = desc->dst_ip,
						.src_port = desc->src_port,
						.dst_port = desc->dst_port,
						.ip_protocol =
							desc->tcp ? IPPROTO_TCP : IPPROTO_UDP,
						.tos = desc->tos,
					} };
}

static union hwcnt_frame_key random_mask(void)
{
	return (union hwcnt_frame_key){ .outer = {
						.ipv4_src[3] = random_bits(),
						.ipv4_dst[3] = random_bits(),
						.src_port = random_below(2) ? 0xffff : 0,
						.dst_port = random_bits(),
						.ip_protocol = random_below(2) ? 0xff : 0,
						.tos = random_below(4),
					} };
}

/* Prefixes, which are short enough to collide on the frames' few bits. */
static union hwcnt_frame_key nested_mask(void)
{
	return (union hwcnt_frame_key){ .outer = {
						.ipv4_src = { 255, 255, 255,
							      255 << random_below(4) },
						.ipv4_dst = { 255, 255, 255,
							      255 << random_below(4) },
						.src_port = random_below(2) ? 0xffff : 0,
						.dst_port = 0xffff << random_below(2),
					} };
}

static void add_rule(const union hwcnt_frame_key *masks)
{
	static const u8 actions[] = { 0, HWCNT_RULE_DONT_TRAP, HWCNT_RULE_DROP };
	struct frame_desc desc = random_frame();
	struct model_rule *rule = &rules[nrules++];

	*rule = (struct model_rule){ .set = bare_create_set() };
	rule->spec.set = rule->set.handle;
	rule->spec.value = key_of(&desc);
	rule->spec.mask = masks[random_below(MASKS)];
	if (!random_below(100)) {
		rule->spec.type = random_below(2) ? HWCNT_RULE_ALL_DEFAULT : HWCNT_RULE_SNIFFER;
	} else if (random_below(4)) {
		rule->spec.type = HWCNT_RULE_NORMAL;
		rule->spec.flags = actions[random_below(ARRAY_SIZE(actions))];
		rule->spec.priority = random_below(4);
	}
	if (rule->spec.type <= HWCNT_RULE_NORMAL && random_below(2))
		rule->spec.flags |= HWCNT_RULE_EGRESS;
	rule->handle = bare_create_rule(rule->spec);
}

static void remove_rule(size_t i)
{
	struct model_rule *rule = &rules[i];

	bare_destroy(HWCNT_OP_DESTROY_RULE, rule->handle);
	assert_int_equal(bare_packets(&rule->set), rule->packets);
	assert_int_equal(rule->set.snapshot->values[1], rule->bytes);
	bare_destroy(HWCNT_OP_DESTROY_SET, rule->set.handle);
	memmove(rule, rule + 1, (--nrules - i) * sizeof(*rule));
}

static bool matches(const struct hwcnt_rule *spec, const union hwcnt_frame_key *key, bool sent)
{
	for (size_t i = 0; i < HWCNT_FRAME_KEY_WORDS; i++)
		if ((key->words[i] ^ spec->value.words[i]) & spec->mask.words[i])
			return false;
	return sent == !!(spec->flags & HWCNT_RULE_EGRESS);
}

static bool counts(const struct hwcnt_rule *spec, const struct hwcnt_rule *winner,
		   const union hwcnt_frame_key *key, bool sent)
{
	if (spec->type == HWCNT_RULE_SNIFFER)
		return true;
	if (spec->type == HWCNT_RULE_ALL_DEFAULT)
		return !sent && !winner;
	if (spec->type == HWCNT_RULE_COUNT_ONLY)
		return matches(spec, key, sent);
	if (spec->flags & HWCNT_RULE_DONT_TRAP)
		return matches(spec, key, sent) && (!winner || spec->priority <= winner->priority);
	return spec == winner;
}

static enum hwcnt_frame_verdict scan_list(const struct frame_desc *desc, bool sent)
{
	const struct hwcnt_rule *winner = NULL;
	union hwcnt_frame_key key = key_of(desc);

	for (size_t i = 0; i < nrules; i++) {
		const struct hwcnt_rule *spec = &rules[i].spec;

		if (spec->type == HWCNT_RULE_NORMAL && !(spec->flags & HWCNT_RULE_DONT_TRAP) &&
		    matches(spec, &key, sent) && (!winner || spec->priority < winner->priority))
			winner = spec;
	}
	for (size_t i = 0; i < nrules; i++) {
		if (counts(&rules[i].spec, winner, &key, sent)) {
			rules[i].packets++;
			rules[i].bytes += desc->length;
		}
	}
	return winner && winner->flags & HWCNT_RULE_DROP ? HWCNT_DROP : HWCNT_PASS;
}

static void assert_equals_a_list_scan(union hwcnt_frame_key (*make_mask)(void))
{
	union hwcnt_frame_key masks[MASKS];
	size_t dropped = 0;

	for (size_t i = 0; i < MASKS; i++)
		masks[i] = make_mask();

	for (int step = 0; step < STEPS; step++) {
		/* Tables grow and then shrink, twice. */
		bool growing = step / (STEPS / 4) % 2 == 0;
		struct frame_desc desc = random_frame();
		bool sent = random_below(2);
		enum hwcnt_frame_verdict verdict;
		struct hwcnt_frame view;
		struct frame frame;

		if (nrules < MAX_RULES && (random_below(4) != 0) == growing)
			add_rule(masks);
		else if (nrules)
			remove_rule(random_below(nrules));

		frame_build(&frame, &desc);
		view = bare_frame(frame.data, frame.length, sent ? HWCNT_TX : HWCNT_RX);
		hwcnt_fw_batch_begin();
		hwcnt_fw_process_burst(bare.fw, 0, &view, 1);
		hwcnt_fw_batch_end();
		scan_list(&desc, sent);
		verdict = bare_process(random_below(BARE_LANES), &view);
		assert_int_equal(verdict, scan_list(&desc, sent));
		dropped += verdict == HWCNT_DROP;
	}
	while (nrules)
		remove_rule(nrules - 1);
	assert_in_range(dropped, 1, STEPS - 1);
}

static void equals_a_list_scan(void **state)
{
	assert_equals_a_list_scan(random_mask);
}

static void equals_a_list_scan_with_nested_masks(void **state)
{
	for (int i = 0; i < 3; i++)
		assert_equals_a_list_scan(nested_mask);
}

static void a_burst_counts_as_its_frames_do(void **state)
{
	struct hwcnt_rule rule = { .mask.outer.dst_port = 0xffff };
	struct hwcnt_frame burst[HWCNT_MAX_BURST];
	struct frame frames[HWCNT_MAX_BURST];
	struct bare_set set = bare_create_set();

	rule.set = set.handle;
	for (; rule.value.outer.dst_port < 10000; rule.value.outer.dst_port++)
		bare_create_rule(rule);
	for (u16 i = 0; i < HWCNT_MAX_BURST; i++) {
		frame_build(&frames[i], &(struct frame_desc){ .dst_port = 1000 * i });
		burst[i] = bare_frame(frames[i].data, frames[i].length, HWCNT_RX);
	}
	hwcnt_fw_batch_begin();
	hwcnt_fw_process_burst(bare.fw, 0, burst, HWCNT_MAX_BURST);
	hwcnt_fw_batch_end();
	assert_int_equal(bare_packets(&set), 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(equals_a_list_scan),
		BARE_TEST(equals_a_list_scan_with_nested_masks),
		BARE_TEST(a_burst_counts_as_its_frames_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
