/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Decodes a module's memory, by SFF-8472, SFF-8636 or CMIS. It makes no system call. */
#ifndef HWCNT_SOURCES_MODULE_MEMORY_H
#define HWCNT_SOURCES_MODULE_MEMORY_H

#include "model/transceiver.h"

/* It lies within one half of a page. Offsets from 128 on are in the upper half. */
struct module_range {
	uint8_t i2c_address;
	uint8_t page;
	unsigned int offset;
	unsigned int length;
};

/* Fills all of @bytes and returns 0, or returns a negative errno. */
typedef int module_fetch(const struct module_range *range, uint8_t *bytes, void *argument);

/*
 * Never asks for a latched flag, since reading clears it before the card's firmware has seen it.
 * Returns 0, -EMEDIUMTYPE for an unknown kind of module, or the error that kept it from being
 * identified. What a later failure withholds stays unknown.
 */
int module_decode(module_fetch *fetch, void *argument, struct transceiver *module);

#endif
