# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The values that hwcnt reads, against rdma and perfquery.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

# assert_same_as_rdma DEVICE COMMAND...: COMMAND prints a snapshot.
assert_same_as_rdma()
{
	local expected

	expected=$(rdma -j statistic show link "$1/1" | jq -Sc '.[0] | del(.ifname, .port)')
	assert_match "$expected" ':[1-9]'
	assert_equal "$("${@:2}" "$1" | jq -Sc '.devices[0].ports[0].raw |
		with_entries(select(.key | startswith("hw_")) | .key |= ltrimstr("hw_counters/"))')" \
		"$expected" "${*:2} $1"
}

# elsewhere COMMAND...: runs it as a container would, with the sysfs of its own namespace.
elsewhere()
{
	ip netns exec pod "$@"
}

test_every_origin_equals_rdma()
{
	local device

	soft_roce_pair
	add_hwcnt
	pingpong ibv_rc_pingpong -n 20
	add_namespace pod
	for device in hwcnt0 rxe_near; do
		assert_same_as_rdma $device hwcnt show --json --from netlink
		assert_same_as_rdma $device hwcnt show --json --from sysfs
		assert_same_as_rdma $device elsewhere hwcnt show --json
	done
	assert_same_as_rdma hwcnt0 as_user 1000 '' hwcnt show --json
	assert_match "$(hwcnt)" $'hwcnt0/1 +hwcnt +ACTIVE +[0-9]+ +near .*\nrxe_near/1 +rxe +ACTIVE'

	# https://github.com/k8snetworkplumbingwg/sriov-network-device-plugin/issues/345
	assert_match "$(elsewhere hwcnt show hwcnt0)" 'counters +unavailable .*exclusive mode'
	assert_match "$(elsewhere hwcnt --from sysfs 2>&1)" 'network namespace'
}

test_pma_equals_perfquery()
{
	local expected

	modprobe ib_umad
	veth_pair
	add_hwcnt
	traffic roce near 3 0x24 0
	traffic roce far 5 0x24 0
	expected=$(perfquery -C hwcnt0 -P 1 -t 10000 -x |
		sed -En 's/^Port(Xmit|Rcv)(Data|Pkts):\.*//p' | xargs)
	assert_equal "$expected" '75 125 3 5' perfquery
	assert_equal "$(hwcnt show --json | jq -r '.devices[0].ports[0] |
		[.raw["counters/port_" + ("xmit_data", "rcv_data", "xmit_packets", "rcv_packets")],
		.counters.tx_bytes, .counters.rx_bytes] | join(" ")')" "$expected 300 500" hwcnt
}

test_stat_follows_a_rename()
{
	veth_pair
	add_hwcnt
	traffic roce far 3 0x24 0
	hwcnt stat -o report -c rx_packets -- \
		sh -c 'rdma dev set hwcnt0 name mlx5_0; traffic roce far 4 0x24 0'
	assert_match "$(<report)" 'mlx5_0/1 +rx_packets +4 '
	assert_match "$(hwcnt)" 'mlx5_0/1 +hwcnt '
}

test_prometheus_returns_the_traffic()
{
	veth_pair
	ip link set lo up
	hwcnt export &
	cat >config <<-END
		scrape_configs:
		  - {job_name: hwcnt, scrape_interval: 2s, static_configs: [targets: [127.0.0.1:9877]]}
	END
	prometheus --config.file config --storage.tsdb.path data --web.listen-address 127.0.0.1:9090 &
	wait_for is_listening 9877
	assert_match "$(ss -Hltn 'sport = :9877')" ' 127\.0\.0\.1:9877 '
	add_hwcnt
	traffic roce far 12 0x24 3
	wait_for is_listening 9090
	wait_for query_returns hwcnt_rx_bytes_total 1200
	query_returns hwcnt_ecn_marked_total 12
}

# query_returns METRIC VALUE
query_returns()
{
	[[ $(curl -s --noproxy '*' http://127.0.0.1:9090/api/v1/query \
		--data-urlencode "query=$1{device='hwcnt0'}") == *",\"$2\"]"* ]]
}
