// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Two RC, UC or UD QPs under any verbs calls, and any packets: their own, changed or forged. Memory
 * that they must not read or write has no such right in the page tables.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "fake_verbs.h"
#include "target.h"

#define DEPTH 8
#define MOST_REQUESTS 1024

enum region {
	OPEN,
	READ_ONLY,
	DEREGISTERED_LATER,
	OF_OTHER_PD,
	LOCAL, /* which no local request names */
	REGIONS,
};

/* A request's ID is its index here. */
struct ledger {
	u32 posted;
	u32 completed;
	bool has_failed;
	struct {
		u64 length;
		bool is_signalled;
		bool is_completed;
	} requests[MOST_REQUESTS];
};

static struct {
	const u8 *data;
	size_t size;
} input;
static struct fake_pair pair;
static struct ledger sends[FAKE_PORT_ENDPOINTS], receives[FAKE_PORT_ENDPOINTS], shared;
/* Of each end, the packets that it had sent when the program stopped it, or else UINT64_MAX. */
static u64 stopped_at[FAKE_PORT_ENDPOINTS];
static size_t page_size;
static u8 *pages;

static u8 take(void)
{
	u8 byte;

	consume(&byte, 1, &input.data, &input.size);
	return byte;
}

static u8 *start_of(enum region region)
{
	return pages + (2 * region + 1) * page_size;
}

static void protect(enum region region, int protection)
{
	REQUIRE(!mprotect(start_of(region), page_size, protection));
}

