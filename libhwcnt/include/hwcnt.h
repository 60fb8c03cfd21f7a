/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * libhwcnt reads the counters of any vendor's RDMA devices.
 *
 * A reader takes snapshots. A snapshot holds devices, a device holds ports, and both hold values.
 * All that a snapshot hands out is immutable and lasts until it is freed, even without its reader.
 * Every call is thread-safe. Those that return an int return 0 or a negative errno, and those that
 * take an index return NULL past the end. The library owns the structures that are shown here, and
 * may add members to their ends.
 */
#ifndef HWCNT_H
#define HWCNT_H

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

/* The vocabulary: the names that mean the same on every vendor's device. */

enum hwcnt_group {
	HWCNT_GROUP_TRAFFIC,
	HWCNT_GROUP_CONGESTION,
	HWCNT_GROUP_TRANSPORT_ERRORS,
	HWCNT_GROUP_LINK_ERRORS,
	HWCNT_GROUP_RESOURCES,
	/* Signs of trouble that are no loss, or that other names count too. No sum has them. */
	HWCNT_GROUP_SIGNS,
};

struct hwcnt_definition {
	const char *name;
	const char *unit;
	const char *description;
	enum hwcnt_group group;
	bool is_gauge;
};

/* The value is (@raw + @plus) * @scale. */
struct hwcnt_source {
	const char *driver; /* NULL for every driver */
	const char *raw;
	const char *plus; /* may be NULL */
	unsigned int scale;
	bool is_approximate;
};

const struct hwcnt_definition *hwcnt_definition_get(size_t index);
const struct hwcnt_definition *hwcnt_definition_find(const char *name);
/* A port's value comes from the first source that it can read. */
const struct hwcnt_source *hwcnt_definition_get_source(const struct hwcnt_definition *definition,
						       size_t index);

/* What a raw counter that can signal trouble means on one driver. */
struct hwcnt_explanation {
	const char *driver;
	const char *raw;
	const char *former_raw; /* its name in older kernels, or NULL */
	const char *meaning;
	const char *cause; /* the usual one */
};

const struct hwcnt_explanation *hwcnt_explanation_get(size_t index);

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

/* What a difference holds beside its counters, such as a "rate" of "400 Gb/s" and then "100 Gb/s".
 */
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

/* Queue pairs, with HWCNT_FROM_QPS. */

struct hwcnt_qp {
	uint32_t number;
	uint32_t pid; /* 0 for the kernel's own, which have an owner, and if it cannot be seen */
	const char *owner; /* the command or the kernel module, or NULL if unknown */
	const char *type;
	const char *state;
	/* The set that "rdma statistic qp" bound it to, or NULL. The port's values include it. */
	const struct hwcnt_values *counter_set;
	uint32_t counter_set_id;
};

const struct hwcnt_qp *hwcnt_port_get_qp(const struct hwcnt_port *port, size_t index);

#define HWCNT_DEFAULT_QP_RATE 20000

/* Asking for a QP costs a card a firmware command. A snapshot waits, so as to keep to this rate. */
int hwcnt_reader_set_qp_rate(struct hwcnt_reader *reader, unsigned int per_second);

/* Workloads: whose traffic it is. */

enum hwcnt_by {
	HWCNT_BY_QP = 1,
	HWCNT_BY_PROCESS,
	HWCNT_BY_JOB, /* of Slurm */
	HWCNT_BY_POD,
	HWCNT_BY_UNIT, /* of systemd */
	HWCNT_BY_USER,
	HWCNT_BY_PROGRAM, /* all that descend from the caller */
};

enum hwcnt_workload_flags {
	/* Otherwise a workload leaves the snapshots soon after its end. */
	HWCNT_KEEP_ENDED = 1 << 0,
};

