// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>

#include "base/file.h"
#include "base/priorities.h"
#include "dcb.h"
#include "ethtool.h"
#include "model/gids.h"
#include "program_classes.h"
#include "qos.h"
#include "recording.h"

#define FORCED_PREFIX "Global tclass="
#define ECN_BITS 2
/* mlx5 starts with so many DSCPs on each priority, in order. */
#define DSCPS_PER_PRIORITY 8

struct reading {
	struct scan *scan;
	struct hwcnt_port *port;
	struct record record;
	struct dcb dcb;
	bool trusts_pcp;
};

/* As "0-7:0 26:3". */
static void record_dscp_map(const struct reading *reading)
{
	char text[DSCPS * (sizeof(" 63-63:") + sizeof(struct priorities_text))] = "none";
	const uint8_t *by_dscp = reading->dcb.by_dscp;
	char *end = text;

	for (int first = 0, last; first < DSCPS; first = last + 1) {
		last = first;
		while (last + 1 < DSCPS && by_dscp[last + 1] == by_dscp[first])
			last++;
		if (!by_dscp[first])
			continue;
		end += sprintf(end, "%s%d", end > text ? " " : "", first);
		if (last > first)
			end += sprintf(end, "-%d", last);
		end += sprintf(end, ":%s", priorities_format(by_dscp[first]).chars);
	}
	record_text(&reading->record, ATTRIBUTE_qos_dscp_map, text);
}

static bool ask_dcb(struct scan *scan, const char *netdev, struct dcb *dcb)
{
	int error = dcb_read(netdev, dcb);

	scan->out_of_memory |= error == -ENOMEM;
	if (error && error != -EOPNOTSUPP && error != -ENODEV)
		record_skipped(scan, "PFC", error_reason(-error));
	return !error;
}

static void read_dcb(struct reading *reading, const char *netdev)
{
	const struct record *record = &reading->record;
	const struct dcb *dcb = &reading->dcb;

	if (!ask_dcb(reading->scan, netdev, &reading->dcb))
		return;
	if (dcb->has_pfc)
		record_text(record, ATTRIBUTE_qos_pfc, priorities_format(dcb->pfc).chars);
	record_dscp_map(reading);
	if (dcb->of_roce)
		record_text(record, ATTRIBUTE_qos_roce_priorities,
			    priorities_format(dcb->of_roce).chars);
	if (dcb->of_other_protocols)
		record_text(record, ATTRIBUTE_qos_other_priorities,
			    priorities_format(dcb->of_other_protocols).chars);

	/* No RDMA card reports DCB's trust. Only of mlx5 is it known what an empty table means. */
	reading->trusts_pcp = !dcb_maps_dscp(dcb) && reading->scan->device->driver == DRIVER_mlx5;
	if (dcb_maps_dscp(dcb) || reading->trusts_pcp)
		record_text(record, ATTRIBUTE_qos_trust, reading->trusts_pcp ? "pcp" : "dscp");
}

static bool differs(const struct reading *reading, const char *netdev)
{
	const struct dcb *first = &reading->dcb;
	struct dcb other;

	if (!first->has_pfc || !ask_dcb(reading->scan, netdev, &other) || !other.has_pfc)
		return false;
	return other.pfc != first->pfc || memcmp(other.by_dscp, first->by_dscp, DSCPS) != 0;
}

/* A bond has no DCB of its own, so its first member stands for it. */
static void read_interfaces(struct reading *reading)
{
	const struct hwcnt_port *port = reading->port;
	char *names = strdup(port->bond_members ?: port->netdev);
	char *rest = names;
	const char *name;

	if (!names) {
		reading->scan->out_of_memory = true;
		return;
	}
	name = strsep(&rest, " ");
	read_dcb(reading, name);
	record_text(&reading->record, ATTRIBUTE_qos_pause, ethtool_read_pause(reading->scan, name));
	while ((name = strsep(&rest, " ")))
		if (differs(reading, name))
			record_text(&reading->record, ATTRIBUTE_qos_odd_member, name);
	free(names);
}

/* Any interface on top of the port's may be a VLAN, or lead to one. */
static bool may_have_vlans(const struct hwcnt_port *port)
{
	char pattern[PATH_MAX];
	glob_t found;
	int result;

	snprintf(pattern, sizeof(pattern), "/sys/class/net/%s/upper_*", port->netdev);
	result = glob(pattern, GLOB_NOSORT, NULL, &found);
	globfree(&found);
	return result != GLOB_NOMATCH;
}

