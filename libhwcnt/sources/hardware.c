// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "hardware.h"

/* Functions that come and go for ever must not fill the memory with their names. */
#define MAX_TEXTS 65536
#define MAX_PCIE_WIDTH 32

static const char *keep(struct scan *scan, const char *text)
{
	struct names *names = scan->reader->names;

	if (!*text || HASH_COUNT(names->texts) >= MAX_TEXTS)
		return NULL;
	return scan_check_memory(scan, names_add_text(names, text));
}

static const char *read_text(struct scan *scan, int parent_fd, const char *path)
{
	char text[TEXT_FILE_SIZE];

	return read_text_file(parent_fd, path, text) ? NULL : keep(scan, text);
}

/* A function with no link of its own gives 0 or 255. */
static uint32_t read_width(int device_fd, const char *path)
{
	char text[TEXT_FILE_SIZE];
	uint64_t width;

	if (read_text_file(device_fd, path, text) || !parse_decimal(text, &width))
		return 0;
	return width <= MAX_PCIE_WIDTH ? width : 0;
}

/* "16.0 GT/s PCIe", or "8 GT/s" before Linux 5.7. */
static uint32_t read_speed(int device_fd, const char *path)
{
	char text[TEXT_FILE_SIZE], *end;
	unsigned long whole;

	if (read_text_file(device_fd, path, text) || !strstr(text, " GT/s"))
		return 0;
	whole = strtoul(text, &end, 10);
	return whole < 1000 ? whole * 1000 + (starts_with(end, ".5") ? 500 : 0) : 0;
}

static const char *read_pci_address(struct scan *scan, int device_fd)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(device_fd, "device", target, sizeof(target) - 1);

	if (length <= 0)
		return NULL;
	target[length] = '\0';
	if (!extended_glob_matches("+([[:xdigit:]]):??:??.?", basename(target)))
		return NULL;
	return keep(scan, basename(target));
}

void hardware_read_device(struct scan *scan, int device_fd)
{
	struct hwcnt_hardware *hardware = &scan->device->hardware;

	hardware->firmware = read_text(scan, device_fd, "fw_ver");
	hardware->board = read_text(scan, device_fd, "board_id");
	hardware->model = read_text(scan, device_fd, "hca_type");
	hardware->system_guid = read_text(scan, device_fd, "sys_image_guid");
	hardware->pci_address = read_pci_address(scan, device_fd);
	/* A subfunction has a number, and is no PCI device. */
	hardware->is_virtual = !faccessat(device_fd, "device/physfn", F_OK, AT_SYMLINK_NOFOLLOW) ||
			       !faccessat(device_fd, "device/sfnum", F_OK, 0);
	if (hardware->is_virtual)
		return;
	hardware->pcie_width = read_width(device_fd, "device/current_link_width");
	hardware->pcie_speed = read_speed(device_fd, "device/current_link_speed");
	if (!hardware->pcie_width && !hardware->pcie_speed)
		return;
	hardware->max_pcie_width = read_width(device_fd, "device/max_link_width");
	hardware->max_pcie_speed = read_speed(device_fd, "device/max_link_speed");
	hardware->slot_width = read_width(device_fd, "device/../max_link_width");
	hardware->slot_speed = read_speed(device_fd, "device/../max_link_speed");
}

/* "5: LinkUp" */
void hardware_read_port(struct scan *scan, int port_fd, struct hwcnt_port *port)
{
	char text[TEXT_FILE_SIZE];

	if (!read_text_file(port_fd, "phys_state", text))
		port->physical_state = keep(scan, text + strspn(text, "0123456789: "));
}
