// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The control data of a trace's error queue. */
#include "prober/icmp.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* A copy is aligned as control data is. */
	struct msghdr message = { .msg_control = malloc(size), .msg_controllen = size };
	struct icmp_answer answer = {};

	memcpy(message.msg_control, data, size);
	if (icmp_read(&message, &answer))
		REQUIRE(!IN6_IS_ADDR_UNSPECIFIED(&answer.router));
	free(message.msg_control);
	return 0;
}
