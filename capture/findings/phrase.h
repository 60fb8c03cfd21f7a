/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef FINDINGS_PHRASE_H
#define FINDINGS_PHRASE_H

#include "hwcnt_diagnosis.h"

struct phrase phrase_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Such as "1 packet" and "2 packets". */
struct phrase count_of(u64 count, const char *noun);

#endif
