/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sets of Ethernet priorities, which have a bit for each, and their text: "3,4" or "none". */
#ifndef HWCNT_BASE_PRIORITIES_H
#define HWCNT_BASE_PRIORITIES_H

#include <stdbool.h>
#include <stdint.h>

#define PRIORITIES 8

struct priorities_text {
	char chars[2 * PRIORITIES];
};

struct priorities_text priorities_format(uint8_t set);
/* Also takes spaces between the numbers, and "off". Returns false if @text is NULL. */
bool priorities_parse(const char *text, uint8_t *set);

#endif
