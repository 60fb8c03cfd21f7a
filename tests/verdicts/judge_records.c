// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Judges records that a test has made up, as of a card, and prints the findings. Each line of the
 * input is "start qp", "start process", or a name and its value. A tick is a nanosecond.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "findings/judge.h"

#define MOST_READINGS 8

struct member {
	const char *name;
	size_t offset;
	size_t size;
};

#define MEMBER(type, path, name)                                                    \
	{                                                                           \
		name, offsetof(struct type, path), sizeof(((struct type *)0)->path) \
	}
#define OF_QP(path) MEMBER(reported_qp, path, #path)
#define OF_RECORD(path) MEMBER(reported_qp, record.path, #path)
#define OF_PROCESS(path) MEMBER(process_record, path, #path)
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is the path to a member. */
#define OF_REQUEST(path)                                                           \
	OF_RECORD(path.posted), OF_RECORD(path.length), OF_RECORD(path.operation), \
		OF_RECORD(path.is_signalled)
#define OF_FAILURE(path)                                                            \
	OF_RECORD(path.time), OF_RECORD(path.status), OF_RECORD(path.vendor_error), \
		OF_RECORD(path.queue), OF_RECORD(path.is_request_known), OF_REQUEST(path.request)
#define OF_QUEUE(path)                                                                            \
	OF_RECORD(path.posted), OF_RECORD(path.retired), OF_RECORD(path.signalled_end),           \
		OF_RECORD(path.most_outstanding), OF_RECORD(path.depth),                          \
		OF_RECORD(path.last_completed), OF_RECORD(path.full), OF_RECORD(path.first_full), \
		OF_RECORD(path.posted_when_full), OF_RECORD(path.unsignalled_when_full),          \
		OF_RECORD(path.refused), OF_RECORD(path.first_refused),                           \
		OF_RECORD(path.first_refusal), OF_REQUEST(path.next_signalled)
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct member qp_members[] = {
	OF_QP(pid),
	OF_QP(end),
	OF_QP(has_ended),
	OF_QP(send_cq.last_polled),
	OF_QP(send_cq.last_empty),
	OF_QP(send_cq.last_drained),
	OF_QP(send_cq.last_armed),
	OF_QP(send_cq.last_event),
	OF_QP(receive_cq.last_empty),
	OF_QP(receive_cq.last_armed),
	OF_QP(process_active),
	OF_RECORD(activity.time),
	OF_RECORD(send.sends),
	OF_RECORD(device_failure.time),
	OF_RECORD(device_failure.sign),
	OF_RECORD(identity.device),
	OF_RECORD(identity.vendor_id),
	OF_RECORD(identity.number),
	OF_RECORD(identity.peer_qp),
	OF_RECORD(identity.type),
	OF_RECORD(identity.sq_psn),
	OF_RECORD(identity.rq_psn),
	OF_RECORD(last_reset),
	OF_RECORD(send.poll_failed),
	OF_RECORD(receive.poll_failed),
	OF_RECORD(identity.address),
	OF_RECORD(identity.peer_address),
	OF_RECORD(identity.is_iwarp),
	OF_RECORD(identity.timeout),
	OF_RECORD(identity.retry_count),
	OF_RECORD(gaps),
	OF_RECORD(state),
	OF_RECORD(created),
	OF_RECORD(destroyed),
	OF_RECORD(stopped),
	OF_RECORD(failed_change.time),
	OF_RECORD(failed_change.error),
	OF_RECORD(failed_change.from),
	OF_RECORD(failed_change.to),
	OF_RECORD(failed_change.has_recovered),
	OF_RECORD(failed_change.attribute),
	OF_RECORD(first_event.time),
	OF_RECORD(first_event.type),
	OF_QUEUE(send),
	OF_QUEUE(receive),
	OF_RECORD(longest_wait.ticks),
	OF_RECORD(longest_wait.ended_in_event),
	OF_RECORD(longest_wait.was_flushed),
	OF_REQUEST(longest_wait.request),
	MEMBER(reported_qp, record.tallies[OPERATION_RECEIVE].messages, "received"),
	MEMBER(reported_qp, record.tallies[OPERATION_SEND].messages, "sent"),
	OF_RECORD(ran_empty),
	OF_RECORD(was_left_empty),
	OF_RECORD(flushed),
	OF_FAILURE(first_error),
	OF_FAILURE(first_flush),
	{},
};

