// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "drivers.h"
#include "probers.h"

#define LOWEST_SOURCE_PORT 0xc000
#define SOURCE_PORT_BITS 14
#define IONIC_SOURCE_PORT 28272
/* The multiplier of the kernel's hash_32(). */
#define GOLDEN_RATIO_32 0x61c88647u
/* Odd, so that no two sources share a label. Labels in a row would vary only the low bits. */
#define LABEL_STRIDE 10125

static const struct probe_driver drivers[] = {
	{ "mlx5", NULL, SOURCE_PORT_OF_LABEL, PROBE_MAX_SOURCES, true },
	{ "hns", NULL, SOURCE_PORT_OF_LABEL, PROBE_MAX_SOURCES, true },
	{ "erdma", NULL, SOURCE_PORT_OF_LABEL, PROBE_MAX_SOURCES, false },
	{ "mana", NULL, SOURCE_PORT_OF_LABEL, PROBE_MAX_SOURCES, false },
	{ "hwcnt_embedded", NULL, SOURCE_PORT_OF_LABEL, PROBE_MAX_SOURCES, true },
	{ "rxe", NULL, SOURCE_PORT_OF_QP, PROBE_MAX_SOURCES, false },
	{ "ionic", NULL, SOURCE_PORT_FIXED, 1, false },
	{ .name = "efa", .refusal = "EFA is neither RoCE nor InfiniBand" },
	{ .name = "hwcnt", .refusal = "it only counts, and has no UD QPs" },
};

/* Its port may follow from the QP or from the label, so both vary. */
static const struct probe_driver unknown_driver = { .rule = SOURCE_PORT_UNKNOWN, .sources = 16 };

const struct probe_driver *probe_driver_find(const char *name)
{
	for (size_t i = 0; i < sizeof(drivers) / sizeof(*drivers); i++)
		if (!strcmp(drivers[i].name, name))
			return &drivers[i];
	return &unknown_driver;
}

bool driver_needs_qp_per_source(const struct probe_driver *driver)
{
	return driver->rule == SOURCE_PORT_OF_QP || driver->rule == SOURCE_PORT_UNKNOWN;
}

/* Soft-RoCE sends label 0 whatever it is given. On the others, 0 asks for a random port. */
uint32_t driver_flow_label(const struct probe_driver *driver, uint16_t source)
{
	if (driver->rule == SOURCE_PORT_OF_QP)
		return 0;
	return (source + 1u) * LABEL_STRIDE % (1u << SOURCE_PORT_BITS);
}

uint16_t driver_source_port(const struct probe_driver *driver, uint16_t source, uint32_t qp_number)
{
	switch (driver->rule) {
	case SOURCE_PORT_OF_LABEL:
		return LOWEST_SOURCE_PORT | driver_flow_label(driver, source);
	case SOURCE_PORT_OF_QP:
		return LOWEST_SOURCE_PORT | qp_number * GOLDEN_RATIO_32 >> (32 - SOURCE_PORT_BITS);
	case SOURCE_PORT_FIXED:
		return IONIC_SOURCE_PORT;
	default:
		return 0;
	}
}
