/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the files of "hwcnt replay" offer each other. */
#ifndef HWCNT_REPLAY_H
#define HWCNT_REPLAY_H

#include <stdio.h>

#include "hwcnt_fw.h"

/* local.c: the addresses whose frames count as transmitted */
struct local_addresses {
	struct local_address *addresses;
	size_t count;
};

/* Exits if @text is not an address. */
void local_add(struct local_addresses *local, const char *text);
bool local_is_source(const struct local_addresses *local, const struct hwcnt_frame *frame);

/* progress.c: a bar on standard error, if that is a terminal */
void progress_show(FILE *capture, u64 frames);
void progress_clear(void);

/* qps.c: the packets from one address to one QP */
#define MAX_QP_ROWS 262144

struct qp_key {
	union hwcnt_address source;
	union hwcnt_address destination;
	u32 dest_qp;
	u32 kind; /* enum hwcnt_roce_kind */
};

struct qp_row {
	struct qp_key key;
	u32 source_qp; /* the latest, or 0 if unknown */
	u8 direction;
	u64 packets;
	u64 bytes;
	u64 events[HWCNT_ROCE_EVENTS];
};

struct qp_table {
	struct qp_entry *entries;
	u64 unlisted_packets; /* of the QPs beyond MAX_QP_ROWS */
};

void qps_count(struct qp_table *table, const struct hwcnt_frame *frame,
	       const struct hwcnt_roce_packet *packet);
/* The most bytes first. */
void qps_sort(struct qp_table *table);
/* Starts from NULL. */
const struct qp_row *qps_next(const struct qp_table *table, const struct qp_row *row);
void qps_free(struct qp_table *table);

/* report.c */
struct replay_result {
	u64 frames;
	bool truncated;
	bool checked_icrc;
	struct hwcnt_cmd_counters port;
	struct qp_table qps;
};

void report_as_tables(const struct replay_result *result);
void report_as_json(const struct replay_result *result);

#endif
