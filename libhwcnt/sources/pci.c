// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "model/identity.h"
#include "pci.h"

#define ADDRESS_GLOB "+([[:xdigit:]]):??:??.?"
#define MAX_PCIE_WIDTH 32
#define MAX_BRIDGES 16
#define INFINIBAND_CLASSES "0x@(0207|0c06)??"
/* A ConnectX whose firmware does not start shows itself as a memory controller. */
#define CARD_CLASSES "0x@(02??|0c06|0580)??"

/* A function with no link of its own gives 0 or 255. */
static uint32_t read_width(int function_fd, const char *file)
{
	char text[TEXT_FILE_SIZE];
	uint64_t width;

	if (read_text_file(function_fd, file, text) || !parse_decimal(text, &width))
		return 0;
	return width <= MAX_PCIE_WIDTH ? width : 0;
}

/* "16.0 GT/s PCIe", or "8 GT/s" before Linux 5.7. */
static uint32_t read_speed(int function_fd, const char *file)
{
	char text[TEXT_FILE_SIZE], *end;
	unsigned long whole;

	if (read_text_file(function_fd, file, text) || !strstr(text, " GT/s"))
		return 0;
	whole = strtoul(text, &end, 10);
	if (whole >= 1000)
		return 0;
	return whole * 1000 + (starts_with(end, ".5") ? 500 : 0);
}

/* The link above a function, or above a switch's upstream port. Its slot is its parent. */
struct link {
	uint32_t width, speed;
	uint32_t max_width, max_speed;
	uint32_t slot_width, slot_speed;
};

static bool read_link(int function_fd, struct link *link)
{
	*link = (struct link){ .width = read_width(function_fd, "current_link_width"),
			       .speed = read_speed(function_fd, "current_link_speed") };
	if (!link->width && !link->speed)
		return false;
	link->max_width = read_width(function_fd, "max_link_width");
	link->max_speed = read_speed(function_fd, "max_link_speed");
	link->slot_width = read_width(function_fd, "../max_link_width");
	link->slot_speed = read_speed(function_fd, "../max_link_speed");
	return true;
}

static const char *read_link_name(int parent_fd, const char *path, char target[PATH_MAX])
{
	ssize_t length = readlinkat(parent_fd, path, target, PATH_MAX - 1);

	if (length <= 0)
		return NULL;
	target[length] = '\0';
	return basename(target);
}

bool pci_is_address(const char *name)
{
	return extended_glob_matches(ADDRESS_GLOB, name);
}

bool pci_find_function(struct scan *scan, char path[PATH_MAX])
{
	struct fixed_facts *facts = &scan->history->facts;
	char link[PATH_MAX];

	if (facts->function) {
		snprintf(path, PATH_MAX, "%s", facts->function);
		return *path;
	}
	snprintf(link, sizeof(link), "%s/class/infiniband/%s/device", scan->snapshot->sysfs,
		 scan->device->name);
	if (!realpath(link, path)) {
		if (errno == ENOENT)
			facts->function = "";
		return false;
	}
	facts->function = scan_keep_text(scan, path);
	return true;
}

bool pci_go_to_parent(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return false;
	*slash = '\0';
	return pci_is_address(basename(path));
}

static bool is_below_maximum(const struct link *link)
{
	return link->width < link->max_width || link->speed < link->max_speed;
}

/*
 * Keeps the link that deserves a look: one that is below its bridge's maximum, and among equals the
 * narrowest. An emulated switch has a link of x1 that limits nothing, but that is its maximum.
 */
static bool is_worse(const struct link *link, const struct link *worst)
{
	if (!worst->width)
		return true;
	if (is_below_maximum(link) != is_below_maximum(worst))
		return is_below_maximum(link);
	return link->width * link->speed < worst->width * worst->speed;
}

/* From a function up, ports alternate: a downstream port, and then its switch's upstream port. */
static void read_bridges(struct scan *scan, char *path, struct hwcnt_hardware *hardware)
{
	struct link link, worst = {};

	for (int i = 0; i < MAX_BRIDGES && pci_go_to_parent(path) && pci_go_to_parent(path); i++) {
		int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			break;
		if (read_link(fd, &link) && link.width && link.speed && is_worse(&link, &worst)) {
			worst = link;
			hardware->bridge_address = scan_keep_text(scan, basename(path));
		}
		close(fd);
	}
	hardware->bridge_width = worst.width;
	hardware->bridge_speed = worst.speed;
	hardware->max_bridge_width = worst.max_width;
	hardware->max_bridge_speed = worst.max_speed;
	hardware->bridge_slot_width = worst.slot_width;
	hardware->bridge_slot_speed = worst.slot_speed;
}

static void read_links(struct scan *scan, int function_fd, struct hwcnt_hardware *hardware)
{
	char path[PATH_MAX];
	struct link link;

	if (!read_link(function_fd, &link))
		return;
	hardware->pcie_width = link.width;
	hardware->pcie_speed = link.speed;
	hardware->max_pcie_width = link.max_width;
	hardware->max_pcie_speed = link.max_speed;
	hardware->slot_width = link.slot_width;
	hardware->slot_speed = link.slot_speed;
	if (pci_find_function(scan, path))
		read_bridges(scan, path, hardware);
}

