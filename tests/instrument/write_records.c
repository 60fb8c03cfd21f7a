// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Writes records for "hwcnt stat --verbs" that the embedded device never gives.
 *
 *   unseen      QP N has the gap N. Of mlx5, QP 100 is silent and QP 101 is busy. QP 102 has
 *               unmatched completions
 *   peers N     N QPs in turn, each with its own peer, a write and an unsignalled request. Then it
 *               prints the status of its parent process
 *   paths       10 QPs with one GID and several LIDs, and 10 with no GID and two LIDs
 *   noise SEED  records of random bytes
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hwcnt_run_file.h"
#include "records/area.h"

#define MELLANOX 0x02c9
#define BATCH 4000

static struct area area;
static uint32_t process_index;

static int open_file(void)
{
	return run_file_open(HWCNT_ENV_RECORDS);
}

static void *take(enum pool pool, uint32_t *index)
{
	void *record = area_take(&area, pool, index);

	if (!record)
		errx(1, "no record is free");
	return record;
}

static struct qp_record *open_qp(uint32_t number, uint64_t writes)
{
	uint32_t index;
	struct qp_record *qp = take(POOL_QPS, &index);

	qp->head.process = process_index;
	qp->identity = (struct qp_identity){ "card0", .number = number, .type = IBV_QPT_RC };
	qp->send_cq = NO_RECORD;
	qp->created = 2 * (uint64_t)number;
	qp->send.posted = writes;
	qp->send.retired = writes;
	qp->tallies[OPERATION_WRITE] = (struct tally){ writes, 100 * writes };
	record_set_state(&qp->head, RECORD_OPEN);
	return qp;
}

static void write_unseen(struct process_record *process)
{
	for (uint32_t gap = GAP_DIRECT_QUEUES; gap <= GAP_LOST_REQUESTS; gap *= 2)
		open_qp(gap, 1)->gaps = gap;
	open_qp(100, 0)->identity.vendor_id = MELLANOX;
	open_qp(101, 1)->identity.vendor_id = MELLANOX;
	open_qp(102, 1)->unmatched = 5;
	process->devx_qps = 7;
	process->uncounted_contexts = 2;
	area.header->refused[POOL_QPS] = 9;
}

static void write_paths(void)
{
	for (uint16_t i = 0; i < 10; i++) {
		struct qp_identity *routed = &open_qp(i, 1)->identity;

		routed->peer_address[15] = 1;
		routed->peer_lid = 0xc000 + i;
		open_qp(10 + i, 1)->identity.peer_lid = 1 + i % 2;
	}
}

static void await_harvest(void)
{
	while (area_next_taken(&area, POOL_QPS, 0) != NO_RECORD)
		usleep(1000);
}

static void write_peers(uint32_t count)
{
	char path[64], line[256];
	FILE *status;

	for (uint32_t i = 1; i <= count; i++) {
		struct qp_record *qp = open_qp(i, 1);

		memcpy(qp->identity.peer_address, &i, sizeof(i));
		qp->send.posted++;
		qp->destroyed = qp->created + 1;
		record_set_state(&qp->head, RECORD_CLOSED);
		if (i % BATCH == 0 || i == count)
			await_harvest();
	}
	snprintf(path, sizeof(path), "/proc/%d/status", getppid());
	status = fopen(path, "re");
	if (!status)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), status))
		fputs(line, stdout);
	fclose(status);
}

/* Many words are 0, or every QP would have a gap and little of it would be read. */
static void fill(struct record_head *head, size_t size, unsigned int *seed)
{
	for (uint32_t *word = (uint32_t *)(head + 1); (char *)word < (char *)head + size; word++)
		*word = rand_r(seed) % 2 ? 0 : (uint32_t)rand_r(seed) * 2654435761U;
	record_set_state(head, RECORD_OPEN);
}

static void write_noise(unsigned int seed)
{
	uint32_t index;

	for (int i = 0; i < 100; i++) {
		struct record_head *qp = take(POOL_QPS, &index);

		qp->process = i % 2 ? process_index : (uint32_t)rand_r(&seed);
		fill(qp, sizeof(struct qp_record), &seed);
		fill(take(POOL_CQS, &index), sizeof(struct cq_record), &seed);
		fill(take(POOL_PROCESSES, &index), sizeof(struct process_record), &seed);
	}
}

int main(int argc, char **argv)
{
	uint32_t number = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
	struct process_record *process;

	if (argc < 2 || !area_map(&area, open_file))
		errx(2, "name a mode, and run under 'hwcnt stat --verbs'");
	process = take(POOL_PROCESSES, &process_index);
	if (!area_hold_process(&area, process_index))
		err(1, "cannot lock the records");
	record_set_state(&process->head, RECORD_OPEN);
	if (!strcmp(argv[1], "unseen"))
		write_unseen(process);
	else if (!strcmp(argv[1], "paths"))
		write_paths();
	else if (!strcmp(argv[1], "peers"))
		write_peers(number);
	else
		write_noise(number);
	return 0;
}
