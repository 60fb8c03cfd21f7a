/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Readers, and the snapshots that they take: devices, ports and their values. */
#ifndef LIBHWCNT_SNAPSHOT_H
#define LIBHWCNT_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcnt_reader;
struct hwcnt_snapshot;
struct hwcnt_device;
struct hwcnt_port;
struct hwcnt_values;

#define HWCNT_NO_PORT UINT32_MAX

/* Readers. Once one has taken or loaded a snapshot, its settings are fixed, with -EBUSY. */

enum hwcnt_origin {
	HWCNT_FROM_NETLINK = 1 << 0,
	HWCNT_FROM_SYSFS = 1 << 1,
	HWCNT_FROM_ETHTOOL = 1 << 2,
	/* QPs, their owners and their counter sets, over netlink. Off at first. */
	HWCNT_FROM_QPS = 1 << 3,
	/* struct hwcnt_hardware and the ports' physical states, from sysfs. Off at first. */
	HWCNT_FROM_HARDWARE = 1 << 4,
	/* The attributes of the set-up, such as GIDs, routes and PFC. Off at first. */
	HWCNT_FROM_SETUP = 1 << 5,
	/* Those of optical modules, which are slow to read and need CAP_NET_ADMIN. Off at first. */
	HWCNT_FROM_MODULES = 1 << 6,
};

/* Returns NULL if memory runs out. */
struct hwcnt_reader *hwcnt_reader_new(void);
void hwcnt_reader_free(struct hwcnt_reader *reader);

int hwcnt_reader_set_origins(struct hwcnt_reader *reader, unsigned int origins);
/* Reads @root in place of /sys. It may be another host's, so the origins outside it go off. */
int hwcnt_reader_set_sysfs(struct hwcnt_reader *reader, const char *root);
/* A snapshot starts no read after this time, and lists the rest as unavailable. 0 is no limit. */
int hwcnt_reader_set_deadline(struct hwcnt_reader *reader, unsigned int milliseconds);

/* Each adds a glob, of the form DEVICE or DEVICE/PORT. What is left out is never opened. */
int hwcnt_reader_select_device(struct hwcnt_reader *reader, const char *glob);
int hwcnt_reader_exclude_device(struct hwcnt_reader *reader, const char *glob);
/* Adds a glob for names of the vocabulary, and for raw names with or without their directory. */
int hwcnt_reader_select_counter(struct hwcnt_reader *reader, const char *glob);

/* What cannot be read costs only its own value. A host with no RDMA gives an empty snapshot. */
int hwcnt_reader_take(struct hwcnt_reader *reader, struct hwcnt_snapshot **snapshot);
/*
 * Adds the optical modules to a @snapshot that @reader has just taken with HWCNT_FROM_SETUP. It
 * reads them for up to @milliseconds. For lack of time or privilege it takes a reading of @earlier,
 * which may be NULL, if that is recent and the link has not changed since.
 */
int hwcnt_reader_add_modules(struct hwcnt_reader *reader, struct hwcnt_snapshot *snapshot,
			     unsigned int milliseconds, const struct hwcnt_snapshot *earlier);

#define HWCNT_CAUSE_SIZE 256

/* Reads what @reader selects of a saved snapshot. After a failure, @cause says what was wrong. */
int hwcnt_reader_load(struct hwcnt_reader *reader, FILE *file, struct hwcnt_snapshot **snapshot,
		      char cause[HWCNT_CAUSE_SIZE]);

/* Snapshots. */

struct hwcnt_reading {
	const char *name; /* raw, such as "hw_counters/tx_pkt" */
	uint64_t value;
};

/*
 * Makes a snapshot of counts that the caller has, as those of port 1 of one device. The common
 * names are worked out as for @driver. Fails with -EINVAL if a name is there twice.
 */
int hwcnt_snapshot_from_readings(const char *device, const char *driver,
				 const struct hwcnt_reading *readings, size_t count,
				 struct hwcnt_snapshot **snapshot);

void hwcnt_snapshot_free(struct hwcnt_snapshot *snapshot);

enum hwcnt_save_flags {
	HWCNT_SAVE_ONE_LINE = 1 << 0,
	/*
	 * For a report: the raw values in the device's own order, and neither "reset" nor a
	 * device's own "saturated" and "unavailable" if they are empty.
	 */
	HWCNT_SAVE_BRIEF = 1 << 1,
};

