// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The performance management agent. libibmad lays the datagrams out. */
#include <string.h>
#include <unistd.h>

#include <infiniband/mad.h>

#include "bare.h"

#define SAMPLES_RESULT_EXTENDED 0x1e
#define COUNTERS IB_GSI_PORT_COUNTERS
#define EXTENDED IB_GSI_PORT_COUNTERS_EXT
#define DATA(mad) ((mad) + IB_PC_DATA_OFFS)

static u8 request[HWCNT_MAD_SIZE], reply[HWCNT_MAD_SIZE];

static void prepare(u8 method, u16 attribute)
{
	memset(request, 0, sizeof(request));
	mad_set_field(request, 0, IB_MAD_BASEVER_F, 1);
	mad_set_field(request, 0, IB_MAD_MGMTCLASS_F, IB_PERFORMANCE_CLASS);
	mad_set_field(request, 0, IB_MAD_CLASSVER_F, 1);
	mad_set_field(request, 0, IB_MAD_METHOD_F, method);
	mad_set_field(request, 0, IB_MAD_ATTRID_F, attribute);
	mad_set_field(DATA(request), 0, IB_PC_PORT_SELECT_F, 1);
}

static u32 ask(void)
{
	assert_int_equal(hwcnt_fw_answer_mad(bare.fw, 1, request, reply), 0);
	return mad_get_field(reply, 0, IB_MAD_STATUS_F);
}

static u64 get(u16 attribute, enum MAD_FIELDS field)
{
	prepare(IB_MAD_METHOD_GET, attribute);
	assert_int_equal(ask(), 0);
	return attribute == EXTENDED ? mad_get_field64(DATA(reply), 0, field) :
				       mad_get_field(DATA(reply), 0, field);
}

/* One frame that stands for many. */
static void receive(u32 packets, u64 bytes)
{
	struct hwcnt_frame described;
	struct frame frame;

	frame_build(&frame, ROCE(.bth.opcode = 0x24));
	described = bare_frame(frame.data, frame.length, HWCNT_RX);
	described.packets = packets;
	described.bytes = bytes;
	bare_process(0, &described);
}

