// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_mesh PROCESSES QPS MESSAGES
 *
 * Under "hwcnt run". Spreads RC connections evenly over the pairs of processes, and plays ping-pong
 * on all of them at once. Prints the nanoseconds of CPU time that a message of 64 bytes took, in
 * all threads of both ends.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "rc_link.h"

#define MESSAGE_SIZE 64
#define DEPTH 4
#define BATCH 32
#define WARM_UP_ROUNDS 2

struct shared {
	pthread_barrier_t barrier;
	uint64_t cpu_ns;
	uint32_t numbers[]; /* QP 2n is connected to QP 2n + 1 */
};

struct end {
	struct ibv_qp *qp;
	uint32_t received;
};

static uint32_t processes, qps;
static struct shared *shared;

static uint32_t owner_of(uint32_t qp)
{
	uint32_t connection = qp / 2, first = connection % processes;
	uint32_t distance = 1 + connection / processes % (processes - 1);

	return qp % 2 ? (first + distance) % processes : first;
}

static uint64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void send_on(const struct rc_host *host, const struct end *ends, uint32_t qp)
{
	if (rc_post_send(host, ends[qp].qp, qp, MESSAGE_SIZE))
		errx(1, "cannot post a send");
}

static void play(const struct rc_host *host, struct end *ends, uint32_t rounds)
{
	struct ibv_wc batch[BATCH];
	uint64_t awaited = 0;

	for (uint32_t qp = 0; qp < qps; qp++) {
		if (!ends[qp].qp)
			continue;
		ends[qp].received = 0;
		awaited += 2ull * rounds;
		if (qp % 2 == 0)
			send_on(host, ends, qp);
	}
	while (awaited) {
		int count = rc_await(host, batch, BATCH);

		for (const struct ibv_wc *wc = batch; wc < batch + count; wc++) {
			struct end *end = &ends[wc->wr_id];

			if (wc->status)
				errx(1, "a request failed: %s", ibv_wc_status_str(wc->status));
			if (wc->opcode != IBV_WC_RECV)
				continue;
			if (rc_post_receive(host, end->qp, wc->wr_id, MESSAGE_SIZE))
				errx(1, "cannot post a receive");
			if (++end->received < rounds || wc->wr_id % 2)
				send_on(host, ends, wc->wr_id);
		}
		awaited -= count;
	}
	pthread_barrier_wait(&shared->barrier);
}

static void be_process(uint32_t self, uint32_t rounds)
{
	struct rc_host host = rc_host_open((int)(2 * DEPTH * (qps / processes + 2)), MESSAGE_SIZE);
	struct end *ends = calloc(qps, sizeof(*ends));
	uint64_t start_ns;

	if (!ends)
		err(1, "no memory");
	for (uint32_t qp = 0; qp < qps; qp++) {
		if (owner_of(qp) != self)
			continue;
		ends[qp].qp = rc_qp_create(&host, DEPTH);
		shared->numbers[qp] = ends[qp].qp->qp_num;
		if (rc_post_receive(&host, ends[qp].qp, qp, MESSAGE_SIZE))
			errx(1, "cannot post a receive");
	}
	pthread_barrier_wait(&shared->barrier);
	for (uint32_t qp = 0; qp < qps; qp++)
		if (ends[qp].qp)
			rc_qp_connect(ends[qp].qp, shared->numbers[qp ^ 1]);
	pthread_barrier_wait(&shared->barrier);

	play(&host, ends, WARM_UP_ROUNDS);
	start_ns = cpu_ns();
	play(&host, ends, rounds);
	__atomic_add_fetch(&shared->cpu_ns, cpu_ns() - start_ns, __ATOMIC_RELAXED);
	exit(0);
}

int main(int argc, char **argv)
{
	pthread_barrierattr_t attributes;
	uint32_t rounds;
	int status;

	if (argc != 4)
		errx(2, "usage: bench_mesh PROCESSES QPS MESSAGES");
	processes = strtoul(argv[1], NULL, 10);
	qps = strtoul(argv[2], NULL, 10);
	if (processes < 2 || qps < 2 || qps % 2)
		errx(2, "give two processes or more, and an even number of QPs");
	rounds = strtoul(argv[3], NULL, 10) / qps ?: 1;
	shared = mmap(NULL, sizeof(*shared) + qps * sizeof(*shared->numbers),
		      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		err(1, "no memory");
	pthread_barrierattr_init(&attributes);
	pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->barrier, &attributes, processes);

	for (uint32_t self = 0; self < processes; self++) {
		if (fork())
			continue;
		/* The others would wait for ever for one that has failed. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		be_process(self, rounds);
	}
	for (uint32_t ended = 0; ended < processes; ended++)
		if (wait(&status) < 0 || status)
			errx(1, "a process has failed");
	printf("%.0f\n", (double)shared->cpu_ns / rounds / qps);
	return 0;
}
