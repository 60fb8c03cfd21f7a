// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs a PortSamplesControl window. */
#include <sys/random.h>
#include <unistd.h>

#include "agent.h"

#define POLL_NS (5 * NS_PER_MS)
#define SAMPLE_DONE 0
#define PORT_SAMPLES_RESULT_EXTENDED 0x1e
#define MASK_BITS 3
#define FIRST_MASK_SHIFT 27
/* hwcnt and qib report a tick this long, and mean a microsecond at any rate. */
#define MICROSECOND_TICK 249
#define TRANSFERS_PER_TICK 10

/* In the order of their CounterSelect codes, from 1. */
static const char *const selects[] = {
	PMA_COUNTERS "/port_xmit_data",
	PMA_COUNTERS "/port_rcv_data",
	PMA_COUNTERS "/port_xmit_packets",
	PMA_COUNTERS "/port_rcv_packets",
};

static void sleep_ns(uint64_t time)
{
	struct timespec left = { (time_t)(time / NS_PER_S), (long)(time % NS_PER_S) };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

struct window {
	const struct hwcnt_port *local; /* NULL if the port is not of this host */
	uint64_t delay_ns;
	uint64_t length_ns;
	uint16_t tag;
	size_t counters; /* how many of the selects the port has room for */
	uint32_t maximum;
};

/* A tick is a number of transfers, and so depends on the speed of the port that counts. */
static int find_tick(struct agent *agent, const struct hwcnt_port *local, uint32_t tick, double *ns)
{
	uint64_t lane_bps = local && local->lanes ? local->rate_bps / local->lanes : 0;
	int error;

	*ns = 1000;
	if (tick >= MICROSECOND_TICK)
		return 0;
	error = local ? 0 : agent_get_lane_rate(agent, &lane_bps);
	if (error)
		return error;
	if (!lane_bps)
		return local ? -EOPNOTSUPP : -ENODATA;
	*ns = (double)((tick + 1ull) * TRANSFERS_PER_TICK) * NS_PER_S / (double)lane_bps;
	return 0;
}

static int control(struct agent *agent, int method)
{
	mad_set_field(agent->data, 0, IB_PSC_PORT_SELECT_F, agent->port);
	return agent_call(agent, method, IB_GSI_PORT_SAMPLES_CONTROL);
}

static int start(struct agent *agent, struct window *window)
{
	int error = control(agent, IB_MAD_METHOD_GET);
	double tick, delay, length;
	uint32_t masks;

	if (error)
		return error;
	if (agent_field(agent, IB_PSC_SAMPLE_STATUS_F) != SAMPLE_DONE)
		return -EBUSY;
	masks = agent_field(agent, IB_PSC_COUNTER_MASK0_F) << FIRST_MASK_SHIFT |
		agent_field(agent, IB_PSC_COUNTER_MASKS1TO9_F);
	while (window->counters < ARRAY_SIZE(selects) &&
	       masks >> (FIRST_MASK_SHIFT - MASK_BITS * window->counters) & 1)
		window->counters++;
	if (!window->counters || agent_field(agent, IB_PSC_COUNTER_WIDTH_F) > 4)
		return -EOPNOTSUPP;
	window->maximum = (1ull << (16 + 4 * agent_field(agent, IB_PSC_COUNTER_WIDTH_F))) - 1;
	/* An adapter may answer for the port that was reached, whichever was asked for. */
	if (!window->local && agent_field(agent, IB_PSC_PORT_SELECT_F) != agent->port)
		return -ENXIO;
	error = find_tick(agent, window->local, agent_field(agent, IB_PSC_TICK_F), &tick);
	if (error)
		return error;

	delay = (double)window->delay_ns / tick;
	length = (double)window->length_ns / tick;
	if (delay > UINT32_MAX || length > UINT32_MAX || length < 1)
		return -ERANGE;
	window->length_ns = (uint64_t)((uint32_t)length * tick);

	memset(agent->data, 0, sizeof(agent->data));
	mad_set_field(agent->data, 0, IB_PSC_SAMPLE_START_F, (uint32_t)delay);
	mad_set_field(agent->data, 0, IB_PSC_SAMPLE_INTVL_F, (uint32_t)length);
	mad_set_field(agent->data, 0, IB_PSC_TAG_F, window->tag);
	for (size_t i = 0; i < window->counters; i++)
		mad_set_field(agent->data, 0, IB_PSC_COUNTER_SEL0_F + i, i + 1);
	return control(agent, IB_MAD_METHOD_SET);
}

static int wait_for_result(struct agent *agent, const struct window *window)
{
	uint64_t expected_ns = window->delay_ns + window->length_ns;
	uint64_t limit = clock_ns(CLOCK_MONOTONIC) + 2 * expected_ns + AGENT_TIMEOUT_MS * NS_PER_MS;

	for (sleep_ns(expected_ns); clock_ns(CLOCK_MONOTONIC) < limit; sleep_ns(POLL_NS)) {
		int error = agent_call(agent, IB_MAD_METHOD_GET, IB_GSI_PORT_SAMPLES_RESULT);

		if (error)
			return error;
		if (agent_field(agent, IB_PSR_TAG_F) != window->tag)
			return -EBUSY;
		if (agent_field(agent, IB_PSR_SAMPLE_STATUS_F) == SAMPLE_DONE)
			return 0;
	}
	return -ETIMEDOUT;
}

/* The window's own width is 32 bits at most, which a fast port fills in a third of a second. */
static void read_counts(struct agent *agent, const struct window *window, uint64_t *counts,
			uint64_t *maximum)
{
	const size_t first_wide_counter = 8;

	*maximum = window->maximum;
	for (size_t i = 0; i < window->counters; i++)
		counts[i] = agent_field(agent, IB_PSR_COUNTER0_F + i);
	if (agent_call(agent, IB_MAD_METHOD_GET, PORT_SAMPLES_RESULT_EXTENDED) ||
	    agent_field(agent, IB_PSR_TAG_F) != window->tag)
		return;
	*maximum = UINT64_MAX;
	memcpy(counts, agent->data + first_wide_counter, window->counters * sizeof(*counts));
	for (size_t i = 0; i < window->counters; i++)
		counts[i] = be64toh(counts[i]);
}

static struct hwcnt_port *add_port(struct hwcnt_snapshot *snapshot, const struct agent *agent,
				   const struct hwcnt_port *local)
{
	struct hwcnt_device *device;
	char name[sizeof("lid65535")];

	if (local) {
		device = snapshot_copy_device(snapshot, local->device);
		return device ? device_copy_port(device, local) : NULL;
	}
	snprintf(name, sizeof(name), "lid%hu", (uint16_t)agent->lid);
	device = snapshot_add_device(snapshot, name);
	return device ? device_add_port(device, agent->port) : NULL;
}

static int fill(struct hwcnt_snapshot *snapshot, struct agent *agent, const struct window *window)
{
	static const struct selection everything;
	struct hwcnt_port *port = add_port(snapshot, agent, window->local);
	uint64_t counts[ARRAY_SIZE(selects)], maximum;

	if (!port)
		return -ENOMEM;
	read_counts(agent, window, counts, &maximum);
	for (size_t i = 0; i < window->counters; i++) {
		const struct name *name = names_add_raw(snapshot->names, &everything, selects[i]);
		struct hwcnt_value *value = name ? values_add_raw(&port->values, name) : NULL;

		if (!value)
			return -ENOMEM;
		value->value = value->reading = counts[i];
		if (counts[i] == maximum)
			value->flags |= HWCNT_VALUE_SATURATED;
	}
	values_seal(&port->values);
	if (values_derive_all(&port->values, NULL, snapshot->devices->driver, &everything, NULL))
		return -ENOMEM;
	values_set_rates(&port->values, window->length_ns);

	snapshot->time_ns = clock_ns(CLOCK_REALTIME);
	snapshot->interval_ns = window->length_ns;
	snapshot->is_difference = true;
	snapshot->is_of_this_host = window->local;
	snapshot_seal(snapshot);
	return 0;
}

static int report(struct agent *agent, const struct window *window,
		  struct hwcnt_snapshot **difference)
{
	struct names *names = names_new();
	struct hwcnt_snapshot *snapshot = names ? snapshot_new(names) : NULL;
	int error = snapshot ? fill(snapshot, agent, window) : -ENOMEM;

	names_release(names);
	if (error)
		hwcnt_snapshot_free(snapshot);
	else
		*difference = snapshot;
	return error;
}

/* Closes @agent. */
static int run(struct agent *agent, struct window *window, struct hwcnt_snapshot **difference)
{
	int error = getentropy(&window->tag, sizeof(window->tag)) ? -errno : start(agent, window);

	if (!error)
		error = wait_for_result(agent, window);
	if (!error)
		error = report(agent, window, difference);
	agent_close(agent);
	return error;
}

int hwcnt_port_sample(const struct hwcnt_port *port, uint64_t delay_ns, uint64_t window_ns,
		      struct hwcnt_snapshot **difference)
{
	struct window window = { .local = port, .delay_ns = delay_ns, .length_ns = window_ns };
	struct agent agent;
	int error = agent_open_local(&agent, port);

	return error ? error : run(&agent, &window, difference);
}

int hwcnt_lid_sample(const char *device, uint32_t through, uint32_t lid, uint32_t port,
		     uint64_t delay_ns, uint64_t window_ns, struct hwcnt_snapshot **difference)
{
	struct window window = { .delay_ns = delay_ns, .length_ns = window_ns };
	struct agent agent;
	int error;

	/* The LIDs above are multicast, and port 255 stands for all. */
	if (!lid || lid > IB_MAX_UCAST_LID || port >= UINT8_MAX)
		return -EINVAL;
	error = agent_open_remote(&agent, device, through, lid, port);
	return error ? error : run(&agent, &window, difference);
}
