// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Work queues, indirection tables and RSS QPs. */
#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <string.h>

#include "queue_rig.h"

#define RSS_TEST(test) cmocka_unit_test_setup_teardown(test, rss_setup, rss_teardown)

#define KEY_SIZE 40
#define BACKLOG 1024
#define SHARE (DEPTH / 2)
#define ADDRESSES \
	(IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4 | IBV_RX_HASH_SRC_IPV6 | IBV_RX_HASH_DST_IPV6)
#define TCP_PORTS (IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP)
#define UDP_PORTS (IBV_RX_HASH_SRC_PORT_UDP | IBV_RX_HASH_DST_PORT_UDP)
/* With parity_key, the hash of a port ends in the port's last bit. */
#define TO(queue) FRAME(.dst_port = 2 + (queue))

static uint8_t parity_key[KEY_SIZE] = { [5] = 0x02 };

/* From Microsoft's "Verifying the RSS Hash Calculation". */
static const uint8_t published_key[KEY_SIZE] = {
	0x6d, 0x5a, 0x56, 0xda, 0x25, 0x5b, 0x0e, 0xc2, 0x41, 0x67, 0x25, 0x3d, 0x43, 0xa3,
	0x8f, 0xb0, 0xd0, 0xca, 0x2b, 0xcb, 0xae, 0x7b, 0x30, 0xb4, 0x77, 0xcb, 0x2d, 0xa3,
	0x80, 0x30, 0xf2, 0x0c, 0x6a, 0x42, 0xb7, 0x3b, 0xbe, 0xac, 0x01, 0xfa,
};

static const struct vector {
	const char *source, *destination;
	uint16_t source_port, destination_port;
	uint32_t of_addresses, with_ports;
} vectors[] = {
	{ "66.9.149.187", "161.142.100.80", 2794, 1766, 0x323e8fc2, 0x51ccc178 },
	{ "199.92.111.2", "65.69.140.83", 14230, 4739, 0xd718262a, 0xc626b0ea },
	{ "24.19.198.95", "12.22.207.184", 12898, 38024, 0xd2d0a5de, 0x5c2b394a },
	{ "38.27.205.30", "209.142.163.6", 48228, 2217, 0x82989176, 0xafc7327f },
	{ "153.39.163.191", "202.188.127.2", 44251, 1303, 0x5d1809c5, 0x10e828a2 },
	{ "3ffe:2501:200:1fff::7", "3ffe:2501:200:3::1", 2794, 1766, 0x2cc18cd5, 0x40207d3d },
	{ "3ffe:501:8::260:97ff:fe40:efab", "ff02::1", 14230, 4739, 0x0f0c461c, 0xdde51bbf },
	{ "3ffe:1900:4545:3:200:f8ff:fe21:67cf", "fe80::200:f8ff:fe21:67cf", 44251, 38024,
	  0x4b61e985, 0x02d1feef },
};

/* Each has a CQ of its own. */
static struct ibv_wq *wqs[2];
static struct ibv_rwq_ind_table *table;
static struct endpoint rss;
static struct ibv_flow *flow;

static int move(int queue, enum ibv_wq_state state)
{
	return ibv_modify_wq(wqs[queue], &(struct ibv_wq_attr){ .attr_mask = IBV_WQ_ATTR_STATE,
								.wq_state = state });
}

static struct ibv_qp_init_attr_ex rss_attr(uint8_t *key, uint64_t fields)
{
	return (struct ibv_qp_init_attr_ex){
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask =
			IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE | IBV_QP_INIT_ATTR_RX_HASH,
		.pd = near.qp->pd,
		.rwq_ind_tbl = table,
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, KEY_SIZE, key, fields },
	};
}

static void open_rss(struct ibv_wq **entries, uint32_t log_size, uint8_t *key, uint64_t fields)
{
	struct ibv_rwq_ind_table_init_attr init = { .log_ind_tbl_size = log_size,
						    .ind_tbl = entries };
	struct ibv_qp_init_attr_ex attr;

	table = ibv_create_rwq_ind_table(rig.context, &init);
	assert_non_null(table);
	attr = rss_attr(key, fields);
	rss.qp = ibv_create_qp_ex(rig.context, &attr);
	assert_non_null(rss.qp);
	flow = steer(&rss, "trap");
}

static int close_rss(void)
{
	return ibv_destroy_flow(flow) || ibv_destroy_qp(rss.qp) || ibv_destroy_rwq_ind_table(table);
}

static int rss_setup(void **state)
{
	queue_setup(state);
	for (int i = 0; i < 2; i++) {
		struct ibv_wq_init_attr attr = { .max_wr = SHARE, .max_sge = 1, .pd = near.qp->pd };

		attr.cq = ibv_create_cq(rig.context, DEPTH, NULL, NULL, 0);
		wqs[i] = ibv_create_wq(rig.context, &attr);
		assert_non_null(wqs[i]);
		assert_int_equal(move(i, IBV_WQS_RDY), 0);
	}
	open_rss(wqs, 1, parity_key, IBV_RX_HASH_DST_PORT_UDP);
	return 0;
}