/* What does not apply, or is unknown, is NULL or 0. */
struct hwcnt_workload {
	/* Common names only. Totals since the reader first saw it, or their growth in a difference.
	 */
	const struct hwcnt_values *values;
	const char *job;
	const char *step;
	const char *pod; /* its UID, if its name is unknown */
	const char *pod_namespace;
	const char *unit;
	const char *user;
	const char *command; /* or the kernel module */
	const char *peer;
	uint32_t pid;
	uint32_t qp;
	bool is_kernel;
	bool is_program;
	bool has_ended;

	/* The last of a port has what is no other's. */
	bool is_unattributed;
	uint32_t left_out; /* QPs and open devices whose workloads are past the limit */
	const char *failure; /* why the QPs could not be read */
	uint64_t read_within_ns; /* or a PSN may wrap unseen; 0 if there is no hurry */
};

/* Shares each port's counters out among at most @limit workloads at a time. 0 is no limit. */
int hwcnt_reader_set_workloads(struct hwcnt_reader *reader, enum hwcnt_by by, unsigned int flags,
			       size_t limit);
/* Oldest first. A snapshot that was loaded has none. */
const struct hwcnt_workload *hwcnt_port_get_workload(const struct hwcnt_port *port, size_t index);

/* The columns ERRORS and CONGESTION of the hwcnt command. */

enum hwcnt_sum_type {
	HWCNT_SUM_ERRORS,
	HWCNT_SUM_CONGESTION,
};

struct hwcnt_sum {
	uint64_t value;
	double rate; /* a second, in a difference */
	/*
	 * HWCNT_VALUE_APPROXIMATE, _SATURATED or _RESET if a term has that flag. For errors, also
	 * _OTHER_ERROR or _UNKNOWN if the sum leaves such counters out.
	 */
	uint32_t flags;
};

/*
 * Adds up the counters of @port, or of its @workload if that is not NULL, and counts no event
 * twice. Returns false if there are none to add. The flags are set even then.
 */
bool hwcnt_port_sum(const struct hwcnt_port *port, const struct hwcnt_workload *workload,
		    enum hwcnt_sum_type type, struct hwcnt_sum *sum);

/* Findings: the verdicts on hosts, fabrics and captures. A policy says what is expected. */

struct hwcnt_policy;
struct hwcnt_findings;

enum hwcnt_severity {
	HWCNT_NOTE, /* needs no action */
	HWCNT_WARNING,
	HWCNT_CRITICAL,
};

struct hwcnt_kind {
	const char *name;
	const char *description;
	/* It is found from @limit in @window_s seconds on. A @limit of 0 is no threshold. */
	double limit;
	const char *unit;
	uint32_t window_s; /* 0 if time does not matter */
};

#define HWCNT_NO_PORT UINT32_MAX

/* What a finding is about. Each names the members of struct hwcnt_finding that it uses. */
enum hwcnt_subject {
	HWCNT_SUBJECT_PORT, /* @device and @port. With no @device, the whole host */
	HWCNT_SUBJECT_CABLE, /* those two, and from @node to @peer_port */
	HWCNT_SUBJECT_CONNECTION, /* @requester and @responder. With neither, a whole capture */
	HWCNT_SUBJECT_HOSTS, /* @hosts, and @device and @port where all share them */
	HWCNT_SUBJECT_LINKS, /* @links */
};

struct hwcnt_endpoint {
	const char *address;
	uint32_t qp; /* 0 if unknown */
};

/* One direction of a link. Each list has the addresses of one end, up to a NULL: none if unknown.
 */
struct hwcnt_hop {
	const char *const *from;
	const char *const *to;
};

struct hwcnt_finding {
	enum hwcnt_severity severity;
	const char *kind;
	/* The likeliest: cable, module, switch, peer, application, host or unknown. */
	const char *cause;
	const char *text; /* what was seen, with its figures, and then its consequences */
	const char *advice;
	const char *device;
	uint32_t port; /* or HWCNT_NO_PORT */
	/* In a fabric, and otherwise NULL: the name of @device, and the cable's other end if known.
	 */
	const char *node;
	const char *peer_device;
	const char *peer_node;
	uint32_t peer_port;