/* NaN if it cannot be told. */
static double priority_of(const struct reading *reading, int tos)
{
	const struct dcb *dcb = &reading->dcb;
	int dscp = tos >> ECN_BITS;
	uint8_t set = dcb->by_dscp[dscp];

	/* A frame with no tag has no PCP, and gets priority 0. */
	if (reading->trusts_pcp)
		return may_have_vlans(reading->port) ? NAN : 0;
	/* mlx5 puts a deleted entry on priority 0, so only there is an absent one certain. */
	if (!set && dscp < DSCPS_PER_PRIORITY && dcb_maps_dscp(dcb) &&
	    reading->scan->device->driver == DRIVER_mlx5)
		return 0;
	/* Which of two entries wins is up to the card. */
	if (!set || __builtin_popcount(set | dcb->of_roce) > 1)
		return NAN;
	return __builtin_ctz(set);
}

/* Without PFC a class contradicts nothing. */
static void skip_classes(const struct reading *reading, const char *reason)
{
	if (reading->dcb.pfc)
		record_skipped(reading->scan, "some traffic classes", reason);
}

static struct record record_class(const struct reading *reading, const char *source, int tos)
{
	const struct record row =
		record_new_row(reading->scan, &reading->port->setup, GROUP_traffic_classes);

	record_text(&row, ATTRIBUTE_traffic_classes_source, source);
	if (tos != NO_TOS) {
		record_number(&row, ATTRIBUTE_traffic_classes_tos, tos);
		record_number(&row, ATTRIBUTE_traffic_classes_priority, priority_of(reading, tos));
	}
	if (tos == NO_TOS)
		skip_classes(reading, "the kernel does not tell a QP's class");
	else if (isnan(priority_of(reading, tos)))
		skip_classes(reading, "the app table does not tell a class's priority");
	return row;
}

/* Of MLNX_OFED and DOCA. Returns whether the driver overrides what programs ask for. */
static bool read_forced_class(const struct reading *reading)
{
	const struct scan *scan = reading->scan;
	char path[PATH_MAX], text[TEXT_FILE_SIZE];
	int tos = NO_TOS;

	snprintf(path, sizeof(path), "%s/tc/%u/traffic_class", scan->device->name,
		 reading->port->number);
	if (scan->class_fd < 0 || read_text_file(scan->class_fd, path, text))
		return false;
	if (!*text) {
		record_text(&reading->record, ATTRIBUTE_qos_forced_tos, "none");
		return false;
	}
	/* Rules for some addresses follow on lines of their own, and spoil the number. */
	if (starts_with(text, FORCED_PREFIX))
		tos = parse_tos(text + strlen(FORCED_PREFIX));
	record_text(&reading->record, ATTRIBUTE_qos_forced_tos,
		    tos == NO_TOS ? "by address" : text + strlen(FORCED_PREFIX));
	record_class(reading, "driver", tos);
	return true;
}

/* The value outlives its folder, which only root can make. So it is often unknown. */
static int read_cm_tos(const struct reading *reading)
{
	const struct scan *scan = reading->scan;
	char path[PATH_MAX], text[TEXT_FILE_SIZE];

	snprintf(path, sizeof(path), "%s/kernel/config/rdma_cm/%s/ports/%u/default_roce_tos",
		 scan->reader->sysfs ?: "/sys", scan->device->name, reading->port->number);
	return read_text_file(AT_FDCWD, path, text) ? NO_TOS : parse_tos(text);
}

static void read_programs(const struct reading *reading)
{
	const struct program_classes found = program_classes_read(reading->scan);

	FOR_EACH(class, found.classes, found.count) {
		const struct record row =
			record_class(reading, class->variable ?: "unknown", class->tos);

		record_number(&row, ATTRIBUTE_traffic_classes_processes, class->processes);
		record_number(&row, ATTRIBUTE_traffic_classes_pid, class->first.pid);
		record_text(&row, ATTRIBUTE_traffic_classes_command, class->first.command);
	}
	free(found.classes);
}

static void read_classes(const struct reading *reading)
{
	int cm_tos = read_cm_tos(reading);

	if (cm_tos != NO_TOS)
		record_number(&reading->record, ATTRIBUTE_qos_cm_tos, cm_tos);
	if (read_forced_class(reading))
		return;
	if (cm_tos != NO_TOS)
		record_class(reading, "rdma_cm", cm_tos);
	if (reading->scan->device->last_port != 1)
		skip_classes(reading,
			     "a program's PD does not tell which of a device's ports it uses");
	else if (reading->dcb.pfc)
		read_programs(reading);
}

void qos_read(struct scan *scan, struct hwcnt_port *port)
{
	struct reading reading = { .scan = scan,
				   .port = port,
				   .record = { scan, &port->setup, 0 } };

	if (!port->link_layer || strcmp(port->link_layer, "Ethernet") != 0 ||
	    port->role == ROLE_REPRESENTOR || scan_is_late(scan))
		return;
	if (scan->snapshot->is_of_this_host && port->netdev)
		read_interfaces(&reading);
	else if (!scan->snapshot->is_of_this_host && port_address_rank(port))
		record_skipped(scan, "PFC", "a sysfs tree does not have it");
	read_classes(&reading);
}
