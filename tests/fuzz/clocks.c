// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs of packets, each after its file, its first PSN, its length, its pace and a clock's step. */
#include "hwcnt_clocks.h"
#include "target.h"

#define FILES 6
#define RUN_SIZE 6
#define MOST_BYTES 240

static void add_run(struct sampler *sampler, const u8 run[RUN_SIZE], u64 *time_ns)
{
	u8 packet[44] = { 0x45, [3] = sizeof(packet), [9] = 17, [22] = 0x12, [23] = 0xb7 };
	struct capture_record record = { .data = packet,
					 .captured = sizeof(packet),
					 .length = sizeof(packet),
					 .link_type = DLT_RAW };
	u64 step_ns = (1ull << run[4] % 64) - 1;

	*time_ns += run[4] & 0x80 ? -step_ns : step_ns;
	packet[8] = run[0] >> 3 & 1;
	for (u32 i = 0; i < run[2]; i++) {
		u8 psn = run[1] + i;
		bool is_back = run[0] & 0x10 && psn % 2;

		packet[5] = run[0] & 0x20 ? psn : 0;
		packet[15] = is_back ? 0 : 1 + (run[0] >> 6);
		packet[19] = is_back ? 1 + (run[0] >> 6) : 0;
		packet[39] = psn;
		*time_ns += 1ull << run[3] % 40;
		record.time_ns = *time_ns + (is_back ? run[5] * 1000 : 0);
		sampler_add(sampler, &record);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sampler *sampler = sampler_new(FILES);
	struct file_clock clocks[FILES];

	REQUIRE(sampler);
	if (size > MOST_BYTES)
		size = MOST_BYTES;
	/* The last stands for a pipe. */
	for (u32 file = 0; file < FILES - 1; file++) {
		u64 time_ns = 0;

		sampler_begin_file(sampler, file);
		for (size_t at = 0; at + RUN_SIZE <= size; at += RUN_SIZE)
			if ((data[at] & 7) == file)
				add_run(sampler, data + at, &time_ns);
		sampler_end_file(sampler);
	}
	REQUIRE(!sampler_align(sampler, clocks));
	REQUIRE(clocks[0].alignment == ALIGNMENT_FIRST || clocks[0].alignment == ALIGNMENT_EMPTY);
	for (const struct file_clock *clock = clocks; clock < clocks + FILES; clock++) {
		REQUIRE(clock->source.clock <= clock->source.lane && clock->source.lane < FILES);
		REQUIRE(clock->alignment != ALIGNMENT_FIRST || !clock->offset_ns);
		REQUIRE(clock->alignment != ALIGNMENT_MEASURED || !clock->source.clock);
	}
	sampler_free(sampler);
	return 0;
}