static int rss_teardown(void **state)
{
	int failed = close_rss();

	for (int i = 0; i < 2; i++) {
		struct ibv_cq *cq = wqs[i]->cq;

		failed += ibv_destroy_wq(wqs[i]) || ibv_destroy_cq(cq);
	}
	return queue_teardown(state) + failed;
}

static int post_one(int queue, uint32_t slot, uint32_t length)
{
	struct ibv_sge sge = endpoint_sge(&near, slot, length);
	struct ibv_recv_wr wr = { .wr_id = slot, .sg_list = &sge, .num_sge = 1 }, *bad;

	return ibv_post_wq_recv(wqs[queue], &wr, &bad);
}

static void post(int queue, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(post_one(queue, queue * SHARE + i, SLOT_SIZE), 0);
}

static int poll_one(int queue, struct ibv_wc *wc)
{
	/* The embedded device catches up with its interface before any command. */
	queue_counts();
	return ibv_poll_cq(wqs[queue]->cq, 1, wc);
}

static struct ibv_wc take(int queue, enum ibv_wc_status status)
{
	struct ibv_wc wc;

	assert_int_equal(poll_one(queue, &wc), 1);
	assert_int_equal(wc.status, status);
	assert_int_equal(wc.qp_num, wqs[queue]->wq_num);
	return wc;
}

static void assert_receives(int queue, const struct frame_desc *desc)
{
	struct ibv_wc wc = take(queue, IBV_WC_SUCCESS);

	assert_holds(near.slots[wc.wr_id], wc.byte_len, desc);
}

static void assert_idle(int queue)
{
	struct ibv_wc wc;

	assert_int_equal(poll_one(queue, &wc), 0);
}

/* As multicast, which the device's other QPs hear, and which may have any address. */
static void send_vector(const struct vector *vector, bool tcp)
{
	bool ipv6 = strchr(vector->source, ':');
	int family = ipv6 ? AF_INET6 : AF_INET;
	uint8_t *header = near.slots[0] + ETH_HLEN;
	struct ibv_sge sge = endpoint_sge(&near, 0, FRAME_DEFAULT_LENGTH);
	struct ibv_send_wr *bad, wr = { .sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_SEND,
					.send_flags = IBV_SEND_SIGNALED };
	struct frame frame;

	frame_build(&frame,
		    FRAME(.multicast = true, .ipv6 = ipv6, .tcp = tcp,
			  .src_port = vector->source_port, .dst_port = vector->destination_port));
	memcpy(near.slots[0], frame.data, frame.length);
	inet_pton(family, vector->source,
		  header + (ipv6 ? offsetof(struct ip6_hdr, ip6_src) :
				   offsetof(struct iphdr, saddr)));
	inet_pton(family, vector->destination,
		  header + (ipv6 ? offsetof(struct ip6_hdr, ip6_dst) :
				   offsetof(struct iphdr, daddr)));
	assert_int_equal(ibv_post_send(near.qp, &wr, &bad), 0);
	assert_completes(&near, 0, IBV_WC_SUCCESS);
}

/* A table shows only a hash's last byte. Shifting the key brings each of the others there. */
static void assert_hash(const struct vector *vector, bool tcp, uint64_t fields, uint32_t hash)
{
	for (size_t shift = 0; shift < sizeof(hash); shift++, hash >>= 8) {
		uint8_t key[KEY_SIZE] = {};
		struct ibv_wq *entries[256];

		memcpy(key + shift, published_key, KEY_SIZE - shift);
		for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
			entries[i] = wqs[i == (hash & 0xff)];
		assert_int_equal(close_rss(), 0);
		open_rss(entries, 8, key, fields);
		post(1, 1);
		send_vector(vector, tcp);
		take(1, IBV_WC_SUCCESS);
	}
}

static void the_hash_gives_the_published_values(void **state)
{
	for (const struct vector *v = vectors; v < vectors + ARRAY_SIZE(vectors); v++) {
		assert_hash(v, true, ADDRESSES | TCP_PORTS, v->with_ports);
		assert_hash(v, false, ADDRESSES | UDP_PORTS, v->with_ports);
		assert_hash(v, true, ADDRESSES | UDP_PORTS, v->of_addresses);
	}
}

static void frames_beyond_all_the_buffers_are_counted_as_lost(void **state)
{
	wire_receive(TO(0), 2);
	assert_counts(.out_of_buffer = 2);
	post(0, SHARE);
	post(1, 1);
	assert_int_equal(post_one(0, 0, SLOT_SIZE), ENOMEM);
	wire_receive(TO(1), 1);
	wire_receive(TO(0), SHARE + 3);
	for (int i = 0; i < SHARE; i++)
		assert_receives(0, TO(0));
	assert_receives(1, TO(1));
	assert_idle(0);
	assert_counts(.rx_buffer = SHARE + 1, .cq_cqe = SHARE + 1, .out_of_buffer = 5);
}

