// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <string.h>

#include "rig.h"

#define MAX_OBJECTS 64

struct rig rig;

static struct {
	struct ibv_counters *sets[MAX_OBJECTS];
	struct ibv_flow *flows[MAX_OBJECTS];
	size_t nsets;
	size_t nflows;
} owned;

struct ibv_context *open_test_device(void)
{
	const char *name = required_env("HWCNT_TEST_DEVICE");
	struct ibv_context *context = device_open(name);

	if (!context)
		err(1, "cannot open %s", name);
	return context;
}

int rig_setup(void **state)
{
	memset(&owned, 0, sizeof(owned));
	rig.context = open_test_device();
	assert_int_equal(hwcntdv_query_device(rig.context, &rig.device, sizeof(rig.device)), 0);
	rig.qp = raw_qp_create(rig.context);
	assert_non_null(rig.qp);
	return 0;
}

int rig_destroy_flows(void)
{
	int failures = 0;

	for (size_t i = 0; i < owned.nflows; i++)
		failures += owned.flows[i] && ibv_destroy_flow(owned.flows[i]);
	owned.nflows = 0;
	return failures;
}

/* Closes the context whatever else fails, so that one test's rules never reach the next. */
int rig_teardown(void **state)
{
	int failures = rig_destroy_flows();

	for (size_t i = 0; i < owned.nsets; i++)
		failures += ibv_destroy_counters(owned.sets[i]) != 0;
	failures += rig.qp && raw_qp_destroy(rig.qp);
	failures += ibv_close_device(rig.context) != 0;
	return failures;
}

static struct ibv_counters *own_counters(struct ibv_counters *counters)
{
	assert_non_null(counters);
	assert_true(owned.nsets < MAX_OBJECTS);
	owned.sets[owned.nsets++] = counters;
	return counters;
}

struct ibv_counters *rig_counters(void)
{
	return own_counters(traffic_counters_create(rig.context));
}

struct ibv_counters *rig_empty_counters(void)
{
	return own_counters(counters_create(rig.context));
}

struct flow_attr rule_attr(const char *text, struct ibv_counters *counters)
{
	struct flow_attr attr;

	if (flow_attr_parse(&attr, text))
		fail_msg("cannot parse '%s'", text);
	if (counters)
		assert_true(flow_attr_add_count(&attr, counters));
	return attr;
}

struct ibv_flow *rig_flow(const char *text, struct ibv_counters *counters)
{
	struct flow_attr attr = rule_attr(text, counters);
	struct ibv_flow *flow = flow_attr_create(&attr, rig.qp);

	if (!flow)
		fail_msg("cannot create '%s': %s", text, strerror(errno));
	assert_true(owned.nflows < MAX_OBJECTS);
	owned.flows[owned.nflows++] = flow;
	return flow;
}

void rig_destroy_flow(struct ibv_flow *flow)
{
	for (size_t i = 0; i < owned.nflows; i++)
		if (owned.flows[i] == flow)
			owned.flows[i] = NULL;
	assert_int_equal(ibv_destroy_flow(flow), 0);
}

struct ibv_counters *rig_count(const char *text)
{
	struct ibv_counters *counters = rig_counters();

	rig_flow(text, counters);
	return counters;
}

int creation_error(struct flow_attr *attr)
{
	struct ibv_flow *flow;

	errno = 0;
	flow = flow_attr_create(attr, rig.qp);
	if (!flow) {
		assert_int_not_equal(errno, 0);
		return errno;
	}
	assert_int_equal(ibv_destroy_flow(flow), 0);
	return 0;
}

int rule_error(const char *text)
{
	struct flow_attr attr = rule_attr(text, rig_counters());

	return creation_error(&attr);
}

struct traffic read_traffic(struct ibv_counters *counters, uint32_t flags)
{
	struct traffic traffic = { { UINT64_MAX, UINT64_MAX } };

	assert_int_equal(ibv_read_counters(counters, traffic.values, TRAFFIC_INDEXES, flags), 0);
	return traffic;
}
