// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: read_port OWN_NAME COMMON_NAME. Prints a hwcnt device's counter, from both kinds of set.
 */
#include <err.h>
#include <stdio.h>

#include <infiniband/hwcntdv.h>

int main(int argc, char **argv)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = list && *list ? ibv_open_device(*list) : NULL;
	struct ibv_counters *own, *set;
	uint64_t own_value, value;

	if (!context || argc != 3)
		errx(1, "no device, or no names");
	own = ibv_create_counters(context, &(struct ibv_counters_init_attr){});
	set = hwcntdv_create_counters(context);
	if (!own || !set || hwcntdv_attach_port_counter(own, 1, argv[1], 0) ||
	    hwcntdv_attach_port_counter(set, 1, argv[2], 0))
		errx(1, "no counters");
	if (ibv_read_counters(set, &value, 1, IBV_READ_COUNTERS_ATTR_PREFER_CACHED) ||
	    ibv_read_counters(own, &own_value, 1, 0))
		errx(1, "no values");
	printf("%ju %ju\n", own_value, value);
	ibv_free_device_list(list);
	return ibv_destroy_counters(own) || ibv_destroy_counters(set) || ibv_close_device(context);
}
