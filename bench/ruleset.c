// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "frame.h"
#include "random.h"
#include "ruleset.h"

#define PORTS 65536
#define PROTOCOL_OFFSET 23

static struct ruleset create(const char *name, uint32_t room)
{
	struct ruleset set = { .rules = calloc(room, sizeof(*set.rules)) };

	if (!set.rules)
		err(1, "%s", name);
	snprintf(set.name, sizeof(set.name), "%s", name);
	return set;
}

static void append(struct ruleset *set, struct range_rule rule)
{
	bool has_ports =
		rule.has_protocol && (rule.protocol == IPPROTO_TCP || rule.protocol == IPPROTO_UDP);

	for (int end = 0; end < ENDS; end++) {
		rule.address[end] &= prefix_mask(rule.bits[end]);
		if (!has_ports) {
			rule.low[end] = 0;
			rule.high[end] = PORTS - 1;
		}
	}
	set->rules[set->count++] = rule;
}

static unsigned long next_number(char **text, int base)
{
	*text += strcspn(*text, "0123456789");
	return strtoul(*text, text, base);
}

/* "@A.B.C.D/N A.B.C.D/N LOW : HIGH LOW : HIGH 0xPROTOCOL/0xMASK" */
static struct range_rule parse(char *text)
{
	struct range_rule rule = {};

	for (int end = 0; end < ENDS; end++) {
		for (int byte = 0; byte < 4; byte++)
			rule.address[end] = rule.address[end] << 8 | next_number(&text, 10);
		rule.bits[end] = next_number(&text, 10);
	}
	for (int end = 0; end < ENDS; end++) {
		rule.low[end] = next_number(&text, 10);
		rule.high[end] = next_number(&text, 10);
	}
	rule.protocol = next_number(&text, 16);
	rule.has_protocol = next_number(&text, 16);
	return rule;
}

static struct ruleset ruleset_read(const char *path)
{
	FILE *file = fopen(path, "r");
	struct ruleset set;
	uint32_t lines = 0;
	char line[256];

	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file))
		lines++;
	set = create(basename(path), lines + 1);
	rewind(file);
	while (set.count < lines && fgets(line, sizeof(line), file))
		if (line[0] == '@')
			append(&set, parse(line));
	fclose(file);
	if (!set.count)
		errx(1, "%s has no ClassBench rule", path);
	return set;
}

/* In percent. */
struct habits {
	const char *kind;
	uint8_t wild[ENDS]; /* addresses that are not named, or hardly */
	uint8_t hosts; /* of the other addresses */
	uint8_t exact[ENDS]; /* ports */
	uint8_t ranged[ENDS];
	uint8_t any_protocol;
};

static const struct habits all_habits[] = {
	{ "acl", { 4, 3 }, 65, { 0, 55 }, { 0, 12 }, 8 },
	{ "fw", { 45, 25 }, 55, { 15, 55 }, { 9, 9 }, 3 },
	{ "ipc", { 8, 6 }, 40, { 12, 35 }, { 2, 6 }, 30 },
};

static bool happens(uint32_t percent)
{
	return random_below(100) < percent;
}

/* Addresses cluster: most share their first bits with that of an earlier rule. */
static void invent_address(const struct ruleset *set, const struct habits *habits,
			   struct range_rule *rule, int end, bool is_wild)
{
	uint32_t kept = set->count && happens(90) ? prefix_mask(8 + random_below(25)) : 0;

	rule->address[end] = random_bits() & ~kept;
	if (kept)
		rule->address[end] |= set->rules[random_below(set->count)].address[end] & kept;
	if (is_wild)
		rule->bits[end] = happens(80) ? 0 : 1 + random_below(8);
	else
		rule->bits[end] =
			happens(habits->hosts) ? 32 : 32 - random_below(1 + random_below(17));
}

static void invent_ports(const struct habits *habits, struct range_rule *rule, int end)
{
	uint32_t kind = random_below(100), service = random_below(1 + random_below(200)) * 37 + 20;

	rule->high[end] = PORTS - 1;
	if (kind < habits->exact[end]) {
		rule->low[end] = rule->high[end] = service;
	} else if (kind < habits->exact[end] + habits->ranged[end]) {
		rule->low[end] = happens(60) ? 1024 : service;
		if (rule->low[end] != 1024)
			rule->high[end] = service + 1 + service % 100;
	}
}

static int broadest_last(const void *a, const void *b)
{
	const struct range_rule *first = a, *second = b;

	return second->bits[SOURCE] + second->bits[DESTINATION] - first->bits[SOURCE] -
	       first->bits[DESTINATION];
}

