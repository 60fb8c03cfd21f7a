/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* An interface's PFC and app table, as IEEE 802.1Qaz has them. */
#ifndef HWCNT_SOURCES_DCB_H
#define HWCNT_SOURCES_DCB_H

#include <stdbool.h>
#include <stdint.h>

#define DSCPS 64

/* Each uint8_t is a set of priorities. */
struct dcb {
	bool has_pfc;
	uint8_t pfc;
	uint8_t by_dscp[DSCPS];
	uint8_t of_roce;
	uint8_t of_other_protocols;
};

/* Returns 0 or a negative errno, which is -EOPNOTSUPP for an interface with no DCB. */
int dcb_read(const char *netdev, struct dcb *dcb);
bool dcb_maps_dscp(const struct dcb *dcb);

#endif