/* Writes the JSON that "hwcnt show --json" prints. */
int hwcnt_snapshot_save(const struct hwcnt_snapshot *snapshot, FILE *file, unsigned int flags);

/*
 * Makes a snapshot like @after, whose counters hold their growth since @before, and its rate.
 * Fails with -ERANGE if @before is the later, and with -EINVAL if either is a difference itself.
 */
int hwcnt_snapshot_diff(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
			struct hwcnt_snapshot **difference);

/* What a difference holds beside its counters, such as a "rate" from "400 Gb/s" to "100 Gb/s". */
struct hwcnt_change {
	const char *device; /* NULL for the host */
	uint32_t port; /* or HWCNT_NO_PORT */
	const char *name;
	const char *before;
	const char *after;
};

const struct hwcnt_change *hwcnt_snapshot_get_change(const struct hwcnt_snapshot *difference,
						     size_t index);

/* The host's name, and the kernel's identifier of its boot. Each is NULL if unknown. */
const char *hwcnt_snapshot_get_host(const struct hwcnt_snapshot *snapshot);
const char *hwcnt_snapshot_get_boot_id(const struct hwcnt_snapshot *snapshot);
/* Since the epoch, or 0 if unknown. */
uint64_t hwcnt_snapshot_get_time_ns(const struct hwcnt_snapshot *snapshot);
/* The time that a difference spans, or 0. */
uint64_t hwcnt_snapshot_get_interval_ns(const struct hwcnt_snapshot *snapshot);
/* Whether the deadline cut it short. */
bool hwcnt_snapshot_is_partial(const struct hwcnt_snapshot *snapshot);
const struct hwcnt_device *hwcnt_snapshot_get_device(const struct hwcnt_snapshot *snapshot,
						     size_t index);
const struct hwcnt_device *hwcnt_snapshot_find_device(const struct hwcnt_snapshot *snapshot,
						      const char *name);

/* Devices and ports. All text is UTF-8, with any other byte written as \xNN. */

const char *hwcnt_device_get_name(const struct hwcnt_device *device);
/* Such as "mlx5", or "unknown". */
const char *hwcnt_device_get_driver(const struct hwcnt_device *device);
const struct hwcnt_values *hwcnt_device_get_values(const struct hwcnt_device *device);

/* What is unknown is NULL or 0. */
struct hwcnt_hardware {
	const char *firmware;
	const char *board;
	const char *model;
	const char *system_guid; /* the same for the functions of one card */
	const char *pci_address;
	bool is_virtual; /* a virtual function, as its host sees it */
	/* The PCIe link, in lanes and in millions of transfers a second. */
	uint32_t pcie_width;
	uint32_t pcie_speed;
	uint32_t max_pcie_width;
	uint32_t max_pcie_speed;
	/* The most that the other end of that link offers. */
	uint32_t slot_width;
	uint32_t slot_speed;
	const char *node_guid;
	/*
	 * The same for the link above a PCIe switch between the card and the CPU. Of several, it is
	 * the narrowest of those that are below their maximum, or else of all.
	 */
	const char *bridge_address; /* of the switch's upstream port */
	uint32_t bridge_width;
	uint32_t bridge_speed;
	uint32_t max_bridge_width;
	uint32_t max_bridge_speed;
	uint32_t bridge_slot_width;
	uint32_t bridge_slot_speed;
};

const struct hwcnt_hardware *hwcnt_device_get_hardware(const struct hwcnt_device *device);
const struct hwcnt_port *hwcnt_device_get_port(const struct hwcnt_device *device, size_t index);
const struct hwcnt_port *hwcnt_device_find_port(const struct hwcnt_device *device, uint32_t number);

uint32_t hwcnt_port_get_number(const struct hwcnt_port *port);
/* Each is 0 if unknown. A width is in lanes. */
uint64_t hwcnt_port_get_rate_bps(const struct hwcnt_port *port);
uint32_t hwcnt_port_get_width(const struct hwcnt_port *port);
/* Each is NULL if unknown. A state is DOWN, INIT, ARMED, ACTIVE or ACTIVE_DEFER. */
const char *hwcnt_port_get_state(const struct hwcnt_port *port);
const char *hwcnt_port_get_physical_state(const struct hwcnt_port *port);
const char *hwcnt_port_get_link_layer(const struct hwcnt_port *port);
const char *hwcnt_port_get_netdev(const struct hwcnt_port *port);
/* Whether @name is the port's interface, a member of its bond, or an interface on top of it. */
bool hwcnt_port_has_netdev(const struct hwcnt_port *port, const char *name);
const struct hwcnt_values *hwcnt_port_get_values(const struct hwcnt_port *port);

