// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "by.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "reading.h"
#include "saved.h"
#include "scope.h"

static void check(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "%s: %s", what, strerror(-error));
}

void reading_init(struct reading *reading, const char *command, const char *usage, int argc)
{
	*reading = (struct reading){
		.reader = must(hwcnt_reader_new()),
		.command = command,
		.usage = usage,
		.device_globs = must(calloc(argc + 1, sizeof(char *))),
		.counter_globs = must(calloc(argc + 1, sizeof(char *))),
		.origins = HWCNT_FROM_NETLINK | HWCNT_FROM_SYSFS | HWCNT_FROM_ETHTOOL,
	};
	netdevs_init(&reading->netdevs, reading->reader, argc);
}

void reading_finish(struct reading *reading)
{
	hwcnt_reader_free(reading->reader);
	free(reading->device_globs);
	free(reading->counter_globs);
	netdevs_finish(&reading->netdevs);
}

static const char **append(const char **list, const char *glob)
{
	while (*list)
		list++;
	*list = glob;
	return list;
}

void reading_select_device(struct reading *reading, const char *glob)
{
	check(hwcnt_reader_select_device(reading->reader, glob), text_printable(glob).chars);
	netdevs_add(&reading->netdevs, glob, append(reading->device_globs, glob));
}

void reading_select_devices(struct reading *reading, int argc, char **argv)
{
	for (int i = optind; i < argc; i++)
		reading_select_device(reading, argv[i]);
	netdevs_look_up_here(&reading->netdevs, reading->sysfs);
}

void reading_check_fabric(const struct reading *reading, bool is_fabric, bool has_fabric_option)
{
	if (!is_fabric && has_fabric_option)
		errx(EXIT_USAGE,
		     "--via, --node-name-map, --mkey-file, --timeout and --in-flight go with --fabric");
	if (is_fabric && (*reading->device_globs || reading->excludes))
		errx(EXIT_USAGE, "--fabric selects no devices; --via names the port to send from");
	if (is_fabric && reading->store)
		errx(EXIT_USAGE, "--store is for a host's ports, and not for --fabric");
	if (is_fabric && (reading->by || reading->sysfs))
		errx(EXIT_USAGE, "%s is for a host's ports, and not for --fabric",
		     reading->by ? "--by" : "--sysfs");
}

void reading_add_origin(struct reading *reading, enum hwcnt_origin origin)
{
	const unsigned int in_sysfs = HWCNT_FROM_SYSFS | HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP;

	reading->origins |= origin;
	check(hwcnt_reader_set_origins(reading->reader,
				       reading->sysfs ?
					       (reading->origins & in_sysfs) | HWCNT_FROM_SYSFS :
					       reading->origins),
	      "--from");
}

static void set_origins(struct reading *reading, char *list)
{
	const char *name;

	reading->origins = 0;
	while ((name = strsep(&list, ","))) {
		if (!strcmp(name, "netlink"))
			reading->origins |= HWCNT_FROM_NETLINK;
		else if (!strcmp(name, "sysfs"))
			reading->origins |= HWCNT_FROM_SYSFS;
		else if (!strcmp(name, "ethtool"))
			reading->origins |= HWCNT_FROM_ETHTOOL;
		else
			errx(EXIT_USAGE, "--from: '%s' is none of netlink, sysfs and ethtool",
			     text_printable(name).chars);
	}
	if (reading->origins == HWCNT_FROM_ETHTOOL)
		errx(EXIT_USAGE, "--from: ethtool needs netlink or sysfs to find the ports");
	reading_add_origin(reading, 0);
}

/* A mistyped directory must not pass for a host with no RDMA. */
static void set_sysfs(struct reading *reading, const char *root)
{
	int directory = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (directory < 0)
		err(EXIT_FAILURE, "--sysfs %s", text_printable(root).chars);
	if (faccessat(directory, "class", F_OK, 0))
		errx(EXIT_FAILURE,
		     "--sysfs %s: it has no directory 'class'; name the root of the tree, as /sys is",
		     text_printable(root).chars);
	close(directory);
	check(hwcnt_reader_set_sysfs(reading->reader, root), "--sysfs");
	reading->sysfs = root;
}

static bool offers_json(const struct option *options)
{
	for (; options->name; options++)
		if (options->val == 'j')
			return true;
	return false;
}

