// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The life of a device, and the host's calls that go straight to one of its parts. */
#include "context.h"
#include "counters/optional.h"

int hwcnt_fw_create(const struct hwcnt_fw_config *config, struct hwcnt_fw **created)
{
	struct hwcnt_fw *fw = fw_alloc(sizeof(*fw));
	struct fw_counter_sources sources;

	if (!fw || fw_core_init(&fw->core, config)) {
		fw_free(fw);
		return -ENOMEM;
	}
	/* A part can be destroyed whether its init failed or, but for the first, never ran. */
	sources = (struct fw_counter_sources){ &fw->steering, &fw->port, &fw->queues,
					       &fw->congestion };
	if (fw_counters_init(&fw->counters, &fw->core, sources) ||
	    fw_steering_init(&fw->steering, &fw->core) || fw_port_init(&fw->port, &fw->core) ||
	    fw_queues_init(&fw->queues, &fw->core) ||
	    fw_congestion_init(&fw->congestion, &fw->core) || fw_pma_init(&fw->pma, &fw->port)) {
		hwcnt_fw_destroy(fw);
		return -ENOMEM;
	}
	*created = fw;
	return 0;
}

void hwcnt_fw_halt(struct hwcnt_fw *fw)
{
	struct hwcnt_fw_context *context;

	fw_lock(&fw->core);
	fw->core.halted = true;
	fw_list_for_each(context, &fw->contexts, node)
		fw_set_owner_halt(&context->sets);
	fw_unlock(&fw->core);
}

void hwcnt_fw_destroy(struct hwcnt_fw *fw)
{
	/* From here on, no work schedules another. */
	hwcnt_fw_halt(fw);
	fw_pma_destroy(&fw->pma);
	fw_counters_destroy(&fw->counters);
	fw_congestion_destroy(&fw->congestion);
	fw_steering_stop(&fw->steering);
	fw_core_destroy(&fw->core);
	fw_queues_destroy(&fw->queues);
	fw_port_destroy(&fw->port);
	fw_steering_destroy(&fw->steering);
	fw_free(fw);
}

int hwcnt_fw_switch_counter(struct hwcnt_fw *fw, enum hwcnt_counter counter, bool on)
{
	int err;

	fw_lock(&fw->core);
	err = fw_optional_switch(&fw->counters, counter, on);
	fw_unlock(&fw->core);
	return err;
}

int hwcnt_fw_read_streams(struct hwcnt_fw *fw, u64 first, struct hwcnt_stream_record *records,
			  u32 count)
{
	int result;

	fw_lock(&fw->core);
	result = fw->core.halted ? -EIO : fw_port_read_streams(&fw->port, first, records, count);
	fw_unlock(&fw->core);
	return result;
}

void hwcnt_fw_select_template(struct hwcnt_fw *fw, struct hwcnt_cc_template *template)
{
	fw_lock(&fw->core);
	fw_congestion_select_template(&fw->congestion, template);
	fw_unlock(&fw->core);
}

void hwcnt_fw_set_speed(struct hwcnt_fw *fw, u32 mbps)
{
	fw_congestion_set_speed(&fw->congestion, mbps);
}

bool hwcnt_fw_controls_congestion(struct hwcnt_fw *fw)
{
	return fw_congestion_is_enabled(&fw->congestion);
}

int hwcnt_fw_answer_mad(struct hwcnt_fw *fw, u32 port, const u8 request[HWCNT_MAD_SIZE],
			u8 reply[HWCNT_MAD_SIZE])
{
	return fw_pma_answer(&fw->pma, port, request, reply);
}

int hwcnt_fw_queue_create(struct hwcnt_fw *fw, void *owner, struct hwcnt_fw_queue **queue)
{
	return fw_queue_create(&fw->queues, owner, queue);
}

u64 hwcnt_fw_unbound_count(struct hwcnt_fw *fw, enum hwcnt_queue_count kind)
{
	return fw_queues_total(&fw->queues, false, kind);
}

void hwcnt_fw_read_packet_counts(struct hwcnt_fw *fw, u64 values[HWCNT_COUNTERS])
{
	__builtin_memset(values, 0, HWCNT_COUNTERS * sizeof(*values));
	fw_port_read(&fw->port, values);
	fw_congestion_read(&fw->congestion, values);
}
