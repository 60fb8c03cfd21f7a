// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pma.h"

#define PMA(name, file, scale)                                                             \
	SOURCE(name, PMA_COUNTERS "/" file, NULL, scale, false, .is_for_any_driver = true, \
	       .rank = RANK_PMA)
#define LEGACY(name, file, scale)                                                             \
	SOURCE(name, LEGACY_COUNTERS "/" file, NULL, scale, false, .is_for_any_driver = true, \
	       .rank = RANK_PMA)

/* Data is counted in units of 4 bytes, whatever the width of the link. */
#define DATA_SCALE 4

struct source pma_sources[] = {
	PMA(tx_bytes, "port_xmit_data", DATA_SCALE),
	LEGACY(tx_bytes, "port_xmit_data_64", DATA_SCALE),
	PMA(rx_bytes, "port_rcv_data", DATA_SCALE),
	LEGACY(rx_bytes, "port_rcv_data_64", DATA_SCALE),
	PMA(tx_packets, "port_xmit_packets", 1),
	LEGACY(tx_packets, "port_xmit_packets_64", 1),
	PMA(rx_packets, "port_rcv_packets", 1),
	LEGACY(rx_packets, "port_rcv_packets_64", 1),
	PMA(tx_multicast_packets, "multicast_xmit_packets", 1),
	LEGACY(tx_multicast_packets, "port_multicast_xmit_packets", 1),
	PMA(rx_multicast_packets, "multicast_rcv_packets", 1),
	LEGACY(rx_multicast_packets, "port_multicast_rcv_packets", 1),
	PMA(tx_wait, "port_xmit_wait", 1),
	PMA(rx_errors, "port_rcv_errors", 1),
	PMA(tx_discards, "port_xmit_discards", 1),
	PMA(symbol_errors, "symbol_error", 1),
	PMA(link_recoveries, "link_error_recovery", 1),
	PMA(link_downs, "link_downed", 1),
	PMA(link_integrity_errors, "local_link_integrity_errors", 1),
	PMA(buffer_overruns, "excessive_buffer_overrun_errors", 1),
	SOURCE(fec_uncorrected, PMA_COUNTERS "/port_fec_uncorrectable_blocks", NULL, 1, false,
	       .is_for_any_driver = true, .rank = RANK_PMA),
	SOURCE(link_downs, NET_COUNTERS "/" CARRIER_DOWNS, NULL, 1, false,
	       .is_for_any_driver = true, .rank = RANK_LAST),
	{},
};

static const struct pma_field {
	unsigned int bits;
	const char *glob;
} pma_fields[] = {
	{ 4, "@(local_link_integrity|excessive_buffer_overrun)_errors" },
	{ 8, "@(link_error_recovery|link_downed|port_*_constraint_errors)" },
	{ 16, "@(symbol_error|port_xmit_discards|VL15_dropped)" },
	{ 16, "port_rcv_?(remote_physical_|switch_relay_)errors" },
	{ 32, "port_@(xmit_wait|*_data|*_packets)" },
};

struct pma_width pma_width_of(const char *file)
{
	struct pma_width width = {
		.may_be_wide = extended_glob_matches("*_@(data|packets)", file),
		.proves_wide = starts_with(file, "unicast_"),
	};

	FOR_EACH(field, pma_fields, ARRAY_SIZE(pma_fields))
		if (extended_glob_matches(field->glob, file))
			width.sticks_at = (1ull << field->bits) - 1;
	return width;
}
