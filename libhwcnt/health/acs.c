// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "acs.h"
#include "phrase.h"

static const struct diagnosis redirected = {
	KIND_acs_enabled, "host",
	"For GPUDirect RDMA, turn ACS off in the firmware or with pci=disable_acs_redir. If the IOMMU must isolate these devices, set limit_acs_enabled = off."
};

void judge_acs(const struct subject *subject, const struct hwcnt_device *device,
	       const struct judged *earlier)
{
	const struct setup *setup = &device->setup;
	struct phrase bridges = {};
	const char *gpu = NULL;

	for (unsigned int row = 0; row < setup_rows(setup, GROUP_acs); row++) {
		const char *bridge = setup_text(setup, ATTRIBUTE_acs_bridge, row);

		if (!bridge || !setup_flag(setup, ATTRIBUTE_acs_redirects, row) ||
		    judged_have(earlier, ATTRIBUTE_acs_bridge, bridge))
			continue;
		phrase_add(&bridges, "%s", bridge);
		if (!gpu)
			gpu = setup_text(setup, ATTRIBUTE_acs_gpu, row);
	}
	if (gpu)
		report(subject, HWCNT_WARNING, &redirected,
		       "traffic with the GPU %s goes through the CPU, since ACS redirects on %s",
		       gpu, bridges.text);
}