static void wrong_requests_get_their_status(void **state)
{
	static const struct {
		u32 offset;
		enum MAD_FIELDS field;
		u32 value, status;
	} cases[] = {
		{ 0, IB_MAD_BASEVER_F, 2, IB_MAD_STS_BAD_BASE_VER_OR_CLASS },
		{ 0, IB_MAD_CLASSVER_F, 2, IB_MAD_STS_BAD_BASE_VER_OR_CLASS },
		{ 0, IB_MAD_METHOD_F, IB_MAD_METHOD_REPORT, IB_MAD_STS_METHOD_NOT_SUPPORTED },
		{ 0, IB_MAD_ATTRID_F, 0x15, IB_MAD_STS_METHOD_ATTR_NOT_SUPPORTED },
		{ 0, IB_MAD_ATTRMOD_F, 1, IB_MAD_STS_INV_ATTR_VALUE },
		{ IB_PC_DATA_OFFS, IB_PC_PORT_SELECT_F, 0, IB_MAD_STS_INV_ATTR_VALUE },
		{ IB_PC_DATA_OFFS, IB_PC_PORT_SELECT_F, 2, IB_MAD_STS_INV_ATTR_VALUE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		prepare(IB_MAD_METHOD_GET, COUNTERS);
		mad_set_field(request + cases[i].offset, 0, cases[i].field, cases[i].value);
		assert_int_equal(ask(), cases[i].status);
	}
	prepare(IB_MAD_METHOD_SET, IB_GSI_PORT_SAMPLES_RESULT);
	assert_int_equal(ask(), IB_MAD_STS_METHOD_ATTR_NOT_SUPPORTED);
	assert_int_equal(hwcnt_fw_answer_mad(bare.fw, 0, request, reply), -EINVAL);
	assert_int_equal(hwcnt_fw_answer_mad(bare.fw, 2, request, reply), -EINVAL);
	assert_int_equal(hwcnt_fw_answer_mad(bare.fw, 1, reply, request), -ENOMSG);
}

static void a_failed_query_is_an_error(void **state)
{
	prepare(IB_MAD_METHOD_GET, COUNTERS);
	bare.link_error = -ENODEV;
	assert_int_equal(hwcnt_fw_answer_mad(bare.fw, 1, request, reply), -ENODEV);
	hwcnt_fw_halt(bare.fw);
	assert_int_equal(hwcnt_fw_answer_mad(bare.fw, 1, request, reply), -EIO);
}

static void each_width_saturates(void **state)
{
	static const struct {
		enum hwcnt_link_count count;
		enum MAD_FIELDS field;
		u64 most;
	} cases[] = {
		{ HWCNT_LINK_RX_OVERRUNS, IB_PC_ERR_EXCESS_OVR_F, 0xf },
		{ HWCNT_LINK_DOWNS, IB_PC_LINK_DOWNED_F, 0xff },
		{ HWCNT_LINK_TX_DISCARDS, IB_PC_XMT_DISCARDS_F, 0xffff },
		{ HWCNT_LINK_RX_ERRORS, IB_PC_ERR_RCV_F, 0xffff },
		{ HWCNT_LINK_RX_CRC_ERRORS, IB_PC_ERR_SYM_F, 0xffff },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bare.link_counts[cases[i].count] = cases[i].most - 1;
		assert_int_equal(get(COUNTERS, cases[i].field), cases[i].most - 1);
		bare.link_counts[cases[i].count] += 3;
		assert_int_equal(get(COUNTERS, cases[i].field), cases[i].most);
	}
	assert_int_equal(get(COUNTERS, IB_PC_ERR_LOCALINTEG_F), 0);

	receive(UINT32_MAX - 1, 4ULL * (UINT32_MAX - 1));
	assert_int_equal(get(COUNTERS, IB_PC_RCV_BYTES_F), UINT32_MAX - 1);
	receive(3, 12);
	assert_int_equal(get(COUNTERS, IB_PC_RCV_BYTES_F), UINT32_MAX);
	assert_int_equal(get(COUNTERS, IB_PC_RCV_PKTS_F), UINT32_MAX);
	assert_int_equal(get(EXTENDED, IB_PC_EXT_RCV_BYTES_F), UINT32_MAX + 2ULL);
	assert_int_equal(get(EXTENDED, IB_PC_EXT_RCV_UPKTS_F), UINT32_MAX + 2ULL);
}

static void a_reset_touches_only_what_it_selects(void **state)
{
	receive(2, 400);
	prepare(IB_MAD_METHOD_SET, COUNTERS);
	mad_set_field(DATA(request), 0, IB_PC_COUNTER_SELECT_F, 0x8000);
	assert_int_equal(ask(), 0);
	receive(1, 200);
	assert_int_equal(get(COUNTERS, IB_PC_RCV_PKTS_F), 1);
	assert_int_equal(get(COUNTERS, IB_PC_RCV_BYTES_F), 150);
	assert_int_equal(get(EXTENDED, IB_PC_EXT_RCV_PKTS_F), 3);
	assert_int_equal(PORT(rx_pkt), 3);
}

static void an_interface_that_restarts_its_counts_lowers_nothing(void **state)
{
	bare.link_counts[HWCNT_LINK_TX_DISCARDS] = 10;
	assert_int_equal(get(COUNTERS, IB_PC_XMT_DISCARDS_F), 10);
	bare.link_counts[HWCNT_LINK_TX_DISCARDS] = 2;
	assert_int_equal(get(COUNTERS, IB_PC_XMT_DISCARDS_F), 12);
}

static void a_sample_saturates_unless_extended(void **state)
{
	const u64 words = 5000000000;
	bool in_time = false;

	for (u32 interval_us = 50000; !in_time; interval_us *= 2) {
		prepare(IB_MAD_METHOD_SET, IB_GSI_PORT_SAMPLES_CONTROL);
		mad_set_field(DATA(request), 0, IB_PSC_SAMPLE_INTVL_F, interval_us);
		mad_set_field(DATA(request), 0, IB_PSC_COUNTER_SEL4_F, 2);
		assert_int_equal(ask(), 0);
		assert_int_equal(mad_get_field(DATA(reply), 0, IB_PSC_SAMPLE_STATUS_F), 2);
		receive(1, 4 * words);
		in_time = get(IB_GSI_PORT_SAMPLES_RESULT, IB_PSR_SAMPLE_STATUS_F);
		while (get(IB_GSI_PORT_SAMPLES_RESULT, IB_PSR_SAMPLE_STATUS_F))
			usleep(1000);
	}
	assert_int_equal(get(IB_GSI_PORT_SAMPLES_RESULT, IB_PSR_COUNTER4_F), UINT32_MAX);
	assert_int_equal(get(SAMPLES_RESULT_EXTENDED, IB_PSR_SAMPLE_STATUS_F), 0);
	assert_int_equal(be64toh(*(u64 *)(DATA(reply) + 40)), words);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(wrong_requests_get_their_status),
		BARE_TEST(a_failed_query_is_an_error),
		BARE_TEST(each_width_saturates),
		BARE_TEST(a_reset_touches_only_what_it_selects),
		BARE_TEST(an_interface_that_restarts_its_counts_lowers_nothing),
		BARE_TEST(a_sample_saturates_unless_extended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