int reading_next_option(struct reading *reading, int argc, char **argv, const char *letters,
			const struct option *options)
{
	struct text all_letters = text_format("%s%s", letters, offers_json(options) ? "j" : "");

	for (;;) {
		int index = -1;
		int option = getopt_long(argc, argv, all_letters.chars, options, &index);

		if (index >= 0 && !strcmp(options[index].name, "via"))
			optarg = look_up_port(optarg, &reading->via);
		switch (option) {
		case 'd':
			reading_select_device(reading, optarg);
			break;
		case 'x':
			check(hwcnt_reader_exclude_device(reading->reader, optarg), "--exclude");
			netdevs_add(&reading->netdevs, optarg, NULL);
			reading->excludes = true;
			break;
		case 'c':
			check(hwcnt_reader_select_counter(reading->reader, optarg), "--counter");
			append(reading->counter_globs, optarg);
			break;
		case 'a':
			reading->all = true;
			break;
		case OPTION_SYSFS:
			set_sysfs(reading, optarg);
			break;
		case OPTION_STORE:
			if (!*optarg)
				errx(EXIT_USAGE, "--store: name a directory");
			reading->store = optarg;
			break;
		case OPTION_FROM:
			set_origins(reading, optarg);
			break;
		case 'j':
			reading->json = true;
			break;
		case OPTION_RAW:
			reading->raw = true;
			break;
		case OPTION_BY:
			reading->by = parse_by(optarg);
			break;
		case OPTION_QP_RATE:
			check(hwcnt_reader_set_qp_rate(
				      reading->reader,
				      MIN(parse_count("--qp-rate", optarg), UINT_MAX)),
			      "--qp-rate");
			break;
		case 'h':
			fputs(reading->usage, stdout);
			exit(EXIT_SUCCESS);
		case '?':
			errx(EXIT_USAGE, "see '%s --help'", reading->command);
		default:
			if (reading->sysfs && !(reading->origins & HWCNT_FROM_SYSFS))
				errx(EXIT_USAGE,
				     "--sysfs reads only sysfs, which --from leaves out");
			return option;
		}
	}
}

struct hwcnt_snapshot *reading_take(struct reading *reading)
{
	struct hwcnt_snapshot *snapshot;

	netdevs_look_up_here(&reading->netdevs, reading->sysfs);
	netdevs_close(&reading->netdevs);
	check(hwcnt_reader_take(reading->reader, &snapshot), "cannot list the RDMA devices");
	return snapshot;
}

struct hwcnt_snapshot *reading_load(const struct reading *reading, const char *path)
{
	return load_saved(reading->reader, &reading->netdevs, path);
}

bool snapshot_has_device(const struct hwcnt_snapshot *snapshot, const char *glob)
{
	for_each_scope(scope, snapshot)
		if (!fnmatch(glob, scope_name(&scope).chars, 0) ||
		    !fnmatch(glob, hwcnt_device_get_name(scope.device), 0) ||
		    (scope.port && hwcnt_port_has_netdev(scope.port, glob)))
			return true;
	return false;
}

static bool has_counter(const struct hwcnt_snapshot *snapshot, const char *glob)
{
	for_each_scope(scope, snapshot)
		for_each_value(value, scope.values)
			if (name_matches(glob, value->name) || is_unreadable_part(value))
				return true;
	return false;
}

void reading_check(const struct reading *reading, const struct hwcnt_snapshot *snapshot)
{
	for (const char **glob = reading->device_globs; *glob; glob++)
		if (!snapshot_has_device(snapshot, *glob))
			errx(EXIT_FAILURE, "no RDMA device or port matches '%s'",
			     text_printable(*glob).chars);
	if (!hwcnt_snapshot_get_device(snapshot, 0)) {
		warnx("no RDMA device found%s",
		      reading->excludes ? ", other than those excluded" : "");
		return;
	}
	for (const char **glob = reading->counter_globs; *glob; glob++)
		if (!has_counter(snapshot, *glob))
			errx(EXIT_FAILURE,
			     "no counter of these devices matches '%s'; see 'hwcnt explain'",
			     text_printable(*glob).chars);
}

struct hwcnt_snapshot *reading_take_first(struct reading *reading)
{
	struct hwcnt_snapshot *snapshot = reading_take(reading);

	reading_check(reading, snapshot);
	return snapshot;
}

const struct hwcnt_port *only_port(const struct hwcnt_snapshot *snapshot, struct text *name)
{
	const struct hwcnt_port *port = NULL;

	for_each_scope(scope, snapshot) {
		if (!scope.port)
			continue;
		if (port)
			errx(EXIT_USAGE, "name one port, such as %s or %s", name->chars,
			     text_printable(scope_name(&scope).chars).chars);
		port = scope.port;
		*name = text_printable(scope_name(&scope).chars);
	}
	if (!port)
		errx(EXIT_FAILURE, "there is no port to act on");
	return port;
}

void report_missing(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after)
{
	for_each_scope(scope, before) {
		const struct hwcnt_device *later =
			hwcnt_snapshot_find_device(after, hwcnt_device_get_name(scope.device));

		if (scope.port ? later && !hwcnt_device_find_port(
						  later, hwcnt_port_get_number(scope.port)) :
				 !later)
			warnx("%s is gone, or has a new name",
			      text_printable(scope_name(&scope).chars).chars);
	}
}

struct hwcnt_snapshot *difference_of(const struct hwcnt_snapshot *before,
				     const struct hwcnt_snapshot *after)
{
	struct hwcnt_snapshot *difference;
	int error = hwcnt_snapshot_diff(before, after, &difference);

	if (error == -ERANGE)
		errx(EXIT_FAILURE, "the first snapshot is the later one; swap them");
	if (error == -EINVAL)
		errx(EXIT_FAILURE,
		     "a difference is no snapshot; save those with 'hwcnt show --json'");
	check(error, "cannot compare the snapshots");
	return difference;
}

void print_snapshot(const struct hwcnt_snapshot *snapshot, FILE *stream, unsigned int flags)
{
	check(hwcnt_snapshot_save(snapshot, stream, flags), "cannot write the output");
}
