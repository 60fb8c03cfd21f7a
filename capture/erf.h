/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Endace's record format, inside pcap or pcapng. */
#ifndef CAPTURE_ERF_H
#define CAPTURE_ERF_H

#include "hwcnt_capture.h"

/* Makes @record the frame that it holds. One of a type that is not read stays DLT_ERF. */
void erf_unwrap(struct capture_record *record);

#endif
