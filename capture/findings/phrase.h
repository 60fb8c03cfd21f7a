/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef FINDINGS_PHRASE_H
#define FINDINGS_PHRASE_H

#include "hwcnt_diagnosis.h"

/* Such as "1 of 3 connections". */
struct phrase some_connections(size_t some, size_t all);

#endif
