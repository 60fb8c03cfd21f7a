// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fnmatch.h>

#include "drivers.h"
#include "vocabulary.h"

/* hwcnt borrows names from hns and mlx5, so only this one speaks for it. */
#define HWCNT_SIGNATURE "hw_counters/qp_evictions"

#define DRIVER_NAME(name) #name,
const char *const driver_names[DRIVERS] = { "unknown", FOR_EACH_DRIVER(DRIVER_NAME) };

struct pattern {
	enum driver driver;
	const char *glob;
};

static const struct pattern hardware[] = {
	{ DRIVER_mlx4, "@(mlx4*|MT4099|MT410[0-4]|MT2[56][46][0-9]8)" },
	{ DRIVER_mlx5, "@(mlx5*|MT411[3-9]|MT41[2-9][0-9]|MT416[89][0-9])" },
	{ DRIVER_hns, "hns*" },
	{ DRIVER_bnxt_re, "bnxt*" },
	{ DRIVER_irdma, "@(irdma*|ice|i40e|idpf|I40IW)" },
	{ DRIVER_efa, "efa" },
	{ DRIVER_erdma, "erdma" },
	{ DRIVER_ionic, "ionic*" },
	{ DRIVER_mana, "mana*" },
	{ DRIVER_hfi1, "@(hfi1|*Omni-Path*)" },
	{ DRIVER_hwcnt, "hwcnt" },
};

static const struct pattern gauges[] = {
	{ DRIVER_bnxt_re, "@(active_*|watermark_*|db_fifo_register)" },
	{ DRIVER_mana, "current_rate" },
	{ DRIVER_hfi1, "DRIVER_CtxtsOpen" },
};

static const struct pattern wrapping[] = {
	{ DRIVER_mlx5, "@(rx_@(write|read|atomic)_requests|rx_dct_connect|duplicate_request)" },
	{ DRIVER_mlx5, "@(out_of_@(buffer|sequence)|@(packet|implied_nak)_seq_err)" },
	{ DRIVER_mlx5, "@(rnr_nak_retry_err|local_ack_timeout_err)" },
	{ DRIVER_mlx5, "@(req_*|resp_*|roce_adp_retrans*|roce_slow_restart*)" },
	{ DRIVER_mlx4, "@([rs]q_num_*|num_cqovf)" },
	{ DRIVER_hfi1, "*,32" },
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

static bool matches(const char *glob, const char *text)
{
	return !fnmatch(glob, text, FNM_EXTMATCH);
}

static uint32_t matching_drivers(const struct pattern *patterns, size_t count, const char *text)
{
	uint32_t drivers = 0;

	FOR_EACH(pattern, patterns, count)
		if (matches(pattern->glob, text))
			drivers |= BIT(pattern->driver) | BIT(DRIVER_UNKNOWN);
	return drivers;
}

enum driver driver_by_name(const char *name)
{
	for (enum driver driver = 0; driver < DRIVERS; driver++)
		if (!strcmp(name, driver_names[driver]))
			return driver;
	return DRIVER_UNKNOWN;
}

enum driver driver_by_hardware(const char *text)
{
	FOR_EACH(pattern, hardware, ARRAY_SIZE(hardware))
		if (matches(pattern->glob, text))
			return pattern->driver;
	return DRIVER_UNKNOWN;
}

enum driver driver_by_votes(const unsigned int votes[DRIVERS])
{
	enum driver winner = DRIVER_UNKNOWN;
	unsigned int most = 0;

	if (votes[DRIVER_hwcnt])
		return DRIVER_hwcnt;
	for (enum driver driver = DRIVER_UNKNOWN + 1; driver < DRIVERS; driver++) {
		if (votes[driver] < most)
			continue;
		winner = votes[driver] > most ? driver : DRIVER_UNKNOWN;
		most = votes[driver];
	}
	return winner;
}

void traits_init(struct traits *traits, const char *raw)
{
	const char *file = basename(raw);

	*traits = (struct traits){};
	if (starts_with(raw, HW_COUNTERS "/")) {
		traits->gauge_on = matching_drivers(gauges, ARRAY_SIZE(gauges), file);
		traits->wraps_on = matching_drivers(wrapping, ARRAY_SIZE(wrapping), file);
		traits->votes_for = strcmp(raw, HWCNT_SIGNATURE) != 0 ?
					    vocabulary_drivers_with(raw) & ~BIT(DRIVER_hwcnt) :
					    BIT(DRIVER_hwcnt);
	} else if (starts_with(raw, PMA_COUNTERS "/")) {
		FOR_EACH(field, pma_fields, ARRAY_SIZE(pma_fields))
			if (matches(field->glob, file))
				traits->sticks_at = (1ull << field->bits) - 1;
		traits->may_be_wide = matches("*_@(data|packets)", file);
		traits->proves_wide = starts_with(file, "unicast_");
	}
}
