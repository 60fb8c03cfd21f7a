/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The part of "hwcnt explain" that is about completion statuses, and logs that have them. */
#ifndef HWCNT_EXPLAIN_COMPLETIONS_H
#define HWCNT_EXPLAIN_COMPLETIONS_H

#include "common/output.h"
#include "statuses/log.h"

/* @document is NULL for text. */

void explain_status(uint32_t number, json_object *document);
/* Returns how many statuses @name matches. Exits if it is a number that none has. */
size_t explain_statuses(const char *name, json_object *document);
/* Each exits if it fails. */
struct error_log read_log(FILE *stream);
struct error_log read_pasted_log(char *text);
/* Frees @log. */
void explain_log(struct error_log *log, json_object *document);

#endif
