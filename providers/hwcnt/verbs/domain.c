// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Protection, parent and thread domains. A transport knows only of the first kind. */
#include <stdlib.h>

#include "provider.h"

/* Its promise of one thread would save only locks that are then uncontended, so they stay. */
struct hwcnt_td {
	struct ibv_td ibv;
	atomic_uint users;
};

struct ibv_pd *hwcnt_alloc_pd(struct ibv_context *context)
{
	struct hwcnt_context *owner = to_context(context);
	struct hwcnt_pd *pd = calloc(1, sizeof(*pd));
	int error;

	if (!pd)
		return NULL;
	pd->ibv.context = context;
	pd->protection = pd;
	pd->regions = &owner->regions;
	error = owner->transport->alloc_pd(owner->session, pd);
	if (error) {
		free(pd);
		return fail_with(error);
	}
	return &pd->ibv;
}

struct ibv_pd *hwcnt_alloc_parent_domain(struct ibv_context *context,
					 struct ibv_parent_domain_init_attr *attr)
{
	struct hwcnt_pd *parent;

	/* Allocators are for the memory that a device reaches, which the firmware makes itself. */
	if (attr->comp_mask & ~IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)
		return fail_with(EOPNOTSUPP);
	if (!attr->pd || attr->pd->context != context || (attr->td && attr->td->context != context))
		return fail_with(EINVAL);
	parent = calloc(1, sizeof(*parent));
	if (!parent)
		return NULL;
	parent->protection = to_pd(attr->pd)->protection;
	parent->protection->users++;
	parent->ibv = parent->protection->ibv;
	parent->object = parent->protection->object;
	parent->regions = parent->protection->regions;
	parent->thread = (struct hwcnt_td *)attr->td;
	if (parent->thread)
		parent->thread->users++;
	return &parent->ibv;
}

int hwcnt_dealloc_pd(struct ibv_pd *ibv)
{
	struct hwcnt_context *owner = to_context(ibv->context);
	struct hwcnt_pd *pd = to_pd(ibv);
	int error = 0;

	if (pd->users)
		return EBUSY;
	if (is_parent_domain(pd))
		pd->protection->users--;
	else
		error = destroy_result(owner->transport->dealloc_pd(owner->session, pd));
	if (error)
		return error;
	if (pd->thread)
		pd->thread->users--;
	free(pd);
	return 0;
}

struct ibv_td *hwcnt_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr)
{
	struct hwcnt_td *td;

	if (attr->comp_mask)
		return fail_with(EOPNOTSUPP);
	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;
	td->ibv.context = context;
	return &td->ibv;
}

int hwcnt_dealloc_td(struct ibv_td *td)
{
	if (((struct hwcnt_td *)td)->users)
		return EBUSY;
	free(td);
	return 0;
}
