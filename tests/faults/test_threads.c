// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Readers against writers, through the verbs. scripts/test also runs this under ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "bare.h"
#include "endpoint.h"
#include "flow_attr.h"
#include "linked_device.h"

#define FRAMES 20000
/* Even at this pace, the refresh runs many times. */
#define LEAST_CHANGES 2000

static struct ibv_context *context;
static struct ibv_counters *counters;
static struct ibv_flow *counted;
static struct endpoint sender, receiver;
static atomic_bool stopping;
static atomic_uint faults, changes;

static struct ibv_flow *create_flow(const char *text, struct ibv_qp *qp, struct ibv_counters *into)
{
	struct flow_attr attr;
	struct ibv_flow *flow;

	faults += flow_attr_parse(&attr, text) || (into && !flow_attr_add_count(&attr, into));
	flow = flow_attr_create(&attr, qp);
	faults += !flow;
	return flow;
}

/* Every frame has one length, so a torn read shows in the bytes. */
static void *read_all_along(void *flags)
{
	uint64_t values[TRAFFIC_INDEXES], last = 0;

	while (!stopping) {
		faults += ibv_read_counters(counters, values, TRAFFIC_INDEXES, (uintptr_t)flags) ||
			  values[INDEX_PACKETS] < last ||
			  values[INDEX_BYTES] != values[INDEX_PACKETS] * FRAME_DEFAULT_LENGTH;
		last = values[INDEX_PACKETS];
	}
	return NULL;
}

/* Grows and shrinks the table that the frames pass, and moves the snapshot that is being read. */
static void *change_all_along(void *argument)
{
	struct ibv_flow *flows[100];
	char text[80];

	for (uint32_t index = TRAFFIC_INDEXES; !stopping; index *= 2) {
		for (size_t i = 0; i < ARRAY_SIZE(flows); i++, changes++) {
			snprintf(text, sizeof(text), "egress,ipv4.src=0.0.%zu.0/%zu,udp.dst=%zu", i,
				 32 - i / 12, i % 2);
			flows[i] = create_flow(text, sender.qp, NULL);
		}
		if (index && index < 8000)
			faults += counters_attach(counters, IBV_COUNTER_BYTES, index, counted) != 0;
		faults += ibv_dereg_mr(ibv_reg_mr(receiver.qp->pd, text, sizeof(text), 0)) != 0;
		for (size_t i = 0; i < ARRAY_SIZE(flows); i++)
			faults += ibv_destroy_flow(flows[i]) != 0;
	}
	return NULL;
}

static void *receive_all_along(void *received)
{
	struct ibv_wc wc;
	bool is_last;

	do {
		is_last = stopping;
		for (; ibv_poll_cq(receiver.cq, 1, &wc) > 0; ++*(uint64_t *)received)
			faults += wc.status || wc.byte_len != FRAME_DEFAULT_LENGTH ||
				  endpoint_post(&receiver, wc.wr_id, 1);
	} while (!is_last);
	return NULL;
}

static uint64_t send_frames(void)
{
	struct ibv_wc wc;
	uint64_t sent;

	for (sent = 0; sent < FRAMES || changes < LEAST_CHANGES; sent++)
		faults += endpoint_send(&sender,
					&(struct frame_desc){ .multicast = true, .dst_port = 1 }) ||
			  ibv_poll_cq(sender.cq, 1, &wc) != 1;
	return sent;
}

static void no_read_is_torn_and_no_frame_is_miscounted(void **state)
{
	uint64_t sent, received = 0, lost;
	struct ibv_counters *losses;
	struct ibv_flow *delivering;
	pthread_t threads[4];

	context = linked_device_open();
	sender = endpoint_open(context, (struct endpoint_options){ .depth = 1 });
	receiver = endpoint_open(context, (struct endpoint_options){ .depth = 64 });
	counters = traffic_counters_create(context);
	losses = counters_create(context);
	assert_int_equal(hwcntdv_attach_port_counter(losses, 1, "out_of_buffer", 0) ||
				 endpoint_post(&receiver, 0, 64),
			 0);
	counted = create_flow("egress,ipv4.src=0.0.0.0/32,udp.dst=1", sender.qp, counters);
	delivering = create_flow("udp.dst=1", receiver.qp, NULL);

	pthread_create(&threads[0], NULL, read_all_along, NULL);
	pthread_create(&threads[1], NULL, read_all_along,
		       (void *)IBV_READ_COUNTERS_ATTR_PREFER_CACHED);
	pthread_create(&threads[2], NULL, change_all_along, NULL);
	pthread_create(&threads[3], NULL, receive_all_along, &received);
	sent = send_frames();
	stopping = true;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);

	assert_int_equal(faults, 0);
	assert_int_equal(ibv_read_counters(losses, &lost, 1, 0), 0);
	assert_int_equal(received + lost, sent);
	assert_int_equal(ibv_read_counters(counters, &received, 1, 0), 0);
	assert_int_equal(received, sent);
	assert_int_equal(ibv_destroy_flow(counted) || ibv_destroy_flow(delivering) ||
				 ibv_destroy_counters(counters) || ibv_destroy_counters(losses),
			 0);
	assert_int_equal(endpoint_close(&sender) || endpoint_close(&receiver) ||
				 ibv_close_device(context),
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		no_read_is_torn_and_no_frame_is_miscounted) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
