// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Made-up passes over one port, whose QPs belong to real children. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "errors_column.h"
#include "model/snapshot.h"
#include "workloads/cgroup.h"
#include "workloads/ledger.h"

#define CHILDREN 3
#define MAX_PASSES 64
#define PSNS (1u << 24)
#define TX "tx_packets"
#define ERRORS "out_of_sequence"
#define REST 0

static struct world {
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
} world;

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

static void end_child(int child)
{
	if (world.children[child] && !kill(world.children[child], SIGKILL))
		waitpid(world.children[child], NULL, 0);
	world.children[child] = 0;
}

static void add_qp(int slot, int child)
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

static int set_up(void **state)
{
	world = (struct world){ .owners.by = HWCNT_BY_PROCESS, .driver = "mlx5" };
	world.ledger.accounts.selection = &world.selection;
	for (int i = 0; i < CHILDREN; i++)
		world.children[i] = start_child();
	add_qp(0, 0);
	add_qp(1, 1);
	return 0;
}

static int tear_down(void **state)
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

static struct hwcnt_port *port_of(const struct hwcnt_snapshot *snapshot)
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

static void take(void)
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

static struct hwcnt_snapshot *diff(int first, int last)
{
	struct hwcnt_snapshot *difference;

	assert_int_equal(
		hwcnt_snapshot_diff(world.snapshots[first], world.snapshots[last], &difference), 0);
	return difference;
}

static const struct hwcnt_value *find(const struct hwcnt_snapshot *snapshot, pid_t pid,
				      const char *name)
{
	const struct workloads *workloads = &port_of(snapshot)->workloads;

	FOR_EACH(row, workloads->rows, workloads->count)
		if (row->workload.pid == (uint32_t)pid)
			return hwcnt_values_find(&row->values, name);
	return NULL;
}

/* Over the last @passes, as a table would have it. */
static const char *figure(int passes, pid_t pid, const char *name)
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

#define assert_figure(child, name, text) \
	assert_string_equal(figure(1, world.children[child], name), text)

static void send_packets(int slot, uint32_t packets)
{
	world.qps[slot].send_psn = (world.qps[slot].send_psn + packets) % PSNS;
	world.tx += packets;
	if (world.stream_count)
		world.streams[slot].counts[STREAM_PACKETS] += packets;
}

static void answer(int slot)
{
	world.streams[CHILDREN + slot].counts[STREAM_PACKETS]++;
	world.rx++;
}

static void count_errors(uint32_t set, uint64_t errors)
{
	world.set_errors[set] += errors;
	world.errors += errors;
}

/* Each QP has a host of its own at the other end, and all have the same number there. */
static void use_streams(void)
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

#define UID "0a1b2c3d-0000-4000-8000-123456789abc"
#define SLICE_UID "0a1b2c3d_0000_4000_8000_123456789abc"
#define USER "0::/user.slice/user-1000.slice/user@1000.service"