static const struct member process_members[] = {
	OF_PROCESS(pid),
	OF_PROCESS(failed_registrations),
	OF_PROCESS(first_failed_registration.time),
	OF_PROCESS(first_failed_registration.error),
	OF_PROCESS(first_failed_registration.length),
	OF_PROCESS(first_failed_registration.memlock_limit),
	OF_PROCESS(first_failed_registration.pinned),
	OF_PROCESS(first_failed_registration.exceeds_limit),
	OF_PROCESS(first_failed_registration.has_recovered),
	OF_PROCESS(first_device_event.time),
	OF_PROCESS(first_device_event.type),
	{},
};

static void store(void *place, size_t size, const char *text)
{
	uint64_t number = strtoull(text, NULL, 0);

	if (size == sizeof(uint8_t))
		*(uint8_t *)place = number;
	else if (size == sizeof(uint32_t))
		*(uint32_t *)place = number;
	else if (size == sizeof(uint64_t))
		*(uint64_t *)place = number;
	else if (size != sizeof(struct in6_addr))
		snprintf(place, size, "%s", text);
	else if (inet_pton(AF_INET6, text, place) != 1)
		errx(1, "%s is no address", text);
}

static void set_member(void *record, const struct member *member, const char *name,
		       const char *text)
{
	while (member->name && strcmp(member->name, name) != 0)
		member++;
	if (!member->name || !record)
		errx(1, "there is no member %s", name);
	store((char *)record + member->offset, member->size, text);
}

static struct reported_qp qps[256];
static struct reported_process processes[4];
static struct verbs_report report = { .ns_per_tick = 1, .qps = qps, .processes = processes };
static struct hwcnt_reading readings[MOST_READINGS];
static char reading_names[MOST_READINGS][64];
static size_t reading_count;

#define NEXT(array, count) (&(array)[next_index(&(count), sizeof(array) / sizeof(*(array)))])

static size_t next_index(size_t *count, size_t most)
{
	if (*count == most)
		errx(1, "the input is too long");
	return (*count)++;
}

static struct reported_qp *start_qp(void)
{
	struct reported_qp *qp = NEXT(qps, report.qp_count);

	*qp = (struct reported_qp){ .command = "job", .record.identity.port = 1 };
	return qp;
}

static struct process_record *start_process(void)
{
	struct process_record *process = &NEXT(processes, report.process_count)->record;

	*process = (struct process_record){ .command = "job",
					    .event_device = "mlx5_0",
					    .first_failed_registration.device = "mlx5_0" };
	return process;
}

static void add_reading(const char *name, uint64_t value)
{
	size_t index = next_index(&reading_count, MOST_READINGS);

	snprintf(reading_names[index], sizeof(reading_names[index]), "%s", name);
	readings[index] = (struct hwcnt_reading){ reading_names[index], value };
}

static void read_records(void)
{
	struct process_record *process = NULL;
	struct reported_qp *qp = NULL;
	char name[64], text[64];

	while (scanf("%63s %63s", name, text) == 2) {
		uint64_t number = strtoull(text, NULL, 0);

		if (!strcmp(name, "start") && !strcmp(text, "qp")) {
			qp = start_qp();
		} else if (!strcmp(name, "start")) {
			process = start_process();
			qp = NULL;
		} else if (strchr(name, '/')) {
			add_reading(name, number);
		} else if (qp && !strcmp(name, "usual_latency")) {
			qp->record.latencies[latency_bucket(number)] = 1000;
		} else if (qp && !strcmp(name, "largest_message")) {
			qp->record.sent_sizes[size_bucket(number)] = 10;
		} else if (qp) {
			set_member(qp, qp_members, name, text);
		} else {
			set_member(process, process_members, name, text);
		}
	}
}

int main(void)
{
	struct hwcnt_findings *findings;
	struct hwcnt_snapshot *port;

	read_records();
	if (hwcnt_snapshot_from_readings("mlx5_0", "mlx5", readings, reading_count, &port) ||
	    judge_verbs(&report, port, &findings))
		errx(1, "cannot judge");
	printf("{\"findings\": ");
	hwcnt_findings_write_json(findings, stdout);
	printf(", \"ranks\": [");
	for (size_t i = 0; i < report.qp_count; i++)
		printf("%s%llu", i ? ", " : "", (unsigned long long)rank_qp(&report, &qps[i]));
	printf("]}\n");
	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(port);
	return 0;
}
