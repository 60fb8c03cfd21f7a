// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Prints what each RDMA port of any vendor receives in a second. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include <hwcnt.h>

static void check(int error, const char *what)
{
	errno = -error;
	if (error)
		err(1, "%s", what);
}

static void print_ports(const struct hwcnt_device *device)
{
	const struct hwcnt_port *port;

	for (size_t i = 0; (port = hwcnt_device_get_port(device, i)); i++) {
		const struct hwcnt_value *bytes =
			hwcnt_values_find(hwcnt_port_get_values(port), "rx_bytes");

		printf("%s/%u: ", hwcnt_device_get_name(device), hwcnt_port_get_number(port));
		if (bytes && bytes->flags & HWCNT_VALUE_HAS_RATE)
			printf("%.3f Gb/s\n", bytes->rate * 8 / 1e9);
		else
			puts("unknown");
	}
}

/* An argument names a directory to read in place of /sys. */
int main(int argc, char **argv)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	struct hwcnt_snapshot *before, *after, *difference;
	const struct hwcnt_device *device;

	check(reader ? hwcnt_reader_select_counter(reader, "rx_bytes") : -ENOMEM, "reader");
	if (argc > 1)
		check(hwcnt_reader_set_sysfs(reader, argv[1]), argv[1]);
	check(hwcnt_reader_take(reader, &before), "snapshot");
	sleep(1);
	check(hwcnt_reader_take(reader, &after), "snapshot");
	check(hwcnt_snapshot_diff(before, after, &difference), "difference");
	for (size_t i = 0; (device = hwcnt_snapshot_get_device(difference, i)); i++)
		print_ports(device);

	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(after);
	hwcnt_snapshot_free(before);
	hwcnt_reader_free(reader);
	return 0;
}