static void map_regions(void)
{
	page_size = sysconf(_SC_PAGESIZE);
	pages = mmap(NULL, (2 * REGIONS + 1) * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	REQUIRE(pages != MAP_FAILED);
	protect(OPEN, PROT_READ | PROT_WRITE);
	protect(READ_ONLY, PROT_READ);
	protect(DEREGISTERED_LATER, PROT_READ | PROT_WRITE);
}

static void register_regions(void)
{
	static const int access[REGIONS] = { ALL_ACCESS, IBV_ACCESS_REMOTE_READ, ALL_ACCESS,
					     ALL_ACCESS, IBV_ACCESS_LOCAL_WRITE };

	for (int region = 0; region < REGIONS; region++)
		fake_pair_register(&pair, region == OF_OTHER_PD ? &pair.other_pd : &pair.pd,
				   start_of(region), page_size, access[region]);
}

static u32 take_length(void)
{
	static const u32 units[] = { 8,	   0,	    FAKE_MTU,  2 * FAKE_MTU, 5 * FAKE_MTU,
				     4096, 1 << 30, UINT32_MAX };
	u8 byte = take();

	return units[byte & 7] + (byte & 0x80 ? (int8_t)take() : 0);
}

/* Zeros give a good one. */
static struct ibv_sge take_range(u32 regions)
{
	u8 choice = take();
	const struct hwcnt_region *region = &pair.rows[(choice & 7) % regions];
	struct ibv_sge range = { region->iova, take_length(), region->key };

	if (choice & 0x08)
		range.addr += page_size - range.length;
	if (choice & 0x10)
		range.addr += (int8_t)take();
	if (choice & 0x20)
		range.addr ^= 1ull << take() % 64;
	if (choice & 0x40)
		range.lkey ^= 1u << take() % 32;
	return range;
}

/* Returns their length. */
static u64 take_pieces(struct ibv_sge *pieces, int count)
{
	u64 length = 0;

	for (int i = 0; i < count; i++) {
		pieces[i] = take_range(LOCAL);
		if (pieces[i].lkey == pair.rows[LOCAL].key)
			pieces[i].lkey = 0;
		length += pieces[i].length;
	}
	return length;
}

static void record(struct ledger *ledger, u64 length, bool is_signalled)
{
	REQUIRE(ledger->posted < MOST_REQUESTS);
	ledger->requests[ledger->posted].length = length;
	ledger->requests[ledger->posted].is_signalled = is_signalled;
	ledger->requests[ledger->posted++].is_completed = false;
}

static void post_send(u32 index)
{
	static const u8 inline_bytes[FAKE_INLINE_SIZE];
	struct hwcnt_qp *qp = &pair.ends[index].qp;
	struct ibv_sge pieces[FAKE_PIECES], remote;
	u8 choice = take();
	struct ibv_send_wr *bad, wr = {
		.wr_id = sends[index].posted,
		.sg_list = pieces,
		.num_sge = (choice >> 3) % (FAKE_PIECES + 1),
		.opcode = choice & 7,
		.send_flags = take() & 0xf,
	};

	take_pieces(pieces, wr.num_sge);
	for (int i = 0;
	     i < wr.num_sge && wr.send_flags & IBV_SEND_INLINE && wr.opcode < IBV_WR_RDMA_READ; i++)
		pieces[i].addr = (uintptr_t)inline_bytes;
	remote = take_range(REGIONS);
	if (qp->ibv.qp_type == IBV_QPT_UD) {
		wr.wr.ud.ah = &pair.ah.ibv;
		wr.wr.ud.remote_qpn = RUN_FIRST_QP + (choice >> 5) % 3;
		wr.wr.ud.remote_qkey = FAKE_QKEY;
	} else if (wr.opcode > IBV_WR_RDMA_READ) {
		wr.wr.atomic.remote_addr = remote.addr;
		wr.wr.atomic.rkey = remote.lkey;
	} else {
		wr.wr.rdma.remote_addr = remote.addr;
		wr.wr.rdma.rkey = remote.lkey;
	}
	if (!(choice & 0x80 ? qp->ops->post_whole(qp, &wr) : qp->ops->post_send(qp, &wr, &bad)))
		record(&sends[index], 0, wr.send_flags & IBV_SEND_SIGNALED);
}

static struct ledger *receives_of(u32 index)
{
	return pair.ends[index].qp.ibv.srq ? &shared : &receives[index];
}

static void post_receive(u32 index)
{
	struct ibv_sge pieces[FAKE_PIECES];
	struct ibv_recv_wr wr = {
		.wr_id = receives_of(index)->posted,
		.sg_list = pieces,
		.num_sge = take() % (FAKE_PIECES + 1),
	};
	u64 length = take_pieces(pieces, wr.num_sge);

	if (!fake_post_receive(&pair.ends[index].qp, &wr))
		record(receives_of(index), length, true);
}

/* Each request completes at most once, and in its turn. None succeeds after an RC QP's failure. */
static void check_completion(struct ledger *ledger, const struct hwcnt_completion *completion)
{
	REQUIRE(completion->wr_id < ledger->posted);
	REQUIRE(!ledger->requests[completion->wr_id].is_completed);
	ledger->requests[completion->wr_id].is_completed = true;
	REQUIRE(completion->status || ledger->requests[completion->wr_id].is_signalled);
	if (!completion->status && completion->opcode == IBV_WC_RECV)
		REQUIRE(completion->length <= ledger->requests[completion->wr_id].length);
	if (ledger == &shared)
		return;
	for (; ledger->completed < completion->wr_id; ledger->completed++)
		REQUIRE(!ledger->requests[ledger->completed].is_signalled);
	REQUIRE(completion->wr_id == ledger->completed++);
	REQUIRE(!ledger->has_failed || completion->status == IBV_WC_WR_FLUSH_ERR);
	ledger->has_failed = completion->status && completion->qp->ibv.qp_type == IBV_QPT_RC;
	REQUIRE(!ledger->has_failed || completion->qp->state == IBV_QPS_ERR);
}

static void poll_end(u32 index)
{
	struct hwcnt_completion completion;

	while (fake_poll(&pair.ends[index].send_cq, &completion))
		check_completion(&sends[index], &completion);
	while (fake_poll(&pair.ends[index].receive_cq, &completion))
		check_completion(receives_of(index), &completion);
}

static void forget(struct ledger *ledger)
{
	ledger->completed = ledger->posted;
	ledger->has_failed = false;
}

static void move(u32 index, enum ibv_qp_state state)
{
	if (fake_pair_move(&pair, index, state))
		return;
	stopped_at[index] =
		state < IBV_QPS_RTR || state == IBV_QPS_ERR ? fake_port.sent[index] : UINT64_MAX;
	if (state == IBV_QPS_RESET) {
		forget(&sends[index]);
		forget(&receives[index]);
	}
}

static void reconnect(u32 index)
{
	for (int state = IBV_QPS_RESET; state <= IBV_QPS_RTS; state++)
		move(index, state);
}

/* Changes the fields that the input selects. */
static void receive_changed(struct fake_packet packet)
{
	struct hwcnt_headers *headers = &packet.headers;
	u8 fields = take();

	if (fields & 0x01)
		headers->opcode = take();
	if (fields & 0x02)
		headers->psn += (int8_t)take();
	if (fields & 0x04)
		headers->psn += take() << 16;
	if (fields & 0x08)
		headers->syndrome = take();
	if (fields & 0x10) {
		struct ibv_sge range = take_range(REGIONS);

		headers->address = range.addr;
		headers->dma_length = range.length;
		headers->rkey = range.lkey;
	}
	if (fields & 0x20) {
		packet.payload = NULL;
		packet.payload_size = take_length() % (HWCNT_MAX_PATH_MTU + 1);
	}
	headers->ack_request ^= fields >> 6 & 1;
	headers->qkey ^= fields >> 7;
	headers->psn &= 0xffffff;
	fake_port_receive(&packet);
}

static void forge(u32 index)
{
	struct hwcnt_qp *qp = &pair.ends[index].qp;
	struct fake_packet packet = {
		.headers = { .opcode = take(), .dest_qp = qp->ibv.qp_num, .qkey = FAKE_QKEY }
	};
	struct ibv_qp_attr attr;

	REQUIRE(!qp->ops->query(qp, &attr));
	packet.headers.psn =
		hwcnt_opcodes[packet.headers.opcode].is_response ? attr.sq_psn - 1 : attr.rq_psn;
	receive_changed(packet);
}

static void carry(u32 count)
{
	for (; count && fake_port.count; count--) {
		fake_port_deliver(0);
		fake_port_remove(0);
	}
}

static void disturb(u8 how)
{
	u32 index;

	if (!fake_port.count)
		return;
	index = take() % fake_port.count;
	if (how & 1)
		fake_port_deliver(index);
	if (how & 2)
		receive_changed(fake_port.packets[index]);
	if (!(how & 4))
		fake_port_remove(index);
}

static void deregister(void)
{
	if (!pair.rows[DEREGISTERED_LATER].pd)
		return;
	pair.rows[DEREGISTERED_LATER].pd = NULL;
	protect(DEREGISTERED_LATER, PROT_NONE);
}

static void step(void)
{
	u8 byte = take(), argument = byte >> 5;
	u32 index = byte >> 4 & 1;

	switch (byte & 0xf) {
	case 0:
	case 1:
		post_send(index);
		break;
	case 2:
		post_receive(index);
		break;
	case 3:
		poll_end(index);
		break;
	case 4:
		move(index, argument);
		break;
	case 5:
		reconnect(index);
		break;
	case 6:
		deregister();
		break;
	case 7:
		fake_port.endpoints[index]->ops->fail(fake_port.endpoints[index]);
		break;
	case 8:
		fake_port_set_room(index ? 200 : argument);
		break;
	case 9:
		fake_port_fire_timer();
		break;
	case 10:
	case 11:
		forge(index);
		break;
	case 12:
	case 13:
		disturb(argument);
		break;
	default:
		carry(1 << argument);
	}
	for (index = 0; index < FAKE_PORT_ENDPOINTS; index++) {
		REQUIRE(fake_port.sent[index] <= stopped_at[index]);
		/* Or else its requester would wait with no timeout. */
		REQUIRE(!fake_port.owes[index] || fake_port.waits[index] || fake_port.timers);
	}
}

static void start(void)
{
	static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD };
	u8 shape = take(), limits = take();

	fake_pair_create(&pair, types[shape & 3], DEPTH, shape & 4 ? 2 : 64, shape & 8);
	register_regions();
	pair.attr.sq_psn = pair.attr.rq_psn = shape & 0x10 ? 0xfffffd : 0;
	pair.attr.qp_access_flags ^= shape >> 4 & 0xe;
	pair.attr.retry_cnt = ~limits & 7;
	pair.attr.rnr_retry = ~limits >> 3 & 7;
	pair.attr.max_rd_atomic = limits & 0x40 ? 1 : HWCNT_MAX_READS;
	pair.attr.max_dest_rd_atomic = limits & 0x80 ? 1 : HWCNT_MAX_READS;
	fake_pair_connect(&pair);
	fake_port_set_room(200);
	shared.posted = 0;
	for (u32 i = 0; i < FAKE_PORT_ENDPOINTS; i++) {
		sends[i].posted = receives[i].posted = 0;
		forget(&sends[i]);
		forget(&receives[i]);
		stopped_at[i] = UINT64_MAX;
	}
}

static void check_all_completed(const struct ledger *ledger, const struct hwcnt_cq *cq)
{
	for (u32 i = ledger->completed; i < ledger->posted && !cq->overrun; i++)
		REQUIRE(!ledger->requests[i].is_signalled);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!pages)
		map_regions();
	input.data = data;
	input.size = size;
	start();
	for (u32 steps = 0; input.size && steps < MOST_REQUESTS; steps++)
		step();
	for (u32 i = 0; i < FAKE_PORT_ENDPOINTS; i++) {
		move(i, IBV_QPS_ERR);
		poll_end(i);
		check_all_completed(&sends[i], &pair.ends[i].send_cq);
		check_all_completed(&receives[i], &pair.ends[i].receive_cq);
	}
	if (!pair.rows[DEREGISTERED_LATER].pd)
		protect(DEREGISTERED_LATER, PROT_READ | PROT_WRITE);
	fake_pair_destroy(&pair);
	return 0;
}
