// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "directory.h"
#include "hardware.h"
#include "pci.h"

static const char *read_text(struct scan *scan, int parent_fd, const char *path)
{
	char text[TEXT_FILE_SIZE];

	return read_text_file(parent_fd, path, text) ? NULL : scan_keep_text(scan, text);
}

void hardware_read_host(struct scan *scan)
{
	struct hwcnt_snapshot *snapshot = scan->snapshot;
	char name[HOST_NAME_MAX + 1] = "";

	if (!gethostname(name, HOST_NAME_MAX))
		snapshot->host = scan_keep_text(scan, name);
	snapshot->boot_id = read_text(scan, AT_FDCWD, "/proc/sys/kernel/random/boot_id");
	if (snapshot->is_of_this_host)
		snapshot->boot_time_ns = snapshot->time_ns - clock_ns(CLOCK_BOOTTIME);
}

/* After a failure, the next snapshot tries again. */
static const char *read_fixed(struct scan *scan, int device_fd, const char *file)
{
	char text[TEXT_FILE_SIZE];
	int error = read_text_file(device_fd, file, text);

	if (error && error != ENOENT)
		scan->history->facts.version = (struct directory_version){};
	return error ? NULL : scan_keep_text(scan, text);
}

void hardware_read_device(struct scan *scan, int device_fd)
{
	struct hwcnt_hardware *hardware = &scan->device->hardware;
	struct fixed_facts *facts = &scan->history->facts;

	/* Firmware can be patched while it runs. Equal texts are kept once, at one address. */
	hardware->firmware = read_text(scan, device_fd, "fw_ver");
	if (!directory_is_unchanged(device_fd, &facts->version) ||
	    facts->firmware != hardware->firmware) {
		facts->firmware = hardware->firmware;
		facts->board = read_fixed(scan, device_fd, "board_id");
		facts->model = read_fixed(scan, device_fd, "hca_type");
		facts->system_guid = read_fixed(scan, device_fd, "sys_image_guid");
		facts->node_guid = read_fixed(scan, device_fd, "node_guid");
		facts->function = NULL;
	}
	hardware->board = facts->board;
	hardware->model = facts->model;
	hardware->system_guid = facts->system_guid;
	hardware->node_guid = facts->node_guid;
	pci_read_device(scan, device_fd);
}

/* "5: LinkUp" */
void hardware_read_port(struct scan *scan, int port_fd, struct hwcnt_port *port)
{
	char text[TEXT_FILE_SIZE];

	if (!read_text_file(port_fd, "phys_state", text))
		port->physical_state = scan_keep_text(scan, text + strspn(text, "0123456789: "));
}
