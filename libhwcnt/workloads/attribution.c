// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The last stage of taking a snapshot: reads each port's QPs, and adds its workloads. */
#include "ledger.h"
#include "sources/device.h"
#include "sources/neighbours.h"

#define POD_LOGS "/var/log/pods"

struct port_ledger {
	uint64_t key[2]; /* the id of the device, and the number of the port */
	UT_hash_handle hh;
	bool is_current;
	struct ledger ledger;
};

struct attribution {
	struct reader_stage stage;
	struct owners owners;
	size_t limit;
	bool keeps_ended;
	struct port_ledger *ports;
};

static struct ledger *find_ledger(struct attribution *attribution, const struct scan *scan,
				  const struct hwcnt_port *port)
{
	const uint64_t key[] = { scan->device->id, port->number };
	struct port_ledger *entry;

	// NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it hashes by bytes
	HASH_FIND(hh, attribution->ports, key, sizeof(key), entry);
	if (!entry) {
		entry = calloc(1, sizeof(*entry));
		if (!entry)
			return NULL;
		memcpy(entry->key, key, sizeof(key));
		entry->ledger.accounts.selection = &scan->reader->selection;
		entry->ledger.accounts.limit = attribution->limit;
		entry->ledger.accounts.keeps_ended = attribution->keeps_ended;
		HASH_ADD(hh, attribution->ports, key, sizeof(entry->key), entry);
		if (!entry->hh.tbl) {
			free(entry);
			return NULL;
		}
	}
	entry->is_current = true;
	return &entry->ledger;
}

/* Frees those that find_ledger() has not given out since the last call. */
static void sweep_ledgers(struct attribution *attribution)
{
	struct port_ledger *entry, *next;

	// NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
	HASH_ITER(hh, attribution->ports, entry, next) {
		if (entry->is_current) {
			entry->is_current = false;
			continue;
		}
		HASH_DEL(attribution->ports, entry); // NOLINT(clang-analyzer-unix.Malloc)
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
	struct pass pass = { .driver = device->driver };
	struct resources resources = {};
	struct stream *streams = NULL;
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
	attribution->limit = limit;
	attribution->keeps_ended = flags & HWCNT_KEEP_ENDED;
	return reader_set_stage(reader, &attribution->stage);
}
