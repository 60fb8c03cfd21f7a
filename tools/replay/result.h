/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a replay has counted, and which of it the user wants to see. */
#ifndef HWCNT_REPLAY_RESULT_H
#define HWCNT_REPLAY_RESULT_H

#include "common/output.h"
#include "common/text.h"
#include "hwcnt_clocks.h"
#include "hwcnt_diagnosis.h"

/* Connections that have this end. */
struct choice {
	struct text address; /* or "" for any */
	u32 qp; /* or 0 for all connections */
};

struct replay_result {
	u64 frames;
	u64 untimed; /* of those */
	char **paths;
	struct file_clock *clocks; /* one for each of those, for free() */
	size_t file_count;
	bool is_split; /* the clocks are those of the interfaces of the only path */
	bool truncated;
	bool has_overflowed; /* the interface had frames that were not read */
	bool checked_icrc;
	struct hwcnt_cmd_counters port;
	struct evidence evidence;
	struct diagnosis diagnosis;

	struct choice choice;
	bool lists_all;
};

/* Exits if @text is neither QP nor ADDRESS/QP. */
struct choice choice_parse(const char *text);
/* For struct evidence. @choice is a struct choice. */
bool is_chosen(const void *choice, const struct connection *connection);

/* ADDRESS/QP, with '?' for a QP that is unknown. */
struct text format_endpoint(const struct endpoint *endpoint);
/* Adds "summary", "capture_point", "findings" and "unlisted_findings". */
void json_add_diagnosis(json_object *document, const struct diagnosis *diagnosis);

#endif
