/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Made-up passes over one port, whose QPs belong to real children. */
#ifndef TESTS_PASSES_H
#define TESTS_PASSES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/snapshot.h"
#include "workloads/ledger.h"

#define CHILDREN 3
#define MAX_PASSES 64
#define PSNS (1u << 24)
#define TX "tx_packets"
#define ERRORS "out_of_sequence"
#define REST 0

struct world {
	struct ledger ledger;
	struct owners owners;
	struct selection selection;
	const char *driver;
	pid_t children[CHILDREN];

	uint64_t tx, rx, errors, unshared_errors;
	uint64_t rx_bytes; /* of Soft-RoCE, which counts none if this is 0 */
	uint64_t rate_bps;
	pid_t holder; /* has the device open, whatever QPs it has */
	struct listed_qp qps[CHILDREN]; /* those with a number are listed */
	uint64_t set_errors[CHILDREN]; /* by id */
	struct stream_counts streams[2 * CHILDREN];
	size_t stream_count;

	struct hwcnt_snapshot *snapshots[MAX_PASSES];
	int passes;
};

extern struct world world;

void end_child(int child);
void add_qp(int slot, int child);
int set_up(void **state);
int tear_down(void **state);
struct hwcnt_port *port_of(const struct hwcnt_snapshot *snapshot);
void take(void);
struct hwcnt_snapshot *diff(int first, int last);
const struct hwcnt_value *find(const struct hwcnt_snapshot *snapshot, pid_t pid, const char *name);
/* Over the last @passes, as a table would have it. */
const char *figure(int passes, pid_t pid, const char *name);
void send_packets(int slot, uint32_t packets);
void answer(int slot);
void count_errors(uint32_t set, uint64_t errors);
void use_streams(void);

#define assert_figure(child, name, text) \
	assert_string_equal(figure(1, world.children[child], name), text)

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#endif
