// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Uses hwcntdv's congestion calls on a device that is pacing QP 5 at 3 Mb/s after one CNP. */
#include <err.h>
#include <errno.h>
#include <string.h>

#include <infiniband/hwcntdv.h>

#include "verbs_util.h"

#define EXPECT(condition)                                                     \
	do {                                                                  \
		if (!(condition))                                             \
			errx(1, "line %d: not so: %s", __LINE__, #condition); \
	} while (0)

int main(int argc, char **argv)
{
	struct hwcntdv_cc_setting settings[] = { { "rp_clamp_tgt_rate", 1 }, { "rp_gd", 9 } };
	struct ibv_context *context = device_open(argv[1]);
	struct hwcntdv_cc_parameter parameter;
	struct hwcntdv_device_attr attr;
	struct hwcntdv_cc_stats stats;
	struct hwcntdv_cc_flow flow;
	size_t count = 1;

	EXPECT(context && !hwcntdv_query_device(context, &attr, sizeof(attr)));
	EXPECT(attr.caps & HWCNTDV_CAP_CC_QUERY && attr.caps & HWCNTDV_CAP_CC_MODIFY);
	EXPECT(!hwcntdv_query_cc_flows(context, &flow, &count) && count == 1);
	EXPECT(flow.qp_num == 5 && flow.rate_kbps == 3000);

	errno = hwcntdv_modify_cc(context, settings, 2);
	if (errno != ERANGE)
		err(1, "modify");
	EXPECT(!hwcntdv_query_cc(context, &parameter, &count) && count == 22 &&
	       parameter.value == 0);
	EXPECT(!hwcntdv_modify_cc(context, settings, 1));
	count = 1;
	EXPECT(!hwcntdv_query_cc(context, &parameter, &count) && parameter.value == 1);
	EXPECT(!strcmp(parameter.name, settings[0].name));

	EXPECT(!hwcntdv_query_cc_stats(context, &stats, sizeof(stats), HWCNTDV_CC_STATS_CLEAR));
	EXPECT(stats.rp_cnp_handled == 1 && stats.rp_cur_flows == 1);
	EXPECT(!hwcntdv_query_cc_stats(context, &stats, sizeof(stats), 0) && !stats.rp_cnp_handled);
	return ibv_close_device(context);
}