	enum hwcnt_subject subject;
	const char *place; /* the subject in words, such as "mlx5_0/1" */
	struct hwcnt_endpoint requester;
	struct hwcnt_endpoint responder;
	const char *const *hosts; /* up to a NULL */
	const struct hwcnt_hop *links; /* up to one whose @from is NULL */
	uint64_t instance; /* tells subjects with the same names apart, as when a QP is reused */
	uint64_t weight; /* of findings with one severity, the heavier comes first */
};

const struct hwcnt_kind *hwcnt_kind_get(size_t index);

/* Has the defaults. Returns NULL if memory runs out. It must not be changed during a check. */
struct hwcnt_policy *hwcnt_policy_new(void);
void hwcnt_policy_free(struct hwcnt_policy *policy);
/*
 * Sets a key of hwcnt.conf(5) for the devices or ports that match @glob. A later call overrides an
 * earlier one. Fails with -ENOENT for an unknown key, and -EINVAL for a wrong value.
 */
int hwcnt_policy_set(struct hwcnt_policy *policy, const char *glob, const char *key,
		     const char *value, char cause[HWCNT_CAUSE_SIZE]);

/*
 * What the key limit_@name allows in @interval_ns: infinity if it is off, and NaN if there is no
 * such key. @policy is NULL for the defaults. With no @device, only what is set for "*" applies.
 */
double hwcnt_policy_get_limit(const struct hwcnt_policy *policy, const char *device, uint32_t port,
			      const char *name, uint64_t interval_ns);

enum hwcnt_check_flags {
	/* The reader left devices out, so those that the policy expects need not be there. */
	HWCNT_CHECK_SELECTION = 1 << 0,
	/* Also judge a host's growth since the baseline. */
	HWCNT_CHECK_SINCE_BASELINE = 1 << 1,
};

/*
 * Judges @now, and its counters' growth since @before. The devices, active ports and rates of
 * @before and of @baseline are expected still. All but @now may be NULL. Fails as
 * hwcnt_snapshot_diff() does. The findings do not depend on the snapshots afterwards.
 *
 * Sweeps of a fabric are judged by their cables, and without @before by their totals. The policy's
 * globs then match the nodes' names. Fails with -EXDEV for a mix of sweeps and hosts' snapshots.
 */
int hwcnt_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		unsigned int flags, struct hwcnt_findings **findings);

/*
 * Judges one reader's snapshots, or one fabric's sweeps, as they come. It expects every device and
 * link that it has seen, at its best rate, and judges the growth of the last 5 to 10 minutes.
 */
struct hwcnt_monitor;

/* @policy may be NULL, and must outlast the monitor. Returns NULL if memory runs out. */
struct hwcnt_monitor *hwcnt_monitor_new(const struct hwcnt_policy *policy, unsigned int flags);
void hwcnt_monitor_free(struct hwcnt_monitor *monitor);
/* Takes @snapshot over, also if it fails. No other call may use the monitor meanwhile. */
int hwcnt_monitor_keep(struct hwcnt_monitor *monitor, struct hwcnt_snapshot *snapshot);
/* @now is later than all that were kept. Fails as hwcnt_check() does. */
int hwcnt_monitor_check(const struct hwcnt_monitor *monitor, const struct hwcnt_snapshot *now,
			struct hwcnt_findings **findings);

/*
 * Replaces *@baseline, which may be NULL, if @snapshot has a device, a link or a rate that it
 * lacks. A baseline has no counters, and can be saved and loaded. @is_raised may be NULL.
 */
int hwcnt_baseline_raise(struct hwcnt_snapshot **baseline, const struct hwcnt_snapshot *snapshot,
			 bool *is_raised);
/* Has @monitor expect what @snapshot has too. No other call may use the monitor meanwhile. */
int hwcnt_monitor_expect(struct hwcnt_monitor *monitor, const struct hwcnt_snapshot *snapshot);

/*
 * Adds up the growth from each of a host's snapshots to the next, so that a reset or a reboot hides
 * nothing that one of them has seen. All come from one reader. Its calls are not thread-safe.
 */
struct hwcnt_period;

