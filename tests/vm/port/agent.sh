# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The performance management agent, through the stock tools.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

sysfs=/sys/class/infiniband/hwcnt0/ports/1

start_agent()
{
	modprobe ib_umad
	veth_pair
	add_hwcnt
	traffic roce near 3 0x24 0
	traffic roce far 5 0x24 0
}

query()
{
	perfquery -C hwcnt0 -P 1 -t 10000 "$@"
}

# assert_traffic TEXT SENT RECEIVED
assert_traffic()
{
	assert_match "$1" "PortXmitData:\.*$(($2 * 25))"$'\n'"PortRcvData:\.*$(($3 * 25))"$'\n'
	assert_match "$1"$'\n' "PortXmitPkts:\.*$2"$'\n'"PortRcvPkts:\.*$3"$'\n'
}

test_perfquery()
{
	start_agent
	assert_traffic "$(query)" 3 5
	assert_traffic "$(query -x)" 3 5
	assert_match "$(query -c)" 'CounterWidth:\.*4'

	assert_traffic "$(query -r)" 3 5
	assert_traffic "$(query)" 0 0
	traffic roce far 2 0x24 0
	assert_traffic "$(query)" 0 2
	assert_traffic "$(query -x)" 3 7
	query -x -R
	assert_traffic "$(query -x)" 0 0
	query -R
	assert_traffic "$(query)" 0 0

	read_counters port hwcnt0
	assert_equal "${port[tx_pkt]} ${port[rx_pkt]}" '3 7' 'hw_counters after the resets'
	assert_fails failed query 1 2
}

test_sysfs_counters()
{
	local file

	start_agent
	ip link set far down
	wait_for file_has $sysfs/state DOWN
	for file in "$sysfs"/counters/*; do
		assert_match "$(<"$file")" '^[0-9]+$'
	done
	assert_equal "$(<$sysfs/counters/port_rcv_data)" 125 port_rcv_data
	assert_equal "$(<$sysfs/counters/link_downed)" 1 link_downed
}

test_node_exporter()
{
	start_agent
	ip link set lo up
	prometheus-node-exporter --collector.disable-defaults --collector.infiniband \
		--web.listen-address=127.0.0.1:9100 &
	wait_for is_listening 9100
	curl -sf --noproxy '*' http://127.0.0.1:9100/metrics >metrics
	file_has metrics 'node_scrape_collector_success{collector="infiniband"} 1'
	file_has metrics 'node_infiniband_port_data_received_bytes_total{device="hwcnt0",port="1"} 500'
}

test_sample_window()
{
	start_agent
	check_sample
}

is_sampling()
{
	[[ $(query -c) =~ SampleStatus:\.*[12] ]]
}

test_removal_during_a_sample()
{
	start_agent
	check_sample &
	wait_for is_sampling
	ip link delete near
	wait_for is_empty /sys/class/infiniband
}

test_without_the_agent()
{
	modprobe ib_umad
	veth_pair
	echo 0 >/sys/module/hwcnt/parameters/agent
	add_hwcnt
	echo 1 >/sys/module/hwcnt/parameters/agent
	traffic roce far 5 0x24 0
	read_counters port hwcnt0
	assert_equal "${port[rx_pkt]}" 5 rx_pkt
	assert_fails 'open' query
	ibv_devinfo -d hwcnt0
}
