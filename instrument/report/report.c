// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "report.h"

bool format_address(const uint8_t gid[16], uint16_t lid, char text[ADDRESS_SIZE])
{
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return inet_ntop(AF_INET, &gid[12], text, ADDRESS_SIZE);
	if (!IN6_IS_ADDR_UNSPECIFIED(&address))
		return inet_ntop(AF_INET6, &address, text, ADDRESS_SIZE);
	snprintf(text, ADDRESS_SIZE, "lid%u", lid);
	return lid;
}

bool latency_quantile(const struct qp_record *record, double quantile, uint64_t *ticks)
{
	double total = 0, below = 0;

	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++)
		total += (double)record->latencies[i];
	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++) {
		below += (double)record->latencies[i];
		if (record->latencies[i] && below >= quantile * total) {
			*ticks = (latency_bucket_start(i) + latency_bucket_start(i + 1)) / 2;
			return true;
		}
	}
	return false;
}
