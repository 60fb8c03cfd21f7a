// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device, its port, and the objects that a flow needs. */
#include "rig.h"

static void the_device_has_one_active_ethernet_port(void **state)
{
	struct ibv_device_attr_ex device;
	struct ibv_port_attr port;
	union ibv_gid gid;

	assert_int_equal(ibv_query_device_ex(rig.context, NULL, &device), 0);
	assert_int_equal(device.orig_attr.phys_port_cnt, 1);
	assert_true(device.orig_attr.device_cap_flags & IBV_DEVICE_MANAGED_FLOW_STEERING);
	assert_int_not_equal(device.orig_attr.node_guid, 0);
	assert_int_equal(device.orig_attr.node_guid, ibv_get_device_guid(rig.context->device));

	assert_int_equal(ibv_query_port(rig.context, 1, &port), 0);
	assert_int_equal(port.state, IBV_PORT_ACTIVE);
	assert_int_equal(port.link_layer, IBV_LINK_LAYER_ETHERNET);
	assert_int_equal(ibv_query_gid(rig.context, 1, port.gid_tbl_len - 1, &gid), 0);
	assert_int_not_equal(ibv_query_gid(rig.context, 1, port.gid_tbl_len, &gid), 0);
	assert_int_equal(port.pkey_tbl_len, 1);
	assert_int_equal(ibv_query_port(rig.context, 2, &port), EINVAL);
}

static void a_flow_holds_its_qp(void **state)
{
	struct ibv_counters *counters = rig_count("all");

	assert_int_equal(ibv_destroy_qp(rig.qp), EBUSY);
	wire_receive(ANY_FRAME, 1);
	assert_frames(counters, 1);
}

static void a_qp_holds_its_cq_and_pd(void **state)
{
	assert_int_equal(ibv_destroy_cq(rig.qp->recv_cq), EBUSY);
	assert_int_equal(ibv_dealloc_pd(rig.qp->pd), EBUSY);
}

static void only_the_embedded_device_has_rc_qps(void **state)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC,
		.send_cq = rig.qp->send_cq,
		.recv_cq = rig.qp->recv_cq,
	};

	if (rig.device.caps & HWCNTDV_CAP_EMBEDDED) {
		struct ibv_qp *qp = ibv_create_qp(rig.qp->pd, &attr);

		assert_non_null(qp);
		assert_int_equal(ibv_destroy_qp(qp), 0);
	} else {
		assert_fails_with(ibv_create_qp(rig.qp->pd, &attr), EOPNOTSUPP);
	}
}

static void a_cq_takes_any_of_the_vectors(void **state)
{
	int vectors = rig.context->num_comp_vectors;
	struct ibv_cq *cq = ibv_create_cq(rig.context, 1, NULL, NULL, vectors - 1);

	assert_non_null(cq);
	assert_int_equal(ibv_destroy_cq(cq), 0);
	assert_fails_with(ibv_create_cq(rig.context, 1, NULL, NULL, vectors), EINVAL);
	assert_fails_with(ibv_create_cq(rig.context, 1, NULL, NULL, -1), EINVAL);
}

static void what_is_refused_is_not_advertised(void **state)
{
	struct ibv_modify_cq_attr moderation = { IBV_CQ_ATTR_MODERATE, { 2, 10 } };
	struct ibv_qp_init_attr_ex stripping = {
		.send_cq = rig.qp->send_cq,
		.recv_cq = rig.qp->recv_cq,
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS,
		.pd = rig.qp->pd,
		.create_flags = IBV_QP_CREATE_CVLAN_STRIPPING,
	};
	struct ibv_device_attr_ex device;

	assert_int_equal(ibv_query_device_ex(rig.context, NULL, &device), 0);
	assert_int_equal(ibv_modify_cq(rig.qp->recv_cq, &moderation), EOPNOTSUPP);
	assert_int_equal(device.cq_mod_caps.max_cq_count, 0);
	assert_fails_with(ibv_create_qp_ex(rig.context, &stripping), EOPNOTSUPP);
	assert_false(device.raw_packet_caps & IBV_RAW_PACKET_CAP_CVLAN_STRIPPING);
}

static void a_qp_takes_its_states_in_order(void **state)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_RTR), EINVAL);
	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_INIT), 0);
	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_RTS), EINVAL);
	assert_int_equal(ibv_query_qp(rig.qp, &attr, IBV_QP_STATE, &init), 0);
	assert_int_equal(attr.qp_state, IBV_QPS_INIT);
}

static void contexts_share_the_steering_tables(void **state)
{
	struct ibv_counters *counters = rig_count("prio=1");
	struct ibv_context *other = open_test_device();
	struct flow_attr attr = rule_attr("trap,prio=0", NULL);
	struct ibv_qp *qp = raw_qp_create(other);
	struct ibv_flow *flow;

	assert_non_null(qp);
	flow = flow_attr_create(&attr, qp);
	assert_non_null(flow);
	wire_receive(ANY_FRAME, 2);
	assert_int_equal(ibv_destroy_flow(flow), 0);
	assert_int_equal(raw_qp_destroy(qp), 0);
	assert_int_equal(ibv_close_device(other), 0);

	wire_receive(ANY_FRAME, 1);
	assert_frames(counters, 1);
}

int run_object_tests(void)
{
	const struct CMUnitTest objects[] = {
		RIG_TEST(the_device_has_one_active_ethernet_port),
		RIG_TEST(a_flow_holds_its_qp),
		RIG_TEST(a_qp_holds_its_cq_and_pd),
		RIG_TEST(only_the_embedded_device_has_rc_qps),
		RIG_TEST(a_cq_takes_any_of_the_vectors),
		RIG_TEST(what_is_refused_is_not_advertised),
		RIG_TEST(a_qp_takes_its_states_in_order),
		RIG_TEST(contexts_share_the_steering_tables),
	};

	return cmocka_run_group_tests(objects, NULL, NULL);
}
