// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/pci_regs.h>
#include <unistd.h>

#include "acs.h"
#include "base/file.h"
#include "pci.h"
#include "recording.h"

/* Display controllers and accelerators of NVIDIA, AMD, Habana and Intel, and so not a BMC's. */
#define GPU_CLASSES "0x@(03|12)????"
#define GPU_VENDORS "0x@(10de|1002|1da3|8086)"
#define BRIDGE_CLASS "0x0604"

/* The extended capabilities follow the 256 bytes of conventional PCI. */
#define FIRST_CAPABILITY 256
#define MAX_CAPABILITIES 480

static bool file_matches(const char *directory, const char *name, const char *glob)
{
	char path[PATH_MAX + NAME_MAX], text[TEXT_FILE_SIZE];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return !read_text_file(AT_FDCWD, path, text) && extended_glob_matches(glob, text);
}

/* On x86, the CPU's feature 0x9f is "hypervisor". Elsewhere only the firmware tells. */
static bool is_virtual_machine(const char *sysfs)
{
	char path[PATH_MAX], features[4096];

	snprintf(path, sizeof(path), "%s/devices/system/cpu/modalias", sysfs);
	if (read_file_start(path, features, sizeof(features)) &&
	    starts_with(features, "cpu:type:x86"))
		return strstr(features, ",009F");
	return file_matches(sysfs, "hypervisor/type", "?*") ||
	       file_matches(sysfs, "class/dmi/id/sys_vendor", "@(QEMU|VMware*|Xen)") ||
	       file_matches(sysfs, "class/dmi/id/product_name", "@(*Virtual*|KVM*|OpenStack*)");
}

/* One that is passed to a guest needs the isolation. */
static bool is_own_gpu(const char *function)
{
	char path[PATH_MAX + NAME_MAX], driver[PATH_MAX] = "";

	if (!file_matches(function, "class", GPU_CLASSES) ||
	    !file_matches(function, "vendor", GPU_VENDORS))
		return false;
	snprintf(path, sizeof(path), "%s/driver", function);
	return readlink(path, driver, sizeof(driver) - 1) < 0 || !strstr(basename(driver), "vfio");
}

static bool read_register(int fd, unsigned int offset, uint32_t *value)
{
	if (pread(fd, value, sizeof(*value), offset) != sizeof(*value))
		return false;
	*value = le32toh(*value);
	return *value != UINT32_MAX; /* which a device that has gone gives */
}

/* Each register costs a request to the device, so this reads only those on the way. */
static bool read_control(int fd, uint32_t *control)
{
	unsigned int offset = FIRST_CAPABILITY;
	uint32_t header;

	for (int i = 0; i < MAX_CAPABILITIES && offset >= FIRST_CAPABILITY; i++) {
		if (!read_register(fd, offset, &header))
			return false;
		if (PCI_EXT_CAP_ID(header) == PCI_EXT_CAP_ID_ACS) {
			if (!read_register(fd, offset + PCI_ACS_CAP, control))
				return false;
			*control >>= 16;
			return true;
		}
		offset = PCI_EXT_CAP_NEXT(header);
	}
	return false;
}

/* With Direct Translated P2P, a card that uses ATS reaches the GPU in spite of the redirection. */
static bool redirects(uint32_t control)
{
	return control & (PCI_ACS_RR | PCI_ACS_CR) && !(control & PCI_ACS_DT);
}

static void read_bridge(struct scan *scan, const char *bridge, const char *gpu)
{
	struct setup *setup = &scan->device->setup;
	const struct record record = record_new_row(scan, setup, GROUP_acs);
	char path[PATH_MAX + NAME_MAX], byte;
	uint32_t control;
	int fd;

	if (setup_find_row(setup, ATTRIBUTE_acs_bridge, basename(bridge)) != NO_ROW)
		return;
	snprintf(path, sizeof(path), "%s/config", bridge);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	if (pread(fd, &byte, 1, PCI_STD_HEADER_SIZEOF) != 1) {
		record_skipped(scan, "ACS", "reading it needs CAP_SYS_ADMIN");
	} else if (read_control(fd, &control)) {
		record_text(&record, ATTRIBUTE_acs_bridge, basename(bridge));
		record_text(&record, ATTRIBUTE_acs_gpu, basename(gpu));
		record_flag(&record, ATTRIBUTE_acs_redirects, redirects(control));
	}
	close(fd);
}

/* The bridges above @from, up to the first that is above @to as well. */
static void read_branch(struct scan *scan, const char *from, const char *to, const char *gpu)
{
	char bridge[PATH_MAX];

	snprintf(bridge, sizeof(bridge), "%s", from);
	while (pci_go_to_parent(bridge) && !starts_with(to, bridge))
		read_bridge(scan, bridge, gpu);
}

static bool has_functions_below(const char *function)
{
	char path[PATH_MAX + NAME_MAX], class[TEXT_FILE_SIZE];

	snprintf(path, sizeof(path), "%s/class", function);
	/* A copy of sysfs may lack the file. */
	return read_text_file(AT_FDCWD, path, class) || starts_with(class, BRIDGE_CLASS);
}

static void find_gpus(struct scan *scan, const char *card, const char *bridge)
{
	DIR *directory = opendir(bridge);
	const struct dirent *entry;
	char path[PATH_MAX];

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (entry->d_type == DT_LNK || !pci_is_address(entry->d_name) ||
		    snprintf(path, sizeof(path), "%s/%s", bridge, entry->d_name) >= PATH_MAX)
			continue;
		if (has_functions_below(path)) {
			find_gpus(scan, card, path);
		} else if (is_own_gpu(path) && !is_virtual_machine(scan->snapshot->sysfs)) {
			read_branch(scan, card, path, path);
			read_branch(scan, path, card, path);
		}
	}
	closedir(directory);
}

/* Traffic to a GPU below another root port goes through the CPU whatever ACS says. */
void acs_read(struct scan *scan, const char *function)
{
	char path[PATH_MAX], root_port[PATH_MAX];
	int bridges = 0;

	snprintf(path, sizeof(path), "%s", function);
	for (; pci_go_to_parent(path); bridges++)
		snprintf(root_port, sizeof(root_port), "%s", path);
	if (bridges > 1)
		find_gpus(scan, function, root_port);
}
