// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What only UD has: the GRH, address handles and Q_Keys. */
#include <netinet/ip.h>

#include "pair.h"

static struct ibv_wc send_datagram(void)
{
	uint64_t receive = post_receive(&responder, GRH_SIZE, 100);

	expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 100)));
	return expect_received(receive, 0, GRH_SIZE, 100);
}

static void the_grh_ends_with_the_ipv4_header(void **state)
{
	struct ibv_ah_attr address;
	struct iphdr header;
	struct ibv_wc wc;

	open_pair();
	address = port_address();
	wc = send_datagram();
	assert_true(wc.wc_flags & IBV_WC_GRH);
	assert_int_equal(wc.src_qp, requester.qp->qp_num);
	memcpy(&header, responder.memory + GRH_SIZE - sizeof(header), sizeof(header));
	assert_int_equal(header.version, 4);
	assert_int_equal(header.protocol, IPPROTO_UDP);
	assert_memory_equal(&header.saddr, address.grh.dgid.raw + 12, 4);
	assert_memory_equal(&header.daddr, address.grh.dgid.raw + 12, 4);
}

static void answer_from_the_grh(void)
{
	struct ibv_send_wr answer = { .opcode = IBV_WR_SEND }, *bad;
	struct ibv_wc wc = send_datagram();
	uint64_t receive = post_receive(&requester, 1000, 0);

	assert_int_equal(ibv_destroy_ah(responder.ah), 0);
	responder.ah = ibv_create_ah_from_wc(responder.pd, &wc, (void *)responder.memory, 1);
	assert_non_null(responder.ah);
	answer.wr.ud.ah = responder.ah;
	answer.wr.ud.remote_qpn = wc.src_qp;
	answer.wr.ud.remote_qkey = QKEY;
	assert_int_equal(ibv_post_send(responder.qp, &answer, &bad), 0);
	wc = expect_completion(requester.receive_cq, receive, IBV_WC_SUCCESS);
	assert_int_equal(wc.src_qp, responder.qp->qp_num);
	allow_change(&requester, 1000 - GRH_SIZE, GRH_SIZE);
}

static void a_completion_gives_the_way_back(void **state)
{
	open_pair();
	answer_from_the_grh();
}

static void a_completion_gives_the_way_back_to_gid_0(void **state)
{
	soft_roce_departs("can use GID 0 only if its interface has that address");
	settings.gid_index = 0;
	open_pair();
	answer_from_the_grh();
}

static void a_wrong_qkey_is_dropped(void **state)
{
	struct work *wrong;
	uint64_t receive;

	open_pair();
	receive = post_receive(&responder, 100, 50);
	wrong = make_work(IBV_WR_SEND, 500, 0, 50);
	wrong->wr.wr.ud.remote_qkey = QKEY + 1;
	expect_sent(post(wrong));
	expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 20)));
	expect_received(receive, 0, 100, 20);
}

static void a_controlled_qkey_stands_for_the_qps_own(void **state)
{
	struct work *work;
	uint64_t receive;

	soft_roce_departs("sends the Q_Key as it is");
	open_pair();
	receive = post_receive(&responder, 100, 50);
	work = make_work(IBV_WR_SEND, 0, 0, 50);
	work->wr.wr.ud.remote_qkey = 0x80000000;
	expect_sent(post(work));
	expect_received(receive, 0, 100, 50);
}

static void a_datagram_for_no_qp_is_sent_all_the_same(void **state)
{
	struct work *work;

	open_pair();
	work = make_work(IBV_WR_SEND, 0, 0, 50);
	work->wr.wr.ud.remote_qpn = 0xfffff0;
	expect_sent(post(work));
	exchange(0, 100, 10);
}

static void a_datagram_above_the_mtu_fails(void **state)
{
	struct ibv_port_attr port;

	soft_roce_departs("drops it and reports success");
	open_pair();
	assert_int_equal(ibv_query_port(requester.context, 1, &port), 0);
	exchange(0, 100, 128 << port.active_mtu);
	expect_completion(requester.send_cq,
			  post(make_work(IBV_WR_SEND, 0, 0, (128 << port.active_mtu) + 1)),
			  IBV_WC_LOC_LEN_ERR);
	await_state(&requester, IBV_QPS_SQE);
}

static void a_buffer_with_no_room_for_the_grh_fails_alone(void **state)
{
	uint64_t receive;

	soft_roce_departs("drops the datagram, where cards fail the request");
	open_pair();
	receive = post_receive(&responder, 100, 49);
	expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 50)));
	expect_completion(responder.receive_cq, receive, IBV_WC_LOC_LEN_ERR);
	exchange(0, 1000, 50);
}

static void an_address_handle_needs_a_grh_and_holds_its_pd(void **state)
{
	struct ibv_ah_attr address;
	struct ibv_ah *ah;

	create_pair();
	address = port_address();
	ah = ibv_create_ah(requester.other_pd, &address);
	assert_non_null(ah);
	assert_int_equal(ibv_dealloc_pd(requester.other_pd), EBUSY);
	assert_int_equal(ibv_destroy_ah(ah), 0);
	address.grh.sgid_index = 200;
	assert_null(ibv_create_ah(requester.pd, &address));
	address = port_address();
	address.is_global = 0;
	assert_null(ibv_create_ah(requester.pd, &address));
}

int run_datagram_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON(UD, the_grh_ends_with_the_ipv4_header),
		ON(UD, a_completion_gives_the_way_back),
		ON(UD, a_completion_gives_the_way_back_to_gid_0),
		ON(UD, a_wrong_qkey_is_dropped),
		ON(UD, a_controlled_qkey_stands_for_the_qps_own),
		ON(UD, a_datagram_for_no_qp_is_sent_all_the_same),
		ON(UD, a_datagram_above_the_mtu_fails),
		ON(UD, a_buffer_with_no_room_for_the_grh_fails_alone),
		ON(UD, an_address_handle_needs_a_grh_and_holds_its_pd),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
