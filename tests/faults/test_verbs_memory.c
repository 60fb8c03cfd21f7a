// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The provider and the firmware without memory. A leak shows when this runs under ASan. */
#include <stdio.h>

#include "bare.h"
#include "endpoint.h"
#include "failing.h"
#include "flow_attr.h"
#include "linked_device.h"

#define RULES 600

#define MADE(object) ((object) ? 0 : errno)

static struct endpoint near;
static struct ibv_counters *sets[RULES];
static uint64_t sent;

/* To port @number, from its own address. */
static int send_frame(uint16_t number)
{
	struct ibv_wc wc;
	int error;

	error = endpoint_send(&near,
			      &(struct frame_desc){ .src_ip = number << 8, .dst_port = number });
	assert_int_equal(ibv_poll_cq(near.cq, 1, &wc), !error);
	return error;
}

static uint64_t packets(struct ibv_counters *counters)
{
	uint64_t value;

	assert_int_equal(ibv_read_counters(counters, &value, 1, 0), 0);
	return value;
}

static void assert_first_rule_counts(void)
{
	assert_int_equal(send_frame(0), 0);
	assert_int_equal(packets(sets[0]), ++sent);
}

static void create_objects(struct ibv_context *context)
{
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1, ENDPOINT_INLINE },
					 .qp_type = IBV_QPT_RAW_PACKET };
	const union ibv_gid group = { .raw = { [10] = 1 } };
	struct ibv_pd *pd;

	near.slots = calloc(1, SLOT_SIZE);
	DESPITE_FAILURES(MADE(pd = ibv_alloc_pd(context)), );
	DESPITE_FAILURES(MADE(near.channel = ibv_create_comp_channel(context)), );
	DESPITE_FAILURES(MADE(near.cq = ibv_create_cq(context, 2, near.channel, NULL, 0)), );
	DESPITE_FAILURES(
		MADE(near.mr = ibv_reg_mr(pd, near.slots, SLOT_SIZE, IBV_ACCESS_LOCAL_WRITE)), );
	attr.send_cq = attr.recv_cq = near.cq;
	DESPITE_FAILURES(MADE(near.qp = ibv_create_qp(pd, &attr)), );
	endpoint_start(&near);
	DESPITE_FAILURES(endpoint_post(&near, 0, 1), );
	DESPITE_FAILURES(send_frame(0), );
	DESPITE_FAILURES(ibv_attach_mcast(near.qp, &group, 0),
			 assert_int_equal(ibv_detach_mcast(near.qp, &group, 0), EINVAL));
	assert_int_equal(ibv_detach_mcast(near.qp, &group, 0), 0);
}

/* Coarser masks come later, so that groups absorb others as they grow. */
static struct ibv_flow *create_flow(struct ibv_context *context, unsigned int number)
{
	struct flow_attr attr;
	struct ibv_flow *flow;
	char text[80];

	DESPITE_FAILURES(MADE(sets[number] = counters_create(context)), );
	DESPITE_FAILURES(counters_attach(sets[number], IBV_COUNTER_PACKETS, 0, NULL), );
	snprintf(text, sizeof(text), "egress,ipv4.src=0.%u.%u.0/%u,udp.dst=%u", number >> 8,
		 number & 0xff, 32 - number * 8 / RULES, number);
	assert_null(flow_attr_parse(&attr, text));
	flow_attr_add_count(&attr, sets[number]);
	DESPITE_FAILURES(MADE(flow = flow_attr_create(&attr, near.qp)),
			 if (number) assert_first_rule_counts());
	return flow;
}

static void every_allocation_may_fail(void **state)
{
	static struct ibv_flow *flows[RULES];
	struct ibv_context *context;
	uint64_t value;

	DESPITE_FAILURES(MADE(context = linked_device_open()), );
	create_objects(context);
	for (unsigned int i = 0; i < RULES; i++)
		flows[i] = create_flow(context, i);
	DESPITE_FAILURES(counters_attach(sets[0], IBV_COUNTER_BYTES, 8000, flows[0]),
			 assert_first_rule_counts());
	DESPITE_FAILURES(hwcntdv_attach_port_counter(sets[0], 1, "cc_rx_ce_pkts", 1),
			 assert_first_rule_counts());
	DESPITE_FAILURES(
		hwcntdv_read_counters(
			context, &(struct hwcntdv_counters_read){ sets[0], &value, 1 }, 1, 0), );

	/* A table that cannot shrink stays as it is, so destroying never fails. */
	for (unsigned int i = RULES - 1; i; i--) {
		assert_int_equal(send_frame(i), 0);
		assert_int_equal(packets(sets[i]), 1);
		fail_allocation(1 + i % 4);
		assert_int_equal(ibv_destroy_flow(flows[i]) || ibv_destroy_counters(sets[i]), 0);
		allocation_has_failed();
		assert_first_rule_counts();
	}
	assert_int_equal(ibv_destroy_flow(flows[0]) || ibv_destroy_counters(sets[0]), 0);
	assert_int_equal(endpoint_close(&near) || ibv_close_device(context), 0);
	assert_true(failed_allocations() > RULES);
}

static int query_link_counts(void *host, u64 counts[HWCNT_LINK_COUNTS])
{
	return 0;
}

static int admit_congestion(void *host)
{
	return 0;
}

/* What only the driver asks of the firmware. */
static void the_agent_a_quota_and_congestion_control_may_fail(void **state)
{
	static const struct hwcnt_fw_host_ops ops = { .query_link_counts = query_link_counts,
						      .admit_congestion = admit_congestion };
	struct hwcnt_cmd_cc_parameters enable = { .select = 1 << HWCNT_CC_rp_enable,
						  .values[HWCNT_CC_rp_enable] = 1 };
	struct hwcnt_fw_caller caller = { .privileges = HWCNT_PRIV_ADMIN };
	struct hwcnt_cc_template template;
	struct hwcnt_fw *fw;

	DESPITE_FAILURES(
		hwcnt_fw_create(&(struct hwcnt_fw_config){ .ops = &ops, .lanes = 2 }, &fw), );
	hwcnt_fw_template_init(&template);
	hwcnt_fw_select_template(fw, &template);
	DESPITE_FAILURES(hwcnt_fw_open(fw, 1000, true, &caller.context), );
	DESPITE_FAILURES(hwcnt_fw_call(fw, &caller, HWCNT_OP_CREATE_SET,
				       &(struct hwcnt_cmd_create_set){},
				       sizeof(struct hwcnt_cmd_create_set)), );
	DESPITE_FAILURES(hwcnt_fw_call(fw, &caller, HWCNT_OP_MODIFY_CC, &enable, sizeof(enable)),
			 assert_false(hwcnt_fw_controls_congestion(fw)));
	assert_true(hwcnt_fw_controls_congestion(fw));
	hwcnt_fw_close(caller.context);
	hwcnt_fw_destroy(fw);
	print_message("%u allocations failed\n", failed_allocations());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_allocation_may_fail),
		cmocka_unit_test(the_agent_a_quota_and_congestion_control_may_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