static void cgroups_name_their_owners(void **state)
{
	static const struct {
		const char *text, *job, *step, *pod, *unit;
	} cases[] = {
		{ "4:cpuset:/slurm/uid_5/job_71/step_0/task_1\n0::/", "71", "0", "", "" },
		{ "4:freezer:/slurm_n1/uid_5/job_71/step_batch", "71", "batch", "", "" },
		{ "0::/system.slice/slurmstepd.scope/job_7/step_extern/user/task_0", "7", "extern",
		  "", "slurmstepd.scope" },
		{ "0::/system.slice/n1_slurmstepd.scope/job_7/step_2/user/job_8", "7", "2", "",
		  "n1_slurmstepd.scope" },
		{ "0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0/user", "s5K1KKYAYG5D00",
		  "0", "", "slurmstepd.scope" },
		{ "0::/kubepods.slice/kubepods-pod" SLICE_UID ".slice/crio-1.scope", "", "", UID,
		  "crio-1.scope" },
		{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" SLICE_UID
		  ".slice/cri-containerd-1.scope",
		  "", "", UID, "cri-containerd-1.scope" },
		{ "0::/kubepods/pod" UID "/1", "", "", UID, "" },
		{ "3:cpu:/kubepods/besteffort/pod" UID "/1", "", "", UID, "" },
		{ "0::/../../pod" UID "/1", "", "", UID, "" },
		{ "0::/system.slice/a.service/b.scope", "", "", "", "a.service" },
		{ "0::/job_7/pod" UID, "", "", "", "" },
		{ USER "/slurmstepd.scope/job_7/step_0", "", "", "", "user@1000.service" },
		{ USER "/kubepods/pod" UID, "", "", "", "user@1000.service" },
		{ "nonsense\n:\n", "", "", "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct groups groups;
		char text[256];

		snprintf(text, sizeof(text), "%s\n", cases[i].text);
		cgroup_parse(text, &groups);
		assert_string_equal(groups.job.name, cases[i].job);
		assert_string_equal(groups.step, cases[i].step);
		assert_string_equal(groups.pod.name, cases[i].pod);
		assert_string_equal(groups.unit.name, cases[i].unit);
	}
}

static void psns_wrap_rewind_and_jump(void **state)
{
	world.qps[0].send_psn = PSNS - 10;
	take();
	send_packets(0, 100);
	take();
	assert_figure(0, TX, "~100");
	world.qps[0].send_psn -= 50;
	take();
	assert_figure(0, TX, "~0");
	send_packets(0, 70);
	take();
	assert_figure(0, TX, "~20");
	send_packets(0, PSNS + 5);
	take();
	assert_figure(0, TX, "-");
	send_packets(0, 500);
	world.qps[0].send_psn = PSNS / 2;
	take();
	assert_figure(0, TX, "-");
}

static void psns_count_once_one_has_moved(void **state)
{
	world.driver = "irdma";
	take();
	world.tx += 100;
	take();
	assert_figure(0, TX, "-");
	send_packets(0, 100);
	take();
	assert_figure(0, TX, "~100");
}

static void reads_are_not_sent_packets(void **state)
{
	take();
	world.qps[0].send_psn += 50000;
	world.tx += 50;
	world.rx += 50000;
	take();
	assert_figure(0, TX, "-");
}

static void a_set_wraps_and_ends(void **state)
{
	world.qps[0].set = 0;
	count_errors(0, UINT32_MAX - 1);
	take();
	count_errors(0, 7);
	take();
	assert_figure(0, ERRORS, "7");
	assert_figure(1, ERRORS, "-");
	world.qps[0].number = 0;
	take();
	take();
	assert_string_equal(figure(3, world.children[0], ERRORS), "~7");
}

static void assert_errors_column(int child, const char *expected)
{
	struct hwcnt_snapshot *difference = diff(world.passes - 2, world.passes - 1);
	const struct hwcnt_port *port = port_of(difference);

	assert_int_equal(hwcnt_port_get_workload(port, child)->pid, world.children[child]);
	assert_string_equal(errors_column(port, child), expected);
	hwcnt_snapshot_free(difference);
}

static void a_sum_of_errors_says_if_it_lacks_some(void **state)
{
	world.qps[0].set = 0;
	take();
	count_errors(0, 7);
	take();
	assert_errors_column(0, "7");
	count_errors(0, 2);
	world.unshared_errors += 50;
	take();
	assert_errors_column(0, "2+");
	assert_errors_column(1, "-");
}

static void a_set_of_two_is_of_neither(void **state)
{
	add_qp(2, 2);
	world.qps[0].set = world.qps[1].set = 0;
	take();
	count_errors(0, 7);
	take();
	assert_figure(0, ERRORS, "-");
	count_errors(0, 7);
	world.qps[1].number = 0;
	take();
	assert_figure(0, ERRORS, "-");
	count_errors(0, 3);
	take();
	assert_figure(0, ERRORS, "3");
}

static void numbers_are_used_again(void **state)
{
	world.qps[0].set = 0;
	count_errors(0, 5);
	take();
	add_qp(0, 2);
	world.qps[0].set = world.set_errors[0] = 0;
	world.qps[0].send_psn = 900;
	world.tx += 1000;
	count_errors(0, 8);
	take();
	assert_figure(0, TX, "~0");
	assert_figure(2, TX, "~0");
	assert_figure(2, ERRORS, "-");
}

static void a_process_ends_and_its_pid_is_used_again(void **state)
{
	pid_t pid = world.children[0];

	take();
	send_packets(0, 10);
	end_child(0);
	take();
	assert_string_equal(figure(1, pid, TX), "~10");
	world.qps[0].number = 0;
	/* As if an earlier process had had the pid of the second child. */
	((struct account *)world.ledger.accounts.table->hh.next)->start--;
	add_qp(1, 2);
	for (int i = 0; i < 5; i++)
		take();
	assert_int_equal(port_of(world.snapshots[world.passes - 1])->workloads.count, 2);
}

static void the_limit_leaves_a_gap(void **state)
{
	world.ledger.accounts.limit = 1;
	use_streams();
	take();
	send_packets(1, 10);
	answer(1);
	take();
	assert_string_equal(figure(1, REST, TX), "10");
	assert_int_equal(port_of(world.snapshots[1])->workloads.rows[1].workload.left_out, 1);
	world.qps[0].number = 0;
	end_child(0);
	take();
	send_packets(1, 5);
	take();
	assert_figure(1, TX, "5");
	assert_string_equal(figure(3, world.children[1], TX), "-");
}

static void a_sole_workload_has_the_port(void **state)
{
	add_qp(1, 0);
	take();
	send_packets(0, 30);
	world.errors += 2;
	take();
	assert_figure(0, TX, "30");
	assert_figure(0, ERRORS, "2");
	add_qp(2, 2);
	take();
	assert_string_equal(figure(2, world.children[0], ERRORS), "-");
}

static void be_alone(const char *driver)
{
	world.driver = driver;
	world.qps[1].number = 0;
	world.holder = world.children[0];
}

static void an_idle_process_gets_nothing_of_those_who_came_and_went(void **state)
{
	be_alone("rxe");
	for (int has_qp = 1; has_qp >= 0; has_qp--) {
		for (int i = 0; i < 3; i++)
			take();
		assert_figure(0, TX, "0");
		world.tx += 400;
		take();
		assert_figure(0, TX, "~0");
		assert_string_equal(figure(1, REST, TX), "~400");
		world.qps[0].number = 0;
	}
}

static void a_sole_workload_is_exact_as_far_as_its_psns_go(void **state)
{
	be_alone("mlx5");
	take();
	/* The port is read first, and lags. */
	send_packets(0, 200);
	world.tx -= 50;
	take();
	world.tx += 50;
	world.rx += 100;
	take();
	assert_string_equal(figure(2, world.children[0], TX), "200");
	assert_string_equal(figure(2, world.children[0], "rx_packets"), "~100");

	send_packets(0, 200);
	world.tx += 1;
	world.errors += 3;
	take();
	assert_figure(0, TX, "~201");
	assert_figure(0, ERRORS, "~3");

	world.qps[0].receive_psn += 70;
	world.rx += 70;
	take();
	assert_figure(0, "rx_packets", "70");
}

static void the_management_qps_of_mlx5_share_nothing(void **state)
{
	be_alone("mlx5");
	world.qps[1] = (struct listed_qp){ .number = 18,
					   .port = 1,
					   .module = "mlx5_ib",
					   .set = NO_SET,
					   .type = QP_UD,
					   .state = QP_RTS };
	take();
	send_packets(0, 1000);
	world.errors += 5;
	take();
	assert_figure(0, TX, "1000");
	assert_figure(0, ERRORS, "5");

	/* Through DEVX, or else IPoIB's. */
	world.qps[0].number = 0;
	take();
	world.tx += 1000;
	take();
	assert_figure(0, TX, "~1000");

	world.qps[1].module = "nvme_rdma";
	take();
	world.tx += 1000;
	take();
	assert_figure(0, TX, "~0");
}

static void a_writer_is_not_scaled_for_a_reader(void **state)
{
	take();
	/* The second time, there are enough to show in the totals. */
	for (uint32_t scale = 1; scale <= 1000; scale *= 1000) {
		send_packets(0, 400 * scale);
		world.qps[1].send_psn += 200 * scale;
		world.tx += 50 * (uint64_t)scale;
		world.rx += 400 * (uint64_t)scale;
		take();
		assert_figure(0, TX, scale == 1 ? "~400" : "~400000");
		assert_figure(1, TX, "-");
		assert_string_equal(figure(1, REST, TX), scale == 1 ? "~50" : "~50000");
	}
	assert_non_null(find(world.snapshots[2], world.children[1], TX)->unavailable);
}

static uint64_t read_within_ms(void)
{
	const struct workloads *workloads = &port_of(world.snapshots[world.passes - 1])->workloads;

	return workloads->rows[workloads->count - 1].workload.read_within_ns / 1000000;
}

static void a_fast_port_asks_to_be_read_before_a_psn_wraps(void **state)
{
	world.rate_bps = 400000000000;
	take();
	assert_int_equal(read_within_ms(), 343);
	world.tx += 2 * (uint64_t)PSNS;
	world.rx += 2 * (uint64_t)PSNS;
	take();
	take();
	assert_int_equal(read_within_ms(), 125);
	world.qps[0].number = world.qps[1].number = 0;
	end_child(0);
	end_child(1);
	take();
	assert_int_equal(read_within_ms(), 0);
}

static void what_no_set_has_counted_may_be_anybodys(void **state)
{
	world.qps[0].set = 0;
	take();
	count_errors(0, 7);
	world.errors += 2;
	take();
	assert_figure(0, ERRORS, "~7");
}

static void what_came_before_a_workload_was_found_may_be_its_own(void **state)
{
	world.qps[0].set = 0;
	world.qps[1].number = 0;
	take();
	/* The second has a QP that comes and goes. */
	world.errors += 2;
	take();
	take();
	add_qp(1, 1);
	world.qps[1].set = 1;
	count_errors(1, 7);
	take();
	assert_string_equal(figure(2, world.children[1], ERRORS), "7");
	assert_string_equal(figure(3, world.children[1], ERRORS), "~7");
}

static void what_a_sole_workload_gets_may_be_an_absent_ones(void **state)
{
	take();
	send_packets(1, 10);
	take();
	world.qps[1].number = 0;
	for (int i = 0; i < 3; i++)
		take();
	send_packets(0, 100);
	take();
	assert_figure(0, TX, "100");
	assert_figure(1, TX, "0");
	/* The second opens the device and closes it again. */
	send_packets(0, 100);
	world.tx += 50;
	take();
	assert_figure(0, TX, "~150");
	assert_figure(1, TX, "~0");
}

static void a_sole_workload_keeps_its_set(void **state)
{
	be_alone("mlx5");
	world.qps[0].set = 0;
	take();
	count_errors(0, 7);
	world.tx += 100;
	take();
	assert_figure(0, ERRORS, "7");
	assert_figure(0, TX, "~100");
}

static void a_stream_of_no_known_qp_may_be_anybodys(void **state)
{
	use_streams();
	take();
	send_packets(0, 10);
	answer(0);
	answer(1);
	take();
	assert_figure(0, TX, "10");
	send_packets(0, 10);
	send_packets(2, 5);
	take();
	assert_figure(0, TX, "~10");
}

static void namesakes_are_told_apart_by_their_answers(void **state)
{
	use_streams();
	take();
	for (int i = 0; i < 2; i++) {
		send_packets(0, 10);
		answer(0);
		send_packets(1, 20);
		take();
	}
	assert_figure(0, TX, "10");
	assert_figure(1, TX, "~0");
	send_packets(1, 20);
	answer(1);
	take();
	assert_figure(1, TX, "20");
	world.streams[1].qp = 999;
	take();
	assert_figure(1, TX, "~0");
}

static void loop_back(int slot, uint32_t packets)
{
	world.qps[slot].send_psn += packets;
	world.tx += packets;
	world.rx += packets;
}

static void datagrams_that_loop_back_have_no_bytes_from_first_to_last(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[1].number = 0;
	world.qps[0].type = QP_UD;
	world.qps[0].state = QP_RTR;
	take();
	world.qps[0].state = QP_RTS;
	loop_back(0, 7);
	take();
	assert_figure(0, "tx_bytes", "-");
	take();
	loop_back(0, 5);
	world.qps[0].number = 0;
	take();
	assert_figure(0, "tx_bytes", "-");
	assert_string_equal(figure(3, REST, TX), "~12");
}

static void an_idle_qp_does_not_take_the_stream_of_a_namesake_that_has_gone(void **state)
{
	use_streams();
	world.qps[1].number = 0;
	take();
	send_packets(2, 50);
	answer(2);
	take();
	assert_figure(0, TX, "~0");
}

static void the_receiver_of_such_datagrams_has_no_false_zero(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].type = world.qps[1].type = QP_UD;
	world.qps[0].receive_psn = world.qps[1].receive_psn = NO_PSN;
	take();
	take();
	assert_figure(1, "rx_bytes", "0");
	loop_back(0, 7);
	take();
	assert_figure(0, TX, "~7");
	assert_figure(1, "rx_bytes", "-");
	assert_figure(1, "rx_packets", "-");
}