/* @policy may be NULL, and must outlast the period. Returns NULL if memory runs out. */
struct hwcnt_period *hwcnt_period_new(const struct hwcnt_policy *policy);
void hwcnt_period_free(struct hwcnt_period *period);
/* Oldest first. Takes @snapshot over, also if it fails. Unless 0, @time_ns replaces its time. */
int hwcnt_period_add(struct hwcnt_period *period, struct hwcnt_snapshot *snapshot,
		     uint64_t time_ns);
/* From the first to the last. Fails with -ENODATA unless there are two. */
int hwcnt_period_diff(const struct hwcnt_period *period, struct hwcnt_snapshot **difference);
/* As hwcnt_check(), and judges the period up to @now and each step. It can then only be freed. */
int hwcnt_period_check(struct hwcnt_period *period, const struct hwcnt_snapshot *baseline,
		       const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		       unsigned int flags, struct hwcnt_findings **findings);

struct hwcnt_coverage {
	size_t judged;
	size_t unused; /* by design */
	size_t unreadable; /* so that nothing can be said of them */
	size_t unlisted; /* findings, and not ports: those that were past the limit */
};

/* Worst first. */
const struct hwcnt_finding *hwcnt_findings_get(const struct hwcnt_findings *findings, size_t index);
/* In ports. */
const struct hwcnt_coverage *hwcnt_findings_get_coverage(const struct hwcnt_findings *findings);
void hwcnt_findings_free(struct hwcnt_findings *findings);

/* A device as libibverbs lists it. */
struct hwcnt_verbs_device {
	const char *name;
	bool opens; /* only a hwcnt device needs to be tried */
	bool has_linkable_provider; /* as libmlx5.so.1 is */
};

/* What libhwcnt cannot find out itself, since it reads no configuration and uses no libibverbs. */
struct hwcnt_setup {
	bool is_device_configured;
	bool is_config_wrong;
	const char *verbs_error; /* why libibverbs cannot be loaded, or NULL */
	const char *verbs_release; /* in words */
	const char *wanted_releases; /* of rdma-core, or NULL if the provider works with this one */
	const struct hwcnt_verbs_device *verbs_devices; /* in libibverbs' order */
	size_t verbs_device_count;
	/* If not NULL, it gets each check: named by @place, and as a note if it has passed. */
	void (*visit)(const struct hwcnt_finding *check, void *argument);
	void *argument;
};

/* Finds why a verbs program cannot use a hwcnt device. @size is sizeof(*setup). */
int hwcnt_check_setup(const struct hwcnt_snapshot *now, const struct hwcnt_setup *setup,
		      size_t size, struct hwcnt_findings **findings);

/* The exit statuses of a monitoring plugin. */
enum hwcnt_verdict {
	HWCNT_VERDICT_OK, /* there was something to judge, and all of it is sound */
	HWCNT_VERDICT_WARNING,
	HWCNT_VERDICT_CRITICAL,
	HWCNT_VERDICT_UNKNOWN,
};

enum hwcnt_verdict hwcnt_findings_get_verdict(const struct hwcnt_findings *findings);
/* Such as "WARNING" and "warning". */
const char *hwcnt_verdict_name(enum hwcnt_verdict verdict);
const char *hwcnt_severity_name(enum hwcnt_severity severity);

/* One line about ports, with no line feed: the worst finding, or else the coverage. */
int hwcnt_findings_write_summary(const struct hwcnt_findings *findings, FILE *file);
/* The first @most, for a terminal. The same fault on several ports counts as one. */
int hwcnt_findings_write_text(const struct hwcnt_findings *findings, FILE *file, size_t most);
/* An array with an object for each, on one line. */
int hwcnt_findings_write_json(const struct hwcnt_findings *findings, FILE *file);

/*
 * For a caller with evidence of its own. These three are not thread-safe. Only the @most worst are
 * kept, or all if that is 0. @policy may be NULL, and must last until the findings are finished.
 */
