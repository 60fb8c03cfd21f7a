// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What makes a process's firmware a part of the run's one device: its rules get the RoCE packets of
 * all processes, its port counters include them, and its raw packet QPs count for the run.
 */
#include <string.h>
#include <unistd.h>

#include "embedded.h"
#include "roce_observer.h"

/* A port wakes the thread with a system call, and these keep that rare. */
#define RULES_NAP_US 200
#define PORT_POINTS_NAP_US 10000

void embedded_add_port_counts(void *host, u64 values[HWCNT_COUNTERS])
{
	const struct embedded_device *device = host;
	const struct run *run = device->sharing.run;

	if (run)
		run_add_port_counters(run, run->has_uplink, values);
}

static bool steer(void *argument, const struct hwcnt_frame *frame)
{
	struct embedded_device *device = argument;
	bool is_dropped;

	embedded_enter_lane(device);
	is_dropped = hwcnt_fw_steer_tallied(device->fw, EMBEDDED_LANE, frame);
	embedded_leave_lane(device);
	return is_dropped;
}

/* This and the next two need the sharing's lock. */
static void observe(struct sharing *sharing, bool has_rules, bool drops)
{
	sharing->has_rules = has_rules;
	sharing->drops = drops;
	if (sharing->observer)
		roce_observer_set(sharing->observer, has_rules, drops);
}

static void read_copies(struct embedded_device *device)
{
	struct sharing *sharing = &device->sharing;

	if (sharing->has_rules && !device->gone &&
	    !roce_observer_read(sharing->observer, steer, device))
		embedded_device_lose(device, "its rules have missed RoCE packets, since the run "
					     "waits only a second for a process that is stopped");
	if (device->gone)
		observe(sharing, false, false);
}

static void follow_rules(struct embedded_device *device)
{
	struct hwcnt_rule_census census = hwcnt_fw_count_rules(device->fw);

	observe(&device->sharing, census.rules && !device->gone, census.dropping_rules);
}

void embedded_catch_up_with_run(struct embedded_device *device)
{
	struct sharing *sharing = &device->sharing;

	if (!sharing->has_rules)
		return;
	pthread_mutex_lock(&sharing->lock);
	read_copies(device);
	pthread_mutex_unlock(&sharing->lock);
}

static void *watch_forever(void *argument)
{
	struct embedded_device *device = argument;
	struct sharing *sharing = &device->sharing;

	while (!device->gone) {
		u32 ticket = run_expect_activity(sharing->run);

		embedded_catch_up_with_run(device);
		if (sharing->has_port_points) {
			embedded_enter_lane(device);
			hwcnt_fw_note_port_counts(device->fw);
			embedded_leave_lane(device);
		}
		run_await_activity(sharing->run, ticket);
		if (!sharing->drops)
			usleep(sharing->has_rules ? RULES_NAP_US : PORT_POINTS_NAP_US);
	}
	embedded_catch_up_with_run(device);
	return NULL;
}

static int start_watching(struct embedded_device *device)
{
	struct sharing *sharing = &device->sharing;
	int error = sharing->has_thread ? 0 : run_start_thread(watch_forever, device);

	sharing->has_thread = !error;
	return error;
}

static int prepare_rule(struct embedded_device *device, const struct hwcnt_desc *chain)
{
	struct sharing *sharing = &device->sharing;
	struct hwcnt_cmd_create_field_rule cmd;
	int error = sharing->observer ? 0 : roce_observer_create(sharing->run, &sharing->observer);

	if (error == EUSERS)
		run_complain("at most %d processes of a run can have rules", RUN_OBSERVERS);
	else if (error)
		run_complain("a rule cannot get the run's RoCE packets: %s", strerror(error));
	if (!error)
		error = start_watching(device);
	if (error)
		return error;
	hwcnt_chain_unpack(&cmd, sizeof(cmd), chain);
	observe(sharing, true, sharing->drops || cmd.flags & HWCNT_RULE_DROP);
	return 0;
}

static int change_rules(struct embedded_device *device, const struct hwcnt_fw_caller *caller,
			struct hwcnt_desc *chain, size_t length)
{
	int error = 0;

