// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The firmware that the port's packets pass, and its counters in the run's memory. */
#include <stdlib.h>

#include "hwcnt_fw.h"
#include "state.h"

#define LANE 0

struct port_firmware {
	struct hwcnt_fw *fw;
	bool has_counted; /* since the counters were published */
	u64 inherited[HWCNT_COUNTERS]; /* from the slot's earlier processes */
};

int firmware_start(struct roce_port *port)
{
	static const struct hwcnt_fw_host_ops ops;
	const struct hwcnt_fw_config config = { .ops = &ops,
						.lanes = 1,
						.host_follows_psns = true };
	struct port_firmware *firmware = calloc(1, sizeof(*firmware));
	int error = firmware ? -hwcnt_fw_create(&config, &firmware->fw) : ENOMEM;

	if (error) {
		free(firmware);
		return error;
	}
	memcpy(firmware->inherited, port->shared->port_counters, sizeof(firmware->inherited));
	port->firmware = firmware;
	return 0;
}

static bool pass(struct port_firmware *firmware, const struct hwcnt_frame *frame)
{
	firmware->has_counted = true;
	return hwcnt_fw_process(firmware->fw, LANE, frame) == HWCNT_PASS;
}

bool firmware_pass_out(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	struct hwcnt_frame frame = hwcnt_whole_frame(packet->frame, packet->layout.end, HWCNT_TX);

	return pass(endpoint->port->firmware, &frame);
}

bool firmware_pass_in(struct roce_port *port, const u8 *data, u32 length, u32 flags)
{
	struct hwcnt_frame frame = hwcnt_whole_frame(data, length, HWCNT_RX);

	return pass(port->firmware, &frame);
}

void firmware_publish(struct roce_port *port)
{
	struct port_firmware *firmware = port->firmware;
	u64 values[HWCNT_COUNTERS];

	if (!firmware->has_counted)
		return;
	firmware->has_counted = false;
	hwcnt_fw_read_packet_counts(firmware->fw, values);
	for (u32 i = 0; i < HWCNT_COUNTERS; i++)
		hwcnt_store(&port->shared->port_counters[i], firmware->inherited[i] + values[i]);
}
