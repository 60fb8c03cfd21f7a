// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Parsing, classifying and counting a frame, beside DPDK's rte_acl, which only looks it up. */
#include <err.h>
#include <netinet/in.h>
#include <sys/mman.h>

#include <rte_acl.h>
#include <rte_eal.h>
#include <rte_memory.h>
#include <rte_vect.h>

#include "table.h"
#include "timing.h"

#define MAX_BURST 256
#define PROTOCOL_OFFSET 23
#define ADDRESSES_OFFSET 26

RTE_ACL_RULE_DEF(acl_rule, 5);

struct peer {
	struct rte_acl_ctx *acl;
	enum rte_acl_classify_alg algorithm;
	uint32_t burst;
};

static struct rte_acl_ctx *build(uint32_t rules)
{
	struct rte_acl_param parameters = { "bench", SOCKET_ID_ANY, RTE_ACL_RULE_SZ(5), rules };
	struct rte_acl_ctx *acl = rte_acl_create(&parameters);
	const struct rte_acl_config config = {
		.num_categories = 1,
		.num_fields = 5,
		.defs = {
			{ RTE_ACL_FIELD_TYPE_BITMASK, 1, 0, 0, PROTOCOL_OFFSET },
			{ RTE_ACL_FIELD_TYPE_MASK, 4, 1, 1, ADDRESSES_OFFSET },
			{ RTE_ACL_FIELD_TYPE_MASK, 4, 2, 2, ADDRESSES_OFFSET + 4 },
			{ RTE_ACL_FIELD_TYPE_BITMASK, 2, 3, 3, ADDRESSES_OFFSET + 8 },
			{ RTE_ACL_FIELD_TYPE_BITMASK, 2, 4, 3, ADDRESSES_OFFSET + 10 },
		},
	};

	for (uint32_t i = 0; acl && i < rules; i++) {
		struct tuple tuple = workload_rule(i, 4);
		struct acl_rule rule = {
			.data = { .category_mask = 1, .priority = 1, .userdata = i + 1 },
			.field = {
				{ .value.u8 = IPPROTO_UDP, .mask_range.u8 = 0xff },
				{ .value.u32 = tuple.src_ip, .mask_range.u32 = tuple.src_bits },
				{ .value.u32 = tuple.dst_ip, .mask_range.u32 = tuple.dst_bits },
				{ .value.u16 = tuple.src_port, .mask_range.u16 = tuple.src_port ? 0xffff : 0 },
				{ .value.u16 = tuple.dst_port, .mask_range.u16 = 0xffff },
			},
		};

		rte_acl_add_rules(acl, (struct rte_acl_rule *)&rule, 1);
	}
	if (!acl || rte_acl_build(acl, &config))
		errx(1, "rte_acl cannot hold %u rules", rules);
	return acl;
}

static double look_up(const struct peer *peer, const uint8_t *frames)
{
	double start = timing_now_ns();
	const uint8_t *burst[MAX_BURST];
	uint32_t results[MAX_BURST];
	size_t matched = 0;

	for (size_t next = 0; next < TABLE_FRAMES;) {
		for (uint32_t i = 0; i < peer->burst; i++)
			burst[i] = frames + next++ * WORKLOAD_FRAME_SIZE;
		rte_acl_classify(peer->acl, burst, results, peer->burst, 1);
		for (uint32_t i = 0; i < peer->burst; i++)
			matched += results[i] != 0;
	}
	if (matched != TABLE_FRAMES)
		errx(1, "rte_acl matched %zu of %d frames", matched, TABLE_FRAMES);
	return (timing_now_ns() - start) / TABLE_FRAMES;
}

static struct peer tune(struct rte_acl_ctx *acl, const uint8_t *frames)
{
	struct peer peer = { .acl = acl }, best = peer;
	double shortest = 0;

	for (peer.algorithm = RTE_ACL_CLASSIFY_SCALAR; peer.algorithm <= RTE_ACL_CLASSIFY_AVX512X32;
	     peer.algorithm++) {
		if (rte_acl_set_ctx_classify(acl, peer.algorithm))
			continue;
		for (int turn = 0; turn < 12; turn++) {
			double time;

			peer.burst = MAX_BURST >> turn % 4;
			time = look_up(&peer, frames);
			if (!shortest || time < shortest) {
				shortest = time;
				best = peer;
			}
		}
	}
	rte_acl_set_ctx_classify(acl, best.algorithm);
	return best;
}

static void compare(uint32_t rules, double target)
{
	struct table *table = table_create(rules, 4);
	struct peer peer = tune(build(rules), table->frames);
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];
	char work[64], name[64];

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		table_play(table, 0, TABLE_FRAMES);
		ours[i] = table_play(table, 0, TABLE_FRAMES);
		look_up(&peer, table->frames);
		theirs[i] = look_up(&peer, table->frames);
	}
	snprintf(work, sizeof(work), "a frame among %u rules", rules);
	snprintf(name, sizeof(name), "rte_acl, method %d, bursts of %u", peer.algorithm,
		 peer.burst);
	timing_compare(work, ours, name, theirs, target);
	rte_acl_free(peer.acl);
	table_destroy(table);
}

/* Huge pages that need no change to the host. DPDK's heap is shared memory unless it is mapped
 * anew. */
static int use_huge_pages(const struct rte_memseg_list *list, void *argument)
{
	return madvise(list->base_va, list->len, MADV_HUGEPAGE);
}

int main(int argc, char **argv)
{
	char *options[] = { argv[0],
			    "--no-huge",
			    "--no-shconf",
			    "--no-pci",
			    "--no-telemetry",
			    "-m",
			    "2048",
			    "--log-level=error",
			    "--force-max-simd-bitwidth=512",
			    "--lcores=0@(0,1)" };

	if (rte_eal_init(ARRAY_SIZE(options), options) < 0)
		errx(1, "cannot start DPDK");
	rte_memseg_list_walk(use_huge_pages, NULL);
	compare(1000, 1);
	compare(10000, 1);
	compare(100000, 2);
	return timing_status();
}
