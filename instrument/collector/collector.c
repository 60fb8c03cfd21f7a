// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collector.h"
#include "copies.h"
#include "devices.h"
#include "hwcnt_run_file.h"
#include "ranking.h"
#include "report/sums.h"
#include "timebase.h"
#include "util/array.h"

/* So many ended QPs are kept, and as many more as have existed at one time. */
#define KEPT_QPS 2048
/* They are sorted only when there are this many too many. */
#define TRIMMED_QPS 256
/* Half of them are for those in which something failed. */
#define KEPT_PROCESSES 1024

#define FOR_EACH_TAKEN(index, area, pool)                                           \
	for (uint32_t index = area_next_taken(area, pool, 0); (index) != NO_RECORD; \
	     (index) = area_next_taken(area, pool, (index) + 1))

struct collector {
	struct area area;
	int fd;
	struct timebase timebase;
	struct devices devices;
	/* The times of the last harvest, and all that has ended apart from @ended_qps. */
	struct verbs_report past;
	struct qp_list ended_qps;
	size_t most_qps;
	uint64_t dead[POOL_RECORDS / 64]; /* a bit for each process that this harvest finds ended */
	bool lacks_memory;
};

static int create_file(void)
{
	struct rlimit limit;
	int fd;

	/* The limit applies to a memory file too, and would end this process with SIGXFSZ. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < (rlim_t)area_file_size()) {
		errno = EFBIG;
		return -1;
	}
	fd = run_file_create(HWCNT_ENV_RECORDS, area_file_size());
	/* The program inherits the file, and by truncating it would give every reader SIGBUS. */
	if (fd >= 0)
		fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK);
	return fd;
}

static int open_file(void)
{
	return run_file_open(HWCNT_ENV_RECORDS);
}

static struct reported_process *allocate_processes(size_t count)
{
	return aligned_alloc(alignof(struct reported_process),
			     count * sizeof(struct reported_process));
}

struct collector *collector_new(void)
{
	struct collector *collector = calloc(1, sizeof(*collector));

	if (!collector)
		return NULL;
	collector->fd = create_file();
	collector->past.processes = allocate_processes(KEPT_PROCESSES);
	if (collector->fd < 0 || !collector->past.processes ||
	    !area_map(&collector->area, open_file)) {
		collector_free(collector);
		return NULL;
	}
	collector->timebase = timebase_start();
	collector->area.header->clock = collector->timebase.clock;
	return collector;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	if (collector->area.header)
		area_unmap(&collector->area);
	if (collector->fd >= 0)
		close(collector->fd);
	devices_close(&collector->devices);
	qp_list_free(&collector->ended_qps);
	sums_free(&collector->past.summed);
	free(collector->past.processes);
	free(collector);
}

/* NULL while it is being filled in. */
static void *get_record(struct collector *collector, enum pool pool, uint32_t index)
{
	struct record_head *head = area_get(&collector->area, pool, index);

	return head && record_get_state(head) != RECORD_FREE ? head : NULL;
}

static bool is_of_dead_process(const struct collector *collector, const struct record_head *head)
{
	uint32_t index = RECORD_GET(head->process);

	return index >= POOL_RECORDS || collector->dead[index / 64] >> index % 64 & 1;
}

static bool find_dead_processes(struct collector *collector)
{
	bool has_any = false;

	FOR_EACH_TAKEN(i, &collector->area, POOL_PROCESSES) {
		if (!get_record(collector, POOL_PROCESSES, i) ||
		    area_is_process_alive(collector->fd, i))
			continue;
		collector->dead[i / 64] |= UINT64_C(1) << i % 64;
		has_any = true;
	}
	return has_any;
}

/* Counts those that existed when the newest was made, which may all have gone since. */
static size_t count_qps_at_one_time(struct collector *collector)
{
	uint64_t newest = 0;
	size_t count = 0;

	FOR_EACH_TAKEN(i, &collector->area, POOL_QPS) {
		const struct qp_record *record = get_record(collector, POOL_QPS, i);

		if (record && record->created > newest)
			newest = record->created;
	}
	FOR_EACH_TAKEN(i, &collector->area, POOL_QPS) {
		const struct qp_record *record = get_record(collector, POOL_QPS, i);

		if (record && record->created <= newest &&
		    (!record->destroyed || record->destroyed > newest))
			count++;
	}
	return count;
}

static void keep_ended_qp(struct collector *collector, const struct qp_record *record)
{
	struct qp_list *list = &collector->ended_qps;
	size_t most = KEPT_QPS + collector->most_qps;
	struct reported_qp qp;

	copy_qp(&collector->area, record, collector->past.now, &qp);
	qp.has_ended = true;
	if (!qp_list_add(list, &collector->past, &qp))
		collector->lacks_memory = true;
	if (list->count >= most + TRIMMED_QPS && !qp_list_trim(list, most, &collector->past.summed))
		collector->lacks_memory = true;
}

static void note_activity(struct collector *collector, struct qp_record *record)
{
	uint64_t count = count_activity(record);
	struct process_record *process;

	if (record->activity.time && record->activity.count == count)
		return;
	record->activity = (struct activity){ count, read_ticks(collector->timebase.clock) };
	process = get_record(collector, POOL_PROCESSES, RECORD_GET(record->head.process));
	if (process)
		process->last_active = record->activity.time;
}

