// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "passes.h"

struct world world;

static pid_t start_child(void)
{
	pid_t pid = fork();

	assert_true(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		pause();
}

void end_child(int child)
{
	if (world.children[child] && !kill(world.children[child], SIGKILL))
		waitpid(world.children[child], NULL, 0);
	world.children[child] = 0;
}

void add_qp(int slot, int child)
{
	static uint32_t last_pd;

	world.qps[slot] = (struct listed_qp){ .number = 17 + slot,
					      .port = 1,
					      .thread = world.children[child],
					      .pd = ++last_pd,
					      .remote = 100 + slot,
					      .set = NO_SET,
					      .type = QP_RC,
					      .state = QP_RTS };
}

int set_up(void **state)
{
	world = (struct world){ .owners.by = HWCNT_BY_PROCESS, .driver = "mlx5" };
	world.ledger.accounts.selection = &world.selection;
	for (int i = 0; i < CHILDREN; i++)
		world.children[i] = start_child();
	add_qp(0, 0);
	add_qp(1, 1);
	return 0;
}

int tear_down(void **state)
{
	for (int i = 0; i < CHILDREN; i++)
		end_child(i);
	for (int i = 0; i < world.passes; i++)
		hwcnt_snapshot_free(world.snapshots[i]);
	ledger_free(&world.ledger);
	owners_free(&world.owners);
	return 0;
}

static struct hwcnt_snapshot *make(const struct hwcnt_reading *readings, size_t count)
{
	struct hwcnt_snapshot *snapshot;

	assert_int_equal(
		hwcnt_snapshot_from_readings("card", world.driver, readings, count, &snapshot), 0);
	return snapshot;
}

struct hwcnt_port *port_of(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->devices->ports;
}

/* The names of a set's values belong to a snapshot, which has to outlast the next pass. */
static void add_set(struct resources *resources, uint32_t id)
{
	static struct hwcnt_snapshot *keepers[2 * CHILDREN];
	struct hwcnt_snapshot **keeper = &keepers[2 * id + world.passes % 2];
	struct listed_set *listed = APPEND(resources->sets, resources->set_count);

	hwcnt_snapshot_free(*keeper);
	*keeper = make(
		&(struct hwcnt_reading){ "hw_counters/" ERRORS, (uint32_t)world.set_errors[id] },
		1);
	*listed = (struct listed_set){ 1, { id, port_of(*keeper)->values } };
	port_of(*keeper)->values = (struct hwcnt_values){};
}

void take(void)
{
	bool is_hwcnt = !strcmp(world.driver, "hwcnt"), is_rxe = !strcmp(world.driver, "rxe");
	const char *tx = is_rxe ? "hw_counters/sent_pkts" : "counters/port_xmit_packets";
	const char *rx = is_rxe ? "hw_counters/rcvd_pkts" : "counters/port_rcv_packets";
	const struct hwcnt_reading readings[] = {
		{ is_hwcnt ? "hw_counters/tx_pkt" : tx, world.tx },
		{ is_hwcnt ? "hw_counters/rx_pkt" : rx, world.rx },
		{ "hw_counters/" ERRORS, world.errors },
		{ "hw_counters/local_ack_timeout_err", world.unshared_errors },
		{ "hw_counters/rcvd_bytes", world.rx_bytes },
	}, irdma[] = { { "hw_counters/ip4OutPkts", world.tx }, { "hw_counters/ip6OutPkts", 0 },
		{ "hw_counters/ip4InPkts", world.rx }, { "hw_counters/ip6InPkts", 0 } };
	struct hwcnt_snapshot *snapshot =
		strcmp(world.driver, "irdma") != 0 ?
			make(readings, ARRAY_SIZE(readings) - !world.rx_bytes) :
			make(irdma, ARRAY_SIZE(irdma));
	struct resources resources = { .knows_contexts = true };
	const struct pass pass = {
		&port_of(snapshot)->values, world.streams,  world.stream_count,
		world.stream_count != 0,    &resources,	    1,
		snapshot->devices->driver,  world.rate_bps, (world.passes + 1) * NS_PER_S
	};
	unsigned int sets = 0;

	FOR_EACH(qp, world.qps, CHILDREN) {
		if (!qp->number)
			continue;
		*APPEND(resources.qps, resources.qp_count) = *qp;
		sets |= qp->set == NO_SET ? 0 : 1u << qp->set;
	}
	if (world.holder)
		*APPEND(resources.contexts, resources.context_count) =
			(struct listed_holder){ .thread = world.holder };
	for (uint32_t id = 0; id < CHILDREN; id++)
		if (sets & 1u << id)
			add_set(&resources, id);
	snapshot->series = 1;
	snapshot->read_ns = snapshot->time_ns = (world.passes + 1) * NS_PER_S;
	world.snapshots[world.passes++] = snapshot;
	owners_forget(&world.owners);
	assert_true(ledger_add_pass(&world.ledger, &world.owners, &pass,
				    &port_of(snapshot)->workloads));
	resources_free(&resources);
}

struct hwcnt_snapshot *diff(int first, int last)
{
	struct hwcnt_snapshot *difference;

	assert_int_equal(
		hwcnt_snapshot_diff(world.snapshots[first], world.snapshots[last], &difference), 0);
	return difference;
}

const struct hwcnt_value *find(const struct hwcnt_snapshot *snapshot, pid_t pid, const char *name)
{
	const struct workloads *workloads = &port_of(snapshot)->workloads;

	FOR_EACH(row, workloads->rows, workloads->count)
		if (row->workload.pid == (uint32_t)pid)
			return hwcnt_values_find(&row->values, name);
	return NULL;
}

const char *figure(int passes, pid_t pid, const char *name)
{
	struct hwcnt_snapshot *difference = diff(world.passes - 1 - passes, world.passes - 1);
	const struct hwcnt_value *value = find(difference, pid, name);
	static char text[32];

	if (!value || value->unavailable)
		snprintf(text, sizeof(text), "-");
	else
		snprintf(text, sizeof(text), "%s%ju",
			 value->flags & HWCNT_VALUE_APPROXIMATE ? "~" : "",
			 (uintmax_t)value->value);
	hwcnt_snapshot_free(difference);
	return text;
}

void send_packets(int slot, uint32_t packets)
{
	world.qps[slot].send_psn = (world.qps[slot].send_psn + packets) % PSNS;
	world.tx += packets;
	if (world.stream_count)
		world.streams[slot].counts[STREAM_PACKETS] += packets;
}

void answer(int slot)
{
	world.streams[CHILDREN + slot].counts[STREAM_PACKETS]++;
	world.rx++;
}

void count_errors(uint32_t set, uint64_t errors)
{
	world.set_errors[set] += errors;
	world.errors += errors;
}

/* Each QP has a host of its own at the other end, and all have the same number there. */
void use_streams(void)
{
	world.driver = "hwcnt";
	world.stream_count = ARRAY_SIZE(world.streams);
	for (int i = 0; i < CHILDREN; i++) {
		world.qps[i].remote = 100;
		world.streams[i] =
			(struct stream_counts){ .peer[15] = i + 1, .qp = 100, .is_sent = true };
		world.streams[CHILDREN + i] =
			(struct stream_counts){ .peer[15] = i + 1, .qp = 17 + i };
	}
}
