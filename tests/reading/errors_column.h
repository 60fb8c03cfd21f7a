/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_TESTS_ERRORS_COLUMN_H
#define HWCNT_TESTS_ERRORS_COLUMN_H

#include <hwcnt.h>

/* As the tables have it. The command's headers and the library's own cannot share a file. */
const char *errors_column(const struct hwcnt_port *port, size_t workload);

#endif
