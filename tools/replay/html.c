// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "html.h"

void report_as_html(const struct replay_result *result, const char *title, const char *path)
{
}
