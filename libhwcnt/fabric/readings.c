// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "readings.h"

/* Where a counter is, in bits. A width or an offset of 0 means that it is not there. */
struct counter {
	const char *raw;
	enum performance_attribute attribute;
	uint16_t offset;
	uint8_t bits;
	uint16_t extended_offset;
	uint64_t extended_with; /* any of these capabilities */
	uint64_t needs;
};

#define ANY_EXTENDED (HAS_EXTENDED | HAS_EXTENDED_TRAFFIC_ONLY)

/* clang-format off */
#define ERROR(file, offset, bits, byte, needs) \
	{ PMA_COUNTERS "/" file, PM_COUNTERS, offset, bits, 8 * (byte), HAS_EXTENDED_ERRORS, needs }
#define TRAFFIC(file, offset, byte) \
	{ PMA_COUNTERS "/" file, PM_COUNTERS, offset, 32, 8 * (byte), ANY_EXTENDED, 0 }
#define BY_KIND(file, byte) { PMA_COUNTERS "/" file, 0, 0, 0, 8 * (byte), HAS_EXTENDED, 0 }
#define DETAIL(file, attribute, offset, bits) \
	{ PMA_COUNTERS "/" file, attribute, offset, bits, 0, 0, 0 }

#define DISCARDS 0
/* The names are those of sysfs, where it has the counter. */
static const struct counter counters[] = {
	[DISCARDS] = ERROR("port_xmit_discards", 112, 16, 120, 0),
	ERROR("symbol_error", 32, 16, 72, 0),
	ERROR("link_error_recovery", 48, 8, 80, 0),
	ERROR("link_downed", 56, 8, 88, 0),
	ERROR("port_rcv_errors", 64, 16, 96, 0),
	ERROR("port_rcv_remote_physical_errors", 80, 16, 104, 0),
	ERROR("port_rcv_switch_relay_errors", 96, 16, 112, 0),
	ERROR("port_xmit_constraint_errors", 128, 8, 128, 0),
	ERROR("port_rcv_constraint_errors", 136, 8, 136, 0),
	ERROR("local_link_integrity_errors", 152, 4, 144, 0),
	ERROR("excessive_buffer_overrun_errors", 156, 4, 152, 0),
	ERROR("VL15_dropped", 176, 16, 160, 0),
	ERROR("port_xmit_wait", 320, 32, 168, HAS_XMIT_WAIT),
	TRAFFIC("port_xmit_data", 192, 8),
	TRAFFIC("port_rcv_data", 224, 16),
	TRAFFIC("port_xmit_packets", 256, 24),
	TRAFFIC("port_rcv_packets", 288, 32),
	BY_KIND("unicast_xmit_packets", 40),
	BY_KIND("unicast_rcv_packets", 48),
	BY_KIND("multicast_xmit_packets", 56),
	BY_KIND("multicast_rcv_packets", 64),
	DETAIL("port_inactive_discards", PM_DISCARD_DETAILS, 32, 16),
	DETAIL("port_neighbor_mtu_discards", PM_DISCARD_DETAILS, 48, 16),
	DETAIL("port_sw_lifetime_limit_discards", PM_DISCARD_DETAILS, 64, 16),
	DETAIL("port_sw_hoq_lifetime_limit_discards", PM_DISCARD_DETAILS, 80, 16),
	DETAIL("port_fec_correctable_blocks", PM_EXTENDED_SPEEDS, 1120, 32),
	DETAIL("port_fec_uncorrectable_blocks", PM_EXTENDED_SPEEDS, 1152, 32),
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(counters) == COUNTERS, "struct readings has room for each");

bool has_extended_traffic(uint64_t capabilities)
{
	return capabilities & ANY_EXTENDED;
}

uint64_t parse_capabilities(const uint8_t *data)
{
	uint64_t mask = get_bits(data, 16, 16) | get_bits(data, 32, 32) >> 5 << 16;

	if (!has_extended_traffic(mask))
		mask &= ~HAS_EXTENDED_ERRORS;
	return mask | CAPABILITIES_KNOWN;
}

void readings_parse(struct readings *readings, enum performance_attribute attribute,
		    uint64_t capabilities, const uint8_t *data)
{
	for (unsigned int i = 0; i < COUNTERS; i++) {
		const struct counter *counter = &counters[i];
		bool is_wide = capabilities & counter->extended_with;
		unsigned int bits = is_wide ? 64 : counter->bits;

		/* A narrow counter never stands in for its wide twin: they are reset apart. */
		if (attribute != (is_wide ? PM_COUNTERS_EXTENDED : counter->attribute) || !bits ||
		    counter->needs & ~capabilities)
			continue;
		readings->values[i] =
			get_bits(data, is_wide ? counter->extended_offset : counter->offset, bits);
		readings->present |= BIT(i);
		if (readings->values[i] == UINT64_MAX >> (64 - bits))
			readings->saturated |= BIT(i);
	}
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

		if (!(readings->present & BIT(i)))
			continue;
		name = names_add_raw(names, &everything, counters[i].raw);
		value = name ? values_add_raw(values, name) : NULL;
		if (!value)
			return -ENOMEM;
		value->value = value->reading = readings->values[i];
		if (readings->saturated & BIT(i))
			value->flags |= HWCNT_VALUE_SATURATED;
	}
	values_seal(values);
	error = values_derive_all(values, NULL, DRIVER_UNKNOWN, &everything, NULL);
	values_trim(values);
	return error;
}
