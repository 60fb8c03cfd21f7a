/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A card, its PCIe path and the processes that use it. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_CARD_ATTRIBUTES_H
#define HWCNT_VOCABULARY_CARD_ATTRIBUTES_H

/* clang-format off */
#define CARD_ATTRIBUTES(GROUP, ATTRIBUTE) \
	GROUP(card, DEVICE, false) \
	ATTRIBUTE(card, pci_id, TEXT, 0, NULL, "The PCI IDs of its chip, and then of its board") \
	GROUP(sensors, DEVICE, true) \
	ATTRIBUTE(sensors, name, TEXT, 0, NULL, "The sensor's label in hwmon, or else its name") \
	ATTRIBUTE(sensors, temperature, NUMBER, 0, "C", "The temperature") \
	ATTRIBUTE(sensors, high, NUMBER, 0, "C", "From here on, the card itself warns") \
	ATTRIBUTE(sensors, critical, NUMBER, 0, "C", "The card's own critical limit") \
	GROUP(aer, DEVICE, true) \
	ATTRIBUTE(aer, address, TEXT, 0, NULL, "The card's PCI function, or a bridge above it") \
	ATTRIBUTE(aer, correctable, COUNT, 0, NULL, "PCIe errors that were corrected") \
	ATTRIBUTE(aer, advisory, COUNT, 0, NULL, "Those of them that are only advisory") \
	ATTRIBUTE(aer, nonfatal, COUNT, 0, NULL, "PCIe errors that lost a transaction") \
	ATTRIBUTE(aer, unsupported, COUNT, 0, NULL, "Those of them that are unsupported requests") \
	ATTRIBUTE(aer, fatal, COUNT, 0, NULL, "PCIe errors after which the link needs a reset") \
	GROUP(acs, DEVICE, true) \
	ATTRIBUTE(acs, bridge, TEXT, 0, NULL, "A switch's port between the card and a GPU") \
	ATTRIBUTE(acs, gpu, TEXT, 0, NULL, "The first such GPU") \
	ATTRIBUTE(acs, redirects, FLAG, 0, NULL, "Whether ACS sends their traffic up to the CPU") \
	GROUP(reporters, DEVICE, true) \
	ATTRIBUTE(reporters, name, TEXT, 0, NULL, "A health reporter of devlink") \
	ATTRIBUTE(reporters, port, COUNT, 0, NULL, "The devlink port, if it is of one") \
	ATTRIBUTE(reporters, healthy, FLAG, 0, NULL, "Whether its state is healthy") \
	ATTRIBUTE(reporters, errors, COUNT, 0, NULL, "The errors that it has reported") \
	ATTRIBUTE(reporters, recoveries, COUNT, 0, NULL, "Its recoveries from them") \
	GROUP(memlock, DEVICE, true) \
	ATTRIBUTE(memlock, pid, COUNT, 0, NULL, "A process that uses the device, and has a limit") \
	ATTRIBUTE(memlock, uid, COUNT, 0, NULL, "Its user") \
	ATTRIBUTE(memlock, limit, COUNT, 0, "bytes", "The memory that it may lock") \
	ATTRIBUTE(memlock, pinned, COUNT, 0, "bytes", "The memory that it has pinned")
/* clang-format on */

#endif