static void datagrams_on_the_wire_and_inside_are_marked(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].type = QP_UD;
	world.qps[0].receive_psn = NO_PSN;
	world.streams[0] = (struct stream_counts){ .qp = 17, .is_sent = true, .is_datagram = true };
	take();
	send_packets(0, 10);
	take();
	assert_figure(0, TX, "10");
	send_packets(0, 10);
	loop_back(0, 7);
	take();
	assert_figure(0, TX, "~10");
}

static void a_burst_on_a_qp_that_is_its_own_peer(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].remote = world.qps[0].number;
	take();
	loop_back(0, 7);
	take();
	assert_figure(0, TX, "~7");
	assert_figure(0, "tx_bytes", "-");
	assert_figure(1, "tx_bytes", "0");
}

static void totals_are_marked_unless_the_streams_have_all(void **state)
{
	for (int earlier = 0; earlier < 2; earlier++) {
		use_streams();
		world.driver = "rxe";
		send_packets(0, 10);
		answer(0);
		world.tx += earlier;
		take();
		assert_int_equal(find(world.snapshots[0], world.children[0], TX)->value, 10);
		assert_int_equal(find(world.snapshots[0], world.children[0], TX)->flags,
				 earlier ? HWCNT_VALUE_APPROXIMATE : 0);
		tear_down(state);
		set_up(state);
	}
}

