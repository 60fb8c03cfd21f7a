# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Traffic that stays inside a Soft-RoCE device, and so passes the hwcnt device beside it unseen.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# Sets pid. The sender "inside" has both its QPs on rxe_near, and sends too few packets to span two
# readings.
start_inside()
{
	local command

	start_network
	add_hwcnt
	command=$(sender inside 10)
	sh -c "${command/rxe_far/rxe_near}" &
	pid=$!
	await_senders inside
}

test_a_sole_workload_has_an_estimate()
{
	local pid

	start_inside
	start_stat process
	send inside
	stop_stats
	assert_port process.json rxe_near "
		row(.pid == $pid) | rough(\"tx_packets\") and .counters.tx_packets == 10 and
		.counters.tx_bytes == null"

	hwcnt show --by process --json >totals.json
	assert_port totals.json rxe_near "
		row(.pid == $pid).counters | .tx_packets == null and .tx_bytes == null"
}

test_on_a_shared_port_it_has_an_estimate_and_no_bytes()
{
	local pid other

	start_inside
	sh -c "$(sender outside 100)" &
	other=$!
	await_senders outside
	start_stat process
	send inside outside
	stop_stats
	assert_port process.json rxe_near "
		(row(.pid == $pid) | rough(\"tx_packets\") and .counters.tx_packets == 10 and
			.counters.tx_bytes == null) and
		(row(.pid == $other) | (rough(\"tx_packets\") | not) and .counters.tx_packets == 100) and
		adds_up(\"tx_packets\")"
}
