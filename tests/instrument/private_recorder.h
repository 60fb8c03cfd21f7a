/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Counts a context's QPs inside a test. A record lasts until the process ends. */
#ifndef PRIVATE_RECORDER_H
#define PRIVATE_RECORDER_H

#include "calls/calls.h"

/* @created is NULL to leave the hooks to ask the provider. Aborts if it fails. */
const struct qp_record *count_qp(struct ibv_qp *qp, const struct ibv_qp_init_attr *created);

#endif
