// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Makes and removes the tree. A file whose value changes is empty there, so that a program which
 * gets past the stand-ins reads no old value.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <net/if.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <hwcnt/ioctl.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_cm.h>

#include "attributes.h"
#include "layout.h"

#define ROOT_STEM "/hwcnt-run-"
#define OPEN_DIRECTORIES 16
#define CPUS_PER_WORD 32

/* Files are made in the current directory of this. After a failure, the rest fail too. */
struct maker {
	int root_fd;
	int fd;
	bool has_failed;
};

/* Inside another run, access() would find that run's device. */
static bool host_has(const char *directory, const char *stem, u32 number)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s%u", directory, stem, number);
	return !syscall(SYS_faccessat, AT_FDCWD, path, F_OK);
}

void sysfs_choose_names(struct run *run)
{
	while (host_has(SYSFS_DEVICES, RUN_DEVICE_STEM, run->device_number))
		run->device_number++;
	while (host_has(SYSFS_VERBS_DEVICES, RUN_NODE_STEM, run->node_number) ||
	       host_has(NODES, RUN_NODE_STEM, run->node_number))
		run->node_number++;
}

/* Makes an absolute path with its parents, and goes there. */
__attribute__((format(printf, 2, 3))) static void enter(struct maker *maker, const char *format,
							...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdirat(maker->root_fd, path + 1, 0755);
		*slash = '/';
	}
	mkdirat(maker->root_fd, path + 1, 0755);
	if (maker->fd >= 0)
		close(maker->fd);
	maker->fd = openat(maker->root_fd, path + 1, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

__attribute__((format(printf, 3, 4))) static void add_file(struct maker *maker, const char *name,
							   const char *format, ...)
{
	int fd = openat(maker->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	va_list arguments;

	va_start(arguments, format);
	maker->has_failed |= fd < 0 || vdprintf(fd, format, arguments) < 0;
	va_end(arguments);
	if (fd >= 0)
		close(fd);
}

__attribute__((format(printf, 3, 4))) static void add_link(struct maker *maker, const char *name,
							   const char *format, ...)
{
	char target[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(target, sizeof(target), format, arguments);
	va_end(arguments);
	maker->has_failed |= symlinkat(target, maker->fd, name) != 0;
}

/* A GUID or a GID, in groups of two bytes. */
static void add_identifier(struct maker *maker, const char *name, const u8 *bytes, size_t size)
{
	char text[sizeof(union hwcnt_address) / 2 * sizeof("ffff")];
	int length = 0;

	for (size_t i = 0; i < size; i += 2)
		length += snprintf(text + length, sizeof(text) - length, "%s%02x%02x", i ? ":" : "",
				   bytes[i], bytes[i + 1]);
	add_file(maker, name, "%s\n", text);
}

static void add_device_number(struct maker *maker)
{
	struct stat status = {};

	stat(NODE_TARGET, &status);
	add_file(maker, "dev", "%u:%u\n", major(status.st_rdev), minor(status.st_rdev));
}

/* The device is as near to one CPU as to any other. */
static void add_parent(struct maker *maker)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	char mask[PATH_MAX];
	size_t length;

	length = snprintf(mask, sizeof(mask), "%x", UINT32_MAX >> (-cpus & (CPUS_PER_WORD - 1)));
	for (long left = cpus; left > CPUS_PER_WORD && length < sizeof(mask); left -= CPUS_PER_WORD)
		length += snprintf(mask + length, sizeof(mask) - length, ",ffffffff");
	enter(maker, PARENT);
	add_file(maker, "numa_node", "-1\n");
	add_file(maker, "local_cpus", "%s\n", mask);
	add_file(maker, "local_cpulist", "0-%ld\n", cpus - 1);
}

static void add_device(struct maker *maker, const char *name)
{
	enter(maker, PARENT "/infiniband/%s", name);
	add_link(maker, "device", "../../../" PARENT_NAME);
	add_file(maker, "node_type", "1: CA\n");
	add_file(maker, "node_desc", "hwcnt embedded device\n");
	add_identifier(maker, "node_guid", run_guid, sizeof(run_guid));
	add_identifier(maker, "sys_image_guid", run_guid, sizeof(run_guid));
	add_file(maker, "fw_ver", "%u.%u.%u\n", HWCNT_VERSION_MAJOR, HWCNT_VERSION_MINOR,
		 HWCNT_VERSION_PATCH);
	add_file(maker, "hca_type", PARENT_NAME "\n");
	add_file(maker, "board_id", PARENT_NAME "\n");
	enter(maker, SYSFS_DEVICES);
	add_link(maker, name, "../../devices/" PARENT_NAME "/infiniband/%s", name);
}

static void name_port(const struct run *run, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, PARENT "/infiniband/%s/ports/%u", run_get_names(run).device,
		 HWCNT_PORT);
}

static void add_gids(struct maker *maker, const struct run *run, u32 first, unsigned int interface)
{
	char netdev[IF_NAMESIZE], index[sizeof("4294967295")], port[PATH_MAX];
	union hwcnt_address gid;

	if (!interface || !if_indextoname(interface, netdev))
		strcpy(netdev, "lo");
	/* rdma-core's tests find the device's addresses by this. */
	if (!first) {
		enter(maker, PARENT "/net");
		add_link(maker, netdev, "/sys/class/net/%s", netdev);
	}
	name_port(run, port);
	for (u32 i = first; run_get_gid(run, i, &gid); i++) {
		snprintf(index, sizeof(index), "%u", i);
		enter(maker, "%s/gids", port);
		add_identifier(maker, index, gid.bytes, sizeof(gid));
		enter(maker, "%s/gid_attrs/types", port);
		add_file(maker, index, "%s\n", i ? "RoCE v2" : "IB/RoCE v1");
		enter(maker, "%s/gid_attrs/ndevs", port);
		add_file(maker, index, "%s\n", netdev);
	}
}

static void add_port(struct maker *maker, const char *port)
{
	enter(maker, "%s", port);
	add_file(maker, "link_layer", "Ethernet\n");
	add_file(maker, "lid", "0x0\n");
	add_file(maker, "lid_mask_count", "0\n");
	add_file(maker, "sm_lid", "0x0\n");
	add_file(maker, "sm_sl", "0\n");
	/* The connection manager, and GIDs that are IP addresses. */
	add_file(maker, "cap_mask", "0x04010000\n");
	enter(maker, "%s/pkeys", port);
	add_file(maker, "0", "0xffff\n");
	maker->has_failed |= symlinkat(port + 1, maker->root_fd, &PORT_LINK[1]) != 0;
}

static void add_attributes(struct maker *maker, const char *port, const struct run *run)
{
	u64 counters[HWCNT_COUNTERS];
	const char *directory = "";

	run_read_port_counters(run, counters);
	for (const struct attribute *each = attributes; each->name; each++) {
		mode_t mode = attribute_is_writable(each) ? 0644 : 0444;

		if (!attribute_exists(run, counters, each))
			continue;
		if (strcmp(directory, each->directory) != 0)
			enter(maker, "%s/%s", port, each->directory);
		directory = each->directory;
		if (each->kind == ATTRIBUTE_CC_CLEAR)
			mode = 0200;
		if (mknodat(maker->fd, each->name, S_IFREG | mode, 0) && errno != EEXIST)
			maker->has_failed = true;
	}
}

static void add_nodes(struct maker *maker, const struct run_names *names)
{
	enter(maker, PARENT "/infiniband_verbs/%s", names->node);
	add_link(maker, "device", "../../../" PARENT_NAME);
	add_file(maker, "ibdev", "%s\n", names->device);
	add_file(maker, "abi_version", "%u\n", HWCNT_ABI_VERSION);
	add_device_number(maker);
	enter(maker, SYSFS_VERBS_DEVICES);
	add_link(maker, names->node, "../../devices/" PARENT_NAME "/infiniband_verbs/%s",
		 names->node);
	add_file(maker, "abi_version", "%u\n", IB_USER_VERBS_ABI_VERSION);
	enter(maker, CM_CLASS);
	add_file(maker, "abi_version", "%u\n", RDMA_USER_CM_ABI_VERSION);
	add_device_number(maker);
	enter(maker, NODES);
	add_link(maker, names->node, NODE_TARGET);
	add_link(maker, "rdma_cm", NODE_TARGET);
}

static bool fill(const char *root, const struct run *run, unsigned int interface)
{
	struct maker maker = { .root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC), .fd = -1 };
	struct run_names names = run_get_names(run);
	char path[PATH_MAX];

	if (maker.root_fd < 0)
		return false;
	name_port(run, path);
	add_parent(&maker);
	add_device(&maker, names.device);
	add_port(&maker, path);
	add_attributes(&maker, path, run);
	add_gids(&maker, run, 0, interface);
	add_nodes(&maker, &names);
	close(maker.fd);
	close(maker.root_fd);
	/* For a program that gives up its user, and then cannot add them. */
	for (const char *const *shared = shared_directories; *shared; shared++) {
		snprintf(path, sizeof(path), "%s%s", root, *shared);
		link_host_entries(*shared, path);
	}
	return !maker.has_failed;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	remove(path);
	return 0;
}

