// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The calls that take a counter set. A provider must see only its own sets. */
#include <errno.h>
#include <string.h>

#include <infiniband/hwcntdv.h>

#include "qp_changes.h"
#include "set.h"
#include "verbs/device_sets.h"

static const struct abi_ops *real_ops(const struct ibv_context *context)
{
	return &find_context(context)->real;
}

static void *fail_with(int error)
{
	errno = error;
	return NULL;
}

/* Specs have no padding, so any may be misaligned. A wrong size is for the provider to refuse. */
static bool counts_into_process_set(const struct ibv_flow_attr *attr)
{
	const char *next = (const char *)(attr + 1);
	struct ibv_flow_spec spec;

	for (unsigned int i = 0; i < attr->num_of_specs; i++, next += spec.hdr.size) {
		memcpy(&spec, next, sizeof(spec.hdr));
		if (spec.hdr.size < sizeof(spec.hdr) || spec.hdr.size > sizeof(spec))
			return false;
		if (spec.hdr.type != IBV_FLOW_SPEC_ACTION_COUNT)
			continue;
		memcpy(&spec, next, sizeof(spec.flow_count));
		if (find_set(spec.flow_count.counters))
			return true;
	}
	return false;
}

static struct ibv_flow *hook_create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr)
{
	if (counts_into_process_set(attr))
		return fail_with(EOPNOTSUPP);
	return real_ops(qp->context)->create_flow(qp, attr);
}

static int hook_attach_point(struct ibv_counters *counters, struct ibv_counter_attach_attr *attr,
			     struct ibv_flow *flow)
{
	if (find_set(counters))
		return EOPNOTSUPP;
	return real_ops(counters->context)->attach_point(counters, attr, flow);
}

static int hook_read_counters(struct ibv_counters *counters, uint64_t *values, uint32_t nvalues,
			      uint32_t flags)
{
	struct process_set *set = find_set(counters);

	if (!set)
		return real_ops(counters->context)->read_counters(counters, values, nvalues, flags);
	return set_read(set, values, nvalues, flags);
}

static int hook_destroy_counters(struct ibv_counters *counters)
{
	struct process_set *set = find_set(counters);

	if (!set)
		return real_ops(counters->context)->destroy_counters(counters);
	set_destroy(set);
	return 0;
}

static void extend_context(struct tracked_context *context)
{
	static const struct abi_ops hooks = {
		.attach_point = hook_attach_point,
		.create_flow = hook_create_flow,
		.destroy_counters = hook_destroy_counters,
		.read_counters = hook_read_counters,
	};

	abi_replace_ops(&context->table, &hooks);
	hook_qp_changes(context);
}

static const struct recorder recorder = {
	.clock = RECORD_CLOCK_NONE,
	.open_qp = open_counted_qp,
	.close_qp = close_counted_qp,
	.extend_context = extend_context,
	.extension_size = sizeof(struct changing_calls),
};

struct ibv_counters *hwcntdv_create_counters(struct ibv_context *context)
{
	struct tracked_context *tracked;
	struct process_set *set;
	int error = context ? track_context(context, &recorder, &tracked) : EINVAL;

	if (error)
		return fail_with(error);
	set = set_create(context);
	return set ? &set->ibv : fail_with(ENOMEM);
}

int hwcntdv_attach_qp_counter(struct ibv_counters *counters, struct ibv_qp *qp, const char *name,
			      uint32_t index)
{
	struct process_set *set = find_set(counters);

	return set ? set_attach_qp(set, qp, name, index) : EINVAL;
}

int hwcntdv_attach_port_counter(struct ibv_counters *counters, uint8_t port, const char *name,
				uint32_t index)
{
	struct process_set *set = find_set(counters);

	if (!set)
		return hwcnt_attach_port_counter(counters, port, name, index);
	return set_attach_port(set, port, name, index);
}

struct ibv_flow *hwcntdv_create_count_rule(struct ibv_context *context,
					   const struct ibv_flow_attr *attr)
{
	if (find_context(context) && counts_into_process_set(attr))
		return fail_with(EOPNOTSUPP);
	return hwcnt_create_count_rule(context, attr);
}

static bool reads_process_set(const struct hwcntdv_counters_read *reads, size_t nreads)
{
	for (size_t i = 0; i < nreads; i++)
		if (find_set(reads[i].counters))
			return true;
	return false;
}

/* A set whose values are too low does not keep the others from being read. */
static int read_each(const struct hwcntdv_counters_read *reads, size_t nreads, uint32_t flags)
{
	int result = 0;

	for (size_t i = 0; i < nreads; i++) {
		int error = ibv_read_counters(reads[i].counters, reads[i].values,
					      reads[i].ncounters, flags);

		if (error == ENODATA)
			result = error;
		else if (error)
			return error;
	}
	return result;
}

int hwcntdv_read_counters(struct ibv_context *context, const struct hwcntdv_counters_read *reads,
			  size_t nreads, uint32_t flags)
{
	if (!find_context(context) || !reads_process_set(reads, nreads))
		return hwcnt_read_sets(context, reads, nreads, flags);
	if (flags & ~IBV_READ_COUNTERS_ATTR_PREFER_CACHED)
		return EINVAL;
	for (size_t i = 0; i < nreads; i++)
		if (!reads[i].counters || reads[i].counters->context != context)
			return EINVAL;
	return read_each(reads, nreads, flags);
}
