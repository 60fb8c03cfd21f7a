/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the one-line files of sysfs and debugfs. */
#ifndef HWCNT_BASE_FILE_H
#define HWCNT_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXT_FILE_SIZE 128

/* Returns 0 or the errno. The text loses the space at its end. */
int read_text_file(int parent_fd, const char *path, char text[TEXT_FILE_SIZE]);
/* For longer texts. Returns false if the file is empty, or cannot be read. */
bool read_file_start(const char *path, char *text, size_t size);
bool parse_decimal(const char *text, uint64_t *number);
/* The text for an errno, which lasts for ever. */
const char *error_reason(int error);

#endif
