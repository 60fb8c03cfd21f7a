// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: lossy_network [SEEDS]
 *
 * Two RC QPs send to each other over a network that loses, duplicates and reorders. Each request
 * takes effect exactly once and intact, or else the QP fails with its retries exceeded.
 */
#include <signal.h>

#include "fake_verbs.h"
#include "target.h"

#define REQUESTS 48
#define DEPTH 16
#define SLOT_SIZE (5 * FAKE_MTU)
/* Long enough to need ACKs within it. The last request can have it. */
#define LONG_SIZE (600 * FAKE_MTU)
#define MEMORY_SIZE (REQUESTS * SLOT_SIZE + LONG_SIZE)
#define MOST_STEPS 10000000
/* Percent. No run may fail with so little. */
#define LIGHT_LOSS 2

/* One direction. Request N moves data from slot N of the source to that of the target. */
struct stream {
	struct {
		u8 source[MEMORY_SIZE];
		u8 target[MEMORY_SIZE];
		u64 originals[REQUESTS];
		u64 counter; /* each atomic adds 1 */
	} memory;
	u32 key;
	struct {
		enum ibv_wr_opcode opcode;
		u32 length;
		u32 atomics_before;
		bool is_signalled;
	} requests[REQUESTS];
	u32 atomics;
	u32 posted;
	u32 completed;
	u32 next_to_offer; /* a receive request for, as the next is to receive */
	u32 next_to_receive;
	bool has_failed;
};

static struct fake_pair pair;
static struct stream streams[FAKE_PORT_ENDPOINTS];
static struct {
	u32 loss, duplication, reordering; /* in percent */
} network;
static u64 random_state;

static u32 below(u32 limit)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (random_state >> 33) % limit;
}

static bool is_atomic(enum ibv_wr_opcode opcode)
{
	return opcode > IBV_WR_RDMA_READ;
}

static bool is_send(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
}

/* The first request from @from on that takes a receive request, or REQUESTS. */
static u32 find_message(const struct stream *stream, u32 from)
{
	while (from < REQUESTS && !is_send(stream->requests[from].opcode) &&
	       stream->requests[from].opcode != IBV_WR_RDMA_WRITE_WITH_IMM)
		from++;
	return from;
}

static void plan(struct stream *stream)
{
	stream->atomics = stream->posted = stream->completed = 0;
	stream->has_failed = false;
	stream->memory.counter = 0;
	memset(stream->memory.target, 0, MEMORY_SIZE);
	for (u32 i = 0; i < REQUESTS; i++) {
		enum ibv_wr_opcode opcode = below(IBV_WR_ATOMIC_FETCH_AND_ADD + 1);

		stream->requests[i].opcode = opcode;
		stream->requests[i].length = below(3) ? below(SLOT_SIZE) : below(5) * FAKE_MTU;
		stream->requests[i].atomics_before = stream->atomics;
		stream->requests[i].is_signalled = i % 4 == 3 || below(2);
		stream->atomics += is_atomic(opcode);
	}
	if (!below(16))
		stream->requests[REQUESTS - 1].length = LONG_SIZE;
	stream->next_to_offer = stream->next_to_receive = find_message(stream, 0);
	stream->key = fake_pair_register(&pair, &pair.pd, &stream->memory, sizeof(stream->memory),
					 ALL_ACCESS);
}

static void post_request(u32 index)
{
	struct stream *stream = &streams[index];
	struct hwcnt_qp *qp = &pair.ends[index].qp;
	u32 id = stream->posted;
	uintptr_t source = (uintptr_t)stream->memory.source + id * SLOT_SIZE;
	uintptr_t target = (uintptr_t)stream->memory.target + id * SLOT_SIZE;
	struct ibv_sge piece = { source, stream->requests[id].length, stream->key };
	struct ibv_send_wr *bad, wr = {
		.wr_id = id,
		.sg_list = &piece,
		.num_sge = 1,
		.opcode = stream->requests[id].opcode,
		.send_flags = (stream->requests[id].is_signalled ? IBV_SEND_SIGNALED : 0) |
			      (below(8) ? 0 : IBV_SEND_FENCE),
		.imm_data = id,
		.wr.rdma = { target, stream->key },
	};

	if (wr.opcode == IBV_WR_RDMA_READ) {
		piece.addr = target;
		wr.wr.rdma.remote_addr = source;
	} else if (is_atomic(wr.opcode)) {
		u32 before = stream->requests[id].atomics_before;

		piece = (struct ibv_sge){ (uintptr_t)&stream->memory.originals[id], 8,
					  stream->key };
		wr.wr.atomic.remote_addr = (uintptr_t)&stream->memory.counter;
		wr.wr.atomic.compare_add = wr.opcode == IBV_WR_ATOMIC_CMP_AND_SWP ? before : 1;
		wr.wr.atomic.swap = before + 1;
		wr.wr.atomic.rkey = stream->key;
	}
	stream->posted += !qp->ops->post_send(qp, &wr, &bad);
}

static void offer_buffer(u32 index)
{
	struct stream *stream = &streams[index];
	u32 id = stream->next_to_offer;
	struct ibv_sge piece = { (uintptr_t)stream->memory.target + id * SLOT_SIZE,
				 stream->requests[id].length, stream->key };
	struct ibv_recv_wr wr = { .wr_id = id, .sg_list = &piece, .num_sge = 1 };

	if (!fake_post_receive(&pair.ends[!index].qp, &wr))
		stream->next_to_offer = find_message(stream, id + 1);
}