struct hwcnt_findings *hwcnt_findings_new(const struct hwcnt_policy *policy, size_t most);
/*
 * Copies @finding, whose @size is sizeof(*finding), unless the policy has its kind off. A @place of
 * NULL is worked out. Fails with -EINVAL for an unknown kind, or if a text or the subject is
 * missing.
 */
int hwcnt_findings_add(struct hwcnt_findings *findings, const struct hwcnt_finding *finding,
		       size_t size);
/* Folds consequences into their faults, and sorts. Fails if any addition has. @coverage may be
 * NULL. */
int hwcnt_findings_finish(struct hwcnt_findings *findings, const struct hwcnt_coverage *coverage);

/* Many hosts. Lists of their names have the syntax of Slurm and ClusterShell, as in gpu[01-64]. */

#define HWCNT_MAX_HOSTS 100000

/* @names gets each name once, in natural order and up to a NULL. One free() releases it all. */
int hwcnt_hosts_expand(const char *list, char ***names, char cause[HWCNT_CAUSE_SIZE]);
/* @names ends with NULL. The caller frees the list, which is NULL if memory runs out. */
char *hwcnt_hosts_fold(const char *const *names);

/* Collects what many hosts have saved, for one verdict. It is not thread-safe. */
struct hwcnt_cluster;

/* Returns NULL if memory runs out. */
struct hwcnt_cluster *hwcnt_cluster_new(void);
void hwcnt_cluster_free(struct hwcnt_cluster *cluster);
/*
 * Reads a snapshot, or the JSON of "hwcnt stat --verbs", in any order of time. It is of @host, or
 * if that is NULL, of the host that it names. If it names none, @label stands in, such as the
 * file's name. After a failure, @cause says what was wrong, and the others can still be judged.
 */
int hwcnt_cluster_load(struct hwcnt_cluster *cluster, struct hwcnt_reader *reader, FILE *file,
		       const char *host, const char *label, char cause[HWCNT_CAUSE_SIZE]);
/* Makes @host a finding if nothing of it is loaded. @reason is its text, and may be NULL. */
int hwcnt_cluster_expect(struct hwcnt_cluster *cluster, const char *host, const char *reason);
/* Judges each host from its first and last snapshots, and then the hosts against each other. */
int hwcnt_cluster_check(const struct hwcnt_cluster *cluster, const struct hwcnt_policy *policy,
			unsigned int flags, struct hwcnt_findings **findings);
/* The names of the hosts of which something was loaded, or NULL past the last. */
const char *hwcnt_cluster_get_host(const struct hwcnt_cluster *cluster, size_t index);
/*
 * Calls @visit for each port that has an IP address, GID or LID that @text names. @text may be a
 * whole error message. Returns how many calls it made, or -EINVAL if @text has no address.
 */
int hwcnt_cluster_find(const struct hwcnt_cluster *cluster, const char *text,
		       void (*visit)(const char *address, const char *host, const char *device,
				     uint32_t port, void *argument),
		       void *argument);

/*
 * An InfiniBand fabric. A sweep of it is a snapshot with a device for each node, which is named by
 * its GUID, as in "0x0002c90300000001", and has those of its ports that have a link.
 */

struct hwcnt_fabric;

#define HWCNT_FABRIC_TIMEOUT_MS 500
#define HWCNT_FABRIC_WINDOW 64
#define HWCNT_FABRIC_MAX_AGE_S 900

/* Sends nothing yet. Returns NULL if memory runs out. */
struct hwcnt_fabric *hwcnt_fabric_new(void);
void hwcnt_fabric_free(struct hwcnt_fabric *fabric);

