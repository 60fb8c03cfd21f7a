/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calls that act on a device of this host: links, optional counters, samples and DCQCN. */
#ifndef LIBHWCNT_CONTROL_H
#define LIBHWCNT_CONTROL_H

#include <libhwcnt/snapshot.h>

#ifdef __cplusplus
extern "C" {
#endif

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
