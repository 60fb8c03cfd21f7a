// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "port_info.h"

#define PORT_DOWN 1
#define HAS_CAPABILITY_MASK2 0x8000
#define HAS_PORT_INFO_EXTENDED 0x0002
#define HAS_FEC_MODE 0x1
#define FEC_FIRECODE 1
#define MLNX_FDR10 0x1

/* LinkSpeedExtActive2, Supported2 and Enabled2, which older tables of libibmad lack. */
#define XDR_BYTE 56
#define XDR_ACTIVE 0x60
#define XDR_SUPPORTED 0x18
#define XDR_ENABLED 0x07

/* The switches and adapters that libibnetdisc asks too. Bull's have ids of their own. */
#define MODELS_WITH_FDR10 \
	"@(*:@(c73[89ab]|c839|cb20|cf0[89]|d2f0|100[3-9a-f]|101[0-9ab]|a2d2)|00119f:1b*)"

struct mode_fields {
	enum MAD_FIELDS width, speed, extended_speed;
	uint8_t xdr;
};

static uint32_t parse_modes(const uint8_t *data, const struct mode_fields *fields)
{
	/* By the bit of each field. */
	static const uint8_t widths[] = { 1, 4, 8, 12, 2 };
	static const enum speed basic[] = { SPEED_SDR, SPEED_DDR, SPEED_QDR };
	static const enum speed extended[] = { SPEED_FDR, SPEED_EDR, SPEED_HDR, SPEED_NDR };
	uint32_t width = get_field(data, fields->width), speed = get_field(data, fields->speed);
	uint32_t extended_speed = get_field(data, fields->extended_speed), modes = 0;

	for (size_t bit = 0; bit < ARRAY_SIZE(widths); bit++)
		if (width & BIT(bit))
			modes |= MODE_OF_WIDTH(widths[bit]);
	for (size_t bit = 0; bit < ARRAY_SIZE(basic); bit++)
		if (speed & BIT(bit))
			modes |= MODE_OF_SPEED(basic[bit]);
	for (size_t bit = 0; bit < ARRAY_SIZE(extended); bit++)
		if (extended_speed & BIT(bit))
			modes |= MODE_OF_SPEED(extended[bit]);
	if (data[XDR_BYTE] & fields->xdr)
		modes |= MODE_OF_SPEED(SPEED_XDR);
	return modes;
}

struct port_info parse_port_info(const uint8_t *data)
{
	static const char *const states[16] = { NULL, "DOWN", "INIT", "ARMED", "ACTIVE" };
	static const struct mode_fields active = { IB_PORT_LINK_WIDTH_ACTIVE_F,
						   IB_PORT_LINK_SPEED_ACTIVE_F,
						   IB_PORT_LINK_SPEED_EXT_ACTIVE_F, XDR_ACTIVE };
	static const struct mode_fields supported = { IB_PORT_LINK_WIDTH_SUPPORTED_F,
						      IB_PORT_LINK_SPEED_SUPPORTED_F,
						      IB_PORT_LINK_SPEED_EXT_SUPPORTED_F,
						      XDR_SUPPORTED };
	static const struct mode_fields enabled = { IB_PORT_LINK_WIDTH_ENABLED_F,
						    IB_PORT_LINK_SPEED_ENABLED_F,
						    IB_PORT_LINK_SPEED_EXT_ENABLED_F, XDR_ENABLED };
	uint32_t state = get_field(data, IB_PORT_STATE_F), mode = parse_modes(data, &active);

	return (struct port_info){
		.state = states[state] ?: "UNKNOWN",
		.is_up = state > PORT_DOWN,
		.has_extended_info = get_field(data, IB_PORT_CAPMASK_F) & HAS_CAPABILITY_MASK2 &&
				     get_field(data, IB_PORT_CAPMASK2_F) & HAS_PORT_INFO_EXTENDED,
		.lid = get_field(data, IB_PORT_LID_F),
		.lanes = widest_of(mode, MAX_LANES),
		.speed = fastest_of(mode),
		.supported = parse_modes(data, &supported),
		.enabled = parse_modes(data, &enabled),
	};
}

bool may_hide_fdr10(const struct port_info *info, const char *model)
{
	return info->is_up && info->speed == SPEED_QDR && model &&
	       extended_glob_matches(MODELS_WITH_FDR10, model);
}

void parse_fdr10(struct port_info *info, const uint8_t *data)
{
	if (get_field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & MLNX_FDR10)
		info->speed = SPEED_FDR10;
	if (get_field(data, IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F) & MLNX_FDR10)
		info->supported |= MODE_OF_SPEED(SPEED_FDR10);
	if (get_field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F) & MLNX_FDR10)
		info->enabled |= MODE_OF_SPEED(SPEED_FDR10);
}

/* 2 and 3 are EDR's codes, and 4 is HDR's. Every faster link needs a Reed-Solomon code too. */
bool parse_uses_rs_fec(const uint8_t *data)
{
	return get_field(data, IB_PORT_EXT_CAPMASK_F) & HAS_FEC_MODE &&
	       get_field(data, IB_PORT_EXT_FEC_MODE_ACTIVE_F) > FEC_FIRECODE;
}
