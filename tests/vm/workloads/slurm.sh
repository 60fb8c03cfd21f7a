# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Two jobs of a real Slurm and a pod share one Soft-RoCE port.

. "${BASH_SOURCE[0]%/*}/lib.sh"

ack_timeout_1074_ms=18

# Sets the jobs' ids in "clean" and "lossy". One job is a batch script, and the other has a step.
start_three()
{
	start_slurm
	add_pod
	clean=$(submit clean "$(sender clean 400)")
	lossy=$(submit lossy "srun sh -c '$(sender lossy 600 "$ack_timeout_1074_ms")'")
	in_pod as_user 1 '' sh -c "$(sender pod 200)" &
	await_senders clean lossy pod
	lose_packets_of lossy
}

test_shares_by_psns()
{
	local clean lossy

	start_network
	start_three
	start_stat job pod user
	send clean lossy pod
	stop_stats

	assert_port job.json rxe_near "
		(row(.job == \"$clean\") | rough(\"tx_packets\") and (.counters.tx_packets | near(400))) and
		(row(.job == \"$lossy\") | rough(\"tx_packets\") and (.counters.tx_packets | near(600))) and
		adds_up(\"tx_packets\") and adds_up(\"rx_packets\")"
	assert_port pod.json rxe_near '
		(row(.pod == "trainer" and .namespace == "research") |
			rough("tx_packets") and (.counters.tx_packets | near(200))) and
		adds_up("tx_packets")'
	assert_port user.json rxe_near '
		(row(.user == "daemon").counters.tx_packets | near(200)) and
		(row(.user == "root").counters.tx_packets | near(1000))'

	hwcnt show --by qp --json >qp.json
	assert_port qp.json rxe_near "
		(row(.qp == ${near_qp[clean]}) | .job == \"$clean\" and .step == \"batch\") and
		(row(.qp == ${near_qp[lossy]}) | .job == \"$lossy\" and .step == \"0\")"
}

# is_exact DEVICE NAME PACKETS: prints the condition that a workload has what tcpdump saw of that
# sender.
is_exact()
{
	local qp='udp[12:4] & 0xffffff' omitted=0 sent received

	! counts_from_ip_header "$1" || omitted=14
	shift
	read -ra sent < <(captured near "src $near_ip and udp port 4791 and $qp = ${far_qp[$1]}")
	read -ra received < <(captured near "src $far_ip and udp port 4791 and $qp = ${near_qp[$1]}")
	echo "(.counters.tx_packets == ${sent[0]} and .counters.rx_packets == ${received[0]} and
		.counters.tx_bytes == ${sent[1]} - $omitted * ${sent[0]} and
		.counters.rx_bytes == ${received[1]} - $omitted * ${received[0]} and
		(.counters.retransmitted_packets // 0) == ${sent[0]} - $2 and
		(rough(\"tx_packets\") or rough(\"rx_packets\") | not))"
}

test_exact_shares_with_a_hwcnt_device()
{
	local clean lossy device of_clean of_lossy of_pod

	start_network
	add_hwcnt
	start_three
	start_capture near
	start_stat job pod
	send clean lossy pod
	stop_stats
	stop_captures

	for device in rxe_near hwcnt0; do
		of_clean=$(is_exact "$device" clean 400)
		of_lossy=$(is_exact "$device" lossy 600)
		of_pod=$(is_exact "$device" pod 200)
		assert_port job.json "$device" "
			(row(.job == \"$clean\") | $of_clean) and (row(.job == \"$lossy\") | $of_lossy) and
			row(.counters.retransmitted_packets > 0).job == \"$lossy\" and
			adds_up(\"tx_packets\") and adds_up(\"rx_packets\")"
		assert_port pod.json "$device" "
			(row(.pod == \"trainer\") | $of_pod) and adds_up(\"tx_packets\")"
	done
}

# exported JOB: prints the packets that the exporter says the job has sent on rxe_near.
exported()
{
	curl -sf http://127.0.0.1:9877/metrics >metrics
	sed -n "/tx_packets_total{.*device=\"rxe_near\".*job=\"$1\"/s/.* //p" metrics
}

test_a_jobs_counter_outlasts_its_qps_but_not_the_job()
{
	local job

	start_network
	add_hwcnt
	start_slurm
	job=$(submit both "($(sender first 100)) & ($(sender second 60)) & wait")
	hwcnt export --by job &
	await_senders first second
	wait_for is_listening 9877
	exported "$job"

	send first
	assert_equal "$(exported "$job")" 100 'after the first QP has sent'
	release first
	assert_equal "$(exported "$job")" 100 'after it has ended'
	send second
	assert_equal "$(exported "$job")" 160 'after the second has sent'
	release second
	wait_for has_ended "$job"
	assert_equal "$(exported "$job")" '' 'after the job'
	file_has metrics 'device="rxe_near"'
}

# has_read_twice LOG PID
has_read_twice()
{
	[[ -e $1 ]] && (($(grep -cE "[\"/]$2[\"/].*cgroup" "$1") >= 2))
}

# A watcher gives a QP to its job only if it has seen the QP connected, and these jobs are brief. A
# second look at a process is in a pass that started after this call.
await_watchers()
{
	local watcher tracer pid

	for watcher in $(pgrep -x hwcnt); do
		strace -f -y -e trace=openat -o "$watcher.calls" -p "$watcher" &
		tracer=$!
		for pid in $(pgrep -x rc_pair); do
			wait_for has_read_twice "$watcher.calls" "$pid"
		done
		kill "$tracer"
	done
}

test_the_epilog_adds_a_summary()
{
	local script small large

	start_network
	add_hwcnt
	# Here neither hwcnt nor Slurm is where a script with no environment would look.
	for script in prolog epilog; do
		cat >"$script" <<-END
			#!/bin/bash
			. $PWD/environment
			exec $(realpath "${BASH_SOURCE[0]%/*}/../../../monitoring/slurm/$script")
		END
		chmod +x "$script"
	done
	start_slurm "Prolog=$PWD/prolog" "Epilog=$PWD/epilog"
	declare -p PATH LD_LIBRARY_PATH SLURM_CONF >environment

	small=$(submit small "echo own output; $(sender small 100)")
	large=$(submit large "$(sender large 300)")
	await_senders small large
	await_watchers
	send small large
	release small
	release large
	wait_for has_ended "$small"
	wait_for has_ended "$large"

	assert_match "$(<small.log)" $'^own output\nhwcnt: job '"$small on node "
	assert_match "$(tail -n 1 small.log)" "^hwcnt: job $small on node: (OK|WARNING): "
	assert_match "$(grep 'node rxe_near/1' small.log)" ' tx_packets=100( |$)'
	assert_match "$(grep 'node rxe_near/1' large.log)" ' tx_packets=300( |$)'
	assert_equal "$(grep -c "job $large" small.log)" 0 "lines about the other job"
	is_empty /run/hwcnt-slurm
}

# There is no scontrol here, so the name can come only from the variables.
test_the_epilog_takes_the_name_that_slurm_gives()
{
	local name

	for name in "$PWD/job-7.out" job-%j.out; do
		mkdir -p /run/hwcnt-slurm/7
		echo '{"devices": [{"name": "card", "ports": [{"port": 1,
			"workloads": [{"job": "7", "counters": {"tx_packets": 5}}]}]}]}' >/run/hwcnt-slurm/7/report
		: >job-7.out
		SLURM_JOB_ID=7 SLURMD_NODENAME=node SLURM_JOB_UID=0 SLURM_JOB_GID=0 \
			SLURM_JOB_STDOUT=$name SLURM_JOB_WORK_DIR=$PWD \
			"${BASH_SOURCE[0]%/*}/../../../monitoring/slurm/epilog"
		assert_equal "$(<job-7.out)" 'hwcnt: job 7 on node card/1: tx_packets=5' "with $name"
	done
}
