// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Requests about QPs and counter sets, which are answered as core/nldev.c does for an mlx5. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "sources/netlink.h"
#include "sources/resources.h"

#define DRIVER_DETAILS 97

int __wrap_netlink_open(struct nl_sock **socket);
int __wrap_netlink_call(struct nl_sock *socket, struct nl_msg *request, netlink_handler *handle,
			void *argument);

int __wrap_netlink_open(struct nl_sock **socket)
{
	*socket = NULL;
	return 0;
}

/* @module is NULL for a user's. */
static void put_qp(struct nl_msg *reply, uint32_t number, uint8_t type, const char *module)
{
	struct nlattr *entry = nla_nest_start(reply, ATTR(RES_QP_ENTRY));

	nla_put_u32(reply, ATTR(RES_LQPN), number);
	nla_put_u8(reply, ATTR(RES_TYPE), type);
	nla_put_u32(reply, ATTR(RES_SQ_PSN), 5);
	if (module)
		nla_put_string(reply, ATTR(RES_KERN_NAME), module);
	else
		nla_put_u32(reply, ATTR(RES_PID), 1);
	nla_nest_end(reply, entry);
}

static void list_qps(struct nlmsghdr *request, netlink_handler *handle, void *argument)
{
	const struct nlattr *details = nlmsg_find_attr(request, 0, DRIVER_DETAILS);
	struct nl_msg *reply = nlmsg_alloc();
	struct nlattr *table = nla_nest_start(reply, ATTR(RES_QP));

	put_qp(reply, 17, QP_RC, NULL);
	if (details && nla_len(details) == 1 && nla_get_u8(details)) {
		put_qp(reply, 18, QP_DRIVER, "mlx5_ib");
		put_qp(reply, 19, QP_DRIVER, NULL);
	}
	nla_nest_end(reply, table);
	handle(nlmsg_attrdata(nlmsg_hdr(reply), 0), nlmsg_attrlen(nlmsg_hdr(reply), 0), argument);
	nlmsg_free(reply);
}

int __wrap_netlink_call(struct nl_sock *socket, struct nl_msg *request, netlink_handler *handle,
			void *argument)
{
	int command = RDMA_NL_GET_OP(nlmsg_hdr(request)->nlmsg_type);

	if (command == RDMA_NLDEV_CMD_RES_QP_GET)
		list_qps(nlmsg_hdr(request), handle, argument);
	nlmsg_free(request);
	return command == RDMA_NLDEV_CMD_STAT_SET ? -EBUSY : 0;
}

static void a_users_qps_of_the_drivers_own_type_are_listed(void **state)
{
	struct scan scan = { .reader = hwcnt_reader_new() };
	struct resources resources;

	assert_null(resources_read(&scan, 1, 0, &resources));
	assert_int_equal(resources.qp_count, 2);
	assert_int_equal(resources.qps[0].send_psn, 5);
	assert_int_equal(resources.qps[1].number, 19);
	assert_int_equal(resources.qps[1].send_psn, NO_PSN);
	resources_free(&resources);
	hwcnt_reader_free(scan.reader);
}

static void sets_that_are_left_over_give_ebusy(void **state)
{
	const struct hwcnt_device device = { .driver = DRIVER_mlx5, .index = 1 };
	const struct hwcnt_port port = { .device = &device, .number = 1 };

	assert_int_equal(hwcnt_port_switch_process_sets(&port, true), -EBUSY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_users_qps_of_the_drivers_own_type_are_listed),
		cmocka_unit_test(sets_that_are_left_over_give_ebusy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
