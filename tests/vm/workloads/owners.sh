# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Whose a QP is, where that is hard to tell.

. "${BASH_SOURCE[0]%/*}/lib.sh"

test_a_sole_workload_has_all_of_the_port()
{
	local pid

	start_network
	sh -c "$(sender only 200)" &
	pid=$!
	await_senders only
	start_stat process
	send only
	stop_stats
	assert_port process.json rxe_near "
		.counters as \$port | row(.pid == $pid) | .counters.tx_packets == 200 and
		.counters.rx_packets == \$port.rx_packets and \$port.rx_packets > 0 and
		(rough(\"tx_packets\") | not)"
}

# find_busy_reading FILE
find_busy_reading()
{
	jq -es 'map(select(any(.devices[].ports[0].counters.tx_packets; . > 0)))[0]' readings >"$1"
}

# watch_once KIND COMMAND...: runs COMMAND between two readings, and leaves KIND.json.
watch_once()
{
	local watcher

	hwcnt watch --by "$1" --all --json --interval 50ms >readings &
	watcher=$!
	wait_for test -s readings
	# It must not stop in the midst of a reading.
	until kill -STOP "$watcher" && wait_for file_has "/proc/$watcher/status" stopped &&
		[[ $(ls -l "/proc/$watcher/fd") != *infiniband* ]]; do
		kill -CONT "$watcher"
		sleep 0.01
	done
	"${@:2}"
	# The core keeps what it has read for 10 ms.
	sleep 0.02
	kill -CONT "$watcher"
	wait_for find_busy_reading "$1.json"
	kill "$watcher"
}

test_an_idle_process_gets_nothing_of_one_that_came_and_went()
{
	local pid

	start_network
	sh -c "$(sender idle 0)" &
	pid=$!
	await_senders idle
	watch_once process rc_pair rxe_near rxe_far write 100 2048 0
	assert_port process.json rxe_near "
		(row(.pid == $pid) | .counters.tx_packets == 0 and rough(\"tx_packets\")) and
		row(.unattributed).counters.tx_packets == 200"
}

test_a_writer_is_not_scaled_for_a_reader()
{
	local command writer reader

	start_network
	sh -c "$(sender writer 400)" &
	writer=$!
	command=$(sender reader 100)
	sh -c "${command/write 50 2048/read 50 4096}" &
	reader=$!
	await_senders writer reader
	watch_once process send writer reader
	assert_port process.json rxe_near "
		row(.pid == $writer).counters.tx_packets == 400 and
		row(.pid == $reader).counters.tx_packets == null and adds_up(\"tx_packets\")"
}

test_totals_of_a_qp_older_than_the_hwcnt_device_are_marked()
{
	start_network
	sh -c "$(sender old 100)" &
	await_senders old
	send old
	add_hwcnt
	hwcnt show --by qp --json >qp.json
	assert_port qp.json rxe_near "
		row(.qp == ${near_qp[old]}) | .counters.tx_packets == null or rough(\"tx_packets\")"
}

test_a_pid_namespace_misleads_nobody()
{
	local proc

	start_network
	sh -c "$(sender outside 0)" &
	await_senders outside

	# With the outer /proc, the inner sender's pid is that of some other process.
	for proc in --mount-proc ''; do
		rm -f inside.{in,out}
		unshare --pid --fork --kill-child $proc sh -ec "($(sender inside 0)) &
			until grep -q connected inside.out; do sleep 0.05; done
			hwcnt show --by qp --json >qp.json
			hwcnt show --by qp >qp.txt"
		await_senders inside
		assert_port qp.json rxe_near "
			row(.qp == ${near_qp[outside]}) | .pid == null and .command == null"
		assert_port qp.json rxe_near "
			row(.qp == ${near_qp[inside]}) | .command == \"rc_pair\" or
			(\"$proc\" == \"\" and .command == null)"
		assert_equal "$(grep -wE "${near_qp[outside]}|${near_qp[inside]}" qp.txt |
			grep -c kernel)" 0 "users' QPs that are called the kernel's"
	done
}

test_a_qp_of_a_thread_that_has_ended()
{
	local pid

	start_network
	sh -c "$(sender threaded 0 0 -t)" &
	pid=$!
	await_senders threaded
	hwcnt show --by qp --json >qp.json
	assert_port qp.json rxe_near "
		row(.qp == ${near_qp[threaded]}) |
		(.pid == $pid and .command == \"rc_pair\") or (.pid == null and .command == null)"
}

test_the_peer_of_a_connection_managers_qp()
{
	modprobe rdma_ucm
	start_network
	rping -s -a "$far_ip" &
	wait_for eval 'rdma resource show cm_id | grep -q LISTEN'
	rping -c -v -I "$near_ip" -a "$far_ip" >pings &
	wait_for test -s pings
	kill -STOP $!
	hwcnt show --by qp --json >qp.json
	assert_port qp.json rxe_near "row(.pid == $!) | .command == \"rping\" and .peer == \"$far_ip\""
}

test_a_programs_share_has_its_children()
{
	local stat

	start_network
	add_hwcnt
	sh -c "$(sender other 300)" &
	mkfifo end
	hwcnt stat --by program --json --output program.json -- \
		sh -c "($(sender child 100)) & ( ($(sender grandchild 60)) & wait) & read -r _" <>end &
	stat=$!
	await_senders other child grandchild
	send other child grandchild
	echo >end
	wait "$stat"
	assert_port program.json rxe_near '
		.counters.tx_packets == 460 and adds_up("tx_packets") and
		row(.unattributed | not).counters.tx_packets == 160'
}
