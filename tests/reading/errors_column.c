// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "errors_column.h"
#include "reading/workloads.h"

const char *errors_column(const struct hwcnt_port *port, size_t workload)
{
	const struct scope scope = scope_of_port(port);
	static struct text text;

	text = workload_figure(&scope, hwcnt_port_get_workload(port, workload),
			       WORKLOAD_FIGURES - 1, false);
	return text.chars;
}
