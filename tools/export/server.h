/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Serves the metrics over HTTP. */
#ifndef HWCNT_SERVER_H
#define HWCNT_SERVER_H

#include "metrics.h"
#include "settings.h"

/* Sweeps too, for a fabric. Returns after SIGINT or SIGTERM, and exits if it cannot start. */
void serve_metrics(struct exporter *exporter, const struct settings *settings);

#endif
