// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <netinet/in.h>
#include <string.h>

#include "core/capacity.h"
#include "table.h"
#include "timing.h"

#define FRAMES_PER_BATCH 1024

static void put_address(u8 *bytes, u32 address)
{
	memcpy(bytes, &(u32){ htonl(address) }, sizeof(address));
}

struct hwcnt_rule table_rule(u32 number, u32 masks)
{
	const u16 headers = HWCNT_HDR_IPV4 | HWCNT_HDR_UDP;
	struct tuple tuple = workload_rule(number, masks);
	struct hwcnt_rule rule = {
		.value.outer = { .headers = headers,
				 .src_port = tuple.src_port,
				 .dst_port = tuple.dst_port },
		.mask.outer = { .headers = headers,
				.src_port = tuple.src_port ? 0xffff : 0,
				.dst_port = 0xffff },
	};

	put_address(rule.value.outer.ipv4_src, tuple.src_ip);
	put_address(rule.value.outer.ipv4_dst, tuple.dst_ip);
	put_address(rule.mask.outer.ipv4_src, prefix_mask(tuple.src_bits));
	put_address(rule.mask.outer.ipv4_dst, prefix_mask(tuple.dst_bits));
	return rule;
}

static struct table *create_empty(uint8_t *frames)
{
	struct table *table = aligned_alloc(_Alignof(struct table), sizeof(*table));

	if (!table || bare_setup(NULL))
		errx(1, "cannot create a firmware");
	*table = (struct table){
		.bare = bare,
		.set = bare_create_set(),
		.frames = frames,
		.burst = HWCNT_MAX_BURST,
	};
	return table;
}

/* As the provider makes it of an IPV4_EXT spec, and of one for TCP or UDP if a port is named. */
static struct hwcnt_rule flow_of(const struct range_rule *from, const struct port_blocks *ports)
{
	u16 transport = from->protocol == IPPROTO_TCP ? HWCNT_HDR_TCP : HWCNT_HDR_UDP;
	u16 headers =
		HWCNT_HDR_IPV4 | (ports->mask[SOURCE] | ports->mask[DESTINATION] ? transport : 0);
	struct hwcnt_rule rule = {
		.type = HWCNT_RULE_NORMAL,
		.value.outer = { .headers = headers,
				 .ip_protocol = from->protocol,
				 .src_port = ports->port[SOURCE],
				 .dst_port = ports->port[DESTINATION] },
		.mask.outer = { .headers = headers,
				.ip_protocol = -from->has_protocol,
				.src_port = ports->mask[SOURCE],
				.dst_port = ports->mask[DESTINATION] },
	};

	put_address(rule.value.outer.ipv4_src, from->address[SOURCE]);
	put_address(rule.value.outer.ipv4_dst, from->address[DESTINATION]);
	put_address(rule.mask.outer.ipv4_src, prefix_mask(from->bits[SOURCE]));
	put_address(rule.mask.outer.ipv4_dst, prefix_mask(from->bits[DESTINATION]));
	return rule;
}

struct table *table_from_ruleset(const struct ruleset *set, u8 flags)
{
	struct table *table = create_empty(ruleset_frames(set, TABLE_FRAMES));
	struct port_blocks flows[MAX_FLOWS_OF_RULE];
	double start;

	table->sets = calloc(set->count, sizeof(*table->sets));
	for (u32 i = 0; i < set->count; i++)
		table->sets[i] = bare_create_set();
	start = timing_cpu_ns();
	for (u32 i = 0; i < set->count; i++) {
		u32 count = ruleset_expand(&set->rules[i], flows);

		for (u32 flow = 0; flow < count; flow++) {
			struct hwcnt_rule rule = flow_of(&set->rules[i], &flows[flow]);

			rule.flags = flags;
			rule.set = table->sets[i].handle;
			bare_create_rule(rule);
		}
		table->flows += count;
	}
	table->insertion_ns = (timing_cpu_ns() - start) / table->flows;
	return table;
}

struct hwcnt_rule *table_flows(const struct ruleset *set, u32 *count)
{
	struct hwcnt_rule *rules = calloc(FW_MAX_RULES, sizeof(*rules));
	struct port_blocks flows[MAX_FLOWS_OF_RULE];

	for (u32 i = 0; i < set->count; i++) {
		u32 blocks = ruleset_expand(&set->rules[i], flows);

		if (!rules || *count + blocks >= FW_MAX_RULES)
			errx(1, "%s is too large", set->name);
		for (u32 block = 0; block < blocks; block++)
			rules[(*count)++] = flow_of(&set->rules[i], &flows[block]);
	}
	return rules;
}

u64 table_packets(struct table *table, u32 rule)
{
	bare = table->bare;
	return bare_packets(&table->sets[rule]);
}

void table_free(struct table *table)
{
	bare = table->bare;
	bare_teardown(NULL);
	free(table->sets);
	free(table->frames);
	free(table);
}

struct table *table_create(u32 rules, u32 masks)
{
	struct table *table = create_empty(workload_frames(TABLE_FRAMES, rules, masks));

	for (u32 i = 0; i < rules; i++) {
		struct hwcnt_rule rule = table_rule(i, masks);

		rule.set = table->set.handle;
		bare_create_rule(rule);
	}
	return table;
}

void table_destroy(struct table *table)
{
	u64 played = table->lanes[0].played + table->lanes[1].played;

	bare = table->bare;
	if (bare_packets(&table->set) != played)
		errx(1, "counted %llu of %llu frames", bare_packets(&table->set), played);
	table_free(table);
}

double table_play(struct table *table, u32 lane, size_t count)
{
	u64 next = table->lanes[lane].played, end = next + count;
	struct hwcnt_frame burst[HWCNT_MAX_BURST];
	double start = timing_cpu_ns();

	for (u32 i = 0; i < table->burst; i++)
		burst[i] = bare_frame(NULL, WORKLOAD_FRAME_SIZE, HWCNT_RX);
	hwcnt_fw_batch_begin();
	while (next < end) {
		for (u32 i = 0; i < table->burst; i++)
			burst[i].data = table->frames + next++ % TABLE_FRAMES * WORKLOAD_FRAME_SIZE;
		if (table->burst > 1)
			hwcnt_fw_process_burst(table->bare.fw, lane, burst, table->burst);
		else
			hwcnt_fw_process(table->bare.fw, lane, burst);
		if (next % FRAMES_PER_BATCH == 0) {
			hwcnt_fw_batch_end();
			hwcnt_fw_batch_begin();
		}
	}
	hwcnt_fw_batch_end();
	table->lanes[lane].played = end;
	return (timing_cpu_ns() - start) / (double)count;
}
