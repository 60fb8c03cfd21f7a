// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "counter_set.h"
#include "work.h"

#define PATIENCE_S 100
#define POLL_PAUSE_US 100

const char *current_case;

static uint64_t last_wr_id;

struct ibv_sge piece_of(const struct end *end, uint32_t length)
{
	const struct ibv_mr *mr = end->memory->mr;

	return (struct ibv_sge){ (uintptr_t)mr->addr, length, mr->lkey };
}

void add_piece(struct chain *chain, uint32_t length)
{
	struct ibv_send_wr *wr = &chain->requests[chain->count - 1];

	wr->sg_list[wr->num_sge++] = piece_of(chain->end, length);
}

struct ibv_send_wr *add_request(struct chain *chain, enum ibv_wr_opcode opcode, uint32_t length,
				unsigned int flags)
{
	const struct ibv_mr *target = chain->end->peer->memory->mr;
	struct ibv_send_wr *wr = &chain->requests[chain->count];

	*wr = (struct ibv_send_wr){
		.wr_id = ++last_wr_id,
		.sg_list = chain->pieces[chain->count],
		.opcode = opcode,
		.send_flags = flags,
	};
	if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr->wr.atomic.remote_addr = (uintptr_t)target->addr;
		wr->wr.atomic.rkey = target->rkey;
	} else {
		wr->wr.rdma.remote_addr = (uintptr_t)target->addr;
		wr->wr.rdma.rkey = target->rkey;
	}
	if (chain->count++)
		wr[-1].next = wr;
	if (length)
		add_piece(chain, length);
	return wr;
}

size_t try_chain(struct chain *chain)
{
	struct ibv_send_wr *bad = NULL;
	size_t count = chain->count;
	int error = ibv_post_send(chain->end->qp, chain->requests, &bad);

	/* Soft-iWARP returns 0 if it has accepted some, so only @bad tells. */
	CHECK(!error || bad);
	chain->count = 0;
	return bad ? (size_t)(bad - chain->requests) : count;
}

void post_chain(struct chain *chain)
{
	size_t count = chain->count;

	CHECK(try_chain(chain) == count);
}

void post(const struct end *end, enum ibv_wr_opcode opcode, uint32_t length, unsigned int flags)
{
	static struct chain chain;

	chain.end = end;
	add_request(&chain, opcode, length, flags);
	post_chain(&chain);
}

void post_receives(const struct end *end, size_t count)
{
	struct ibv_sge piece = piece_of(end, BUFFER_SIZE);
	struct ibv_recv_wr list[QUEUE_DEPTH], *bad;

	CHECK(count && count <= QUEUE_DEPTH);
	for (size_t i = 0; i < count; i++)
		list[i] = (struct ibv_recv_wr){ ++last_wr_id, &list[i + 1], &piece, 1 };
	list[count - 1].next = NULL;
	if (end->srq)
		CHECK(!ibv_post_srq_recv(end->srq, list, &bad));
	else
		CHECK(!ibv_post_recv(end->qp, list, &bad));
}

struct ibv_wc await_completion(struct ibv_cq *cq)
{
	time_t deadline = time(NULL) + PATIENCE_S;
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc))) {
		if (time(NULL) > deadline)
			errx(1, "%s: no completion", current_case);
		usleep(POLL_PAUSE_US);
	}
	CHECK(count == 1);
	return wc;
}

static struct ibv_wc await_status(struct ibv_cq *cq, enum ibv_wc_status status)
{
	struct ibv_wc wc = await_completion(cq);

	if (wc.status != status)
		errx(1, "%s: got \"%s\", not \"%s\"", current_case, ibv_wc_status_str(wc.status),
		     ibv_wc_status_str(status));
	return wc;
}

uint64_t await_successes(struct ibv_cq *cq, size_t count)
{
	uint64_t bytes = 0;

	while (count--)
		bytes += await_status(cq, IBV_WC_SUCCESS).byte_len;
	return bytes;
}

void await_flushes(struct ibv_cq *cq, size_t count)
{
	while (count--)
		await_status(cq, IBV_WC_WR_FLUSH_ERR);
}

static void print_peer(const struct end *end)
{
	const struct sockaddr_in *peer = (struct sockaddr_in *)rdma_get_peer_addr(end->id);

	printf("peer.address=%s ", inet_ntoa(peer->sin_addr));
	/* iWARP never tells one end the other's number. */
	if (!is_iwarp())
		printf("peer.qp=%u ", end->peer->qp->qp_num);
}

void expect(const struct end *end, const char *format, ...)
{
	va_list arguments;
	char words[512];

	va_start(arguments, format);
	vsnprintf(words, sizeof(words), format, arguments);
	va_end(arguments);
	printf("%s: pid=%d device=%s qp=%u ", current_case, getpid(),
	       ibv_get_device_name(end->qp->context->device), end->qp->qp_num);
	if (end->id)
		print_peer(end);
	printf("%s\n", words);
	fflush(stdout);
	if (end->counters)
		check_counters(end->counters, words);
}

void skip(const char *reason)
{
	printf("# %s: skipped, since %s\n", current_case, reason);
	fflush(stdout);
}