/* The set-up of a host, its devices and their ports, with HWCNT_FROM_SETUP. */

enum hwcnt_attribute_type {
	HWCNT_ATTRIBUTE_TEXT,
	HWCNT_ATTRIBUTE_NUMBER,
	HWCNT_ATTRIBUTE_COUNT, /* of events, since the driver started */
	HWCNT_ATTRIBUTE_FLAG, /* @count is 0 or 1 */
};

#define HWCNT_NO_ROW UINT32_MAX

struct hwcnt_attribute {
	const char *device; /* NULL for the host */
	uint32_t port; /* or HWCNT_NO_PORT */
	const char *group;
	uint32_t row; /* HWCNT_NO_ROW unless the group is a table */
	const char *name;
	const char *unit; /* or NULL */
	const char *description;
	enum hwcnt_attribute_type type;
	const char *text; /* of every type, with the unit. It lasts only during the visit */
	double number;
	uint64_t count;
};

/* Calls @visit for each that is known, row by row. A difference has none. */
void hwcnt_snapshot_list_attributes(const struct hwcnt_snapshot *snapshot,
				    void (*visit)(const struct hwcnt_attribute *attribute,
						  void *argument),
				    void *argument);

/* Values. */

enum hwcnt_value_flags {
	/* Under the device's own name, such as "hw_counters/out_of_buffer". */
	HWCNT_VALUE_RAW = 1 << 0,
	/* A level and not a count. A difference holds the later level. */
	HWCNT_VALUE_GAUGE = 1 << 1,
	/* Stuck at its maximum, so the true value may be higher. */
	HWCNT_VALUE_SATURATED = 1 << 2,
	/* Reset since it was last read. A difference holds what it has counted since the reset. */
	HWCNT_VALUE_RESET = 1 << 3,
	/* The device counts something close to the definition. */
	HWCNT_VALUE_APPROXIMATE = 1 << 4,
	HWCNT_VALUE_HAS_RATE = 1 << 5,
	/* Not selected, but a source of a value that is. */
	HWCNT_VALUE_INDIRECT = 1 << 6,
	/* Unavailable because a read failed for this very snapshot. */
	HWCNT_VALUE_FAILED = 1 << 7,
	/* Raw, and a name of the vocabulary stands for it. */
	HWCNT_VALUE_SOURCE = 1 << 8,
	/* Unavailable because the driver has no such directory, which is no fault. */
	HWCNT_VALUE_ABSENT = 1 << 9,
	/* Raw, and of a meaning that this release does not know. It may count errors. */
	HWCNT_VALUE_UNKNOWN = 1 << 10,
	/* Raw, and a count of errors that no name of the groups of errors includes. */
	HWCNT_VALUE_OTHER_ERROR = 1 << 12,
	/* Raw, and 0 because the driver does not fill it. No common name takes its value. */
	HWCNT_VALUE_UNFILLED = 1 << 13,
	/*
	 * In a difference, with HWCNT_VALUE_RESET: it did not fall, but counters that are reset
	 * with it did. It has grown by @value, or else by @reading.
	 */
	HWCNT_VALUE_IN_DOUBT = 1 << 14,
};

struct hwcnt_value {
	const char *name;
	const char *unavailable; /* the reason, or NULL if the numbers are valid */
	uint64_t value; /* with the wraps that the reader has seen added */
	uint64_t reading; /* as the device gave it */
	double rate; /* a second, with HWCNT_VALUE_HAS_RATE */
	uint32_t flags; /* enum hwcnt_value_flags */
	uint32_t resets; /* that the reader has seen, of a raw value */
	/* A common name that counts these events too on this driver, or NULL. */
	const char *part_of;
};

/* The vocabulary comes first, in its own order, and then the raw values by name. */
const struct hwcnt_value *hwcnt_values_get(const struct hwcnt_values *values, size_t index);
/* NULL if the device has no such counter. */
const struct hwcnt_value *hwcnt_values_find(const struct hwcnt_values *values, const char *name);

#ifdef __cplusplus
}
#endif

#endif
