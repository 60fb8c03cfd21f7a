// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which faults pick a frame. A choice depends on the seed, the fault and the frame's name alone. */
#include <arpa/inet.h>
#include <netinet/ip.h>
#include <string.h>

#include "hwcnt_fw.h"
#include "roce_faults.h"

/* The finalizer of SplitMix64. */
u64 faults_hash(u64 hash, u64 part)
{
	hash = (hash ^ part) + 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
	return hash ^ hash >> 31;
}

static bool matches(const struct run_fault *fault, const u8 *data, u32 length, bool is_from_afar)
{
	const struct hwcnt_frame frame = hwcnt_whole_frame(data, length, HWCNT_TX);

	if (fault->is_egress && is_from_afar)
		return false;
	return !fault->has_rule || hwcnt_fw_matches(&frame, &fault->value, &fault->mask);
}

struct run_fault *faults_find(struct run *run, enum run_fault_kind kind, const u8 *data, u32 length,
			      bool is_from_afar, u64 now_ns)
{
	for (u32 i = 0; i < run_count_faults(run); i++) {
		struct run_fault *fault = &run->faults.all[i];

		if (fault->kind == kind && run_fault_lasts(run, fault, now_ns) &&
		    matches(fault, data, length, is_from_afar))
			return fault;
	}
	return NULL;
}

static void mark_ipv4(u8 *header)
{
	u32 sum;
	struct iphdr ip;

	memcpy(&ip, header, sizeof(ip));
	/* RFC 1624. */
	sum = (u16)~ntohs(ip.check) + (IPTOS_ECN_CE & ~ip.tos);
	ip.check = htons(~(sum + (sum >> 16)));
	ip.tos |= IPTOS_ECN_CE;
	memcpy(header, &ip, sizeof(ip));
}

/* False if the frame has no IP header. */
static bool mark(const struct faulted_frame *faulted)
{
	const struct hwcnt_frame frame =
		hwcnt_whole_frame(faulted->data, faulted->length, HWCNT_TX);
	struct hwcnt_layout layout = {};
	u8 *ip;

	hwcnt_fw_locate(&frame, &layout);
	if (!layout.ip || layout.ip + sizeof(struct iphdr) > faulted->length)
		return false;
	ip = faulted->data + layout.ip;
	if (*ip >> 4 == IPVERSION)
		mark_ipv4(ip);
	else
		ip[1] |= IPTOS_ECN_CE << 4;
	return true;
}

static bool flip_bit(const struct faulted_frame *frame, u64 random)
{
	u32 size = frame->corruptible_end - frame->corruptible_start;

	if (frame->corruptible_start >= frame->corruptible_end)
		return false;
	frame->data[frame->corruptible_start + random / 8 % size] ^= 1 << random % 8;
	return true;
}

/* Returns true if the fault has acted. */
static bool act(struct run_fault *fault, const struct faulted_frame *frame, u64 random,
		struct frame_fate *fate)
{
	switch (fault->kind) {
	case RUN_FAULT_DROP:
		fate->is_lost = true;
		return true;
	case RUN_FAULT_CORRUPT:
		fate->is_corrupted |= flip_bit(frame, random);
		return fate->is_corrupted;
	case RUN_FAULT_DUPLICATE:
		fate->is_duplicated = true;
		return true;
	case RUN_FAULT_MARK:
		return mark(frame);
	case RUN_FAULT_DELAY:
		if (frame->can_be_held)
			fate->delay_ns += fault->delay_ns;
		return frame->can_be_held;
	case RUN_FAULT_REORDER:
		if (frame->can_be_held)
			fate->reordering = fault;
		return false;
	default:
		return false;
	}
}

static void trigger(struct run *run, const struct faulted_frame *frame, u64 now_ns)
{
	for (u32 i = 0; i < run_count_faults(run); i++) {
		struct run_fault *fault = &run->faults.all[i];

		if (run_fault_awaits_trigger(run, fault, now_ns) &&
		    matches(fault, frame->data, frame->length, frame->is_from_afar))
			run_fault_trigger(run, fault, now_ns);
	}
}

struct frame_fate faults_apply(struct run *run, const struct faulted_frame *frame, u64 now_ns)
{
	u64 hash = faults_hash(faults_hash(0, run->faults.seed), frame->name);
	struct frame_fate fate = {};

	trigger(run, frame, now_ns);
	if (run_port_is_down(run) || run_device_has_failed(run))
		return (struct frame_fate){ .is_lost = true };
	for (u32 i = 0; i < run_count_faults(run); i++) {
		struct run_fault *fault = &run->faults.all[i];
		u64 random = faults_hash(hash, i);

		if ((u32)random < fault->chance && run_fault_lasts(run, fault, now_ns) &&
		    matches(fault, frame->data, frame->length, frame->is_from_afar) &&
		    act(fault, frame, random >> 32, &fate))
			run_fault_count_action(fault);
	}
	return fate;
}
