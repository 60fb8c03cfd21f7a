// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A switch's agent is given any replies, and what it makes of them is judged. */
#include "fabric/agent.h"
#include "target.h"

#define PORTS 3

static struct hwcnt_snapshot *make_switch(void)
{
	/* Learning the names again would take most of each run. */
	static struct names *names;
	struct hwcnt_snapshot *sweep;
	struct hwcnt_device *device;

	names = names ?: names_new();
	sweep = snapshot_new(names);
	device = sweep_add_node(sweep, 1);
	device->node.name = "switch";
	device->node.is_switch = true;
	device->last_port = PORTS + 1;
	for (uint32_t number = 1; number <= PORTS; number++)
		device_add_port(device, number)->attachment.lid = 1;
	snapshot_seal(sweep);
	REQUIRE(cables_connect(sweep));
	return sweep;
}

/* The first byte is how many of the rest are taken, and the second where they go. */
static void reply(struct agent *agent, const uint8_t **data, size_t *size)
{
	const struct query query = agent_query(agent);
	struct datagram datagram;
	uint8_t patch[2];
	enum reply kind;

	datagram_encode(&datagram, &query, 0, &agent->route);
	REQUIRE(datagram.mad[3] == 1);
	datagram.mad[3] = 0x81;
	consume(patch, sizeof(patch), data, size);
	consume(datagram.mad + patch[1], patch[0] % (MAD_SIZE - patch[1] + 1), data, size);
	datagram.is_returned = patch[0] == UINT8_MAX;
	kind = datagram_match(&datagram, &query);
	if (kind != REPLY_FOREIGN)
		agent_take(agent, kind, datagram.mad + MAD_DATA, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hwcnt_snapshot *sweep = make_switch();
	struct readings readings[PORTS] = {};
	struct agent agent = { .ports = sweep->devices->ports,
			       .readings = readings,
			       .port_count = PORTS,
			       .has_route = true,
			       .checks_links = true };
	struct hwcnt_findings *findings;

	agent_start(&agent);
	while (agent.step != STEP_DONE)
		reply(&agent, &data, &size);
	for (size_t i = 0; i < PORTS; i++) {
		REQUIRE(!(readings[i].saturated & ~readings[i].present));
		REQUIRE(!readings_to_values(&readings[i], sweep->names, &agent.ports[i].values));
	}
	REQUIRE(!hwcnt_check(NULL, NULL, NULL, sweep, 0, &findings));
	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(sweep);
	return 0;
}
