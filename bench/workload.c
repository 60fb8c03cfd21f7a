// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <string.h>

#include "frame.h"
#include "random.h"
#include "workload.h"

/* One to one, so that no two rules have the same first 24 bits of source. */
static uint32_t scatter(uint32_t number, uint32_t odd)
{
	number = (number + 1) * odd & 0xffffff;
	return (number ^ number >> 12) * odd & 0xffffff;
}

struct tuple workload_rule(uint32_t number, uint32_t masks)
{
	static const uint8_t few[4][2] = { { 32, 32 }, { 24, 32 }, { 32, 24 }, { 24, 24 } };
	uint32_t kind = number % masks, low = scatter(number, 0x6b43a9);
	struct tuple rule = {
		.src_bits = masks == 4 ? few[kind][0] : 32 - kind % 8,
		.dst_bits = masks == 4 ? few[kind][1] : 32 - kind / 8,
		.src_port = kind ? 0 : 1 + low % 65535,
		.dst_port = 1 + low % 4096,
	};

	rule.src_ip = (scatter(number, 0x9e3779) << 8 | (low & 0xff)) & prefix_mask(rule.src_bits);
	rule.dst_ip = (scatter(number, 0x85ebcb) << 8 | low >> 16) & prefix_mask(rule.dst_bits);
	return rule;
}

uint8_t *workload_frames(size_t count, uint32_t rules, uint32_t masks)
{
	uint8_t *frames = aligned_alloc(WORKLOAD_FRAME_SIZE, count * WORKLOAD_FRAME_SIZE);

	if (!frames)
		err(1, "frames");
	for (size_t i = 0; i < count; i++) {
		struct tuple rule = workload_rule(random_below(rules), masks);
		struct frame_desc desc = {
			.length = WORKLOAD_FRAME_SIZE,
			.src_ip = rule.src_ip | (random_bits() & ~prefix_mask(rule.src_bits)),
			.dst_ip = rule.dst_ip | (random_bits() & ~prefix_mask(rule.dst_bits)),
			.src_port = rule.src_port ? rule.src_port : random_bits(),
			.dst_port = rule.dst_port,
		};
		struct frame frame;

		frame_build(&frame, &desc);
		memcpy(frames + i * WORKLOAD_FRAME_SIZE, frame.data, WORKLOAD_FRAME_SIZE);
	}
	return frames;
}