/* An empty send has 44 bytes from its IP header on, and Ethernet pads its frame to 60. */
static void padding_marks_the_bytes_received(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.rx_bytes = 1;
	take();
	for (int frame = 58; frame <= 60; frame += 2) {
		answer(0);
		world.streams[CHILDREN].counts[STREAM_BYTES] += frame;
		world.rx_bytes += 44;
		take();
		assert_figure(0, "rx_bytes", frame == 58 ? "44" : "~44");
	}
}

/* Two hosts often number their QPs alike, and a PSN is read later than a stream. */
static void a_first_packet_in_flight_is_no_loopback(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].remote = world.streams[0].qp = world.qps[0].number;
	take();
	world.qps[0].send_psn++;
	take();
	world.qps[0].send_psn--;
	send_packets(0, 3);
	answer(0);
	take();
	assert_string_equal(figure(2, world.children[0], TX), "3");
}

static void another_ledger_is_not_compared(void **state)
{
	take();
	send_packets(0, 10);
	take();
	ledger_free(&world.ledger);
	world.ledger = (struct ledger){ .accounts.selection = &world.selection };
	take();
	send_packets(0, 1);
	take();
	assert_string_equal(figure(2, world.children[0], TX), "-");
}

static void assert_sound(int first, int last, bool is_exact)
{
	struct hwcnt_snapshot *difference = diff(first, last);
	const struct hwcnt_port *port = port_of(difference);
	uint64_t whole = hwcnt_values_find(&port->values, TX)->value, sum = 0;

	FOR_EACH(row, port->workloads.rows, port->workloads.count) {
		const struct hwcnt_value *value = hwcnt_values_find(&row->values, TX);

		/* A total that fell would show as a vast difference. */
		assert_true(!value || value->value < 1u << 30);
		sum += value ? value->value : 0;
	}
	/* An estimate is not cut to fit a port that lags. */
	assert_true(is_exact ? sum == whole : sum >= whole);
	hwcnt_snapshot_free(difference);
}

