// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Checks the calls that libibverbs answers without a provider. For each RoCE v2 GID it answers a
 * datagram from the GID before it of the same family, and prints the GID, its interface and its
 * MAC.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "verbs_util.h"

#define CHECK(condition) check(condition, #condition)
#define QKEY 7
#define GIDS 32

static struct ibv_qp *qp;
static struct ibv_mr *mr;

static void check(int holds, const char *condition)
{
	if (!holds)
		err(1, "not true: %s", condition);
}

static void create_qp(struct ibv_context *context)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_UD, .cap = { 8, 8, 1, 1 } };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = QKEY };
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ibv_pd *pd = ibv_alloc_pd(context);

	init.send_cq = init.recv_cq = ibv_create_cq(context, 8, NULL, NULL, 0);
	CHECK(pd && init.send_cq);
	mr = ibv_reg_mr(pd, page, 4096, IBV_ACCESS_LOCAL_WRITE);
	qp = ibv_create_qp(pd, &init);
	CHECK(mr && qp);
	CHECK(!ibv_modify_qp(qp, &attr,
			     IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
	attr.qp_state = IBV_QPS_RTR;
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
	attr.qp_state = IBV_QPS_RTS;
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN));
}

/* Sends the QP an empty datagram, whose GRH is then at the start of the region. */
static struct ibv_wc send_to_self(struct ibv_ah *ah)
{
	struct ibv_sge sge = { (uintptr_t)mr->addr, mr->length, mr->lkey };
	struct ibv_recv_wr receive = { .sg_list = &sge, .num_sge = 1 }, *bad_receive;
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND,
				    .send_flags = IBV_SEND_SIGNALED,
				    .wr.ud = { ah, qp->qp_num, QKEY } };
	struct ibv_wc wc, received = {};
	struct ibv_send_wr *bad_send;

	CHECK(ah != NULL);
	CHECK(!ibv_post_recv(qp, &receive, &bad_receive) && !ibv_post_send(qp, &send, &bad_send));
	for (int i = 0; i < 2; i++) {
		while (!ibv_poll_cq(qp->recv_cq, 1, &wc))
			continue;
		CHECK(wc.status == IBV_WC_SUCCESS);
		if (wc.opcode == IBV_WC_RECV)
			received = wc;
	}
	CHECK(!ibv_destroy_ah(ah));
	return received;
}

static int is_ipv4(const struct ibv_gid_entry *entry)
{
	return IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)&entry->gid);
}

static void answer(const struct ibv_gid_entry *from, const struct ibv_gid_entry *to)
{
	struct ibv_ah_attr there = { .is_global = 1, .port_num = 1 }, back;
	char text[INET6_ADDRSTRLEN];
	struct ibv_wc wc;
	uint8_t mac[6];
	uint16_t vlan;

	there.grh = (struct ibv_global_route){ .dgid = to->gid,
					       .flow_label = 0x12345,
					       .sgid_index = from->gid_index,
					       .hop_limit = 9,
					       .traffic_class = 0x68 };
	wc = send_to_self(ibv_create_ah(qp->pd, &there));
	CHECK(wc.sl == (is_ipv4(to) ? 2 : 1));
	CHECK(!ibv_init_ah_from_wc(qp->context, 1, &wc, mr->addr, &back));
	CHECK(back.is_global && back.port_num == 1 && back.grh.sgid_index == to->gid_index);
	CHECK(!memcmp(&back.grh.dgid, &from->gid, sizeof(from->gid)));
	/* The device may set the two bits of ECN. */
	CHECK(back.grh.hop_limit == 9 && (back.grh.traffic_class & ~3) == 0x68);
	CHECK(back.grh.flow_label == (is_ipv4(to) ? 0 : 0x12345));

	wc = send_to_self(ibv_create_ah_from_wc(qp->pd, &wc, mr->addr, 1));
	CHECK(!ibv_init_ah_from_wc(qp->context, 1, &wc, mr->addr, &back));
	CHECK(back.grh.sgid_index == from->gid_index);
	/* Both headers end with the destination address. */
	((uint8_t *)mr->addr)[sizeof(struct ibv_grh) - 1] ^= 0x80;
	CHECK(!ibv_create_ah_from_wc(qp->pd, &wc, mr->addr, 1));

	CHECK(!ibv_resolve_eth_l2_from_gid(qp->context, &there, mac, &vlan) && vlan > 0xfff);
	printf("%s %u %02x:%02x:%02x:%02x:%02x:%02x\n",
	       inet_ntop(AF_INET6, &to->gid, text, sizeof(text)), to->ndev_ifindex, mac[0], mac[1],
	       mac[2], mac[3], mac[4], mac[5]);
}

static void check_fork(void)
{
	struct utsname system;
	pid_t child;
	int status;

	/*
	 * Older kernels make a program choose between its cards' safety and its children's memory.
	 */
	if (uname(&system) || strverscmp(system.release, "5.13") < 0)
		return;
	CHECK(ibv_is_fork_initialized() == IBV_FORK_UNNEEDED);
	child = fork();
	if (!child)
		_exit(*(volatile char *)mr->addr);
	CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
}

int main(void)
{
	struct ibv_gid_entry table[GIDS];
	struct ibv_context *context;
	struct ibv_port_attr port;
	struct ibv_ece ece = { .vendor_id = 1 };
	ssize_t count;

	CHECK(!ibv_fork_init());
	context = device_open(NULL);
	CHECK(context != NULL);
	create_qp(context);
	check_fork();

	CHECK(ibv_get_device_index(context->device) == -1);
	CHECK(!ibv_import_device(context->cmd_fd) && errno == EINVAL);
	/* A card's file is a character device too, and takes the library through its list. */
	CHECK(!ibv_import_device(open("/dev/null", O_RDWR)) && errno == ENODEV);
	CHECK(ibv_query_ece(qp, &ece) == EOPNOTSUPP && ibv_set_ece(qp, &ece) == EOPNOTSUPP);
	CHECK(!ibv_query_qp_data_in_order(qp, IBV_WR_SEND, 0));

	count = ibv_query_gid_table(context, table, GIDS, 0);
	CHECK(!ibv_query_port(context, 1, &port) && port.gid_tbl_len == count);
	for (ssize_t i = 1; i < count; i++) {
		int has_neighbour = i > 1 && is_ipv4(&table[i - 1]) == is_ipv4(&table[i]);

		CHECK(table[i].gid_type == IBV_GID_TYPE_ROCE_V2);
		answer(&table[has_neighbour ? i - 1 : i], &table[i]);
	}
	return 0;
}
