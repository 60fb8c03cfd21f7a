// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What befalls a process and not one QP: failed registrations, and the device's events. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <string.h>

#include "rules.h"

#define KIB 1024

static const struct remedy over_limit = {
	"registration_failed", "host",
	"Raise the memlock limit where the job starts: 'ulimit -l unlimited', LimitMEMLOCK=infinity in the unit of a launcher such as slurmd, or --ulimit memlock=-1 for a container."
};
static const struct remedy bad_address = {
	"registration_failed", "unknown",
	"The range must be mapped, and writable for write access. GPU memory needs dma-buf, or a module such as nvidia-peermem."
};
static const struct remedy bad_access = {
	"registration_failed", "application",
	"Remote write and remote atomic access need IBV_ACCESS_LOCAL_WRITE too."
};
static const struct remedy other_reason = {
	"registration_failed", "unknown",
	"Compare the length and the access flags with what 'ibv_devinfo -v' lists, and read the kernel's log."
};

static void begin_process_verdict(struct verdict *verdict, const struct process_record *process,
				  const char *device)
{
	verdict->device = device;
	verdict->is_of_device = true;
	say(verdict, "%s (pid %u) ", process->command, process->pid);
}

static const struct remedy *remedy_for(const struct failed_registration *failure)
{
	if (failure->exceeds_limit)
		return &over_limit;
	if (failure->error == EFAULT)
		return &bad_address;
	if (failure->error == EINVAL && !(failure->access & IBV_ACCESS_LOCAL_WRITE) &&
	    failure->access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC))
		return &bad_access;
	return &other_reason;
}

static enum hwcnt_severity severity_of(const struct verbs_report *report,
				       const struct process_record *process)
{
	const struct failed_registration *failure = &process->first_failed_registration;
	bool went_on = has_gone_on(report, process->pid, failure->time);

	/* A cache of registrations makes room when one fails, and tries again. */
	if (failure->has_recovered)
		return HWCNT_NOTE;
	if (failure->exceeds_limit)
		return went_on ? HWCNT_WARNING : HWCNT_CRITICAL;
	/* Libraries try GPU memory and on-demand paging, and do without them. */
	if (went_on || failure->error == EOPNOTSUPP || failure->error == EPROTONOSUPPORT)
		return HWCNT_NOTE;
	return HWCNT_WARNING;
}

void judge_registration(const struct evidence *evidence, const struct process_record *process,
			struct verdict *verdict)
{
	const struct failed_registration *failure = &process->first_failed_registration;

	if (!failure->error)
		return;
	begin_process_verdict(verdict, process, failure->device);
	verdict->remedy = remedy_for(failure);
	verdict->error = failure->error;
	verdict->severity = severity_of(evidence->report, process);
	verdict->weight = weigh_time(CLASS_FAILURE, evidence->report, failure->time);
	say(verdict, "could not register %s with access flags 0x%x, %s (%s)",
	    count_of(failure->length, "byte").chars, failure->access,
	    describe_moment(evidence->report, failure->time).chars, strerror(failure->error));
	if (failure->memlock_limit == UINT64_MAX)
		say(verdict, "; no memlock limit applies to it");
	else
		say(verdict,
		    "; its memlock limit is %" PRIu64 " KiB (ulimit -l), with %" PRIu64
		    " KiB pinned already",
		    failure->memlock_limit / KIB, failure->pinned / KIB);
	if (process->failed_registrations > 1)
		say(verdict, "; %s failed in all",
		    count_of(process->failed_registrations, "registration").chars);
	if (failure->has_recovered)
		say(verdict, "; it succeeded later");
	else if (verdict->severity == HWCNT_NOTE)
		say(verdict, "; the program may only have tried whether that works");
}

void judge_device_event(const struct evidence *evidence, const struct process_record *process,
			struct verdict *verdict)
{
	const struct event *event = &process->first_device_event;
	bool is_fatal = event->type == IBV_EVENT_DEVICE_FATAL;

	if (!event->time)
		return;
	begin_process_verdict(verdict, process, process->event_device);
	verdict->remedy = is_fatal ? &remedy_device_failed : &remedy_port_down;
	verdict->severity = is_fatal ? HWCNT_CRITICAL : HWCNT_WARNING;
	/* What it did to a request comes first. */
	verdict->weight = 0;
	say(verdict, "read %s, %s",
	    is_fatal ? "that the device had failed (IBV_EVENT_DEVICE_FATAL)" :
		       "that a port had gone down (IBV_EVENT_PORT_ERR)",
	    describe_moment(evidence->report, event->time).chars);
}
