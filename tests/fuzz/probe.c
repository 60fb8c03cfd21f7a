// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a prober receives: any bytes, and any fields under a good tag. */
#include "prober/tally.h"
#include "target.h"

#define SEQUENCES 0xffff

static void check_hops(const uint8_t *grh, uint8_t ttl)
{
	const struct in6_addr gids[] = { { .s6_addr = { [10] = 0xff, 0xff } }, in6addr_any };

	for (int i = 0; i < 2; i++) {
		uint8_t hops = packet_hops(grh, &gids[i], ttl);

		REQUIRE(hops == PROBE_UNKNOWN_HOPS || (hops <= PROBE_MAX_HOPS && hops < ttl));
	}
}

static uint64_t total_of(const struct tally *tally)
{
	struct prober_count *counts = NULL;
	uint64_t total = 0;
	size_t count = 0;

	REQUIRE(tally_list(tally, &counts, &count));
	for (size_t i = 0; i < count; i++)
		for (int kind = 0; kind < PROBE_KINDS; kind++)
			total += counts[i].received[kind];
	free(counts);
	return total;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t grh[GRH_SIZE], bytes[PACKET_SIZE];
	struct packet sent, read;
	struct cmac_aes128_ctx key;
	struct tally tally = {};
	uint64_t accepted = 0;

	cmac_aes128_set_key(&key, (uint8_t[16]){ 1 });
	REQUIRE(!packet_read(&key, data, size, &read));
	consume(grh, sizeof(grh), &data, &size);
	while (consume(&sent, sizeof(sent), &data, &size)) {
		check_hops(grh, sent.ttl);
		packet_write(&key, &sent, bytes);
		if (!packet_read(&key, bytes, sent.length, &read))
			continue;
		REQUIRE(read.round == sent.round && read.sequence == sent.sequence);
		REQUIRE(read.flow.from == sent.flow.from && read.flow.source == sent.flow.source);
		/* The largest bitmaps would take most of the time. */
		read.sequence &= SEQUENCES;
		REQUIRE(tally_add(&tally, &read, 1) && tally_add(&tally, &read, 1));
		accepted++;
	}
	REQUIRE(total_of(&tally) <= accepted);
	tally_clear(&tally);
	return 0;
}
