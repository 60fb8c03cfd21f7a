# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The reading commands on Debian 11's kernel, with no hwcnt module.

. "${BASH_SOURCE[0]%/*}/../workloads/lib.sh"

test_show_equals_rdma_and_names_what_is_absent()
{
	local expected origin

	ordered_soft_roce_pair
	rc_pair rxe_near rxe_far write 50 2048 0
	expected=$(rdma -j statistic show link rxe_near/1 | jq -c '.[0] | del(.ifname, .port)')
	for origin in netlink sysfs; do
		as_user 1000 '' hwcnt show --json --from $origin >$origin.json
		assert_port $origin.json rxe_near "
			.counters.tx_packets == 100 and .counters.rx_packets == 50 and
			(.counters | has(\"tx_bytes\") or has(\"rx_bytes\") | not) and
			(.raw | with_entries(select(.key | startswith(\"hw_\")) |
				.key |= ltrimstr(\"hw_counters/\"))) == $expected"
	done
	assert_match "$(<sysfs.json)" '"counters": *"the driver has no such directory"'
	assert_fails 'rxe_near/1: .* Linux 5.16' hwcnt optional rxe_near
}

# assert_check STATUS REGEX: of what has happened since the file "before".
assert_check()
{
	local report status=0

	report=$(hwcnt check --json --since before rxe_near) || status=$?
	assert_equal $status "$1" "the status of $report"
	assert_match "$(jq -r '[.findings[].kind] | join(" ")' <<<"$report")" "$2"
}

test_check_finds_loss_and_a_dead_link()
{
	ordered_soft_roce_pair
	hwcnt show --json >before
	rc_pair rxe_near rxe_far write 20 2500 0
	assert_check 0 '^$'

	tc qdisc add dev near root netem loss 10%
	rc_pair rxe_near rxe_far write 30 8000
	assert_check 1 '^resends$'

	ip link set far down
	wait_for file_has /sys/class/infiniband/rxe_near/ports/1/state DOWN
	assert_check 2 '^port_down'
}

scrape()
{
	curl -sf --noproxy '*' -o metrics http://127.0.0.1:9877/metrics
}

test_stat_and_export_share_out_the_port()
{
	local first second

	ordered_soft_roce_pair
	sh -c "$(sender first 200)" &
	first=$!
	sh -c "$(sender second 60)" &
	second=$!
	await_senders first second
	hwcnt export --by user &
	wait_for is_listening 9877
	scrape
	start_stat process
	send first second
	stop_stats
	assert_port process.json rxe_near "adds_up(\"tx_packets\") and
		row(.pid == $first).counters.tx_packets == 200 and
		row(.pid == $second).counters.tx_packets == 60 and
		all(.workloads[]; .counters.tx_bytes == null)"

	scrape
	grep -qx 'hwcnt_tx_packets_total{device="rxe_near",port="1"} 260' metrics
	grep -qx 'hwcnt_rx_packets_total{device="rxe_near",port="1"} 130' metrics
	grep -qx 'hwcnt_workload_tx_packets_total{device="rxe_near",.*user="root".*} 260' metrics
	assert_equal "$(grep -c 'x_bytes_total{' metrics)" 0 'series of bytes'
	assert_match "$(hwcnt show --by qp)" 'no figure: this port keeps no totals'
}