/* The port of this host to send from. NULL and 0 each leave the choice to the library. */
int hwcnt_fabric_set_port(struct hwcnt_fabric *fabric, const char *device, uint32_t port);
int hwcnt_fabric_set_mkey(struct hwcnt_fabric *fabric, uint64_t mkey);
/* For each datagram, from 1 to 60000. A node is silent after three in a row. */
int hwcnt_fabric_set_timeout(struct hwcnt_fabric *fabric, unsigned int milliseconds);
/* The queries in flight, from 1 to 1024. */
int hwcnt_fabric_set_window(struct hwcnt_fabric *fabric, unsigned int queries);
/* A topology is discovered again when it is so old, even if no sweep has seen it change. */
int hwcnt_fabric_set_max_age(struct hwcnt_fabric *fabric, unsigned int seconds);
/* Reads a node name map, in place of any earlier one. */
int hwcnt_fabric_read_names(struct hwcnt_fabric *fabric, FILE *file, char cause[HWCNT_CAUSE_SIZE]);
/* Has the next sweep start from the topology of @sweep. Fails with -EINVAL if that is no sweep. */
int hwcnt_fabric_set_topology(struct hwcnt_fabric *fabric, const struct hwcnt_snapshot *sweep);

/* Reads every linked port, and discovers the fabric if it is unknown, has changed or is old. */
int hwcnt_fabric_sweep(struct hwcnt_fabric *fabric, struct hwcnt_snapshot **sweep,
		       char cause[HWCNT_CAUSE_SIZE]);

/*
 * Saves @sweep as hwcnt_snapshot_save() does with HWCNT_SAVE_BRIEF. Unless they are NULL, it adds
 * the figures of the difference @growth, and the members of the JSON object @more.
 */
int hwcnt_sweep_save(const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
		     const char *more, FILE *file);

/* The cables that some hosts use: their own, and those that their traffic to each other can cross.
 */
struct hwcnt_cables;

/*
 * As hwcnt_check() of sweeps, for the cables of @hosts, which ends with NULL. A host that no sweep
 * has is a finding. Fails with -ENOENT if all are so.
 */
int hwcnt_cables_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		       const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		       const char *const *hosts, struct hwcnt_findings **findings,
		       struct hwcnt_cables **cables);
/* Takes all other cables and nodes out of @sweep, or a difference. Does nothing if either is NULL.
 */
void hwcnt_cables_limit(const struct hwcnt_cables *cables, struct hwcnt_snapshot *sweep);
void hwcnt_cables_free(struct hwcnt_cables *cables);

/* What a sweep took. Only @nodes and @links are saved. */
struct hwcnt_sweep {
	size_t nodes;
	size_t links;
	uint64_t duration_ns;
	uint64_t datagrams; /* sent, apart from those of a discovery */
	bool has_discovered;
};

struct hwcnt_node {
	uint64_t guid;
	const char *name; /* from the node name map, or else the description, or else the GUID */
	const char *description; /* which the node's owner chooses */
	const char *silence; /* why it has no counters, or NULL if it answered */
	bool is_switch;
	bool has_namesake; /* in its sweep, so that only the GUID tells them apart */
};

/* Each is NULL for a host's own snapshot. They also work on a difference of sweeps. */
const struct hwcnt_sweep *hwcnt_snapshot_get_sweep(const struct hwcnt_snapshot *snapshot);
const struct hwcnt_node *hwcnt_device_get_node(const struct hwcnt_device *device);
/* One end of each cable: a switch's, if it has one. */
const struct hwcnt_port *hwcnt_snapshot_get_link(const struct hwcnt_snapshot *snapshot,
						 size_t index);
/* The other end. NULL if the link is up, and what is behind it has never answered. */
const struct hwcnt_port *hwcnt_port_get_peer(const struct hwcnt_port *port);
const struct hwcnt_device *hwcnt_port_get_device(const struct hwcnt_port *port);
/* Where the port's agent answers, in a sweep. 0 if unknown. */
uint32_t hwcnt_port_get_lid(const struct hwcnt_port *port);

/*
 * Gives the Ethernet interface @netdev a hwcnt device called @name, as "rdma link add" does. Needs
 * CAP_NET_ADMIN. Fails with -EEXIST if the interface has one, and -ENFILE if the name is taken.
 */
int hwcnt_link_add(const char *name, const char *netdev);

/* These act on the port of this host that @port was read from. */

