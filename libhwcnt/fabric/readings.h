/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counters in a performance agent's replies. */
#ifndef HWCNT_FABRIC_READINGS_H
#define HWCNT_FABRIC_READINGS_H

#include "mad/datagram.h"
#include "model/values.h"

/* CapabilityMask, with CapabilityMask2 above it. These are saved with a sweep. */
#define CAN_SUM_PORTS 0x0100
#define HAS_EXTENDED 0x0200
#define HAS_EXTENDED_TRAFFIC_ONLY 0x0400
#define HAS_XMIT_WAIT 0x1000
#define HAS_RS_FEC_COUNTERS 0x4000
#define HAS_EXTENDED_ERRORS (2ull << 16)
#define CAPABILITIES_KNOWN (1ull << 48)

#define COUNTERS 27

struct readings {
	uint64_t values[COUNTERS];
	uint32_t present; /* a bit for each */
	uint32_t saturated;
	uint32_t lost;
};

uint64_t parse_capabilities(const uint8_t *data);
bool has_extended_traffic(uint64_t capabilities);
void readings_parse(struct readings *readings, uint16_t attribute, uint64_t capabilities,
		    const uint8_t *data);
/* The counters of @attribute may exist, and could not be read. */
void readings_lose(struct readings *readings, uint16_t attribute);
bool readings_are_zero(const struct readings *readings);
bool readings_have_discards(const struct readings *readings);
/* Gives the empty @values the raw counters and the common ones. Returns 0 or -ENOMEM. */
int readings_to_values(const struct readings *readings, struct names *names,
		       struct hwcnt_values *values);

#endif
