// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>

#include <hwcnt/cmd.h>
#include <hwcnt/counters.h>

#include "embedded_port.h"
#include "util/container.h"
#include "verbs/device_sets.h"

#define RAW_NAME_SIZE 64

bool is_embedded(struct ibv_context *context)
{
	struct hwcntdv_device_attr attr;

	return !hwcntdv_query_device(context, &attr, sizeof(attr)) &&
	       attr.caps & HWCNTDV_CAP_EMBEDDED;
}

static int ask_device(const struct port_points *points, struct hwcnt_snapshot **snapshot)
{
	const struct embedded_port *embedded = CONTAINER_OF(points, struct embedded_port, points);
	struct hwcntdv_port_counter counters[HWCNT_COUNTERS];
	struct hwcnt_reading readings[HWCNT_COUNTERS];
	char names[HWCNT_COUNTERS][RAW_NAME_SIZE];
	size_t count = HWCNT_COUNTERS;
	int error = hwcntdv_query_port_counters(embedded->context, HWCNT_PORT, counters, &count);

	if (error)
		return error;
	for (size_t i = 0; i < count; i++) {
		snprintf(names[i], sizeof(names[i]), "hw_counters/%s", counters[i].name);
		readings[i] = (struct hwcnt_reading){ names[i], counters[i].value };
	}
	return -points->library.snapshot_from_readings(points->device, "hwcnt", readings, count,
						       snapshot);
}

static int check_icrcs(struct embedded_port *embedded)
{
	struct ibv_counters_init_attr attr = {};

	if (!embedded->icrc_check)
		embedded->icrc_check = ibv_create_counters(embedded->context, &attr);
	if (!embedded->icrc_check)
		return errno;
	return hwcnt_attach_port_counter(embedded->icrc_check, HWCNT_PORT, "rx_icrc_errors", 0);
}

int embedded_port_attach(struct embedded_port *embedded, const struct library *library,
			 struct ibv_context *context, uint8_t port, const char *name,
			 uint32_t index)
{
	int error = 0;

	embedded->context = context;
	embedded->points.take = ask_device;
	if (!strcmp(name, "icrc_errors"))
		error = check_icrcs(embedded);
	if (error)
		return error;
	return port_points_attach(&embedded->points, library, context->device->name, port, name,
				  index);
}

void embedded_port_free(struct embedded_port *embedded)
{
	if (embedded->icrc_check)
		ibv_destroy_counters(embedded->icrc_check);
	port_points_free(&embedded->points);
}
