// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Chains from one context, each followed by a frame. Closing the context must leave no rule. */
#include "device/state.h"
#include "paced.h"
#include "target.h"

struct step {
	u16 opcode;
	u8 descriptors;
	u8 bytes; /* of the payload that the input gives; the rest is 0 */
	u8 skipped; /* before those */
	u8 has_queue : 1;
	u8 is_raw : 1; /* the input gives the descriptors' headers too */
};

static void run(struct hwcnt_fw_caller caller, const uint8_t **data, size_t *size)
{
	static u8 payload[256 * sizeof(struct hwcnt_desc)];
	struct hwcnt_desc *chain;
	struct step step;
	size_t length;

	consume(&step, sizeof(step), data, size);
	length = step.descriptors + 1;
	memset(payload, 0, length * sizeof(*chain));
	consume(payload + step.skipped, step.bytes, data, size);
	chain = calloc(length, sizeof(*chain));
	if (step.is_raw)
		memcpy(chain, payload, length * sizeof(*chain));
	else
		hwcnt_chain_pack(chain, step.opcode, payload, length * HWCNT_DESC_DATA);
	if (!step.has_queue)
		caller.queue = NULL;
	REQUIRE(hwcnt_fw_execute(bare.fw, &caller, chain, length) == -chain->retval);
	free(chain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hwcnt_fw_caller caller = {};
	u8 options;

	if (!bare.fw)
		paced_setup(NULL);
	consume(&options, 1, &data, &size);
	caller.privileges = options & (HWCNT_PRIV_RAW | HWCNT_PRIV_ADMIN);
	REQUIRE(!hwcnt_fw_open(bare.fw, 1000, !caller.privileges, &caller.context));
	REQUIRE(!hwcnt_fw_queue_create(bare.fw, NULL, &caller.queue));
	hwcnt_fw_queue_set_ready(caller.queue, true);
	while (size) {
		run(caller, &data, &size);
		bare_play(DATAGRAM(QP), options & 4 ? HWCNT_TX : HWCNT_RX);
	}
	hwcnt_fw_close(caller.context);
	REQUIRE(!hwcnt_fw_queue_destroy(caller.queue) && !bare.fw->rules &&
		!bare.fw->steering.stages[HWCNT_RX].counters.tree.root);
	return 0;
}
