/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One page that needs no other file. */
#ifndef HWCNT_REPLAY_HTML_H
#define HWCNT_REPLAY_HTML_H

#include "result.h"

/* @title names the capture. Exits if @path cannot be written. */
void report_as_html(const struct replay_result *result, const char *title, const char *path);

#endif
