/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a reader remembers of each device from one snapshot to the next. */
#ifndef HWCNT_HISTORY_H
#define HWCNT_HISTORY_H

#include <net/if.h>

#include "values.h"

struct counter_history {
	uint64_t reading;
	uint64_t wrapped; /* what the value has above the reading */
	uint32_t resets;
	bool has_reading; /* kept only for the counters of interfaces */
	struct failure *failure; /* NULL if the last read went well */
};

struct failure {
	uint64_t retry_ns;
	uint64_t pause_ns;
	const char *reason;
};

/* Changes when a directory is replaced, or an entry of it is. All zeros match nothing. */
struct directory_version {
	uint64_t inode;
	uint64_t changed_ns;
	uint64_t links; /* in sysfs, the only sign of a new subdirectory */
};

struct listing {
	struct directory_version version;
	char *names; /* owned; an argz vector */
	size_t size;
};

/* What the kernel sets once, when it registers a device. */
struct fixed_facts {
	struct directory_version version; /* of the device's directory */
	const char *firmware; /* that ran when the others were read */
	const char *board;
	const char *model;
	const char *system_guid;
	const char *node_guid;
	/* The path of its parent. "" if it has none, and NULL if that is not known yet. */
	const char *function;
};

/* A scope is what holds counters: a port, or the device itself. */
struct scope_history {
	struct counter_history *counters; /* by the number of each name */
	size_t count;
	uint8_t sources[DEFINITIONS]; /* for values_derive() */
	struct member_history *members;
	size_t member_count;
	struct listing pma_files;
	struct directory_version version; /* of the port's directory, when @link_layer was read */
	const char *link_layer;
	/* The port's interface, once it has proved to be no bond. */
	uint32_t plain_ifindex;
	char plain_name[IF_NAMESIZE];
};

/* An interface that counts for a port. */
struct member_history {
	char name[IF_NAMESIZE];
	struct counter_history *counters; /* by the number of each name */
	size_t count;
};

struct history {
	UT_hash_handle hh;
	uint64_t id;
	bool is_listed;
	enum driver_id driver;
	struct fixed_facts facts;
	struct listing ports;
	struct scope_history *scopes; /* the device, and then its ports */
	size_t scope_count;
};

#define DEVICE_SCOPE 0
#define PORT_SCOPE(number) ((size_t)(number) + 1)

/* Each makes what is not there yet, and returns NULL if memory runs out. */
struct history *history_find(struct history **table, uint64_t id);
struct counter_history *history_counter(struct history *history, size_t scope,
					const struct name *name);
struct scope_history *history_scope(struct history *history, size_t scope);

/* Forgets the devices that history_find() was not asked for since the last sweep. */
void history_sweep(struct history **table);

/* The reason why it is too early to read again, or NULL. */
const char *backoff_reason(const struct counter_history *counter);
bool backoff_note_failure(struct counter_history *counter, const char *reason);
void backoff_note_success(struct counter_history *counter);

/* Adds the wraps to the raw @values, and remembers them. Those of interfaces are left alone. */
int history_extend(struct history *history, size_t scope, struct hwcnt_values *values);

#endif