void pci_read_device(struct scan *scan, int device_fd)
{
	struct hwcnt_hardware *hardware = &scan->device->hardware;
	char target[PATH_MAX];
	const char *name = read_link_name(device_fd, "device", target);
	int fd = openat(device_fd, "device", O_PATH | O_DIRECTORY | O_CLOEXEC);

	/* A copy of sysfs may have the shortest link, "../..". */
	if (name && !strcmp(name, "..") && pci_find_function(scan, target))
		name = basename(target);
	if (name && pci_is_address(name))
		hardware->pci_address = scan_keep_text(scan, name);
	if (fd < 0)
		return;
	/* A subfunction has a number, and is no PCI device. */
	hardware->is_virtual = !faccessat(fd, "physfn", F_OK, AT_SYMLINK_NOFOLLOW) ||
			       !faccessat(fd, "sfnum", F_OK, 0);
	if (!hardware->is_virtual)
		read_links(scan, fd, hardware);
	close(fd);
}

/* A physical function of a network card. */
struct function {
	char address[32];
	char id[sizeof("15b3:1021")];
	char driver[32]; /* or "" */
	bool is_infiniband;
	bool has_device;
	bool is_reserved; /* for a driver of the administrator's choice, as between two guests */
};

static bool is_in_snapshot(const struct hwcnt_snapshot *snapshot, const char *address)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		if (device->hardware.pci_address && !strcmp(device->hardware.pci_address, address))
			return true;
	return false;
}

static bool read_function(const struct scan *scan, int fd, struct function *function)
{
	char class[TEXT_FILE_SIZE], vendor[TEXT_FILE_SIZE], text[TEXT_FILE_SIZE], target[PATH_MAX];
	const char *driver;

	if (read_text_file(fd, "class", class) || !extended_glob_matches(CARD_CLASSES, class) ||
	    !faccessat(fd, "physfn", F_OK, AT_SYMLINK_NOFOLLOW) ||
	    read_text_file(fd, "vendor", vendor) || read_text_file(fd, "device", text) ||
	    !starts_with(vendor, "0x") || !starts_with(text, "0x"))
		return false;
	snprintf(function->id, sizeof(function->id), "%.4s:%.4s", vendor + 2, text + 2);
	function->is_infiniband = extended_glob_matches(INFINIBAND_CLASSES, class);
	/* The directory is there even if its device is in another network namespace. */
	function->has_device = !faccessat(fd, "infiniband", F_OK, 0) ||
			       is_in_snapshot(scan->snapshot, function->address);
	function->is_reserved = !read_text_file(fd, "driver_override", text) && *text &&
				strcmp(text, "(null)") != 0;
	driver = read_link_name(fd, "driver", target);
	snprintf(function->driver, sizeof(function->driver), "%.31s", driver ? driver : "");
	return true;
}

static size_t list_functions(struct scan *scan, struct function **functions)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	size_t count = 0;
	DIR *directory;

	snprintf(path, sizeof(path), "%s/bus/pci/devices", scan->snapshot->sysfs);
	directory = opendir(path);
	while (directory && (entry = readdir(directory))) {
		struct function function = {}, *slot;
		int fd;

		if (*entry->d_name == '.' || strlen(entry->d_name) >= sizeof(function.address))
			continue;
		stpcpy(function.address, entry->d_name);
		fd = openat(dirfd(directory), entry->d_name, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (fd < 0)
			continue;
		if (read_function(scan, fd, &function)) {
			slot = scan_check_memory(scan, APPEND(*functions, count));
			if (slot)
				*slot = function;
		}
		close(fd);
	}
	if (directory)
		closedir(directory);
	return count;
}

/*
 * Whether an RDMA driver has the function, or nobody has. A guest's or DPDK's is not ours to judge.
 */
static bool is_left_to_rdma(const struct function *function)
{
	if (!*function->driver)
		return !function->is_reserved;
	return driver_by_hardware(function->driver) != DRIVER_UNKNOWN &&
	       !strstr(function->driver, "vfio");
}

static void add_if_idle(struct scan *scan, const struct function *function,
			const struct function *all, size_t count)
{
	struct idle_function idle = { .is_infiniband = function->is_infiniband }, *slot;

	if (function->has_device || !is_left_to_rdma(function) ||
	    !selection_has_device(&scan->reader->selection, function->address))
		return;
	FOR_EACH(other, all, count) {
		idle.has_working_twin |= other->has_device && !strcmp(other->id, function->id);
		idle.has_working_sibling |=
			other->has_device && are_one_pci_device(other->address, function->address);
	}
	/* Over a bond, one function of a card has the device for all. */
	if (*function->driver && idle.has_working_sibling && !function->is_infiniband)
		return;
	if (!idle.has_working_twin && !function->is_infiniband &&
	    (*function->driver || !is_rdma_pci_id(function->id)))
		return;
	idle.pci_address = scan_keep_text(scan, function->address);
	idle.pci_id = scan_keep_text(scan, function->id);
	idle.driver = scan_keep_text(scan, function->driver);
	if (!idle.pci_address || !idle.pci_id)
		return;
	slot = scan_check_memory(
		scan, APPEND(scan->snapshot->idle_functions, scan->snapshot->idle_count));
	if (slot)
		*slot = idle;
}

static int compare_addresses(const void *a, const void *b)
{
	return strcmp(((const struct function *)a)->address, ((const struct function *)b)->address);
}

void pci_find_idle_functions(struct scan *scan)
{
	struct function *functions = NULL;
	size_t count = list_functions(scan, &functions);

	if (count)
		qsort(functions, count, sizeof(*functions), compare_addresses);
	FOR_EACH(function, functions, count)
		add_if_idle(scan, function, functions, count);
	free(functions);
}
