// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <sys/mman.h>

#include <rte_acl.h>
#include <rte_eal.h>
#include <rte_memory.h>

#include "array_size.h"
#include "peer_acl.h"
#include "timing.h"

#define MAX_BURST 256
#define TUNING_FRAMES 32768
#define PROTOCOL_OFFSET 23
#define ADDRESSES_OFFSET 26

RTE_ACL_RULE_DEF(acl_rule, 5);

/* Huge pages that need no change to the host. */
static int use_huge_pages(const struct rte_memseg_list *list, void *argument)
{
	return madvise(list->base_va, list->len, MADV_HUGEPAGE);
}

void peer_acl_start(const char *program)
{
	char *options[] = { (char *)program,
			    "--no-huge",
			    "--no-shconf",
			    "--no-pci",
			    "--no-telemetry",
			    "-m",
			    "3072",
			    "--log-level=error",
			    "--force-max-simd-bitwidth=512",
			    "--lcores=0@(0,1)" };

	if (rte_eal_init(ARRAY_SIZE(options), options) < 0)
		errx(1, "cannot start DPDK");
	rte_memseg_list_walk(use_huge_pages, NULL);
}

struct rte_acl_ctx *peer_acl_build(const struct ruleset *set)
{
	struct rte_acl_param parameters = { "bench", SOCKET_ID_ANY, RTE_ACL_RULE_SZ(5),
					    set->count };
	struct rte_acl_ctx *context = rte_acl_create(&parameters);
	const struct rte_acl_config config = {
		.num_categories = 1,
		.num_fields = 5,
		.defs = {
			{ RTE_ACL_FIELD_TYPE_BITMASK, 1, 0, 0, PROTOCOL_OFFSET },
			{ RTE_ACL_FIELD_TYPE_MASK, 4, 1, 1, ADDRESSES_OFFSET },
			{ RTE_ACL_FIELD_TYPE_MASK, 4, 2, 2, ADDRESSES_OFFSET + 4 },
			{ RTE_ACL_FIELD_TYPE_RANGE, 2, 3, 3, ADDRESSES_OFFSET + 8 },
			{ RTE_ACL_FIELD_TYPE_RANGE, 2, 4, 3, ADDRESSES_OFFSET + 10 },
		},
	};

	for (uint32_t i = 0; context && i < set->count; i++) {
		const struct range_rule *from = &set->rules[i];
		struct acl_rule rule = {
			.data = { .category_mask = 1,
				  .priority = set->count - i,
				  .userdata = i + 1 },
			.field = { { .value.u8 = from->protocol,
				     .mask_range.u8 = -from->has_protocol } },
		};

		for (int end = 0; end < ENDS; end++) {
			rule.field[1 + end].value.u32 = from->address[end];
			rule.field[1 + end].mask_range.u32 = from->bits[end];
			rule.field[3 + end].value.u16 = from->low[end];
			rule.field[3 + end].mask_range.u16 = from->high[end];
		}
		rte_acl_add_rules(context, (struct rte_acl_rule *)&rule, 1);
	}
	if (context && !rte_acl_build(context, &config))
		return context;
	rte_acl_free(context);
	return NULL;
}

void peer_acl_free(struct rte_acl_ctx *context)
{
	rte_acl_free(context);
}

double peer_acl_look_up(const struct peer_acl *peer, const uint8_t *frames, size_t count,
			uint32_t *hits)
{
	double start = timing_cpu_ns();
	const uint8_t *burst[MAX_BURST];
	uint32_t results[MAX_BURST];

	for (size_t next = 0; next < count;) {
		for (uint32_t i = 0; i < peer->burst; i++)
			burst[i] = frames + next++ * WORKLOAD_FRAME_SIZE;
		rte_acl_classify_alg(peer->context, burst, results, peer->burst, 1, peer->method);
		for (uint32_t i = 0; hits && i < peer->burst; i++)
			hits[results[i]]++;
	}
	return (timing_cpu_ns() - start) / (double)count;
}

struct peer_acl peer_acl_tune(struct rte_acl_ctx *context, const uint8_t *frames, bool singly)
{
	struct peer_acl peer = { .context = context }, best = peer;
	double shortest = 0;

	for (peer.method = RTE_ACL_CLASSIFY_SCALAR; peer.method <= RTE_ACL_CLASSIFY_AVX512X32;
	     peer.method++) {
		if (rte_acl_set_ctx_classify(context, peer.method))
			continue;
		for (int turn = 0; turn < (singly ? 2 : 8); turn++) {
			double time;

			peer.burst = singly ? 1 : MAX_BURST >> turn % 4;
			time = peer_acl_look_up(&peer, frames, TUNING_FRAMES, NULL);
			if (!shortest || time < shortest) {
				shortest = time;
				best = peer;
			}
		}
	}
	return best;
}