/* QPs and streams are read after the port, and so are ahead of it by chance. */
static void play(unsigned int seed, bool is_exact)
{
	uint64_t sent[CHILDREN] = {};

	add_qp(2, 2);
	if (is_exact)
		use_streams();
	take();
	while (world.passes < MAX_PASSES - 1) {
		uint64_t late = 0;

		for (int i = 0; i < CHILDREN; i++) {
			uint32_t packets = rand_r(&seed) % 3 ? rand_r(&seed) % 5000 : 0;

			send_packets(i, packets);
			answer(i);
			sent[i] += packets;
			late += rand_r(&seed) % (packets + 1);
			if (!is_exact && rand_r(&seed) % 8 == 0)
				add_qp(i, rand_r(&seed) % CHILDREN);
			if (!is_exact && rand_r(&seed) % 16 == 0)
				world.qps[i].send_psn = rand_r(&seed) % PSNS;
		}
		world.tx -= late;
		take();
		world.tx += late;
	}
	take();
	for (int last = 1; last < MAX_PASSES; last++) {
		assert_sound(last - 1, last, is_exact);
		assert_sound(rand_r(&seed) % last, last, is_exact);
	}
	for (int i = 0; is_exact && i < CHILDREN; i++) {
		char text[32];

		snprintf(text, sizeof(text), "%ju", (uintmax_t)sent[i]);
		assert_string_equal(figure(MAX_PASSES - 1, world.children[i], TX), text);
	}
}

