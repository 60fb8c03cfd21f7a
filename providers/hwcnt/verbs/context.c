// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The way from a context to its firmware: commands and snapshots. */
#include <stdlib.h>
#include <string.h>

#include "provider.h"

/* Descriptors enough for a rule of a dozen fields. A longer chain is allocated. */
#define STACK_CHAIN 19

int hwcnt_command(struct hwcnt_context *context, u16 opcode, void *payload, size_t size,
		  size_t reply_size, struct hwcnt_qp *qp)
{
	size_t length = HWCNT_CHAIN_LENGTH(size);
	struct hwcnt_desc on_stack[STACK_CHAIN];
	struct hwcnt_desc *chain;
	int error;

	chain = length <= STACK_CHAIN ? on_stack : malloc(length * sizeof(*chain));
	if (!chain)
		return ENOMEM;
	hwcnt_chain_pack(chain, opcode, payload, size);
	error = context->transport->execute(context->session, chain, length,
					    HWCNT_CHAIN_LENGTH(reply_size), qp);
	if (!error && reply_size)
		hwcnt_chain_unpack(payload, reply_size, chain);
	if (chain != on_stack)
		free(chain);
	return error;
}

static int map_arena(struct hwcnt_context *context, size_t number)
{
	if (number >= context->narenas) {
		size_t count = 2 * number + 1;
		void **arenas = reallocarray(context->arenas, count, sizeof(*arenas));

		if (!arenas)
			return ENOMEM;
		while (context->narenas < count)
			arenas[context->narenas++] = NULL;
		context->arenas = arenas;
	}
	if (context->arenas[number])
		return 0;
	return context->transport->map_arena(context->session, number, &context->arenas[number]);
}

int hwcnt_locate_snapshot(struct hwcnt_context *context, struct hwcnt_counters *set)
{
	int error = map_arena(context, set->place.arena);

	if (!error)
		set->snapshot =
			(void *)((char *)context->arenas[set->place.arena] + set->place.offset);
	return error;
}

bool hwcntdv_is_supported(struct ibv_device *device)
{
	return abi_owns_device(device);
}
