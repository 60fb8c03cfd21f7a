// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "acs.h"
#include "aer.h"
#include "base/file.h"
#include "card.h"
#include "hwmon.h"
#include "memlock.h"
#include "pci.h"
#include "recording.h"

/* Such as "15b3:1021 15b3:0041". Most drivers have no board_id to tell their cards apart. */
static void read_pci_id(struct scan *scan, const char *function)
{
	static const char *const files[] = { "vendor", "device", "subsystem_vendor",
					     "subsystem_device" };
	char text[TEXT_FILE_SIZE], id[32] = "";
	int fd = open(function, O_PATH | O_DIRECTORY | O_CLOEXEC);
	size_t length = 0;

	if (fd < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		static const char *const separators[] = { "", ":", " ", ":" };

		if (read_text_file(fd, files[i], text) || !starts_with(text, "0x"))
			break;
		length += sprintf(id + length, "%s%.4s", separators[i], text + 2);
	}
	close(fd);
	record_text(&(struct record){ scan, &scan->device->setup, 0 }, ATTRIBUTE_card_pci_id, id);
}

void card_read_setup(const struct scan_scope *scope)
{
	struct scan *scan = scope->scan;
	const struct hwcnt_device *device = scan->device;
	char function[PATH_MAX];

	if (scan_is_late(scan))
		return;
	memlock_read(scan);
	if (device->hardware.is_virtual || device_is_software(device) ||
	    !pci_find_function(scan, function))
		return;
	read_pci_id(scan, function);
	aer_read(scan, function);
	acs_read(scan, function);
	hwmon_read(scope, function);
}
