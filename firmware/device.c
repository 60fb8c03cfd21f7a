// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device.h"
#include "context.h"

int hwcnt_fw_create(const struct hwcnt_fw_config *config, struct hwcnt_fw **fw)
{
	struct hwcnt_fw *created = fw_alloc(sizeof(*created));

	if (!created)
		return -ENOMEM;
	created->config = *config;
	hwcnt_fw_set_speed(created, 0);
	created->mutex = fw_mutex_create();
	if (!created->mutex) {
		fw_free(created);
		return -ENOMEM;
	}
	created->reclaim.work = fw_work_create(fw_reclaim_work, created);
	created->refresh.work = fw_work_create(fw_refresh_work, created);
	created->refresh.settle_work = fw_work_create(fw_refresh_settle_work, created);
	if (!created->reclaim.work || !created->refresh.work || !created->refresh.settle_work ||
	    fw_tally_pool_init(&created->tallies, config->lanes) ||
	    fw_port_init(&created->port, config->lanes) || fw_pma_init(created)) {
		hwcnt_fw_destroy(created);
		return -ENOMEM;
	}
	*fw = created;
	return 0;
}

void hwcnt_fw_halt(struct hwcnt_fw *fw)
{
	struct hwcnt_fw_context *context;

	fw_mutex_lock(fw->mutex);
	fw->halted = true;
	fw_list_for_each(context, &fw->contexts, node)
		fw_context_halt(context);
	fw_mutex_unlock(fw->mutex);
}

void hwcnt_fw_destroy(struct hwcnt_fw *fw)
{
	/* From here on, no work schedules another. */
	hwcnt_fw_halt(fw);
	fw_pma_destroy(&fw->pma);
	fw_optionals_destroy(fw);
	fw_work_destroy(fw->refresh.work);
	fw_work_destroy(fw->refresh.settle_work);
	fw_work_destroy(fw->reclaim.work);
	fw_reclaim_now(fw);
	fw_flow_table_destroy(fw);
	fw_port_destroy(&fw->port);
	fw_tally_pool_destroy(&fw->tallies);
	fw_mutex_destroy(fw->mutex);
	fw_free(fw);
}