	pthread_mutex_lock(&device->sharing.lock);
	if (chain->opcode == HWCNT_OP_CREATE_FIELD_RULE)
		error = prepare_rule(device, chain);
	read_copies(device);
	if (!error)
		error = -hwcnt_fw_execute(device->fw, caller, chain, length);
	follow_rules(device);
	pthread_mutex_unlock(&device->sharing.lock);
	return error;
}

static int prepare_port_point(struct embedded_device *device)
{
	int error;

	pthread_mutex_lock(&device->sharing.lock);
	device->sharing.has_port_points = true;
	error = start_watching(device);
	pthread_mutex_unlock(&device->sharing.lock);
	return error;
}

static int control_congestion(struct embedded_device *device, struct hwcnt_desc *chain,
			      size_t length)
{
	union {
		struct hwcnt_cmd_cc_parameters parameters;
		struct hwcnt_cmd_cc_statistics statistics;
		struct hwcnt_cmd_cc_flows flows;
	} payload;
	size_t size = length * HWCNT_DESC_DATA;
	int error;

	if (device->gone)
		return EIO;
	if (size > sizeof(payload))
		size = sizeof(payload);
	hwcnt_chain_unpack(&payload, size, chain);
	error = run_execute_cc(device->sharing.run, chain->opcode, &payload, size);
	if (!error)
		hwcnt_chain_pack(chain, chain->opcode, &payload, size);
	return error;
}

int embedded_execute(struct embedded_device *device, const struct hwcnt_fw_caller *caller,
		     struct hwcnt_desc *chain, size_t length)
{
	u16 opcode = chain->opcode;
	int error = 0;

	if (!device->sharing.run)
		return -hwcnt_fw_execute(device->fw, caller, chain, length);
	switch (opcode) {
	case HWCNT_OP_CREATE_FIELD_RULE:
	case HWCNT_OP_DESTROY_RULE:
		return change_rules(device, caller, chain, length);
	case HWCNT_OP_QUERY_CC:
	case HWCNT_OP_MODIFY_CC:
	case HWCNT_OP_QUERY_CC_STATISTICS:
	case HWCNT_OP_CLEAR_CC_STATISTICS:
	case HWCNT_OP_QUERY_CC_FLOWS:
		return control_congestion(device, chain, length);
	case HWCNT_OP_ATTACH_PORT_POINT:
		error = prepare_port_point(device);
		break;
	default:
		break;
	}
	embedded_catch_up_with_run(device);
	if (!error)
		error = -hwcnt_fw_execute(device->fw, caller, chain, length);
	if (opcode == HWCNT_OP_REPORT)
		embedded_note_queue_use(device);
	return error;
}

void embedded_forget_rules(struct embedded_device *device)
{
	if (!device->sharing.has_rules)
		return;
	pthread_mutex_lock(&device->sharing.lock);
	read_copies(device);
	follow_rules(device);
	pthread_mutex_unlock(&device->sharing.lock);
}

void embedded_note_queue_use(struct embedded_device *device)
{
	embedded_enter_lane(device);
	device->sharing.is_unused_copy = false;
	embedded_leave_lane(device);
}

void embedded_prepare_sharing_fork(struct embedded_device *device)
{
	if (device->sharing.has_rules)
		roce_observer_prepare_fork(device->sharing.observer);
}

void embedded_resume_sharing_in_parent(struct embedded_device *device)
{
	if (device->sharing.has_rules)
		roce_observer_resume_in_parent(device->sharing.observer);
}

int embedded_resume_sharing_in_child(struct embedded_device *device)
{
	struct sharing *sharing = &device->sharing;
	int error = 0;

	sharing->is_unused_copy = true;
	sharing->has_thread = false;
	if (sharing->has_rules) {
		error = roce_observer_resume_in_child(sharing->observer);
	} else {
		/* Its number is the parent's. The child's first rule makes another. */
		roce_observer_forget(sharing->observer);
		sharing->observer = NULL;
	}
	if (!error && (sharing->has_rules || (device->sessions && sharing->has_port_points)))
		error = start_watching(device);
	return error;
}