static void check_effect(struct stream *stream, u32 id)
{
	u32 offset = id * SLOT_SIZE, length = stream->requests[id].length;

	if (is_atomic(stream->requests[id].opcode)) {
		REQUIRE(stream->memory.originals[id] == stream->requests[id].atomics_before);
		return;
	}
	REQUIRE(!memcmp(stream->memory.target + offset, stream->memory.source + offset, length));
	REQUIRE(!stream->memory.target[offset + length]);
	/* So that it shows if the request takes effect again. */
	memset(stream->memory.target + offset, 0, length);
}

static void take_receives(u32 index)
{
	struct stream *stream = &streams[index];
	struct hwcnt_completion completion;

	while (fake_poll(&pair.ends[!index].receive_cq, &completion)) {
		u32 id = stream->next_to_receive;

		REQUIRE(completion.wr_id == id);
		stream->next_to_receive = find_message(stream, id + 1);
		if (completion.status) {
			REQUIRE(completion.status == IBV_WC_WR_FLUSH_ERR);
			continue;
		}
		REQUIRE(completion.length == stream->requests[id].length);
		REQUIRE(stream->requests[id].opcode == IBV_WR_SEND || completion.immediate == id);
		check_effect(stream, id);
	}
}

static void take_completions(u32 index)
{
	struct stream *stream = &streams[index];
	struct hwcnt_completion completion;

	take_receives(index);
	while (fake_poll(&pair.ends[index].send_cq, &completion)) {
		REQUIRE(completion.wr_id >= stream->completed);
		if (completion.status)
			REQUIRE(completion.status ==
				(stream->has_failed ? IBV_WC_WR_FLUSH_ERR : IBV_WC_RETRY_EXC_ERR));
		else
			REQUIRE(!stream->has_failed);
		stream->has_failed = completion.status;
		for (u32 id = stream->completed; id < completion.wr_id + !completion.status; id++) {
			if (find_message(stream, id) == id)
				REQUIRE(stream->next_to_receive > id);
			else
				check_effect(stream, id);
		}
		stream->completed = completion.wr_id + 1;
	}
}

static void carry_packet(void)
{
	u32 index = below(100) < network.reordering ? below(MIN(fake_port.count, 8)) : 0;

	if (below(100) >= network.loss)
		fake_port_deliver(index);
	if (below(100) >= network.duplication)
		fake_port_remove(index);
}

/* Time passes only when nothing else can happen, but for a rare timeout that comes too early. */
static void step(void)
{
	u32 index = below(FAKE_PORT_ENDPOINTS);

	if (streams[index].posted < REQUESTS && !below(3))
		post_request(index);
	if (streams[index].next_to_offer < REQUESTS && !below(20))
		offer_buffer(index);
	take_completions(index);
	if (fake_port.count < 100 && !below(4))
		fake_port_set_room(below(40));
	if (fake_port.count)
		carry_packet();
	else if (!fake_port.waits[0] && !fake_port.waits[1])
		fake_port_fire_timer();
	if (network.loss > LIGHT_LOSS && !below(500))
		fake_port_fire_timer();
}

/* Returns whether both QPs have got through. */
static bool run(u32 seed)
{
	static const u32 shares[] = { 0, LIGHT_LOSS, 10, 35 };
	bool has_failed = false;

	random_state = seed;
	network.loss = shares[seed & 3];
	network.duplication = shares[seed >> 2 & 3];
	network.reordering = shares[seed >> 4 & 3];
	fake_pair_create(&pair, IBV_QPT_RC, DEPTH, 4 * DEPTH, false);
	pair.attr.sq_psn = pair.attr.rq_psn = 0xffffff - below(200);
	pair.attr.max_rd_atomic = pair.attr.max_dest_rd_atomic = 1 << below(5);
	pair.attr.retry_cnt = pair.attr.rnr_retry = 7;
	fake_pair_connect(&pair);
	plan(&streams[0]);
	plan(&streams[1]);

	for (u32 steps = 0;
	     streams[0].completed + streams[1].completed < 2 * REQUESTS || fake_port.count;
	     steps++) {
		REQUIRE(steps < MOST_STEPS);
		step();
	}
	for (const struct stream *stream = streams; stream < streams + FAKE_PORT_ENDPOINTS;
	     stream++) {
		static const u8 zeros[MEMORY_SIZE];

		has_failed |= stream->has_failed;
		REQUIRE(stream->memory.counter <= stream->atomics);
		if (stream->has_failed)
			continue;
		REQUIRE(stream->memory.counter == stream->atomics);
		REQUIRE(!memcmp(stream->memory.target, zeros, MEMORY_SIZE));
	}
	fake_pair_destroy(&pair);
	REQUIRE(!has_failed || network.loss > LIGHT_LOSS);
	return !has_failed;
}

static u32 seed;

static void name_seed(int signal)
{
	fprintf(stderr, "with seed %u\n", seed);
}

int main(int argc, char **argv)
{
	u32 seeds = argc > 1 ? strtoul(argv[1], NULL, 10) : 256, through = 0;

	sigaction(SIGABRT, &(struct sigaction){ .sa_handler = name_seed }, NULL);
	for (u32 i = 0; i < FAKE_PORT_ENDPOINTS * MEMORY_SIZE; i++)
		streams[i % FAKE_PORT_ENDPOINTS].memory.source[i / FAKE_PORT_ENDPOINTS] =
			1 + below(255);
	for (seed = 0; seed < seeds; seed++)
		through += run(seed);
	printf("%u of %u runs got through\n", through, seeds);
	/* Both outcomes must have been seen. */
	return through == seeds || through < seeds * 2 / 3;
}
