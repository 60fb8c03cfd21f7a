/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Editors on Windows put UTF-8's byte order mark at the start of a file. */
#ifndef UTIL_BYTE_ORDER_MARK_H
#define UTIL_BYTE_ORDER_MARK_H

#include <string.h>

/* Or 0, if @text does not start with one. */
static inline size_t byte_order_mark_length(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return strncmp(text, mark, strlen(mark)) != 0 ? 0 : strlen(mark);
}

#endif
