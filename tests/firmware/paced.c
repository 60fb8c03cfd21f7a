// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "paced.h"

int paced_setup(void **state)
{
	static struct hwcnt_cc_template template;

	if (bare_setup(state))
		return -1;
	hwcnt_fw_template_init(&template);
	hwcnt_fw_select_template(bare.fw, &template);
	hwcnt_fw_set_speed(bare.fw, 10000);
	return TRY_SET(rp_enable, 0xff) || TRY_SET(np_enable, 0xff) ||
	       TRY_SET(np_min_time_between_cnps, 0) || TRY_SET(rp_time_reset, 131071) ||
	       TRY_SET(rp_dce_tcp_rtt, 131071) || TRY_SET(rp_byte_reset, 0) ||
	       TRY_SET(rp_initial_alpha_value, 512);
}

int paced_set(u32 number, u32 value)
{
	struct hwcnt_cmd_cc_parameters cmd = { .select = 1ull << number };

	cmd.values[number] = value;
	return bare_call(HWCNT_OP_MODIFY_CC, &cmd, sizeof(cmd));
}

u32 paced_get(u32 number)
{
	struct hwcnt_cmd_cc_parameters cmd = { .select = 1ull << number };

	assert_int_equal(bare_call(HWCNT_OP_QUERY_CC, &cmd, sizeof(cmd)), 0);
	return cmd.values[number];
}

u64 paced_statistic(u32 number)
{
	struct hwcnt_cmd_cc_statistics cmd = {};

	assert_int_equal(bare_call(HWCNT_OP_QUERY_CC_STATISTICS, &cmd, sizeof(cmd)), 0);
	return cmd.values[number];
}

struct hwcnt_treatment paced_play(const struct frame_desc *desc, enum hwcnt_direction direction)
{
	struct hwcnt_treatment treatment = {};
	struct hwcnt_frame described;
	struct frame frame;

	frame_build(&frame, desc);
	described = bare_frame(frame.data, frame.length, direction);
	described.treatment = &treatment;
	assert_int_equal(bare_process(0, &described), HWCNT_PASS);
	return treatment;
}

enum hwcnt_frame_verdict paced_receive(const void *bytes, size_t size)
{
	struct hwcnt_frame frame = bare_frame(bytes, size, HWCNT_RX);

	return bare_process(1, &frame);
}

struct hwcnt_treatment paced_cnp_for(u32 qp)
{
	return paced_play(DATAGRAM(qp, .tos = CE), HWCNT_RX);
}

void paced_congest(void)
{
	struct hwcnt_treatment answer = paced_cnp_for(QP);

	paced_play(DATAGRAM(QP), HWCNT_TX);
	assert_int_equal(paced_receive(answer.cnp, answer.cnp_size), HWCNT_DROP);
}

bool paced_send(const struct frame_desc *desc, struct hwcnt_held *held)
{
	struct hwcnt_treatment treatment = paced_play(desc, HWCNT_TX);

	return treatment.paced_qp && hwcnt_fw_hold(bare.fw, &treatment, held, 4096);
}

struct hwcnt_cc_slot paced_slot(void)
{
	struct hwcnt_cmd_cc_flows cmd = {};

	for (; cmd.first < HWCNT_CC_FLOW_SLOTS; cmd.first += HWCNT_CC_SLOTS_PER_QUERY) {
		assert_int_equal(bare_call(HWCNT_OP_QUERY_CC_FLOWS, &cmd, sizeof(cmd)), 0);
		for (size_t i = 0; i < ARRAY_SIZE(cmd.slots); i++)
			if (cmd.slots[i].qp == QP)
				return cmd.slots[i];
	}
	return (struct hwcnt_cc_slot){};
}