static void rows_add_up_and_exact_sources_end_exact(void **state)
{
	for (unsigned int seed = 0; seed < 40; seed++) {
		play(seed, seed % 2);
		tear_down(state);
		set_up(state);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_name_their_owners),
		TEST(psns_wrap_rewind_and_jump),
		TEST(psns_count_once_one_has_moved),
		TEST(reads_are_not_sent_packets),
		TEST(a_set_wraps_and_ends),
		TEST(a_sum_of_errors_says_if_it_lacks_some),
		TEST(a_set_of_two_is_of_neither),
		TEST(numbers_are_used_again),
		TEST(a_process_ends_and_its_pid_is_used_again),
		TEST(the_limit_leaves_a_gap),
		TEST(a_sole_workload_has_the_port),
		TEST(an_idle_process_gets_nothing_of_those_who_came_and_went),
		TEST(a_sole_workload_is_exact_as_far_as_its_psns_go),
		TEST(the_management_qps_of_mlx5_share_nothing),
		TEST(a_writer_is_not_scaled_for_a_reader),
		TEST(a_fast_port_asks_to_be_read_before_a_psn_wraps),
		TEST(what_no_set_has_counted_may_be_anybodys),
		TEST(what_came_before_a_workload_was_found_may_be_its_own),
		TEST(what_a_sole_workload_gets_may_be_an_absent_ones),
		TEST(a_sole_workload_keeps_its_set),
		TEST(a_stream_of_no_known_qp_may_be_anybodys),
		TEST(datagrams_on_the_wire_and_inside_are_marked),
		TEST(a_burst_on_a_qp_that_is_its_own_peer),
		TEST(totals_are_marked_unless_the_streams_have_all),
		TEST(padding_marks_the_bytes_received),
		TEST(namesakes_are_told_apart_by_their_answers),
		TEST(datagrams_that_loop_back_have_no_bytes_from_first_to_last),
		TEST(an_idle_qp_does_not_take_the_stream_of_a_namesake_that_has_gone),
		TEST(the_receiver_of_such_datagrams_has_no_false_zero),
		TEST(a_first_packet_in_flight_is_no_loopback),
		TEST(another_ledger_is_not_compared),
		TEST(rows_add_up_and_exact_sources_end_exact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
