// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <unistd.h>

#include "queue_rig.h"

static const char *const names[] = { "rx_buffer",     "cq_cqe", "cq_notify",
				     "out_of_buffer", "rx_pkt", "tx_pkt" };

struct endpoint near;

static struct ibv_counters *port_counters;

int queue_setup(void **state)
{
	rig_setup(state);
	near = endpoint_open(rig.context,
			     (struct endpoint_options){ .depth = DEPTH, .has_channel = true });
	raw_qp_destroy(rig.qp);
	rig.qp = near.qp;
	port_counters = rig_empty_counters();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(hwcntdv_attach_port_counter(port_counters, 1, names[i], i), 0);
	return 0;
}

int queue_teardown(void **state)
{
	int failed;

	rig_destroy_flows();
	failed = endpoint_close(&near);
	rig.qp = NULL;
	wire_forget();
	return rig_teardown(state) + failed;
}

struct queue_counts queue_counts(void)
{
	struct queue_counts counts;

	assert_int_equal(ibv_read_counters(port_counters, &counts.rx_buffer, ARRAY_SIZE(names), 0),
			 0);
	return counts;
}

struct ibv_flow *steer(struct endpoint *endpoint, const char *rule)
{
	struct flow_attr attr = rule_attr(rule, NULL);
	struct ibv_flow *flow = flow_attr_create(&attr, endpoint->qp);

	assert_non_null(flow);
	return flow;
}

struct ibv_wc await_completion(struct endpoint *endpoint)
{
	struct ibv_wc wc;
	int count;

	for (int ms = 0; !(count = ibv_poll_cq(endpoint->cq, 1, &wc)); ms++) {
		assert_true(ms < DEADLINE_MS);
		usleep(1000);
	}
	assert_int_equal(count, 1);
	assert_int_equal(wc.qp_num, endpoint->qp->qp_num);
	return wc;
}

int drain(struct endpoint *endpoint)
{
	struct ibv_wc wc[100];

	/* The embedded device catches up with its interface before any command. */
	queue_counts();
	return ibv_poll_cq(endpoint->cq, ARRAY_SIZE(wc), wc);
}

enum ibv_qp_state state_of(struct endpoint *endpoint)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(endpoint->qp, &attr, IBV_QP_STATE, &init), 0);
	return attr.qp_state;
}

int send_frame(struct endpoint *endpoint, uint32_t slot, const struct frame_desc *desc,
	       unsigned int flags)
{
	struct ibv_sge sge;
	struct ibv_send_wr *bad, wr = { .wr_id = slot,
					.sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_SEND,
					.send_flags = flags };
	struct frame frame;

	frame_build(&frame, desc);
	memcpy(endpoint->slots[slot], frame.data, frame.length);
	sge = endpoint_sge(endpoint, slot, frame.length);
	return ibv_post_send(endpoint->qp, &wr, &bad);
}

void assert_holds(const uint8_t *bytes, size_t length, const struct frame_desc *desc)
{
	struct frame frame;

	frame_build(&frame, desc);
	assert_int_equal(length, frame.length);
	assert_memory_equal(bytes, frame.data, length);
}
