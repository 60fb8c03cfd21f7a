// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "base/util.h"
#include "module_memory.h"

#define I2C_MAIN 0x50
#define I2C_SFP_DIAGNOSTICS 0x51
#define UPPER_HALF 128
#define PAGE_END 256

#define VDM_DESCRIPTORS 0x20
#define VDM_VALUES 0x24
#define VDM_CONTROL 0x2f
#define VDM_CURRENT_MEDIA_BER 15

struct decoder {
	module_fetch *fetch;
	void *argument;
	struct transceiver *module;
	uint8_t i2c_address;
	unsigned int bias_factor;
	/* What was fetched last, at the offsets that the standards give. */
	uint8_t bytes[PAGE_END];
};

static int load(struct decoder *decoder, uint8_t page, unsigned int first, unsigned int last)
{
	const struct module_range range = { decoder->i2c_address, page, first, last - first + 1 };

	return decoder->fetch(&range, decoder->bytes + first, decoder->argument);
}

static unsigned int word_at(const struct decoder *decoder, unsigned int offset)
{
	return decoder->bytes[offset] << 8 | decoder->bytes[offset + 1];
}

static double value_at(const struct decoder *decoder, enum module_monitor monitor,
		       unsigned int offset)
{
	unsigned int word = word_at(decoder, offset);

	if (monitor == MONITOR_TEMPERATURE)
		return (int16_t)word / 256.0;
	if (monitor == MONITOR_BIAS)
		return word * decoder->bias_factor / 500.0;
	return word / 10000.0;
}

static void take_values(struct decoder *decoder, enum module_monitor monitor, unsigned int offset,
			unsigned int lanes)
{
	for (unsigned int lane = 0; lane < lanes; lane++)
		decoder->module->values[monitor][lane] =
			value_at(decoder, monitor, offset + 2 * lane);
}

/* @offsets is by enum module_monitor. */
static void take_limits(struct decoder *decoder, const uint8_t offsets[MONITORS])
{
	for (enum module_monitor monitor = 0; monitor < MONITORS; monitor++)
		for (unsigned int limit = 0; limit < MODULE_LIMITS; limit++)
			decoder->module->limits[monitor][limit] =
				value_at(decoder, monitor, offsets[monitor] + 2 * limit);
}

/* The standards pad with spaces, and some makers with zeros or ones. */
static void take_text(const struct decoder *decoder, unsigned int offset, char *text)
{
	const uint8_t *bytes = decoder->bytes + offset;
	size_t length = MODULE_TEXT_LENGTH;

	while (length && (bytes[length - 1] <= ' ' || bytes[length - 1] == 0xff))
		length--;
	for (size_t i = 0; i < length; i++)
		text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '_');
	text[length] = '\0';
}

static void take_identity(struct decoder *decoder, const char *standard, unsigned int vendor,
			  unsigned int part, unsigned int serial)
{
	stpcpy(decoder->module->standard, standard);
	take_text(decoder, vendor, decoder->module->vendor);
	take_text(decoder, part, decoder->module->part);
	take_text(decoder, serial, decoder->module->serial);
}

static int decode_sff8472(struct decoder *decoder)
{
	int error = load(decoder, 0, 20, 92);
	unsigned int type = decoder->bytes[92];
	bool has_monitors = type & BIT(6), is_calibrated = type & BIT(5);
	bool needs_address_change = type & BIT(2);

	if (error)
		return error;
	take_identity(decoder, "SFF-8472", 20, 40, 68);
	/* Without internal calibration the words are not in any unit. */
	if (!has_monitors || !is_calibrated || needs_address_change)
		return 0;
	decoder->i2c_address = I2C_SFP_DIAGNOSTICS;
	if (!load(decoder, 0, 96, 105)) {
		take_values(decoder, MONITOR_TEMPERATURE, 96, 1);
		take_values(decoder, MONITOR_VOLTAGE, 98, 1);
		take_values(decoder, MONITOR_BIAS, 100, 1);
		take_values(decoder, MONITOR_TX_POWER, 102, 1);
		take_values(decoder, MONITOR_RX_POWER, 104, 1);
	}
	if (!load(decoder, 0, 0, 39))
		take_limits(decoder, (const uint8_t[]){ 0, 8, 32, 24, 16 });
	return 0;
}

/* Bytes 3 to 21 are latched. */
static int decode_sff8636(struct decoder *decoder)
{
	bool is_flat = decoder->bytes[2] & BIT(2), is_ready = !(decoder->bytes[2] & BIT(0));
	int error = load(decoder, 0, 147, 220);
	bool is_copper = decoder->bytes[147] >> 4 >= 0xa;
	bool has_tx_power = decoder->bytes[220] & BIT(2);

	if (error)
		return error;
	take_identity(decoder, "SFF-8636", 148, 168, 196);
	if (!is_ready || (is_copper && is_flat) || load(decoder, 0, 22, 57))
		return 0;
	/* Before revision 2.8 nothing says which monitors exist, and a missing one reads 0. */
	if (word_at(decoder, 22))
		take_values(decoder, MONITOR_TEMPERATURE, 22, 1);
	if (word_at(decoder, 26))
		take_values(decoder, MONITOR_VOLTAGE, 26, 1);
	if (!is_copper) {
		take_values(decoder, MONITOR_RX_POWER, 34, 4);
		take_values(decoder, MONITOR_BIAS, 42, 4);
		take_values(decoder, MONITOR_TX_POWER, 50, has_tx_power ? 4 : 0);
	}
	if (!is_flat && !load(decoder, 3, 128, 199))
		take_limits(decoder, (const uint8_t[]){ 128, 144, 176, 192, 184 });
	return 0;
}

