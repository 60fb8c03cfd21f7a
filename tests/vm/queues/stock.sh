# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Programs that were written for other cards: rdma-core's own tests, and perftest.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_rdma_core_suite()
{
	veth_pair
	add_hwcnt
	# Debian compresses some of the files.
	cp -r /usr/share/doc/rdma-core/tests .
	gunzip tests/*.gz
	/usr/bin/python3 -B "${BASH_SOURCE[0]%/*}/run_suite.py" hwcnt0
}

two_devices()
{
	veth_pair
	add_hwcnt
	rdma link add hwcnt1 type hwcnt netdev far
}

has_filter_entry()
{
	[[ $(bridge fdb show dev "$1") == *"$2"* ]]
}

# The server makes a flow for an address that is not its interface's, which shows when it is ready.
start_server()
{
	server_mac=02:00:00:00:00:99
	"$@" -d hwcnt1 -F --server -B "$server_mac" -E "$near_mac" >server.log 2>&1 &
	server=$!
	wait_for has_filter_entry far "$server_mac"
}

# move_2000_frames SERVER_OPTIONS CLIENT_OPTIONS: each is a list of words.
move_2000_frames()
{
	local -a server_options client_options

	read -ra server_options <<<"$1"
	read -ra client_options <<<"$2"
	start_server raw_ethernet_bw -s 1000 -n 2000 -r 2000 "${server_options[@]}"
	start_counting count_only,egress
	raw_ethernet_bw -d hwcnt0 -F --client -B "$near_mac" -E "$server_mac" -s 1000 -n 2000 \
		"${client_options[@]}" | tee client.log
	wait "$server"
	stop_counting
	cat server.log
	assert_match "$(<server.log)" $'\n 1000 +2000 '
	# perftest's size includes a frame check sequence.
	assert_equal "${counts[0]}" "2000 $((2000 * 996))" "sent"
	read_counters port hwcnt1
	assert_equal "${port[rx_buffer]} ${port[out_of_buffer]}" "2000 0" "received and lost"
}

test_raw_ethernet_bw()
{
	two_devices
	move_2000_frames "" ""
}

test_raw_ethernet_bw_with_a_shared_receive_queue()
{
	two_devices
	move_2000_frames --use-srq ""
}

test_raw_ethernet_bw_with_a_rate_limit()
{
	local rate

	two_devices
	start_capture near
	move_2000_frames "" "--rate_limit=1 --rate_units=M --rate_limit_type=PP"
	stop_captures
	# perftest's own figure is 0 if the guest stalls while it measures its clock.
	rate=$(tcpdump -Z root -r near.pcap -nq -tt "ether dst $server_mac" 2>/dev/null |
		awk '/^[0-9]/ { first = frames++ ? first : $1; last = $1 }
			END { print frames / 1000 / (last - first) }')
	echo "figure: limited to 1 MB/s, perftest sent $rate"
	awk -v rate="$rate" 'BEGIN { exit !(rate > 0 && rate <= 1.1) }' || fail "sent $rate MB/s"
}

test_raw_ethernet_lat()
{
	two_devices
	start_server raw_ethernet_lat -n 200
	raw_ethernet_lat -d hwcnt0 -F --client -B "$near_mac" -E "$server_mac" -n 200 | tee client.log
	wait "$server"
	assert_match "$(<client.log)" $'\n 64 +200 '
	for device in hwcnt0 hwcnt1; do
		read_counters port "$device"
		assert_equal "${port[rx_buffer]} ${port[out_of_buffer]}" "200 0" "$device"
	done
}