/* Calls @visit for each optional counter. */
int hwcnt_port_list_optional(const struct hwcnt_port *port,
			     void (*visit)(const char *name, bool is_on, void *argument),
			     void *argument);
/* Leaves the others as they are. Needs CAP_NET_ADMIN. An unknown name is -ENOENT. */
int hwcnt_port_switch_optional(const struct hwcnt_port *port, const char *name, bool on);
/*
 * While on, each thread's new QPs get a counter set. Needs CAP_NET_ADMIN. Fails with -EOPNOTSUPP if
 * the driver has no sets, and with -EBUSY while some exist.
 */
int hwcnt_port_switch_process_sets(const struct hwcnt_port *port, bool on);

/*
 * Has the port's management agent count for @window_ns, after @delay_ns, and waits for the result:
 * a difference that holds this port alone. Needs ib_umad and access to its device node. Fails with
 * -EBUSY if another sample runs, -ERANGE if the port cannot time so long or short a window, and
 * -EOPNOTSUPP if it cannot sample.
 */
int hwcnt_port_sample(const struct hwcnt_port *port, uint64_t delay_ns, uint64_t window_ns,
		      struct hwcnt_snapshot **difference);
/*
 * The same for @port of the node at @lid, asked through port @through of this host's @device. NULL
 * and 0 choose an active one. The result's device is called "lid12", for example.
 */
int hwcnt_lid_sample(const char *device, uint32_t through, uint32_t lid, uint32_t port,
		     uint64_t delay_ns, uint64_t window_ns, struct hwcnt_snapshot **difference);

/* Congestion control, of hwcnt devices and mlx5 cards. After a failure, @cause says what it was. */

struct hwcnt_cc_parameter {
	const char *name;
	const char *unit;
	const char *description;
	uint32_t minimum;
	uint32_t maximum;
	const uint32_t
		*presets; /* by the index of hwcnt_cc_preset_get(); the first is the default */
	bool is_switch; /* a mask of the priorities that are enabled */
};

const char *hwcnt_cc_preset_get(size_t index);
const struct hwcnt_cc_parameter *hwcnt_cc_parameter_get(size_t index);
const struct hwcnt_cc_parameter *hwcnt_cc_parameter_find(const char *name);

struct hwcnt_cc_setting {
	const char *name;
	uint64_t value;
};

/* Fails with -ENOENT for an unknown name, and -ERANGE for a value out of range. */
int hwcnt_cc_check(const struct hwcnt_cc_setting *setting, char cause[HWCNT_CAUSE_SIZE]);

/* Fails with -ENOENT if the device lacks this parameter, and -EOPNOTSUPP if it has none. */
int hwcnt_port_get_cc(const struct hwcnt_port *port, const char *name, uint64_t *value,
		      char cause[HWCNT_CAUSE_SIZE]);
/* Needs root. If one value cannot be set, the others are put back. The last for a name holds. */
int hwcnt_port_set_cc(const struct hwcnt_port *port, const struct hwcnt_cc_setting *settings,
		      size_t count, char cause[HWCNT_CAUSE_SIZE]);

struct hwcnt_cc_statistic {
	const char *name;
	const char *unit;
	const char *description;
	uint64_t value;
};

/* Calls @visit for each, once all have been read. Only a hwcnt device can @clear them. */
int hwcnt_port_read_cc_statistics(const struct hwcnt_port *port, bool clear,
				  void (*visit)(const struct hwcnt_cc_statistic *statistic,
						void *argument),
				  void *argument, char cause[HWCNT_CAUSE_SIZE]);

struct hwcnt_cc_flow {
	uint8_t peer[16]; /* IPv6, or mapped IPv4 */
	uint32_t qp;
	uint32_t peer_qp;
	uint64_t rate_bps;
	double alpha;
};

/* Calls @visit for each QP that a hwcnt device is pacing. */
int hwcnt_port_list_cc_flows(const struct hwcnt_port *port,
			     void (*visit)(const struct hwcnt_cc_flow *flow, void *argument),
			     void *argument, char cause[HWCNT_CAUSE_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
