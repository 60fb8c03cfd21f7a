// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes a burst through the stages that fw_process() takes a frame through, a stage at a time. */
#include "device/packet_path.h"
#include "sweep.h"

struct burst {
	struct seeker seekers[HWCNT_MAX_BURST];
	struct sweep sweep;
	u32 count;
	bool has_counted;
};

static fw_inline unsigned long root_of(const struct fw_classifier *table)
{
	return hwcnt_load_acquire(&table->tree.root);
}

static fw_inline void find_winners(struct burst *burst, unsigned long root)
{
	struct sweep *sweep = &burst->sweep;
	u32 winners = 0;

	sweep_tree(sweep, root, burst->seekers, burst->count, false);
	for (struct seeker *seeker = burst->seekers; seeker < burst->seekers + burst->count;
	     seeker++) {
		sweep->matches[winners] = (struct match){ seeker, seeker->winner };
		winners += seeker->winner != NULL;
	}
	apply_matches(sweep, winners, true);
	burst->has_counted |= winners;
}

enum stage {
	COUNTERS,
	SNIFFERS,
	PASSING,
	DEFAULTS,
	STAGES,
};

static fw_inline void steer(struct burst *burst, struct fw_steering *steering, u8 direction)
{
	const struct fw_stages *stages = &steering->stages[direction];
	const unsigned long roots[STAGES] = {
		[COUNTERS] = root_of(&stages->counters),
		[SNIFFERS] = root_of(&steering->sniffers),
		[PASSING] = root_of(&stages->passing),
		[DEFAULTS] = direction == HWCNT_RX ? root_of(&steering->defaults) : 0,
	};
	unsigned long trapping = root_of(&stages->trapping);

	for (enum stage stage = 0; stage < STAGES; stage++) {
		if (stage == PASSING && trapping)
			find_winners(burst, trapping);
		if (!roots[stage])
			continue;
		for (u32 i = 0; trapping && stage >= PASSING && i < burst->count; i++) {
			struct seeker *seeker = &burst->seekers[i];

			seeker->bound = stage == DEFAULTS && seeker->winner ?
						0 :
						fw_passing_bound(seeker->winner);
		}
		burst->has_counted |=
			sweep_tree(&burst->sweep, roots[stage], burst->seekers, burst->count, true);
	}
}

static fw_inline void process(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frames,
			      u32 count)
{
	struct burst burst fw_uninitialized;

	burst.count = count;
	burst.has_counted = false;
	for (u32 i = 0; i < count; i++)
		__builtin_prefetch(frames[i].data);
	for (u32 i = 0; i < count; i++) {
		struct seeker *seeker = &burst.seekers[i];
		struct fw_packet *packet = &seeker->traversal.packet;

		seeker->bound = FW_ANY_RANK;
		seeker->winner = NULL;
		seeker->depth = 0;
		fw_traversal_begin(&seeker->traversal, &fw->steering, lane, &frames[i]);
		if (fw_likely(seeker->traversal.hidden) || !fw_port_may_count(packet))
			continue;
		if (fw_is_roce(packet))
			fw_port_count(&fw->port, packet);
		else if (!fw_port_count_pause(&fw->port, packet))
			continue;
		burst.has_counted = true;
	}
	steer(&burst, &fw->steering, frames->direction);
	if (burst.has_counted)
		fw_refresh_arm(&fw->counters);
}

#ifdef __x86_64__
#define NEWER_CPU __attribute__((__target__("avx2,bmi,bmi2")))
#define is_newer_cpu() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define NEWER_CPU
#define is_newer_cpu() true
#endif

NEWER_CPU static void process_on_newer_cpu(struct hwcnt_fw *fw, u32 lane,
					   const struct hwcnt_frame *frames, u32 count)
{
	process(fw, lane, frames, count);
}

void hwcnt_fw_process_burst(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frames,
			    u32 count)
{
	if (count && is_newer_cpu())
		process_on_newer_cpu(fw, lane, frames, count);
	else if (count)
		process(fw, lane, frames, count);
}