static void harvest_qps(struct collector *collector)
{
	size_t at_one_time = 0;

	FOR_EACH_TAKEN(i, &collector->area, POOL_QPS) {
		struct qp_record *record = get_record(collector, POOL_QPS, i);

		if (!record)
			continue;
		note_activity(collector, record);
		if (record_get_state(&record->head) == RECORD_OPEN &&
		    !is_of_dead_process(collector, &record->head)) {
			devices_note_qp(&collector->devices, record);
			continue;
		}
		/* Before the first is freed, and only in a harvest that has something to do. */
		if (!at_one_time)
			at_one_time = count_qps_at_one_time(collector);
		collector->most_qps = MAX(collector->most_qps, at_one_time);
		keep_ended_qp(collector, record);
		area_free(&collector->area, POOL_QPS, i);
	}
}

static void count_process(struct verbs_report *report, const struct process_record *record)
{
	report->all_processes++;
	report->uncounted_contexts += record->uncounted_contexts;
	report->devx_qps += record->devx_qps;
}

static void keep_ended_process(struct verbs_report *past, const struct process_record *record)
{
	struct reported_process process = { .has_ended = true };
	bool has_failure;

	copy_process(record, &process);
	count_process(past, &process.record);
	has_failure = process.record.failed_registrations || process.record.first_device_event.time;
	if (past->process_count < (has_failure ? KEPT_PROCESSES : KEPT_PROCESSES / 2))
		past->processes[past->process_count++] = process;
}

/* After their QPs, which refer to both kinds of record. */
static void harvest_dead_processes(struct collector *collector)
{
	struct area *area = &collector->area;

	FOR_EACH_TAKEN(i, area, POOL_CQS) {
		const struct cq_record *record = get_record(collector, POOL_CQS, i);

		if (record && is_of_dead_process(collector, &record->head))
			area_free(area, POOL_CQS, i);
	}
	FOR_EACH_TAKEN(i, area, POOL_PROCESSES) {
		if (!(collector->dead[i / 64] >> i % 64 & 1))
			continue;
		keep_ended_process(&collector->past, area_get(area, POOL_PROCESSES, i));
		area_free(area, POOL_PROCESSES, i);
	}
	memset(collector->dead, 0, sizeof(collector->dead));
}

void collector_harvest(struct collector *collector)
{
	bool has_dead;

	/* First, since a device that goes after its users have ended is no fault. */
	devices_check(&collector->devices, collector->timebase.clock);
	has_dead = find_dead_processes(collector);
	timebase_read(&collector->timebase, &collector->past);
	harvest_qps(collector);
	if (has_dead)
		harvest_dead_processes(collector);
}

static bool report_processes(struct collector *collector, struct verbs_report *report)
{
	const struct verbs_report *past = &collector->past;
	size_t room = past->process_count + 1;

	FOR_EACH_TAKEN(i, &collector->area, POOL_PROCESSES)
		room++;
	report->processes = allocate_processes(room);
	if (!report->processes)
		return false;
	memcpy(report->processes, past->processes, past->process_count * sizeof(*past->processes));
	report->process_count = past->process_count;
	FOR_EACH_TAKEN(i, &collector->area, POOL_PROCESSES) {
		const struct process_record *record = get_record(collector, POOL_PROCESSES, i);
		struct reported_process process = {};

		if (!record || report->process_count == room)
			continue;
		copy_process(record, &process);
		count_process(report, &process.record);
		report->processes[report->process_count++] = process;
	}
	return true;
}

static bool report_qps(struct collector *collector, struct verbs_report *report)
{
	struct qp_list open = {};
	bool has_memory = true;

	FOR_EACH_TAKEN(i, &collector->area, POOL_QPS) {
		const struct qp_record *record = get_record(collector, POOL_QPS, i);
		struct reported_qp qp;

		if (!record)
			continue;
		copy_qp(&collector->area, record, report->now, &qp);
		has_memory &= qp_list_add(&open, report, &qp);
	}
	has_memory &= qp_lists_report(&collector->ended_qps, &open, report);
	qp_list_free(&open);
	return has_memory && sums_add_sums(&report->summed, &collector->past.summed);
}

struct verbs_report *collector_report(struct collector *collector)
{
	const struct area_header *header = collector->area.header;
	struct verbs_report *report = malloc(sizeof(*report));

	if (!report)
		return NULL;
	collector_harvest(collector);
	*report = collector->past;
	report->summed = (struct qp_sums){};
	report->refused_processes = RECORD_GET(header->refused[POOL_PROCESSES]);
	report->refused_qps = RECORD_GET(header->refused[POOL_QPS]);
	if (report_processes(collector, report) && report_qps(collector, report) &&
	    !collector->lacks_memory)
		return report;
	collector_free_report(report);
	return NULL;
}

void collector_free_report(struct verbs_report *report)
{
	sums_free(&report->summed);
	free(report->processes);
	free(report->qps);
	free(report);
}
