// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Two sweeps get any replies, in their discovery too, and what they make of them is judged. */
#include "fabric/fabric.h"
#include "target.h"

#define MAX_REQUESTS 1024

static const uint8_t *input;
static size_t input_size;
static struct datagram requests[MAX_REQUESTS];
static size_t sent, answered;
static uint64_t time_ns;

static int send_datagram(struct transport *transport, const struct datagram *request)
{
	REQUIRE(request->mad[3] == 1 && sent - answered < MAX_REQUESTS);
	requests[sent++ % MAX_REQUESTS] = *request;
	return 0;
}

/* Of the input, the first byte is how many of the rest are taken, and the second where they go. */
static int receive_datagram(struct transport *transport, struct datagram *datagram,
			    uint64_t wait_ns)
{
	uint8_t patch[2];

	if (answered == sent) {
		time_ns += wait_ns;
		return -ETIMEDOUT;
	}
	*datagram = requests[answered++ % MAX_REQUESTS];
	datagram->mad[3] = 0x81;
	consume(patch, sizeof(patch), &input, &input_size);
	consume(datagram->mad + patch[1], patch[0] % (IB_MAD_SIZE - patch[1] + 1), &input,
		&input_size);
	datagram->is_returned = patch[0] == UINT8_MAX;
	return 0;
}

static int open_port(struct transport *transport, char *cause)
{
	sent = answered = 0;
	return 0;
}

static void close_port(struct transport *transport)
{
}

static uint64_t now_ns(struct transport *transport)
{
	return time_ns;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct transport_ops ops = { open_port, close_port, send_datagram,
						  receive_datagram, now_ns };
	struct hwcnt_snapshot *before = NULL, *after = NULL;
	struct hwcnt_fabric *fabric = hwcnt_fabric_new();
	struct hwcnt_findings *findings;
	char cause[HWCNT_CAUSE_SIZE];

	input = data;
	input_size = size;
	fabric->transport.ops = &ops;
	if (!hwcnt_fabric_sweep(fabric, &before, cause)) {
		hwcnt_fabric_sweep(fabric, &after, cause);
		REQUIRE(!hwcnt_check(NULL, NULL, after ? before : NULL, after ?: before, 0,
				     &findings));
		hwcnt_findings_free(findings);
	}
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(after);
	hwcnt_fabric_free(fabric);
	return 0;
}