static void remove_all(const char *root)
{
	nftw(root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

static bool create_in(const char *directory, const struct run *run, unsigned int interface)
{
	char parent[PATH_MAX], root[ROOT_SIZE];
	int length;

	if (!directory || !realpath(directory, parent))
		return false;
	length = snprintf(root, sizeof(root), "%s" ROOT_STEM "XXXXXX", parent[1] ? parent : "");
	if (length >= ROOT_SIZE || !mkdtemp(root))
		return false;
	if (!chmod(root, 0755) && fill(root, run, interface) && !setenv(HWCNT_ENV_FILES, root, 1))
		return true;
	remove_all(root);
	return false;
}

void sysfs_create_tree(const struct run *run, unsigned int interface)
{
	mode_t old_mask = umask(022);

	if (!create_in(getenv("TMPDIR"), run, interface) && !create_in("/dev/shm", run, interface))
		create_in("/tmp", run, interface);
	umask(old_mask);
}

void sysfs_add_last_gid(const struct run *run, unsigned int interface)
{
	const char *root = getenv(HWCNT_ENV_FILES) ?: "";
	struct maker maker = { .root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC), .fd = -1 };

	if (maker.root_fd < 0)
		return;
	add_gids(&maker, run, run_count_gids(run) - 1, interface);
	close(maker.fd);
	close(maker.root_fd);
}

void sysfs_remove_tree(void)
{
	const char *root = getenv(HWCNT_ENV_FILES);
	const char *name = root ? strrchr(root, '/') : NULL;

	if (name && !strncmp(name, ROOT_STEM, strlen(ROOT_STEM)))
		remove_all(root);
}
