# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Under a real Slurm, and with agents and launchers that stop.

. "${BASH_SOURCE[0]%/*}/lib.sh"
. "${BASH_SOURCE[0]%/*}/../workloads/lib.sh"

srun="srun --overlap -p fabric -w {} $here/on-host"
clush="clush --worker exec -w {} env HWCNT_HOST=%h $here/on-host"

nodes_are_idle()
{
	[[ $(sinfo --noheader --partition fabric --format '%t %D') == "idle $clos_host_count" ]]
}

start_nodes()
{
	local number last=$clos_host_count

	trap stop_slurm EXIT
	start_slurm ProctrackType=proctrack/pgid TaskPlugin=task/none \
		"SlurmdSpoolDir=$PWD/slurm/spool/%n" "SlurmdPidFile=$PWD/slurm/%n.pid" \
		"NodeName=gpu[1-$last] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[7001-$((7000 + last))]" \
		"PartitionName=fabric Nodes=gpu[1-$last]"
	for ((number = 1; number <= last; number++)); do
		slurmd -D -N "gpu$number" -d "$HWCNT_SLURM/usr/sbin/slurmstepd" &
	done
	wait_for nodes_are_idle
}

no_job_runs()
{
	[[ -z $(squeue --noheader) ]]
}

# has_arrived_since COUNT
has_arrived_since()
{
	(($(arrivals probes) > $1))
}

# start_probing LAUNCHER: for longer than a test may take. Sets "command" to its PID.
start_probing()
{
	local earlier

	earlier=$(arrivals probes)
	hwcnt probe --hosts "gpu[1-$clos_host_count]" --launch "$1" --cross-rails --rate 100 \
		--time 3600s --timeout 600s &
	command=$!
	wait_for has_arrived_since "$earlier"
}

test_srun_finds_a_link_and_leaves_nothing_when_killed()
{
	local command

	start_clos leaves=2
	start_nodes
	count_arrivals
	impair leaf2 spine1 loss 30%
	launch "$srun" --time 6s
	# With two leaves, all that goes up that link comes down the same one.
	expect_findings 2 'packets_lost leaf2>spine1 spine1>leaf1'

	start_probing "$srun"
	kill -KILL "$command"
	wait_for no_hwcnt_runs
	wait_for no_job_runs
}

test_killing_srun_itself_leaves_nothing()
{
	local command

	start_clos leaves=2 hosts=1
	start_nodes
	count_arrivals
	start_probing "$srun"
	# srun has a child of the same name, which then cancels the job.
	kill -KILL "$(pgrep --oldest -x srun)"
	wait_for no_hwcnt_runs
	if wait "$command"; then
		fail 'the verdict was OK'
	fi
}

test_killing_the_command_under_clush_leaves_nothing()
{
	local command signal

	start_clos leaves=2 hosts=1
	count_arrivals
	for signal in TERM KILL; do
		start_probing "$clush"
		kill "-$signal" "$command"
		wait_for no_hwcnt_runs
	done
}

test_a_host_that_dies_is_no_loss()
{
	start_clos leaves=2
	count_arrivals
	launch "$each_host" --time 6s &
	wait_for probes_have_arrived
	kill -KILL "$(</run/gpu3.pid)"
	wait $!
	expect '.status != "OK" and [.findings[] | [.kind, .hosts]] == [["host_silent", ["gpu3"]]]'
}

test_a_host_that_hangs_is_no_loss()
{
	start_clos leaves=2
	count_arrivals
	launch "$clush" --time 6s &
	wait_for probes_have_arrived
	kill -STOP "$(</run/gpu3.pid)"
	wait $!
	expect '.status != "OK" and [.findings[] | [.kind, .hosts]] == [["host_silent", ["gpu3"]]]'
}

test_a_host_that_pauses_is_no_loss()
{
	local command

	start_clos leaves=2
	count_arrivals
	launch "$each_host" --rate 2000 &
	command=$!
	wait_for probes_have_arrived
	while [[ ! -e probe.status ]] && kill -STOP "$(</run/gpu3.pid)"; do
		sleep 3
		kill -CONT "$(</run/gpu3.pid)"
		sleep 0.5
	done
	wait "$command"
	expect 'all(.findings[]; .kind == "host_silent") and .coverage.ports >= 3'
}
