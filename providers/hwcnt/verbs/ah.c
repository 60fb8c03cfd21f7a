// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Address handles. A request takes what it needs from one when it is posted. */
#include <stdlib.h>

#include "provider.h"

struct ibv_ah *hwcnt_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	const struct hwcnt_context *context = to_context(pd->context);
	int error = has_rdma(context) ? context->transport->check_address(attr) : EOPNOTSUPP;
	struct hwcnt_ah *ah;

	if (error)
		return fail_with(error);
	ah = calloc(1, sizeof(*ah));
	if (!ah)
		return NULL;
	ah->attr = *attr;
	to_pd(pd)->users++;
	return &ah->ibv;
}

int hwcnt_destroy_ah(struct ibv_ah *ah)
{
	to_pd(ah->pd)->users--;
	free(ah);
	return 0;
}
