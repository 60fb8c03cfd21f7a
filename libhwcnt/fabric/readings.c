// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "readings.h"

/* An attribute or a set of capabilities that is 0 means that the counter is not there. */
struct counter {
	const char *raw;
	uint16_t attribute;
	enum MAD_FIELDS field;
	uint8_t bits;
	enum MAD_FIELDS extended_field;
	uint64_t extended_with; /* any of these capabilities */
	uint64_t needs;
};

#define ANY_EXTENDED (HAS_EXTENDED | HAS_EXTENDED_TRAFFIC_ONLY)

/* clang-format off */
#define BOTH(file, field, bits, extended_with, needs) \
	{ PMA_COUNTERS "/" file, IB_GSI_PORT_COUNTERS, IB_PC_##field##_F, bits, \
	  IB_PC_EXT_##field##_F, extended_with, needs }
#define ERROR(file, field, bits) BOTH(file, field, bits, HAS_EXTENDED_ERRORS, 0)
#define TRAFFIC(file, field) BOTH(file, field, 32, ANY_EXTENDED, 0)
#define BY_KIND(file, field) { PMA_COUNTERS "/" file, 0, IB_NO_FIELD, 0, field, HAS_EXTENDED, 0 }
#define DETAIL(file, attribute, field, bits) \
	{ PMA_COUNTERS "/" file, attribute, field, bits, IB_NO_FIELD, 0, 0 }
#define DISCARD(file, field) DETAIL(file, IB_GSI_PORT_XMIT_DISCARD_DETAILS, field, 16)
#define FEC(file, field) DETAIL(file, IB_GSI_PORT_EXT_SPEEDS_COUNTERS, field, 32)

#define DISCARDS 0
/* The names are those of sysfs, where it has the counter. */
static const struct counter counters[] = {
	[DISCARDS] = ERROR("port_xmit_discards", XMT_DISCARDS, 16),
	ERROR("symbol_error", ERR_SYM, 16),
	ERROR("link_error_recovery", LINK_RECOVERS, 8),
	ERROR("link_downed", LINK_DOWNED, 8),
	ERROR("port_rcv_errors", ERR_RCV, 16),
	ERROR("port_rcv_remote_physical_errors", ERR_PHYSRCV, 16),
	ERROR("port_rcv_switch_relay_errors", ERR_SWITCH_REL, 16),
	ERROR("port_xmit_constraint_errors", ERR_XMTCONSTR, 8),
	ERROR("port_rcv_constraint_errors", ERR_RCVCONSTR, 8),
	ERROR("local_link_integrity_errors", ERR_LOCALINTEG, 4),
	ERROR("excessive_buffer_overrun_errors", ERR_EXCESS_OVR, 4),
	ERROR("VL15_dropped", VL15_DROPPED, 16),
	BOTH("port_xmit_wait", XMT_WAIT, 32, HAS_EXTENDED_ERRORS, HAS_XMIT_WAIT),
	TRAFFIC("port_xmit_data", XMT_BYTES),
	TRAFFIC("port_rcv_data", RCV_BYTES),
	TRAFFIC("port_xmit_packets", XMT_PKTS),
	TRAFFIC("port_rcv_packets", RCV_PKTS),
	BY_KIND("unicast_xmit_packets", IB_PC_EXT_XMT_UPKTS_F),
	BY_KIND("unicast_rcv_packets", IB_PC_EXT_RCV_UPKTS_F),
	BY_KIND("multicast_xmit_packets", IB_PC_EXT_XMT_MPKTS_F),
	BY_KIND("multicast_rcv_packets", IB_PC_EXT_RCV_MPKTS_F),
	DISCARD("port_inactive_discards", IB_PC_XMT_INACT_DISC_F),
	DISCARD("port_neighbor_mtu_discards", IB_PC_XMT_NEIGH_MTU_DISC_F),
	DISCARD("port_sw_lifetime_limit_discards", IB_PC_XMT_SW_LIFE_DISC_F),
	DISCARD("port_sw_hoq_lifetime_limit_discards", IB_PC_XMT_SW_HOL_DISC_F),
	FEC("port_fec_correctable_blocks", IB_PESC_PORT_FEC_CORR_BLOCK_CTR_F),
	FEC("port_fec_uncorrectable_blocks", IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F),
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(counters) == COUNTERS, "struct readings has room for each");

bool has_extended_traffic(uint64_t capabilities)
{
	return capabilities & ANY_EXTENDED;
}

uint64_t parse_capabilities(const uint8_t *data)
{
	uint64_t mask = get_field(data, IB_CPI_CAPMASK_F) |
			(uint64_t)get_field(data, IB_CPI_CAPMASK2_F) << 16;

	if (!has_extended_traffic(mask))
		mask &= ~HAS_EXTENDED_ERRORS;
	return mask | CAPABILITIES_KNOWN;
}

void readings_parse(struct readings *readings, uint16_t attribute, uint64_t capabilities,
		    const uint8_t *data)
{
	for (unsigned int i = 0; i < COUNTERS; i++) {
		const struct counter *counter = &counters[i];
		bool is_wide = capabilities & counter->extended_with;
		unsigned int bits = is_wide ? 64 : counter->bits;

		/* A narrow counter never stands in for its wide twin: they are reset apart. */
		if (attribute != (is_wide ? IB_GSI_PORT_COUNTERS_EXT : counter->attribute) ||
		    counter->needs & ~capabilities)
			continue;
		if (is_wide)
			readings->values[i] = get_field64(data, counter->extended_field);
		else
			readings->values[i] = get_field(data, counter->field);
		readings->present |= BIT(i);
		if (readings->values[i] == UINT64_MAX >> (64 - bits))
			readings->saturated |= BIT(i);
	}
}

void readings_lose(struct readings *readings, uint16_t attribute)
{
	for (unsigned int i = 0; i < COUNTERS; i++)
		if (counters[i].attribute == attribute)
			readings->lost |= BIT(i);
}

bool readings_are_zero(const struct readings *readings)
{
	FOR_EACH(value, readings->values, COUNTERS)
		if (*value)
			return false;
	return true;
}

bool readings_have_discards(const struct readings *readings)
{
	return readings->values[DISCARDS];
}

int readings_to_values(const struct readings *readings, struct names *names,
		       struct hwcnt_values *values)
{
	static const struct selection everything;
	int error;

	for (unsigned int i = 0; i < COUNTERS; i++) {
		const struct name *name;
		struct hwcnt_value *value;

		if (!((readings->present | readings->lost) & BIT(i)))
			continue;
		name = names_add_raw(names, &everything, counters[i].raw);
		value = name ? values_add_raw(values, name) : NULL;
		if (!value)
			return -ENOMEM;
		value->value = value->reading = readings->values[i];
		if (readings->lost & BIT(i))
			value->unavailable = "the query was not answered";
		if (readings->saturated & BIT(i))
			value->flags |= HWCNT_VALUE_SATURATED;
	}
	values_seal(values);
	error = values_derive_all(values, NULL, DRIVER_UNKNOWN, &everything, NULL);
	values_trim(values);
	return error;
}
