/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A web page that needs no other file, and may load none. */
#ifndef HWCNT_PAGE_H
#define HWCNT_PAGE_H

#include <json.h>

/*
 * @script builds the page from the constant "data", with the functions of this folder's scripts.
 * There, integers are exact only up to 2^53. Frees @data. Exits if @path cannot be written.
 */
void page_write(const char *path, const char *script, json_object *data);
/* The same, and @script may also call addFabric() of fabric.js. */
void page_write_fabric(const char *path, const char *script, json_object *data);

#endif
