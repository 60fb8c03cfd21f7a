/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The configuration file. See hwcnt.conf(5). */
#ifndef HWCNT_CONFIG_H
#define HWCNT_CONFIG_H

#include <hwcnt.h>

#include "common/text.h"

#define CONFIG_PATH "/etc/hwcnt/hwcnt.conf"
#define CONFIG_MAX_OPTIONAL 32

/* One of the keys of hwcnt_policy_set(). */
struct policy_key {
	char *key;
	char *value;
	int line;
	struct policy_key *prev, *next;
};

enum export_key {
	EXPORT_LISTEN,
	/* These four name files. */
	EXPORT_TLS_CERT,
	EXPORT_TLS_KEY,
	EXPORT_TLS_CLIENT_CA,
	EXPORT_PASSWORD_FILE,
	EXPORT_NODE_EXPORTER,
	EXPORT_KEYS,
};

/* Each "line" is 0 if the section has no such key. */
struct section {
	bool is_export; /* which has no name, and only the keys of its own */
	bool is_interface; /* or else the name is a glob for RDMA devices */
	struct text name;
	int line;

	struct text device;
	int device_line;
	bool rdma_cm;
	int rdma_cm_line;
	char *optional[CONFIG_MAX_OPTIONAL + 1]; /* in lower case, and ended by NULL */
	int optional_line;
	bool has_process_sets;
	int sets_line;
	size_t preset;
	int preset_line;
	/* Each has an entry for every index of hwcnt_cc_parameter_get(). */
	uint64_t *parameters;
	int *parameter_lines;
	struct policy_key *policy_keys;
	char *export_values[EXPORT_KEYS];
	int export_lines[EXPORT_KEYS];

	struct section *prev, *next;
};

/* Reports each fault with its line. After any, it returns false and no section. */
bool config_read(FILE *file, const char *path, struct section **sections);
/*
 * The same, but after a fault it gives the lines that are right, and tells whether the file may
 * have been meant for the exporter.
 */
bool config_read_partly(FILE *file, const char *path, struct section **sections,
			bool *may_have_export);
void config_fill_policy(const struct section *sections, struct hwcnt_policy *policy);
void config_print(const struct section *sections);
void config_free(struct section *sections);

#endif
