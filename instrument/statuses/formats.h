/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The wording of each library's messages. All text here is printable ASCII, with single spaces. */
#ifndef HWCNT_STATUSES_FORMATS_H
#define HWCNT_STATUSES_FORMATS_H

#include "logged_error.h"

/* Compiles the patterns, which all the rest needs. Returns false if memory runs out. */
bool prepare_formats(void);
/* Where the first message in @text starts, or NULL. */
const char *find_message(const char *text);
/* Where the next one starts, or else the end of the text. */
const char *find_message_end(const char *message);
/* Returns false if @message is cut short, or tells of no error. @prefix is what precedes it. */
bool parse_message(const char *prefix, const char *message, struct logged_error *error);
/* Whether @line has been broken in the middle of a message, and @next is more of that. */
bool is_wrapped(const char *line, const char *next);
/* Whether @line is the second of a message of UCX. If so, @origin gets its host and pid. */
bool is_detail(const char *line, struct logged_error *origin);
void parse_detail(const char *line, struct logged_error *error);

#endif
