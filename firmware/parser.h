/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns a frame into a key. A header that is cut short or malformed is simply absent. */
#ifndef FW_PARSER_H
#define FW_PARSER_H

#include "hwcnt_fw.h"

void fw_parse(const struct hwcnt_frame *frame, union hwcnt_key *key, struct hwcnt_layout *layout);

#endif
