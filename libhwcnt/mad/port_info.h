/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a subnet management agent tells of a port. Each function takes an attribute's data. */
#ifndef HWCNT_MAD_PORT_INFO_H
#define HWCNT_MAD_PORT_INFO_H

#include "datagram.h"
#include "model/speeds.h"

/* The M_Key that PortInfo may show is never taken out. */
struct port_info {
	const char *state;
	bool is_up;
	bool has_extended_info; /* a switch tells this and the LID at port 0 alone */
	uint16_t lid;
	uint32_t lanes; /* 0 for a code that is not known */
	enum speed speed;
	uint32_t supported;
	uint32_t enabled;
};

struct port_info parse_port_info(const uint8_t *data);
/* PortInfo shows FDR10 as QDR. @model is a node's, as in "0002c9:c738", or NULL. */
bool may_hide_fdr10(const struct port_info *info, const char *model);
/* Adds what Mellanox's ExtendedPortInfo tells of such a link. */
void parse_fdr10(struct port_info *info, const uint8_t *data);
/* Of PortInfoExtended. */
bool parse_uses_rs_fec(const uint8_t *data);

static inline uint64_t port_info_rate_bps(const struct port_info *info)
{
	return info->lanes * lane_speeds[info->speed].nominal_bps;
}

#endif
