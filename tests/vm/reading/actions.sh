# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The commands that act on a device, and those that show QPs.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

enabled_counters()
{
	rdma -j statistic mode link hwcnt0/1 | jq -r '.[0]["optional-counters"] | join(" ")'
}

test_optional_leaves_the_others_alone()
{
	veth_pair
	add_hwcnt
	rdma statistic set link hwcnt0/1 optional-counters cc_rx_ce_pkts
	assert_match "$(hwcnt optional hwcnt0 cc_tx_cnp_pkts=on)" 'cc_rx_cnp_pkts +off'
	assert_equal "$(enabled_counters)" 'cc_rx_ce_pkts cc_tx_cnp_pkts' 'after one more'
	hwcnt optional cc_rx_ce_pkts=off
	assert_equal "$(enabled_counters)" cc_tx_cnp_pkts 'after one less'
	assert_match "$(hwcnt optional cc_tx_cnp_pkts=off)" 'cc_tx_cnp_pkts +off'
	assert_fails "no optional counter 'rx_pkt'" hwcnt optional rx_pkt=off
	assert_fails CAP_NET_ADMIN as_user 1000 '' hwcnt optional cc_rx_ce_pkts=on
}

is_sampling()
{
	[[ $(perfquery -C hwcnt0 -P 1 -t 10000 -c) =~ SampleStatus:\.*2 ]]
}

test_sample()
{
	veth_pair
	add_hwcnt
	modprobe -r ib_umad
	assert_fails '^hwcnt: .*ib_umad is not loaded$' hwcnt sample
	modprobe ib_umad
	traffic roce far 3 0x24 0
	hwcnt sample --json --window 6s >result &
	wait_for is_sampling
	traffic roce far 7 0x24 0
	assert_fails 'another sample' hwcnt sample
	wait $!
	assert_equal "$(jq -c '[.interval_ns, .devices[0].ports[0].counters["rx_bytes", "rx_packets"]]' result)" \
		'[6000000000,700,7]' 'the window'
	assert_fails '^hwcnt: .*no access' as_user 1000 '' hwcnt sample
}

test_flow()
{
	local source

	veth_pair
	add_hwcnt
	for source in '-d hwcnt0' '--netdev near'; do
		rm -f reports
		# shellcheck disable=SC2086
		hwcnt flow $source --json -i 200ms roce.ecn=3 egress,udp.dst=4791 >reports &
		wait_for test -s reports
		traffic roce far 4 0x24 3
		traffic roce far 1 0x24 0
		traffic roce near 2 0x24 3
		kill $!
		wait $!
		assert_equal "$(tail -1 reports | jq -c '[.rules[] | .packets, .bytes]')" \
			'[4,400,2,200]' "flow $source"
	done
	assert_fails CAP_NET_RAW as_user 1000 '' hwcnt flow all
}

screen_has()
{
	[[ $(tmux -S tmux capture-pane -p) =~ $1 ]]
}

test_qps_and_their_processes()
{
	local server

	soft_roce_pair
	ibv_rc_pingpong -d rxe_far -g 1 &
	server=$!
	wait_for is_listening 18515
	assert_match "$(hwcnt show --qps rxe_far)" "rxe_far/1 +[0-9]+ +RC +INIT +$server +ibv_rc_pingpong"

	mountpoint -q /dev/pts || mount -m -t devpts devpts /dev/pts
	tmux -f /dev/null -S tmux new-session -d hwcnt top rxe_far
	wait_for screen_has 'rxe on far'
	tmux -S tmux send-keys Tab
	wait_for screen_has "RC +INIT +- +$server ibv_rc_pingpong"
}