static void a_neglected_queue_stalls_no_other_and_loses_nothing(void **state)
{
	post(0, 1);
	for (int i = 0; i < SHARE + BACKLOG; i++) {
		wire_receive(TO(1), 1);
		assert_idle(0);
	}
	wire_receive(TO(0), 1);
	assert_receives(0, TO(0));
	post(0, 1);
	wire_receive(TO(1), 1);
	assert_receives(0, TO(1));

	for (int i = 0; i < SHARE + BACKLOG; i++) {
		post(1, 1);
		assert_receives(1, TO(1));
	}
	post(1, 1);
	assert_idle(1);
	assert_counts(.rx_buffer = SHARE + BACKLOG + 2, .cq_cqe = SHARE + BACKLOG + 2);
}

static void a_queue_that_fails_is_flushed_alone(void **state)
{
	assert_int_equal(post_one(0, 0, 20), 0);
	post(0, 2);
	post(1, 1);
	wire_receive(TO(0), 2);
	take(0, IBV_WC_LOC_LEN_ERR);
	assert_int_equal(wqs[0]->state, IBV_WQS_ERR);
	post(0, 1);
	for (int i = 0; i < 3; i++)
		take(0, IBV_WC_WR_FLUSH_ERR);
	wire_receive(TO(0), 1);
	assert_receives(1, TO(0));

	assert_int_equal(move(0, IBV_WQS_RDY), EINVAL);
	assert_int_equal(move(0, IBV_WQS_RESET), 0);
	assert_int_equal(post_one(0, 0, SLOT_SIZE), EINVAL);
	assert_int_equal(move(0, IBV_WQS_RDY), 0);
	post(0, 1);
	wire_receive(TO(0), 1);
	assert_receives(0, TO(0));
	assert_counts(.rx_buffer = 4, .cq_cqe = 6);
}

static void what_is_in_use_is_held(void **state)
{
	assert_int_equal(ibv_destroy_cq(wqs[0]->cq), EBUSY);
	assert_int_equal(ibv_destroy_wq(wqs[0]), EBUSY);
	assert_int_equal(ibv_destroy_rwq_ind_table(table), EBUSY);
	assert_int_equal(ibv_destroy_qp(rss.qp), EBUSY);
	post(1, 1);
	wire_receive(TO(1), 1);
	queue_counts();
	assert_int_equal(close_rss(), 0);
	assert_receives(1, TO(1));
	open_rss(wqs, 0, parity_key, 0);
}

static void what_cannot_work_is_refused(void **state)
{
	struct ibv_wq_init_attr wq = { .max_wr = 1, .pd = near.qp->pd, .cq = near.cq };
	struct ibv_rwq_ind_table_init_attr large = { .ind_tbl = wqs };
	struct ibv_qp_init_attr_ex attr = rss_attr(parity_key, IBV_RX_HASH_IPSEC_SPI);
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = {}, *bad_receive;
	struct ibv_device_attr_ex device;

	assert_int_equal(ibv_query_device_ex(rig.context, NULL, &device), 0);
	assert_true(device.max_wq_type_rq > 0);
	assert_int_equal(device.rss_caps.supported_qpts, 1 << IBV_QPT_RAW_PACKET);
	assert_int_equal(device.rss_caps.rx_hash_fields_mask, ADDRESSES | TCP_PORTS | UDP_PORTS);
	large.log_ind_tbl_size = __builtin_ctz(device.rss_caps.max_rwq_indirection_table_size) + 1;
	assert_fails_with(ibv_create_rwq_ind_table(rig.context, &large), EINVAL);

	assert_fails_with(ibv_create_wq(rig.context, &wq), EOPNOTSUPP);
	assert_fails_with(ibv_create_qp_ex(rig.context, &attr), EOPNOTSUPP);
	attr = rss_attr(parity_key, ADDRESSES);
	attr.rx_hash_conf.rx_hash_key_len--;
	assert_fails_with(ibv_create_qp_ex(rig.context, &attr), EINVAL);
	assert_int_equal(raw_qp_move(rss.qp, IBV_QPS_RTS), EOPNOTSUPP);
	assert_int_equal(ibv_post_send(rss.qp, &send, &bad_send), EINVAL);
	assert_int_equal(ibv_post_recv(rss.qp, &receive, &bad_receive), EINVAL);
}

int run_rss_tests(void)
{
	const struct CMUnitTest work_queues[] = {
		RSS_TEST(the_hash_gives_the_published_values),
		RSS_TEST(frames_beyond_all_the_buffers_are_counted_as_lost),
		RSS_TEST(a_neglected_queue_stalls_no_other_and_loses_nothing),
		RSS_TEST(a_queue_that_fails_is_flushed_alone),
		RSS_TEST(what_is_in_use_is_held),
		RSS_TEST(what_cannot_work_is_refused),
	};

	return cmocka_run_group_tests(work_queues, NULL, NULL);
}
