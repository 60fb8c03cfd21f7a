// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs a PortSamplesControl window. */
#include <math.h>
#include <sys/random.h>
#include <unistd.h>

#include "mad/port_info.h"
#include "mad/transport.h"
#include "model/snapshot.h"

#define AGENT_TIMEOUT_MS 2000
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

/* One port's agents, which are asked a datagram at a time. */
struct port_agents {
	struct transport transport;
	uint16_t lid;
	uint8_t port;
	struct datagram reply;
};

static uint32_t agent_field(const struct port_agents *agent, enum MAD_FIELDS name)
{
	return get_field(agent->reply.mad + MAD_DATA, name);
}

/* Sends a Get, or a Set of @setting unless that is NULL. */
static int call(struct port_agents *agent, struct query query, const uint8_t *setting)
{
	static const int errors[] = { [REPLY_LOST] = -ETIMEDOUT,   [REPLY_BUSY] = -EBUSY,
				      [REPLY_BAD_FIELD] = -ENXIO,  [REPLY_REFUSED] = -EOPNOTSUPP,
				      [REPLY_OTHER_PORT] = -ENXIO, [REPLY_GOOD] = 0 };
	struct transport *transport = &agent->transport;
	enum reply reply = REPLY_FOREIGN;
	struct datagram request;
	int error;

	query.lid = agent->lid;
	query.id = ++transport->sequence;
	datagram_encode(&request, &query, 0, NULL);
	if (setting) {
		mad_set_field(request.mad, 0, IB_MAD_METHOD_F, IB_MAD_METHOD_SET);
		memcpy(request.mad + MAD_DATA, setting, IB_PC_DATA_SZ);
	}
	error = transport->ops->send(transport, &request);
	while (!error && reply == REPLY_FOREIGN) {
		error = transport->ops->receive(transport, &agent->reply,
						2 * NS_PER_MS * AGENT_TIMEOUT_MS);
		/* The kernel makes up the address of a reply that never left the port. */
		if (transport->reach == REACH_OWN_PORT)
			agent->reply.lid = query.lid;
		reply = datagram_match(&agent->reply, &query);
	}
	if (error)
		return error;
	/* An adapter may answer for the port that was reached, whichever was asked for. */
	if (reply == REPLY_OTHER_PORT && transport->reach == REACH_OWN_PORT)
		return 0;
	return errors[reply];
}

static int control(struct port_agents *agent, const uint8_t *setting)
{
	const struct query query = { IB_PERFORMANCE_CLASS, IB_GSI_PORT_SAMPLES_CONTROL,
				     .port = agent->port };

	return call(agent, query, setting);
}

static int get_result(struct port_agents *agent, uint16_t attribute)
{
	return call(agent, (struct query){ IB_PERFORMANCE_CLASS, .attribute = attribute }, NULL);
}

struct window {
	const struct hwcnt_port *local; /* NULL if the port is not of this host */
	uint64_t delay_ns;
	uint64_t length_ns;
	uint16_t tag;
	size_t counters; /* how many of the selects the port has room for */
	uint32_t maximum;
	bool is_approximate;
};

/* Asks once, and with no key. */
static int find_speed(struct port_agents *agent, const struct hwcnt_port *local, enum speed *speed)
{
	const struct query query = { IB_SMI_CLASS, IB_ATTR_PORT_INFO, .port = agent->port };
	struct port_info info;

	if (local) {
		*speed = speed_of_nominal(local->lanes ? local->rate_bps / local->lanes : 0);
		return *speed ? 0 : -EOPNOTSUPP;
	}
	if (call(agent, query, NULL))
		return -ENODATA;
	info = parse_port_info(agent->reply.mad + MAD_DATA);
	if (!info.is_up)
		return -ENOLINK;
	*speed = info.speed;
	return *speed ? 0 : -ENODATA;
}

/* A tick is a number of transfers, and so depends on the speed of the port that counts. */
static int find_tick(struct port_agents *agent, struct window *window, uint32_t tick, double *ns)
{
	enum speed speed;
	int error;

	*ns = 1000;
	if (tick >= MICROSECOND_TICK)
		return 0;
	error = find_speed(agent, window->local, &speed);
	if (error)
		return error;
	*ns = (double)((tick + 1ull) * TRANSFERS_PER_TICK) * NS_PER_S /
	      (double)lane_speeds[speed].signal_bps;
	/* QDR may be FDR10. From HDR on a symbol has two bits, and a transfer may be either. */
	window->is_approximate = speed == SPEED_QDR || speed >= SPEED_HDR;
	return 0;
}

static int start(struct port_agents *agent, struct window *window)
{
	int error = control(agent, NULL);
	uint8_t setting[IB_PC_DATA_SZ] = {};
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
	error = find_tick(agent, window, agent_field(agent, IB_PSC_TICK_F), &tick);
	if (error)
		return error;

	delay = (double)window->delay_ns / tick;
	length = round((double)window->length_ns / tick);
	if (delay > UINT32_MAX || length > UINT32_MAX || length < 1)
		return -ERANGE;
	window->length_ns = (uint64_t)llround(length * tick);

	mad_set_field(setting, 0, IB_PSC_PORT_SELECT_F, agent->port);
	mad_set_field(setting, 0, IB_PSC_SAMPLE_START_F, (uint32_t)delay);
	mad_set_field(setting, 0, IB_PSC_SAMPLE_INTVL_F, (uint32_t)length);
	mad_set_field(setting, 0, IB_PSC_TAG_F, window->tag);
	for (size_t i = 0; i < window->counters; i++)
		mad_set_field(setting, 0, IB_PSC_COUNTER_SEL0_F + i, i + 1);
	return control(agent, setting);
}

