// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <netinet/in.h>
#include <string.h>

#include "table.h"
#include "timing.h"

#define FRAMES_PER_BATCH 1024

static void put_address(u8 *bytes, u32 address)
{
	memcpy(bytes, &(u32){ htonl(address) }, sizeof(address));
}

struct hwcnt_cmd_create_rule table_rule(u32 number, u32 masks)
{
	const u16 headers = HWCNT_HDR_IPV4 | HWCNT_HDR_UDP;
	struct tuple tuple = workload_rule(number, masks);
	struct hwcnt_cmd_create_rule rule = {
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

struct table *table_create(u32 rules, u32 masks)
{
	struct table *table = aligned_alloc(_Alignof(struct table), sizeof(*table));

	if (!table || bare_setup(NULL))
		errx(1, "cannot create a firmware");
	*table = (struct table){
		.bare = bare,
		.set = bare_create_set(),
		.frames = workload_frames(TABLE_FRAMES, rules, masks),
		.burst = HWCNT_MAX_BURST,
	};
	for (u32 i = 0; i < rules; i++) {
		struct hwcnt_cmd_create_rule rule = table_rule(i, masks);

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
	bare_teardown(NULL);
	free(table->frames);
	free(table);
}

double table_play(struct table *table, u32 lane, size_t count)
{
	u64 next = table->lanes[lane].played, end = next + count;
	struct hwcnt_frame burst[HWCNT_MAX_BURST];
	double start = timing_now_ns();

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
	return (timing_now_ns() - start) / (double)count;
}
