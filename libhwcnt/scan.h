/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The taking of one snapshot, which each origin adds to. */
#ifndef HWCNT_SCAN_H
#define HWCNT_SCAN_H

#include "reader.h"
#include "snapshot.h"

#define MAX_PORT_NUMBER 65535

struct listed_device {
	char *name;
	uint32_t index; /* or NO_INDEX */
	uint32_t last_port; /* as netlink has it */
	uint64_t inode; /* or 0 if sysfs lacks it */
	struct history *history;
};

struct scan {
	struct hwcnt_reader *reader;
	struct hwcnt_snapshot *snapshot;
	bool out_of_memory; /* the scan goes on regardless, and then fails */
	struct nl_sock *netlink; /* or NULL */
	int class_fd; /* or -1 */
	int ethtool_fd; /* or -1 until it is needed */
	struct listed_device *listed;
	size_t listed_count;
	size_t sorted_count; /* of the first ones */

	/* Of the device being read. */
	struct hwcnt_device *device;
	struct history *history;
	uint64_t deadline_ns; /* or 0 */
	unsigned int votes[DRIVERS];
	bool has_wide_pma;
};

/* Where values go, and where their pasts are. */
struct level {
	struct scan *scan;
	struct hwcnt_values *values;
	size_t number;
};

/* record.c */
extern const char deadline_reason[];
/* Returns @memory, and makes the scan fail if that is NULL. */
void *scan_need(struct scan *scan, const void *memory);
bool scan_is_late(struct scan *scan);
const struct name *scan_name(struct scan *scan, const char *raw);
/* Notes that the device has this counter, and returns NULL unless it is wanted. */
const struct name *scan_offer(struct scan *scan, const char *directory, const char *file);
void level_add(const struct level *level, const struct name *name, uint64_t reading);
void level_add_unavailable(const struct level *level, const struct name *name, const char *reason);
/* The reason for which @name should not be read now, or NULL. */
const char *level_should_skip(const struct level *level, const struct name *name);
/* Notes how a read went, for the back-off. @reason is NULL after a success. */
void level_note(const struct level *level, const struct name *name, const char *reason);
/* Notes a failed read, and lists @name as unavailable. */
void level_fail(const struct level *level, const struct name *name, const char *reason);
const char *error_reason(int error);

/* sysfs.c */
#define SYSFS_TEXT_SIZE 128
/* Returns 0 or the errno. The text loses the space at its end. */
int sysfs_read_text(int parent_fd, const char *path, char text[SYSFS_TEXT_SIZE]);
bool sysfs_parse_number(const char *text, uint64_t *number);
int sysfs_list_devices(struct scan *scan);
enum driver sysfs_identify(int device_fd);

void sysfs_list_ports(const struct level *level, int device_fd, const char *device_name);
/* Returns false if there is no such directory. */
bool sysfs_read_counters(const struct level *level, int parent_fd, const char *directory);
void sysfs_read_link(const struct level *level, int port_fd, struct hwcnt_port *port);

/* nldev.c */
/* In the kernel's order from 1, up to a NULL. */
extern const char *const port_states[];
void nldev_list_devices(struct scan *scan);
void nldev_read_link(struct scan *scan, struct hwcnt_port *port);
/* Returns 0, or the errno. */
int nldev_read_counters(const struct level *level, const struct hwcnt_port *port);
struct nlattr;
void nldev_add_counters(const struct level *level, const struct nlattr *nest);

/* ethtool.c */
void ethtool_read_pauses(const struct level *level, const char *netdev);

/* qps.c */
void qps_read(const struct level *level);

/* scan_device.c */
void scan_device(struct scan *scan, const struct listed_device *listed);
void scan_add_port(struct scan *scan, const char *device_name, uint32_t number);

/* scan.c */
/* Returns NULL if the device is not selected. */
struct listed_device *scan_list(struct scan *scan, const char *name);

#endif
