// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "netlink.h"
#include "nldev.h"
#include "qps.h"

#define COMMAND_SIZE 64
/* An entry that fits no buffer makes the kernel send empty tables for ever. */
#define MAX_EMPTY_TABLES 4

static const char *const types[] = {
	"SMI",		 "GSI",	    "RC",	  "UC",	     "UD",     "RAW_IPV6",
	"RAW_ETHERTYPE", "unknown", "RAW_PACKET", "XRC_INI", "XRC_TGT"
};
static const char *const states[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

struct dump {
	struct scan *scan;
	int table;
	void (*add)(struct dump *dump, struct hwcnt_port *port, const struct nlattr *entry);
	unsigned int empty_tables;
	uint32_t pid; /* that command is of */
	char command[COMMAND_SIZE];
};

static uint32_t number_in(const struct nlattr *entry, int type)
{
	const struct nlattr *attribute = nested(entry, type);

	return attribute ? nla_get_u32(attribute) : 0;
}

static const char *choice_in(const struct nlattr *entry, int type, const char *const *choices,
			     size_t count)
{
	const struct nlattr *attribute = nested(entry, type);

	return attribute && nla_get_u8(attribute) < count ? choices[nla_get_u8(attribute)] :
							    "unknown";
}

static const char *command_of(struct dump *dump, uint32_t pid)
{
	char path[32];
	ssize_t length;
	int fd;

	if (pid != dump->pid) {
		snprintf(path, sizeof(path), "/proc/%u/comm", pid);
		fd = open(path, O_RDONLY | O_CLOEXEC);
		length = fd < 0 ? 0 : read(fd, dump->command, sizeof(dump->command));
		dump->command[length > 0 ? length - 1 : 0] = '\0';
		dump->pid = pid;
		if (fd >= 0)
			close(fd);
	}
	return *dump->command ? dump->command : NULL;
}

static void add_qp(struct dump *dump, struct hwcnt_port *port, const struct nlattr *entry)
{
	const struct nlattr *module = nested(entry, ATTR(RES_KERN_NAME));
	struct hwcnt_qp qp = {
		.number = number_in(entry, ATTR(RES_LQPN)),
		.pid = number_in(entry, ATTR(RES_PID)),
		.type = choice_in(entry, ATTR(RES_TYPE), types, ARRAY_SIZE(types)),
		.state = choice_in(entry, ATTR(RES_STATE), states, ARRAY_SIZE(states)),
	};

	qp.owner = module ? nla_get_string(module) : command_of(dump, qp.pid);
	dump->scan->out_of_memory |= !port_add_qp(port, &qp);
}

static int compare_qps(const void *a, const void *b)
{
	const struct hwcnt_qp *first = a, *second = b;

	return (first->number > second->number) - (first->number < second->number);
}

static void add_set(struct dump *dump, struct hwcnt_port *port, const struct nlattr *entry)
{
	const struct nlattr *members = nested(entry, ATTR(RES_QP));
	struct counter_set *set;
	struct nlattr *member;
	int left;

	if (!members || !port->qp_count)
		return;
	set = scan_check_memory(dump->scan, APPEND(port->sets, port->set_count));
	if (!set)
		return;
	set->id = number_in(entry, ATTR(STAT_COUNTER_ID));
	nldev_add_counters(&(struct scope){ .scan = dump->scan, .values = &set->values },
			   nested(entry, ATTR(STAT_HWCOUNTERS)));
	nla_for_each_nested(member, members, left) {
		const struct hwcnt_qp key = { .number = number_in(member, ATTR(RES_LQPN)) };
		struct hwcnt_qp *qp =
			bsearch(&key, port->qps, port->qp_count, sizeof(key), compare_qps);

		if (qp) {
			qp->counter_set = &set->values;
			qp->counter_set_id = set->id;
		}
	}
}

static bool on_table(const struct nlattr *first, int length, void *argument)
{
	struct dump *dump = argument;
	const struct nlattr *table = nla_find(first, length, dump->table);
	struct hwcnt_device *device = dump->scan->device;
	struct nlattr *entry;
	int left;

	if (!table || !nla_len(table))
		return ++dump->empty_tables < MAX_EMPTY_TABLES;
	dump->empty_tables = 0;
	nla_for_each_nested(entry, table, left) {
		/* A QP has no port until it leaves RESET. */
		uint32_t number = number_in(entry, ATTR(PORT_INDEX));

		FOR_EACH(port, device->ports, device->port_count)
			if (port->number == (number ? number : 1))
				dump->add(dump, port, entry);
	}
	return true;
}

static int read_tables(struct scan *scan, struct nl_sock *socket)
{
	struct dump qps = { .scan = scan, .table = ATTR(RES_QP), .add = add_qp };
	struct dump sets = { .scan = scan, .table = ATTR(STAT_COUNTER), .add = add_set };
	struct hwcnt_device *device = scan->device;
	struct nl_msg *request;
	int error;

	request = netlink_request(RDMA_NLDEV_CMD_RES_QP_GET, NLM_F_DUMP, device->index, NO_PORT);
	error = netlink_call(socket, request, on_table, &qps);
	if (error)
		return error;
	FOR_EACH(port, device->ports, device->port_count)
		if (port->qp_count)
			qsort(port->qps, port->qp_count, sizeof(*port->qps), compare_qps);

	request = netlink_request(RDMA_NLDEV_CMD_STAT_GET, NLM_F_DUMP, device->index, NO_PORT);
	if (request)
		nla_put_u32(request, ATTR(STAT_RES), ATTR(RES_QP));
	return netlink_call(socket, request, on_table, &sets);
}

/* On a socket of its own, since a dump that is given up on spoils one. */
void qps_read(const struct scope *scope)
{
	const struct name *name = scan_name(scope->scan, "qps");
	const char *skipped = scope_should_skip(scope, name);
	struct nl_sock *socket;
	int error;

	if (skipped) {
		scope_add_unavailable(scope, name, skipped);
		return;
	}
	error = netlink_open(&socket);
	if (!error)
		error = read_tables(scope->scan, socket);
	nl_socket_free(socket);
	if (!error) {
		scope_note(scope, name, NULL);
		return;
	}
	/* A part of the list would pass for the whole. */
	FOR_EACH(port, scope->scan->device->ports, scope->scan->device->port_count)
		port_drop_qps(port);
	scope_fail(scope, name, error_reason(-error));
}
