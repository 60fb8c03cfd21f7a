// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's counters, by name. */
#include <string.h>

#include "device_sets.h"
#include "provider.h"

int hwcntdv_query_port_counters(struct ibv_context *context, uint8_t port,
				struct hwcntdv_port_counter *counters, size_t *count)
{
	struct hwcnt_cmd_counters cmd = { .port = port };
	size_t found = 0;
	int error;

	if (!hwcntdv_is_supported(context->device))
		return EOPNOTSUPP;
	error = hwcnt_command(to_context(context), HWCNT_OP_QUERY_COUNTER, &cmd, sizeof(cmd),
			      sizeof(cmd), NULL);
	if (error)
		return error;

	for (size_t i = 0; i < HWCNT_COUNTERS; i++) {
		const struct hwcnt_counter_info *info = &hwcnt_counter_info[i];

		if (cmd.values[i] == HWCNT_COUNTER_INVALID)
			continue;
		if (found < *count)
			counters[found] = (struct hwcntdv_port_counter){
				.name = info->name,
				.unit = info->unit,
				.description = info->description,
				.value = cmd.values[i],
				.flags =
					info->kind == HWCNT_OPTIONAL ? HWCNTDV_COUNTER_OPTIONAL : 0,
			};
		found++;
	}
	*count = found;
	return 0;
}

int hwcnt_attach_port_counter(struct ibv_counters *counters, uint8_t port, const char *name,
			      uint32_t index)
{
	struct hwcnt_cmd_attach_port_point cmd = { .port = port, .index = index };
	struct hwcnt_context *context = to_context(counters->context);
	struct hwcnt_counters *set = to_set(counters);
	int error;

	if (!hwcntdv_is_supported(counters->context->device))
		return EOPNOTSUPP;
	cmd.set = set->handle;
	while (cmd.counter < HWCNT_COUNTERS &&
	       strcmp(hwcnt_counter_info[cmd.counter].name, name) != 0)
		cmd.counter++;
	if (cmd.counter == HWCNT_COUNTERS)
		return ENOENT;

	pthread_mutex_lock(&context->lock);
	error = hwcnt_command(context, HWCNT_OP_ATTACH_PORT_POINT, &cmd, sizeof(cmd), sizeof(cmd),
			      NULL);
	if (!error) {
		/* If the snapshot cannot be mapped now, a read tries again. */
		set->place = cmd.place;
		hwcnt_locate_snapshot(context, set);
		set->has_port_points = true;
		set->starts_traffic = context->transport->start_traffic != NULL;
	}
	pthread_mutex_unlock(&context->lock);
	return error;
}
