/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the commands that sweep a fabric share. All of it exits with a message on failure. */
#ifndef HWCNT_FABRIC_OPTIONS_H
#define HWCNT_FABRIC_OPTIONS_H

#include <getopt.h>

#include <hwcnt.h>

#include "common/output.h"
#include "common/text.h"

enum fabric_option {
	OPTION_VIA = 1024,
	OPTION_NODE_NAME_MAP,
	OPTION_MKEY_FILE,
	OPTION_TIMEOUT,
	OPTION_IN_FLIGHT,
};

/* clang-format off */
#define FABRIC_OPTIONS \
	{ "via", required_argument, NULL, OPTION_VIA }, \
	{ "node-name-map", required_argument, NULL, OPTION_NODE_NAME_MAP }, \
	{ "mkey-file", required_argument, NULL, OPTION_MKEY_FILE }, \
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT }, \
	{ "in-flight", required_argument, NULL, OPTION_IN_FLIGHT }
#define FABRIC_USAGE \
	"      --via PORT       reach the fabric from this port, as in 'mlx5_0/1'\n" \
	"      --node-name-map FILE\n" \
	"                       name the nodes by lines of: 0xGUID \"name\"\n" \
	"      --mkey-file FILE\n" \
	"                       the file that holds the subnet's M_Key\n" \
	"      --timeout TIME   wait so long for each reply; the default is 500ms\n" \
	"      --in-flight N    keep up to N queries in flight; the default is 64\n"
/* clang-format on */

/* Applies one of FABRIC_OPTIONS. Returns false for any other. */
bool fabric_option(struct hwcnt_fabric *fabric, int option, const char *argument);

/* Such as "leaf1/3", or "switch (0x0002c90300000001)/3". It is not yet fit for a terminal. */
struct text fabric_end_name(const struct hwcnt_port *end);
/* What "hwcnt fabric --json" prints. @growth is the difference that ends at @sweep, or NULL. */
void fabric_print_json(const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
		       const struct hwcnt_findings *findings);
/* The line after the verdict's name. */
struct text fabric_summary(const struct hwcnt_snapshot *sweep,
			   const struct hwcnt_findings *findings);

#endif