static struct ruleset ruleset_invent(const char *kind, uint32_t count)
{
	const struct habits *habits = all_habits;
	struct ruleset set;
	char name[32];

	while (strcmp(habits->kind, kind) != 0)
		habits++;
	snprintf(name, sizeof(name), "own_%s_%uk", kind, count / 1000);
	set = create(name, count);
	while (set.count < count) {
		struct range_rule rule = { .protocol = happens(65) ? IPPROTO_TCP : IPPROTO_UDP };
		bool is_wild[ENDS] = { happens(habits->wild[SOURCE]),
				       happens(habits->wild[DESTINATION]) };

		/* However large a set is, it has few rules that name neither address. */
		if (is_wild[SOURCE] && is_wild[DESTINATION] && random_below(count) > 200)
			continue;
		rule.has_protocol = !happens(habits->any_protocol);
		for (int end = 0; end < ENDS; end++) {
			invent_address(&set, habits, &rule, end, is_wild[end]);
			invent_ports(habits, &rule, end);
		}
		append(&set, rule);
	}
	qsort(set.rules, set.count, sizeof(*set.rules), broadest_last);
	return set;
}

static struct ruleset ruleset_nested(uint32_t count)
{
	struct ruleset set;
	char name[32];

	snprintf(name, sizeof(name), "nested_%uk", count / 1000);
	set = create(name, count);
	while (set.count < count) {
		struct tuple tuple = workload_rule(set.count, 4);

		append(&set, (struct range_rule){
				     .address = { tuple.src_ip, tuple.dst_ip },
				     .low = { tuple.src_port, tuple.dst_port },
				     .high = { tuple.src_port ?: PORTS - 1, tuple.dst_port },
				     .bits = { tuple.src_bits, tuple.dst_bits },
				     .protocol = IPPROTO_UDP,
				     .has_protocol = true,
			     });
	}
	return set;
}

static uint32_t largest_block(uint32_t low, uint32_t high)
{
	uint32_t size = low ? low & -low : PORTS;

	while (low + size - 1 > high)
		size /= 2;
	return size;
}

uint32_t ruleset_expand(const struct range_rule *rule, struct port_blocks *flows)
{
	uint32_t count = 0, from_size, to_size;

	for (uint32_t from = rule->low[SOURCE]; from <= rule->high[SOURCE]; from += from_size) {
		from_size = largest_block(from, rule->high[SOURCE]);
		for (uint32_t to = rule->low[DESTINATION]; to <= rule->high[DESTINATION];
		     to += to_size) {
			to_size = largest_block(to, rule->high[DESTINATION]);
			flows[count++] =
				(struct port_blocks){ { from, to }, { -from_size, -to_size } };
		}
	}
	return count;
}

struct ruleset ruleset_named(const char *name)
{
	const char *colon = strrchr(name, ':');
	uint32_t count = colon ? strtoul(colon + 1, NULL, 10) : 0;
	struct ruleset set;
	char kind[16];

	snprintf(kind, sizeof(kind), "%.*s", (int)strcspn(name, ":"), name);
	if (count)
		return strcmp(kind, "nested") ? ruleset_invent(kind, count) : ruleset_nested(count);
	set = ruleset_read(name);
	set.is_file = true;
	return set;
}

uint8_t *ruleset_frames(const struct ruleset *set, size_t count)
{
	uint8_t *frames = aligned_alloc(WORKLOAD_FRAME_SIZE, count * WORKLOAD_FRAME_SIZE);

	if (!frames)
		err(1, "frames");
	for (size_t i = 0; i < count; i++) {
		const struct range_rule *rule = &set->rules[random_below(set->count)];
		uint32_t addresses[ENDS], ports[ENDS];
		struct frame frame;

		for (int end = 0; end < ENDS; end++) {
			addresses[end] = rule->address[end] |
					 (random_bits() & ~prefix_mask(rule->bits[end]));
			ports[end] =
				rule->low[end] + random_below(rule->high[end] - rule->low[end] + 1);
		}
		frame_build(&frame,
			    &(struct frame_desc){
				    .length = WORKLOAD_FRAME_SIZE,
				    .tcp = rule->has_protocol ? rule->protocol == IPPROTO_TCP :
								happens(50),
				    .src_ip = addresses[SOURCE],
				    .dst_ip = addresses[DESTINATION],
				    .src_port = ports[SOURCE],
				    .dst_port = ports[DESTINATION],
			    });
		if (rule->has_protocol)
			frame.data[PROTOCOL_OFFSET] = rule->protocol;
		memcpy(frames + i * WORKLOAD_FRAME_SIZE, frame.data, WORKLOAD_FRAME_SIZE);
	}
	return frames;
}
