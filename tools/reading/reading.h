/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the commands that read counters share: their options and their reader. */
#ifndef HWCNT_READING_H
#define HWCNT_READING_H

#include <getopt.h>

#include <hwcnt.h>

#include "common/text.h"
#include "netdevs.h"

struct reading {
	struct hwcnt_reader *reader;
	const char *command;
	const char *usage;
	const char *sysfs;
	const char *store;
	/* The globs that must match something, each list ended by NULL. */
	const char **device_globs;
	const char **counter_globs;
	struct netdevs netdevs;
	struct text via;
	unsigned int origins;
	enum hwcnt_by by; /* or 0 */
	bool excludes;
	bool json;
	bool raw;
	bool all;
};

enum reading_option {
	OPTION_SYSFS = 256,
	OPTION_FROM,
	OPTION_STORE,
	OPTION_RAW,
	OPTION_BY,
	OPTION_QP_RATE,
	OPTION_OF_COMMAND,
};

/* clang-format off */
#define DEVICE_LETTERS "d:x:h"
#define DEVICE_OPTIONS \
	{ "device", required_argument, NULL, 'd' }, \
	{ "exclude", required_argument, NULL, 'x' }, \
	{ "help", no_argument, NULL, 'h' }
#define DEVICE_USAGE \
	"  -d, --device GLOB    only these devices, ports as in 'mlx5_*/1', or an interface's port\n" \
	"  -x, --exclude GLOB   not these devices or ports\n"

#define ORIGIN_OPTIONS \
	{ "sysfs", required_argument, NULL, OPTION_SYSFS }, \
	{ "from", required_argument, NULL, OPTION_FROM }
#define ORIGIN_USAGE \
	"      --sysfs DIR      read DIR in place of /sys, and nothing else\n" \
	"      --from LIST      read only some of netlink,sysfs,ethtool\n"

#define STORE_OPTION { "store", required_argument, NULL, OPTION_STORE }
#define STORE_USAGE "      --store DIR      where snapshots are kept; the default is /var/lib/hwcnt\n"

#define COUNTER_LETTERS "c:"
#define COUNTER_OPTIONS \
	{ "counter", required_argument, NULL, 'c' }, \
	{ "raw", no_argument, NULL, OPTION_RAW }
#define COUNTER_USAGE \
	"  -c, --counter GLOB   only these counters, by common or raw name\n" \
	"      --raw            also the raw counters that common names stand for\n"

#define BY_OPTIONS \
	{ "by", required_argument, NULL, OPTION_BY }, \
	{ "qp-rate", required_argument, NULL, OPTION_QP_RATE }
#define BY_USAGE \
	"      --by KIND        tell whose traffic it is, by qp, process, job, pod, unit or user\n" \
	"      --qp-rate N      ask for at most N QPs a second; the default is 20000\n"

/* reading_next_option() adds its letter. */
#define JSON_OPTION { "json", no_argument, NULL, 'j' }
#define JSON_USAGE "  -j, --json           print JSON\n"

#define ALL_OPTION { "all", no_argument, NULL, 'a' }
#define ALL_USAGE "  -a, --all            also the counters that did not change\n"
/* clang-format on */

/* All of these exit with a message on failure. */

void reading_init(struct reading *reading, const char *command, const char *usage, int argc);
void reading_finish(struct reading *reading);
/* Like getopt_long(), but returns only the options that the command must handle itself. */
int reading_next_option(struct reading *reading, int argc, char **argv, const char *letters,
			const struct option *options);
void reading_select_device(struct reading *reading, const char *glob);
/*
 * Takes the arguments after the options as globs for devices, and looks up this host's interfaces.
 */
void reading_select_devices(struct reading *reading, int argc, char **argv);
/* For a command with --fabric: refuses the options that are for the other of its two modes. */
void reading_check_fabric(const struct reading *reading, bool is_fabric, bool has_fabric_option);
void reading_add_origin(struct reading *reading, enum hwcnt_origin origin);

struct hwcnt_snapshot *reading_take(struct reading *reading);
/* "-" is standard input. */
struct hwcnt_snapshot *reading_load(const struct reading *reading, const char *path);
bool snapshot_has_device(const struct hwcnt_snapshot *snapshot, const char *glob);
/* Says so if there is no RDMA device, and fails if a glob matches nothing. */
void reading_check(const struct reading *reading, const struct hwcnt_snapshot *snapshot);
struct hwcnt_snapshot *reading_take_first(struct reading *reading);

/* The one port that the selection leaves in @snapshot. */
const struct hwcnt_port *only_port(const struct hwcnt_snapshot *snapshot, struct text *name);

/* Warns of the devices and ports that are in @before alone. */
void report_missing(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after);
struct hwcnt_snapshot *difference_of(const struct hwcnt_snapshot *before,
				     const struct hwcnt_snapshot *after);
void print_snapshot(const struct hwcnt_snapshot *snapshot, FILE *stream, unsigned int flags);

#endif
