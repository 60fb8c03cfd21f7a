// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A byte of options, and a frame. However its bytes are laid out, it has one key and counts once.
 */
#include <fcntl.h>
#include <unistd.h>

#include "hwcnt_capture.h"
#include "paced.h"
#include "packet/parser.h"
#include "target.h"

static struct bare_set set;
static u64 played;
static int wire;

static void start(void)
{
	wire = open("/dev/null", O_WRONLY | O_CLOEXEC);
	paced_setup(NULL);
	for (int counter = 0; counter < HWCNT_COUNTERS; counter++)
		if (hwcnt_counter_info[counter].kind == HWCNT_OPTIONAL)
			hwcnt_fw_switch_counter(bare.fw, counter, true);
	set = bare_create_set();
	bare_create_rule((struct hwcnt_rule){ .type = HWCNT_RULE_SNIFFER, .set = set.handle });
}

static const void *read_apart(const struct hwcnt_frame *frame, u32 offset, u32 size, void *buffer)
{
	REQUIRE((u64)offset + size <= frame->captured);
	return memcpy(buffer, frame->data + offset, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int link_types[] = {
		DLT_EN10MB, DLT_EN10MB,	   DLT_EN10MB,	   DLT_EN10MB,
		DLT_RAW,    DLT_LINUX_SLL, DLT_LINUX_SLL2, DLT_INFINIBAND
	};
	struct hwcnt_layout layouts[2];
	struct hwcnt_treatment treatment;
	struct capture_record record = {};
	union hwcnt_frame_key keys[2];
	struct hwcnt_frame frame;
	u8 options;

	if (!played)
		start();
	consume(&options, 1, &data, &size);
	record.data = data;
	record.captured = size;
	record.length = size + (options & 8 ? 1000 : 0);
	record.link_type = link_types[options & 7];
	capture_frame(&frame, &record);
	frame.direction = options & 16 ? HWCNT_TX : HWCNT_RX;
	frame.has_vlan = options & 32;
	frame.vlan_tci = options;
	frame.treatment = &treatment;
	/* The driver clears no more than this. */
	memset(&treatment, 0, offsetof(struct hwcnt_treatment, cnp));

	fw_parse(&frame, &keys[0], &layouts[0]);
	bare_process(0, &frame);
	REQUIRE(treatment.cnp_size <= sizeof(treatment.cnp) && treatment.ecn_header <= size);
	/* Valgrind reports a byte that is sent and was never written. */
	REQUIRE(write(wire, treatment.cnp, treatment.cnp_size) == treatment.cnp_size);

	frame.linear = 0;
	frame.read = read_apart;
	fw_parse(&frame, &keys[1], &layouts[1]);
	bare_process(1, &frame);
	REQUIRE(!memcmp(keys[0].words, keys[1].words, sizeof(keys[0].words)));
	REQUIRE(!memcmp(&layouts[0], &layouts[1], offsetof(struct hwcnt_layout, protocol) + 1));

	played += 2;
	REQUIRE(bare_packets(&set) == played);
	return 0;
}
