// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The last stage of taking a snapshot: reads each port's QPs, and adds its workloads. */
#include "ledger.h"
#include "sources/device.h"
#include "sources/neighbours.h"

#define POD_LOGS "/var/log/pods"

struct port_ledger {
	struct port_ledger *next;
	uint64_t device_id;
	uint32_t port_number;
	bool is_current;
	struct ledger ledger;
};

struct attribution {
	struct reader_stage stage;
	struct owners owners;
	struct accounts blank; /* that a new port starts with */
	struct port_ledger *ports;
};

static struct ledger *find_ledger(struct attribution *attribution, const struct scan *scan,
				  const struct hwcnt_port *port)
{
	struct port_ledger *entry = attribution->ports;

	while (entry &&
	       (entry->device_id != scan->device->id || entry->port_number != port->number))
		entry = entry->next;
	if (!entry) {
		entry = malloc(sizeof(*entry));
		if (!entry)
			return NULL;
		*entry = (struct port_ledger){ attribution->ports, scan->device->id, port->number,
					       .ledger.accounts = attribution->blank };
		attribution->ports = entry;
	}
	entry->is_current = true;
	return &entry->ledger;
}

/* Frees those that find_ledger() has not given out since the last call. */
static void sweep_ledgers(struct attribution *attribution)
{
	for (struct port_ledger **link = &attribution->ports, *entry; (entry = *link);) {
		if (entry->is_current) {
			entry->is_current = false;
			link = &entry->next;
			continue;
		}
		*link = entry->next;
		ledger_free(&entry->ledger);
		free(entry);
	}
}

/* The ledger keeps the port's growth for the next pass that works. */
static void attribute_nothing(struct scan *scan, struct hwcnt_port *port, const char *reason)
{
	struct workload_row *row =
		scan_check_memory(scan, workloads_add(&port->workloads, NULL, 0));

	if (row)
		row->workload.failure = reason;
}

static const char *read_resources(struct attribution *attribution, struct scan *scan,
				  uint32_t index, struct resources *resources)
{
	const char *reason;

	if (scan->device->driver == DRIVER_hwcnt_embedded)
		return "the embedded device does not list its QPs";
	if (scan->device->index == NO_INDEX)
		return "QPs are listed only over netlink";
	if (index == NO_INDEX)
		return NULL;
	reason = resources_read(scan, index,
				attribution->owners.by == HWCNT_BY_QP ? WITH_PEERS : WITH_CONTEXTS,
				resources);
	FOR_EACH(listed, resources->sets, resources->set_count)
		scan->out_of_memory |= scan_finish_set(scan, &listed->set) != 0;
	return reason;
}

static void attribute_device(struct attribution *attribution, struct scan *scan)
{
	struct hwcnt_device *device = scan->device;
	struct pass pass = { .driver = device->driver, .read_ns = scan->snapshot->read_ns };
	struct resources resources = {};
	struct stream_counts *streams = NULL;
	struct neighbours neighbours;
	const char *reason;

	neighbours_find(scan, &neighbours);
	if (*neighbours.watcher) {
		int error = streams_read(neighbours.watcher, &streams, &pass.stream_count);

		scan->out_of_memory |= error == -ENOMEM;
		pass.has_streams = !error;
	}
	pass.streams = streams;
	pass.stream_count = pass.has_streams ? pass.stream_count : 0;
	pass.resources = &resources;
	reason = read_resources(attribution, scan, neighbours.sender, &resources);

	FOR_EACH(port, device->ports, device->port_count) {
		struct ledger *ledger =
			scan_check_memory(scan, find_ledger(attribution, scan, port));

		pass.port = &port->values;
		pass.port_number = port->number;
		pass.rate_bps = port->rate_bps;
		if (reason)
			attribute_nothing(scan, port, reason);
		else if (!scan->out_of_memory)
			scan->out_of_memory = !ledger_add_pass(ledger, &attribution->owners, &pass,
							       &port->workloads);
	}
	resources_free(&resources);
	free(streams);
}

static void attribute(struct reader_stage *stage, struct scan *scan)
{
	struct attribution *attribution = (struct attribution *)stage;

	owners_forget(&attribution->owners);
	FOR_EACH(device, scan->snapshot->devices, scan->snapshot->device_count) {
		scan->device = device;
		if (device->port_count && !scan->out_of_memory)
			attribute_device(attribution, scan);
	}
	/* A deadline may have left a device without its ports. */
	if (!scan->snapshot->is_partial || scan->out_of_memory)
		sweep_ledgers(attribution);
	if (scan->out_of_memory)
		sweep_ledgers(attribution);
}

static void free_attribution(struct reader_stage *stage)
{
	struct attribution *attribution = (struct attribution *)stage;

	while (attribution->ports)
		sweep_ledgers(attribution);
	owners_free(&attribution->owners);
	free(attribution);
}

int hwcnt_reader_set_workloads(struct hwcnt_reader *reader, enum hwcnt_by by, unsigned int flags,
			       size_t limit)
{
	struct attribution *attribution;

	if (by < HWCNT_BY_QP || by > HWCNT_BY_PROGRAM || flags & ~HWCNT_KEEP_ENDED)
		return -EINVAL;
	attribution = calloc(1, sizeof(*attribution));
	if (!attribution)
		return -ENOMEM;
	attribution->stage = (struct reader_stage){ attribute, free_attribution };
	attribution->owners = (struct owners){ .by = by, .pod_logs = POD_LOGS };
	attribution->blank.selection = &reader->selection;
	attribution->blank.limit = limit;
	attribution->blank.keeps_ended = flags & HWCNT_KEEP_ENDED;
	return reader_set_stage(reader, &attribution->stage);
}
