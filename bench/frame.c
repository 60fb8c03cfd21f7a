// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the firmware takes to parse, classify and count a frame, with traffic over all the rules. */
#include <err.h>
#include <string.h>

#include "bare.h"
#include "timing.h"

#define FRAMES 131072
#define FRAME_SIZE 64

static u8 frames[FRAMES][FRAME_SIZE];
static u64 processed;

static void process_frames(void *arg, size_t count)
{
	hwcnt_fw_batch_begin();
	for (size_t i = 0; i < count; i++) {
		struct hwcnt_frame frame =
			bare_frame(frames[processed++ % FRAMES], FRAME_SIZE, HWCNT_RX);

		hwcnt_fw_process(bare.fw, 0, &frame);
	}
	hwcnt_fw_batch_end();
}

static void measure(u32 rules)
{
	struct hwcnt_cmd_create_rule rule = { .mask.outer.ipv4_src = { 255, 255, 255, 255 } };
	struct bare_set set;

	bare_setup(NULL);
	set = bare_create_set();
	rule.set = set.handle;
	for (u32 i = 0; i < rules; i++) {
		u32 address = __builtin_bswap32(i);

		memcpy(rule.value.outer.ipv4_src, &address, sizeof(address));
		bare_create_rule(rule);
	}
	for (size_t i = 0; i < FRAMES; i++) {
		struct frame frame;

		frame_build(&frame, &(struct frame_desc){ .length = FRAME_SIZE,
							  .src_ip = random_below(rules) });
		memcpy(frames[i], frame.data, FRAME_SIZE);
	}

	processed = 0;
	timing_print(timing_measure(process_frames, NULL), "a frame, %u rules", rules);
	if (bare_packets(&set) != processed)
		errx(1, "counted %llu of %llu frames", bare_packets(&set), processed);
	bare_teardown(NULL);
}

int main(void)
{
	measure(1);
	measure(1000);
	measure(100000);
	return 0;
}
