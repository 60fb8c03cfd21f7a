/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a snapshot is made of. Texts belong to its names, unless they are marked as owned. */
#ifndef HWCNT_SNAPSHOT_H
#define HWCNT_SNAPSHOT_H

#include "attachment.h"
#include "setup.h"
#include "shares.h"

#define SNAPSHOT_SCHEMA 1
#define NO_INDEX UINT32_MAX

/* clang-format off */
/* Of struct hwcnt_hardware. They are its keys in JSON too. */
#define HARDWARE_MEMBERS(TEXT, NUMBER) \
	TEXT(firmware) TEXT(board) TEXT(model) TEXT(system_guid) TEXT(pci_address) \
	NUMBER(pcie_width) NUMBER(pcie_speed) NUMBER(max_pcie_width) NUMBER(max_pcie_speed) \
	NUMBER(slot_width) NUMBER(slot_speed) TEXT(node_guid) TEXT(bridge_address) \
	NUMBER(bridge_width) NUMBER(bridge_speed) NUMBER(max_bridge_width) NUMBER(max_bridge_speed) \
	NUMBER(bridge_slot_width) NUMBER(bridge_slot_speed)
/* clang-format on */

struct counter_set {
	uint32_t id;
	struct hwcnt_values values;
};

/* Of a port of a device_is_switch(), as its interface tells it. */
enum role {
	ROLE_UNKNOWN,
	ROLE_UPLINK,
	ROLE_REPRESENTOR,
};

enum interface_state {
	INTERFACE_UNKNOWN,
	INTERFACE_UP,
	INTERFACE_NO_LINK,
	INTERFACE_DISABLED, /* someone has set it down */
	INTERFACE_STATES,
};

extern const char *const interface_states[INTERFACE_STATES];

/* A member of a port's bond, or the interface of a port that is not active. */
struct interface {
	const char *name;
	enum interface_state state;
	uint64_t rate_bps; /* or 0 */
};

/* A PCI function that looks like an RDMA card's, and has no RDMA device. */
struct idle_function {
	const char *pci_address;
	const char *pci_id;
	const char *driver; /* or NULL */
	bool is_infiniband;
	bool has_working_twin; /* a function with the same ID has a device */
	bool has_working_sibling; /* so has another function of this card */
};

struct owned_change {
	struct hwcnt_change public;
	char *texts; /* owned; @public points into it */
};

struct hwcnt_port {
	const struct hwcnt_device *device;
	uint32_t number;
	uint32_t lanes; /* or 0 */
	enum role role;
	uint64_t rate_bps;
	uint64_t read_ns; /* on the monotonic clock, or 0 */
	const char *state;
	const char *physical_state;
	const char *link_layer;
	char *netdev; /* owned */
	uint32_t ifindex; /* of @netdev, or 0 unless netlink told it */
	char *bond_members; /* owned; their names in order, with spaces between, or NULL */
	struct interface *interfaces;
	size_t interface_count;
	struct hwcnt_values values;
	struct hwcnt_qp *qps; /* their owners are owned */
	size_t qp_count;
	struct counter_set *sets;
	size_t set_count;
	struct workloads workloads;
	struct setup setup;
	struct attachment attachment;
	const struct hwcnt_port *peer;
};

struct hwcnt_device {
	const struct hwcnt_snapshot *snapshot;
	char *name; /* owned */
	const char *driver_name;
	enum driver_id driver;
	uint64_t id; /* outlasts a change of name; 0 if loaded */
	uint32_t index; /* in netlink, or NO_INDEX */
	uint32_t last_port; /* selected or not */
	bool has_more_ports; /* than were selected */
	struct hwcnt_hardware hardware;
	struct setup setup;
	struct hwcnt_node node;
	struct hwcnt_values values;
	struct hwcnt_port *ports;
	size_t port_count;
};

struct hwcnt_snapshot {
	struct names *names;
	const char *sysfs; /* its root, or NULL if the snapshot was not taken here */
	uint64_t series; /* the same for all that one reader takes */
	const char *host; /* these two may be NULL */
	const char *boot_id;
	uint64_t boot_time_ns; /* 0 unless the snapshot is of this host */
	uint64_t time_ns;
	uint64_t read_ns;
	uint64_t interval_ns;
	bool is_difference;
	bool is_partial;
	bool is_of_this_host;
	struct setup setup;
	struct hwcnt_device *devices;
	size_t device_count;
	struct idle_function *idle_functions;
	size_t idle_count;
	struct owned_change *changes;
	size_t change_count;
	bool is_sweep;
	struct hwcnt_sweep sweep;
	const struct hwcnt_port **links;
};

/* Each returns NULL or false if memory runs out. */
struct hwcnt_snapshot *snapshot_new(struct names *names);
struct hwcnt_device *snapshot_add_device(struct hwcnt_snapshot *snapshot, const char *name);
struct hwcnt_port *device_add_port(struct hwcnt_device *device, uint32_t number);
/* These copy all but the values, the set-up, the ports and the QPs. */
struct hwcnt_device *snapshot_copy_device(struct hwcnt_snapshot *snapshot,
					  const struct hwcnt_device *original);
struct hwcnt_port *device_copy_port(struct hwcnt_device *device, const struct hwcnt_port *original);
/* Adds a QP like @qp. Its counter_set only says whether it has one, until snapshot_seal(). */
bool port_add_qp(struct hwcnt_port *port, const struct hwcnt_qp *qp);
/* These free what it owns, and leave its place in the array to the caller. */
void port_release(struct hwcnt_port *port);
void device_release(struct hwcnt_device *device);

struct counter_set *port_find_set(const struct hwcnt_port *port, uint32_t id);

bool port_is_active(const struct hwcnt_port *port);
bool port_is_infiniband(const struct hwcnt_port *port);
/* Whether it is made on an interface, and is no card. */
bool device_is_software(const struct hwcnt_device *device);
/* Whether its ports stand for other functions, as in switchdev mode. */
bool device_is_switch(const struct hwcnt_device *device);
/* Some drivers keep a port's counters on the device itself. Returns NULL if not this port's. */
const struct hwcnt_values *port_shared_values(const struct hwcnt_device *device,
					      const struct hwcnt_port *port);
enum place port_place(const struct hwcnt_device *device, const struct hwcnt_port *port);

/* Sorts the parts and links them to each other, once none will be added. */
void snapshot_seal(struct hwcnt_snapshot *snapshot);

#endif
