/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The configuration file. See hwcnt.conf(5). */
#ifndef HWCNT_CONFIG_H
#define HWCNT_CONFIG_H

#include <hwcnt.h>

#include "common/text.h"

#define CONFIG_PATH "/etc/hwcnt/hwcnt.conf"
#define CONFIG_MAX_OPTIONAL 32

/* Each "line" is 0 if the section has no such key. */
struct section {
	bool is_interface; /* or else the name is a glob for RDMA devices */
	struct text name;
	int line;

	struct text device;
	int device_line;
	bool rdma_cm;
	int rdma_cm_line;
	char *optional[CONFIG_MAX_OPTIONAL + 1]; /* in lower case, and ended by NULL */
	int optional_line;
	size_t preset;
	int preset_line;
	/* Each has an entry for every index of hwcnt_cc_parameter_get(). */
	uint64_t *parameters;
	int *parameter_lines;

	struct section *prev, *next;
};

/* Reports each fault with its line, and then exits. */
struct section *config_read(FILE *file, const char *path);
void config_print(const struct section *sections);
void config_free(struct section *sections);

#endif
