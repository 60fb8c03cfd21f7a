// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Datagrams to the performance agent, with traffic and time between them. */
#include "paced.h"
#include "target.h"

#define METHOD 3
#define RESPONSE 0x80
#define TRANSACTION 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	u8 request[HWCNT_MAD_SIZE], reply[HWCNT_MAD_SIZE];

	if (!bare.fw)
		bare_setup(NULL);
	while (consume(request, sizeof(request), &data, &size)) {
		if (!hwcnt_fw_answer_mad(bare.fw, 1, request, reply))
			REQUIRE(reply[METHOD] & RESPONSE &&
				!memcmp(reply + TRANSACTION, request + TRANSACTION, 8));
		bare_play(DATAGRAM(QP), HWCNT_RX);
		virtual_sleep_us(1ull << request[TRANSACTION] % 34);
	}
	return 0;
}