static void decode_vdm_group(struct decoder *decoder, unsigned int group)
{
	uint8_t offsets[UPPER_HALF / 2];
	size_t count = 0;

	if (load(decoder, VDM_DESCRIPTORS + group, UPPER_HALF, PAGE_END - 1))
		return;
	for (unsigned int offset = UPPER_HALF; offset < PAGE_END; offset += 2)
		if (decoder->bytes[offset + 1] == VDM_CURRENT_MEDIA_BER)
			offsets[count++] = offset;
	if (!count || load(decoder, VDM_VALUES + group, offsets[0], offsets[count - 1] + 1))
		return;
	for (size_t i = 0; i < count; i++) {
		unsigned int word = word_at(decoder, offsets[i]);
		double ratio = (word & 0x7ff) * pow(10, (int)(word >> 11) - 24);

		/* More than every other bit cannot be wrong, so that is a filler. */
		if (ratio <= 0.5)
			decoder->module->pre_fec_ber = fmax(decoder->module->pre_fec_ber, ratio);
	}
}

static void decode_vdm(struct decoder *decoder)
{
	unsigned int groups;

	if (load(decoder, VDM_CONTROL, 128, 128))
		return;
	groups = (decoder->bytes[128] & 3) + 1;
	for (unsigned int group = 0; group < groups; group++)
		decode_vdm_group(decoder, group);
}

/* Bytes 134 to 153 of this page are latched. */
static void decode_cmis_lanes(struct decoder *decoder, unsigned int monitors,
			      unsigned int absent_lanes)
{
	if (!(monitors & 7) || load(decoder, 0x11, 154, 201))
		return;
	if (monitors & BIT(0))
		take_values(decoder, MONITOR_BIAS, 170, MAX_MODULE_LANES);
	if (monitors & BIT(1))
		take_values(decoder, MONITOR_TX_POWER, 154, MAX_MODULE_LANES);
	if (monitors & BIT(2))
		take_values(decoder, MONITOR_RX_POWER, 186, MAX_MODULE_LANES);
	for (unsigned int lane = 0; lane < MAX_MODULE_LANES; lane++)
		for (size_t i = MONITOR_RX_POWER; i < MONITORS && absent_lanes & BIT(lane); i++)
			decoder->module->values[i][lane] = NAN;
}

/* Bytes 8 to 11 are latched. */
static int decode_cmis(struct decoder *decoder)
{
	bool is_flat = decoder->bytes[2] & BIT(7), has_vdm;
	unsigned int absent_lanes, module_monitors, lane_monitors;
	int error = load(decoder, 0, 129, 210);

	if (error)
		return error;
	take_identity(decoder, "CMIS", 129, 148, 166);
	absent_lanes = decoder->bytes[210];
	if (is_flat)
		return 0;
	if (load(decoder, 1, 142, 160))
		return 0;
	has_vdm = decoder->bytes[142] & BIT(6);
	module_monitors = decoder->bytes[159];
	lane_monitors = decoder->bytes[160];
	decoder->bias_factor = BIT(lane_monitors >> 3 & 3);
	if (!load(decoder, 0, 14, 17)) {
		take_values(decoder, MONITOR_TEMPERATURE, 14, !!(module_monitors & BIT(0)));
		take_values(decoder, MONITOR_VOLTAGE, 16, !!(module_monitors & BIT(1)));
	}
	if (!load(decoder, 2, 128, 199))
		take_limits(decoder, (const uint8_t[]){ 128, 136, 192, 176, 184 });
	decode_cmis_lanes(decoder, lane_monitors, absent_lanes);
	if (has_vdm)
		decode_vdm(decoder);
	return 0;
}

int module_decode(module_fetch *fetch, void *argument, struct transceiver *module)
{
	struct decoder decoder = { fetch, argument, module, I2C_MAIN, .bias_factor = 1 };
	int error = load(&decoder, 0, 0, 2);

	transceiver_clear(module);
	if (error)
		return error;
	/* The identifiers of SFF-8024. */
	switch (decoder.bytes[0]) {
	case 0x03: /* SFP */
		return decode_sff8472(&decoder);
	case 0x0c: /* QSFP */
	case 0x0d: /* QSFP+ */
	case 0x11: /* QSFP28 */
		return decode_sff8636(&decoder);
	case 0x18: /* QSFP-DD */
	case 0x19: /* OSFP */
	case 0x1b: /* DSFP */
	case 0x1e: /* QSFP with CMIS */
	case 0x1f: /* SFP-DD with CMIS */
	case 0x20: /* SFP with CMIS */
		return decode_cmis(&decoder);
	default:
		return -EMEDIUMTYPE;
	}
}
