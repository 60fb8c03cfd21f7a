// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "processes.h"
#include "qps.h"
#include "resources.h"

static const char *const types[] = {
	"SMI",		 "GSI",	    "RC",	  "UC",	     "UD",     "RAW_IPV6",
	"RAW_ETHERTYPE", "unknown", "RAW_PACKET", "XRC_INI", "XRC_TGT"
};
static const char *const states[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

static const char *name_type(uint8_t type)
{
	if (type == QP_DRIVER)
		return "DRIVER";
	return type < ARRAY_SIZE(types) ? types[type] : "unknown";
}

static void add_qps(struct scan *scan, const struct resources *resources, struct hwcnt_port *port)
{
	bool sees_processes = proc_is_ours(), is_known = false;
	struct process process;
	uint32_t thread = 0;

	FOR_EACH(listed, resources->qps, resources->qp_count) {
		struct hwcnt_qp qp = {
			.number = listed->number,
			.pid = listed->thread,
			.owner = listed->module,
			.type = name_type(listed->type),
			.state = listed->state < ARRAY_SIZE(states) ? states[listed->state] :
								      "unknown",
			.counter_set = listed->set == NO_SET ? NULL : &port->values,
			.counter_set_id = listed->set == NO_SET ? 0 : listed->set,
		};

		if (listed->port != port->number)
			continue;
		if (listed->thread != thread) {
			thread = listed->thread;
			is_known = sees_processes && process_read(thread, &process);
		}
		if (is_known) {
			qp.pid = process.pid;
			qp.owner = process.command;
		}
		scan->out_of_memory |= !port_add_qp(port, &qp);
	}
}

static void move_sets(struct scan *scan, struct resources *resources, struct hwcnt_port *port)
{
	FOR_EACH(listed, resources->sets, resources->set_count) {
		struct counter_set *set;

		if (listed->port != port->number || !port->qp_count)
			continue;
		set = scan_check_memory(scan, APPEND(port->sets, port->set_count));
		if (!set)
			return;
		*set = listed->set;
		listed->set.values = (struct hwcnt_values){};
	}
}

void qps_read(const struct scan_scope *scope)
{
	struct scan *scan = scope->scan;
	const struct name *name = scan_name(scan, "qps");
	const char *reason = scope_should_skip(scope, name);
	struct resources resources;

	if (reason) {
		scope_add_unavailable(scope, name, reason);
		return;
	}
	reason = resources_read(scan, scan->device->index, 0, &resources);
	if (reason) {
		scope_fail(scope, name, reason);
		return;
	}
	scope_note(scope, name, NULL);
	FOR_EACH(port, scan->device->ports, scan->device->port_count) {
		add_qps(scan, &resources, port);
		move_sets(scan, &resources, port);
	}
	resources_free(&resources);
}
