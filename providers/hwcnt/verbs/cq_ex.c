// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Polling a CQ through struct ibv_cq_ex. */
#include "provider.h"

#define TIMES (IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK)
#define OFFERED_FIELDS (IBV_WC_STANDARD_FLAGS | IBV_WC_EX_WITH_FLOW_TAG | TIMES)

static const struct hwcnt_completion *current(struct ibv_cq_ex *ex)
{
	return &((struct hwcnt_cq *)ex)->current;
}

static int next_poll(struct ibv_cq_ex *ex)
{
	struct hwcnt_cq *cq = (struct hwcnt_cq *)ex;
	int count = hwcnt_cq_take(cq, &cq->current, 1);

	if (count < 1)
		return count ? -count : ENOENT;
	ex->wr_id = cq->current.wr_id;
	ex->status = cq->current.status;
	return 0;
}

/* Programs also call this after a start that failed. Such a mutex then stays as it is. */
static void end_poll(struct ibv_cq_ex *ex)
{
	pthread_mutex_unlock(&((struct hwcnt_cq *)ex)->batch_lock);
}

static int start_poll(struct ibv_cq_ex *ex, struct ibv_poll_cq_attr *attr)
{
	int error;

	if (attr->comp_mask)
		return EINVAL;
	pthread_mutex_lock(&((struct hwcnt_cq *)ex)->batch_lock);
	error = next_poll(ex);
	if (error)
		end_poll(ex);
	return error;
}

#define READER(type, name, value)              \
	static type name(struct ibv_cq_ex *ex) \
	{                                      \
		return value;                  \
	}

READER(enum ibv_wc_opcode, read_opcode, current(ex)->opcode)
READER(uint32_t, read_length, current(ex)->length)
READER(uint32_t, read_qp_number, current(ex)->qp_number)
READER(unsigned int, read_flags, current(ex)->flags)
READER(uint32_t, read_tag, current(ex)->tag)
READER(uint64_t, read_time, current(ex)->time_ns)
READER(__be32, read_immediate, current(ex)->immediate)
READER(uint32_t, read_source_qp, current(ex)->source_qp)
READER(uint8_t, read_service_level, current(ex)->service_level)
/* For the standard fields that Ethernet does not have. */
READER(uint32_t, read_no_word, 0)
READER(uint8_t, read_no_byte, 0)

struct ibv_cq_ex *hwcnt_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	u32 flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
	bool has_domain = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD;
	struct hwcnt_cq *cq;

	if (attr->wc_flags & ~(uint64_t)OFFERED_FIELDS ||
	    attr->comp_mask & ~(IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
	    flags & ~IBV_CREATE_CQ_ATTR_SINGLE_THREADED)
		return fail_with(EOPNOTSUPP);
	if (has_domain && (!attr->parent_domain || attr->parent_domain->context != context ||
			   !is_parent_domain(to_pd(attr->parent_domain))))
		return fail_with(EINVAL);
	cq = to_cq(hwcnt_create_cq(context, (int)attr->cqe, attr->channel, (int)attr->comp_vector));
	if (!cq)
		return NULL;
	if (has_domain) {
		cq->parent_domain = to_pd(attr->parent_domain);
		cq->parent_domain->users++;
	}
	cq->has_times = attr->wc_flags & TIMES;
	cq->batch_lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

	cq->ex.start_poll = start_poll;
	cq->ex.next_poll = next_poll;
	cq->ex.end_poll = end_poll;
	cq->ex.read_opcode = read_opcode;
	cq->ex.read_byte_len = read_length;
	cq->ex.read_qp_num = read_qp_number;
	cq->ex.read_wc_flags = read_flags;
	cq->ex.read_flow_tag = read_tag;
	cq->ex.read_completion_ts = read_time;
	cq->ex.read_completion_wallclock_ns = read_time;
	cq->ex.read_vendor_err = read_no_word;
	cq->ex.read_imm_data = read_immediate;
	cq->ex.read_src_qp = read_source_qp;
	cq->ex.read_slid = read_no_word;
	cq->ex.read_sl = read_service_level;
	cq->ex.read_dlid_path_bits = read_no_byte;
	return &cq->ex;
}
