// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Thread and parent domains. */
#include "queue_rig.h"

static void assert_receives_into(struct endpoint *endpoint, struct ibv_mr *mr)
{
	struct ibv_flow *flow = steer(endpoint, "trap");

	endpoint->mr = mr;
	endpoint->slots = mr->addr;
	assert_int_equal(endpoint_post(endpoint, 0, 1), 0);
	wire_receive(ANY_FRAME, 1);
	assert_completes(endpoint, 0, IBV_WC_SUCCESS);
	assert_int_equal(ibv_destroy_flow(flow), 0);
}

static void a_parent_domain_stands_for_its_protection_domain(void **state)
{
	struct ibv_pd *parent = ibv_alloc_parent_domain(
		rig.context, &(struct ibv_parent_domain_init_attr){ .pd = near.qp->pd });
	struct ibv_qp_init_attr attr = { .send_cq = near.cq,
					 .recv_cq = near.cq,
					 .cap = { 1, 1, 1, 1 },
					 .qp_type = IBV_QPT_RAW_PACKET };
	struct endpoint child = near, plain = near;
	struct ibv_mr *mr;

	assert_non_null(parent);
	mr = ibv_reg_mr(parent, near.slots, SLOT_SIZE, IBV_ACCESS_LOCAL_WRITE);
	child.qp = ibv_create_qp(parent, &attr);
	assert_non_null(mr);
	assert_non_null(child.qp);
	endpoint_start(&child);
	assert_receives_into(&child, near.mr);
	assert_receives_into(&plain, mr);

	assert_int_equal(ibv_dereg_mr(mr), 0);
	assert_int_equal(ibv_dealloc_pd(parent), EBUSY);
	assert_int_equal(ibv_destroy_qp(child.qp) || ibv_dealloc_pd(parent), 0);
}

static void domains_are_held_by_what_is_in_them(void **state)
{
	struct ibv_parent_domain_init_attr attr = {
		.pd = ibv_alloc_pd(rig.context),
		.td = ibv_alloc_td(rig.context, &(struct ibv_td_init_attr){}),
	};
	struct ibv_cq_init_attr_ex cq_attr = { .cqe = 1,
					       .comp_mask = IBV_CQ_INIT_ATTR_MASK_PD,
					       .parent_domain = attr.pd };
	struct ibv_cq_ex *cq;

	assert_non_null(attr.td);
	assert_fails_with(ibv_create_cq_ex(rig.context, &cq_attr), EINVAL);
	cq_attr.parent_domain = ibv_alloc_parent_domain(rig.context, &attr);
	cq = ibv_create_cq_ex(rig.context, &cq_attr);
	assert_non_null(cq);

	assert_int_equal(ibv_dealloc_pd(cq_attr.parent_domain), EBUSY);
	assert_int_equal(ibv_destroy_cq(ibv_cq_ex_to_cq(cq)), 0);
	assert_int_equal(ibv_dealloc_pd(attr.pd), EBUSY);
	assert_int_equal(ibv_dealloc_td(attr.td), EBUSY);
	assert_int_equal(ibv_dealloc_pd(cq_attr.parent_domain), 0);
	assert_int_equal(ibv_dealloc_pd(attr.pd) || ibv_dealloc_td(attr.td), 0);
}

static void a_parent_domain_needs_a_pd_and_takes_no_allocators(void **state)
{
	struct ibv_parent_domain_init_attr attr = {};

	assert_fails_with(ibv_alloc_parent_domain(rig.context, &attr), EINVAL);
	attr.pd = rig.qp->pd;
	attr.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS;
	assert_fails_with(ibv_alloc_parent_domain(rig.context, &attr), EOPNOTSUPP);
}

int run_domain_tests(void)
{
	const struct CMUnitTest domains[] = {
		QUEUE_TEST(a_parent_domain_stands_for_its_protection_domain),
		RIG_TEST(domains_are_held_by_what_is_in_them),
		RIG_TEST(a_parent_domain_needs_a_pd_and_takes_no_allocators),
	};

	return cmocka_run_group_tests(domains, NULL, NULL);
}