static int wait_for_result(struct port_agents *agent, const struct window *window)
{
	uint64_t expected_ns = window->delay_ns + window->length_ns;
	uint64_t limit = clock_ns(CLOCK_MONOTONIC) + 2 * expected_ns + AGENT_TIMEOUT_MS * NS_PER_MS;

	for (sleep_ns(expected_ns); clock_ns(CLOCK_MONOTONIC) < limit; sleep_ns(POLL_NS)) {
		int error = get_result(agent, IB_GSI_PORT_SAMPLES_RESULT);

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
static void read_counts(struct port_agents *agent, const struct window *window, uint64_t *counts,
			uint64_t *maximum)
{
	const size_t first_wide_counter = 8;

	*maximum = window->maximum;
	for (size_t i = 0; i < window->counters; i++)
		counts[i] = agent_field(agent, IB_PSR_COUNTER0_F + i);
	if (get_result(agent, PORT_SAMPLES_RESULT_EXTENDED) ||
	    agent_field(agent, IB_PSR_TAG_F) != window->tag)
		return;
	*maximum = UINT64_MAX;
	memcpy(counts, agent->reply.mad + MAD_DATA + first_wide_counter,
	       window->counters * sizeof(*counts));
	for (size_t i = 0; i < window->counters; i++)
		counts[i] = be64toh(counts[i]);
}

static struct hwcnt_port *add_port(struct hwcnt_snapshot *snapshot, const struct port_agents *agent,
				   const struct hwcnt_port *local)
{
	struct hwcnt_device *device;
	char name[sizeof("lid65535")];

	if (local) {
		device = snapshot_copy_device(snapshot, local->device);
		return device ? device_copy_port(device, local) : NULL;
	}
	snprintf(name, sizeof(name), "lid%hu", agent->lid);
	device = snapshot_add_device(snapshot, name);
	return device ? device_add_port(device, agent->port) : NULL;
}

static int fill(struct hwcnt_snapshot *snapshot, struct port_agents *agent,
		const struct window *window)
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
	if (window->is_approximate)
		FOR_EACH_COMMON(value, &port->values)
			value->flags |= HWCNT_VALUE_APPROXIMATE;
	values_set_rates(&port->values, window->length_ns);

	snapshot->time_ns = clock_ns(CLOCK_REALTIME);
	snapshot->interval_ns = window->length_ns;
	snapshot->is_difference = true;
	snapshot->is_of_this_host = window->local;
	snapshot_seal(snapshot);
	return 0;
}

static int report(struct port_agents *agent, const struct window *window,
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

static int open_agent(struct port_agents *agent, enum reach reach, const char *device,
		      uint32_t through)
{
	struct transport *transport = &agent->transport;
	char cause[HWCNT_CAUSE_SIZE];

	if (!has_umad())
		return -ENODEV;
	if (strlen(device) >= DEVICE_NAME_SIZE)
		return -ENOENT;
	*transport = (struct transport){ &umad_ops, reach, .port = through,
					 .timeout_ms = AGENT_TIMEOUT_MS };
	snprintf(transport->device, sizeof(transport->device), "%s", device);
	return transport->ops->open(transport, cause);
}

/* Closes @agent. */
static int run(struct port_agents *agent, struct window *window, struct hwcnt_snapshot **difference)
{
	int error = getentropy(&window->tag, sizeof(window->tag)) ? -errno : start(agent, window);

	if (!error)
		error = wait_for_result(agent, window);
	if (!error)
		error = report(agent, window, difference);
	agent->transport.ops->close(&agent->transport);
	return error;
}

int hwcnt_port_sample(const struct hwcnt_port *port, uint64_t delay_ns, uint64_t window_ns,
		      struct hwcnt_snapshot **difference)
{
	struct window window = { .local = port, .delay_ns = delay_ns, .length_ns = window_ns };
	struct port_agents agent = { .port = port->number };
	int error;

	if (!port->device->snapshot->is_of_this_host)
		return -ENODEV;
	error = open_agent(&agent, REACH_OWN_PORT, port->device->name, port->number);
	if (error)
		return error;
	/* Ethernet ports have no LID, and answer to any. */
	agent.lid = agent.transport.lid ?: 1;
	return run(&agent, &window, difference);
}

int hwcnt_lid_sample(const char *device, uint32_t through, uint32_t lid, uint32_t port,
		     uint64_t delay_ns, uint64_t window_ns, struct hwcnt_snapshot **difference)
{
	struct window window = { .delay_ns = delay_ns, .length_ns = window_ns };
	struct port_agents agent = { .lid = lid, .port = port };
	int error;

	/* The LIDs above are multicast, and port 255 stands for all. */
	if (!lid || lid > IB_MAX_UCAST_LID || port >= UINT8_MAX)
		return -EINVAL;
	error = open_agent(&agent, REACH_REMOTE_PORT, device ?: "", through);
	return error ? error : run(&agent, &window, difference);
}
