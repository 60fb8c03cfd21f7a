/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A port's module, and the quality of its signal. See attribute_list.h. These are tables, since the
 * port of a bond has a link and a module for each member.
 */
#ifndef HWCNT_VOCABULARY_OPTICS_ATTRIBUTES_H
#define HWCNT_VOCABULARY_OPTICS_ATTRIBUTES_H

/* A module has these for each thing that it measures. Their attributes follow in this order. */
enum module_limit {
	HIGH_ALARM,
	LOW_ALARM,
	HIGH_WARNING,
	LOW_WARNING,
	MODULE_LIMITS,
};

/* clang-format off */
#define LIMIT_ATTRIBUTES(ATTRIBUTE, name, unit) \
	ATTRIBUTE(module, name##_high_alarm, NUMBER, 0, unit, "The module's own limit") \
	ATTRIBUTE(module, name##_low_alarm, NUMBER, 0, unit, "The module's own limit") \
	ATTRIBUTE(module, name##_high_warning, NUMBER, 0, unit, "The module's own limit") \
	ATTRIBUTE(module, name##_low_warning, NUMBER, 0, unit, "The module's own limit")

#define OPTICS_ATTRIBUTES(GROUP, ATTRIBUTE) \
	GROUP(link, PORT, true) \
	ATTRIBUTE(link, interface, TEXT, 0, NULL, "The port's interface, or a member of its bond") \
	ATTRIBUTE(link, is_up, FLAG, 0, NULL, "Whether it has a link") \
	ATTRIBUTE(link, carrier_changes, COUNT, 0, NULL, "How often the link came or went") \
	ATTRIBUTE(link, down_reason, TEXT, 0, NULL, "Why the driver says that it has none") \
	ATTRIBUTE(link, down_detail, TEXT, 0, NULL, "What the driver adds to that") \
	ATTRIBUTE(link, corrected_bits, COUNT, 0, NULL, "Bits that FEC mended") \
	GROUP(fec_histogram, PORT, true) \
	ATTRIBUTE(fec_histogram, interface, TEXT, 0, NULL, "Whose link it is") \
	ATTRIBUTE(fec_histogram, min_errors, NUMBER, 0, NULL, "The fewest bad symbols in this bin") \
	ATTRIBUTE(fec_histogram, max_errors, NUMBER, 0, NULL, "The most bad symbols in this bin") \
	ATTRIBUTE(fec_histogram, codewords, COUNT, 0, NULL, "Codewords that had so many") \
	GROUP(module, PORT, true) \
	ATTRIBUTE(module, interface, TEXT, 0, NULL, "Whose module it is") \
	ATTRIBUTE(module, standard, TEXT, 0, NULL, "SFF-8472, SFF-8636 or CMIS") \
	ATTRIBUTE(module, vendor, TEXT, 0, NULL, "Who made it") \
	ATTRIBUTE(module, part, TEXT, 0, NULL, "Its part number") \
	ATTRIBUTE(module, serial, TEXT, 0, NULL, "Its serial number") \
	ATTRIBUTE(module, age, NUMBER, 0, "s", "Of a reading that is from an earlier snapshot") \
	ATTRIBUTE(module, temperature, NUMBER, 0, "C", "Its temperature") \
	ATTRIBUTE(module, voltage, NUMBER, 0, "V", "Its supply") \
	ATTRIBUTE(module, pre_fec_ber, NUMBER, 0, NULL, "The worst bit error ratio from the fibre") \
	LIMIT_ATTRIBUTES(ATTRIBUTE, temperature, "C") \
	LIMIT_ATTRIBUTES(ATTRIBUTE, voltage, "V") \
	LIMIT_ATTRIBUTES(ATTRIBUTE, rx_power, "mW") \
	LIMIT_ATTRIBUTES(ATTRIBUTE, tx_power, "mW") \
	LIMIT_ATTRIBUTES(ATTRIBUTE, bias, "mA") \
	GROUP(module_lane, PORT, true) \
	ATTRIBUTE(module_lane, interface, TEXT, 0, NULL, "Whose module it is") \
	ATTRIBUTE(module_lane, lane, NUMBER, 0, NULL, "From 1") \
	ATTRIBUTE(module_lane, rx_power, NUMBER, 0, "mW", "The light that it receives") \
	ATTRIBUTE(module_lane, tx_power, NUMBER, 0, "mW", "The light that it sends") \
	ATTRIBUTE(module_lane, bias, NUMBER, 0, "mA", "The current of its laser")
/* clang-format on */

#endif
