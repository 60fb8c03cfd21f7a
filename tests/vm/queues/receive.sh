# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# What a raw packet QP receives under load, from offloaded buffers, and when its process misbehaves.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_every_frame_is_completed_or_lost()
{
	veth_pair
	add_hwcnt
	check_overload
}

# frames_of CAPTURE MAC: the frames from one end, in order, each a line of its summary and its bytes.
frames_of()
{
	tcpdump -Z root -r "$1" -tnqxx "ether src $2 and not ether proto 0x88b5" 2>/dev/null |
		awk '{ printf "%s%s", /^\t/ ? "" : "\n", $0 } END { print "" }'
}

# assert_same_frames COMMAND...: COMMAND makes the same of the files on_wire and on_qp.
assert_same_frames()
{
	diff <("$@" on_wire) <("$@" on_qp) >difference || fail "$*: $(head -20 difference | cut -c -200)"
}

# The bridge's ports do in software what a card would, so each sends frames as they are on a wire.
test_frames_are_as_on_the_wire()
{
	local completed matched lost

	segmenting_path
	ip netns exec hop ethtool -K wire tx off >/dev/null
	ip netns exec hop ethtool -K port tx off >/dev/null
	ip link add link near name near.5 type vlan id 5
	ip -n far link add link far name far.5 type vlan id 5
	add_addresses near.5 far.5 198.51.100.1/24 198.51.100.2/24
	add_hwcnt
	start_capture wire hop 1600
	start_capture port hop 1600
	read -r completed matched lost < <(rawqp -b 8192 -w qp.pcap sniffer -- sh -c "
		taskset 1 traffic udp-gso far $near_ip $far_ip &&
		traffic tcp far 198.51.100.1 198.51.100.2 && sleep 1")
	stop_captures
	assert_equal "$completed $lost" "$matched 0" "completed and lost"
	{ frames_of wire.pcap "$near_mac" && frames_of port.pcap "$far_mac"; } >on_wire
	{ frames_of qp.pcap "$near_mac" && frames_of qp.pcap "$far_mac"; } >on_qp
	(($(grep -c UDP on_qp) > 500 && $(grep -c tcp on_qp) > 500))
	assert_same_frames grep UDP
	# TCP sends from both CPUs, and their frames can pass each other on the way to the bridge.
	LC_ALL=C assert_same_frames sort
}

skb_count()
{
	echo 1 >/sys/kernel/slab/skbuff_head_cache/shrink
	awk '$1 == "skbuff_head_cache" { print $2 }' /proc/slabinfo
}

# The kernel splits these into a list that starts with the buffer itself.
test_fraglist_buffers_are_split_and_freed()
{
	local before completed matched lost

	remote_pair
	ip netns exec far ethtool -K far tx off tso off tx-udp-segmentation off >/dev/null
	ethtool -K near gro on rx-gro-list on
	echo 2000000 >/sys/class/net/near/gro_flush_timeout
	echo 2 >/sys/class/net/near/napi_defer_hard_irqs
	add_hwcnt
	before=$(skb_count)
	read -r completed matched lost < <(rawqp -b 8192 udp -- ip netns exec far bash -c "
		for _ in {1..500}; do printf 'abcdefgh\n%.0s' {1..4} >/dev/udp/$near_ip/9; done 2>&-; :")
	assert_equal "$completed $lost" "$matched 0" "completed and lost"
	echo "figure: $matched frames, $(($(skb_count) - before)) more buffers than before"
	# Each CPU keeps some for its next poll.
	(($(skb_count) - before < 250))
}

# VLAN 5, with an ECT(0) packet.
test_a_marking_qdisc_finds_the_packet_behind_a_tag()
{
	veth_pair
	add_hwcnt
	tc qdisc add dev near root netem loss 100% ecn
	start_capture far
	rawqp -t 5 all
	tc qdisc delete dev near root
	stop_captures
	assert_equal "$(captured far 'vlan 5 and ip[1] = 3 and ip[6:2] = 0')" "1 100" "marked"
}

test_no_system_call_for_a_frame()
{
	veth_pair
	add_hwcnt
	strace -c -e trace=ioctl,read,write,poll -o calls \
		rawqp -b 4000 trap -- traffic roce far 4000 4 0 >result
	assert_equal "$(<result)" "4000 4000 0" "frames"
	(($(awk '$NF == "total" { print $4 }' calls) < 200))
}

test_a_scribbler_and_a_kill_harm_no_other_reader()
{
	local scribbler victim

	veth_pair
	add_hwcnt
	rawqp -x dont_trap -- sh -c ': >scribbling; until [ -e done ]; do sleep 0.2; done' >scribbled &
	scribbler=$!
	rawqp dont_trap -- sh -c ': >reading; exec sleep 60' &
	victim=$!
	wait_for test -e scribbling -a -e reading
	rawqp -b 8000 sniffer -- sh -c "traffic roce far 8000 4 0 & sleep 0.3; kill -9 $victim; wait" >result
	assert_match "$(<result)" '^8000 8000 '
	: >"done"
	wait "$scribbler"
	assert_match "$(<scribbled)" '^0 8000 '
}

test_a_reader_outlasts_its_device()
{
	veth_pair
	add_hwcnt
	assert_fails 'cannot read the counters' rawqp trap -- sh -c \
		'traffic flood far & sleep 0.5; rdma link delete hwcnt0; kill $!'
}

test_the_filter_has_an_address_while_a_rule_wants_it()
{
	local before mac

	veth_pair
	add_hwcnt
	before=$(bridge fdb show dev near)
	for mac in 01:00:5e:01:02:03 02:00:00:00:00:77; do
		assert_match "$(rawqp "eth.dst=$mac" -- bridge fdb show dev near)" "$mac"
		[[ $(rawqp "egress,eth.dst=$mac" -- bridge fdb show dev near) != *"$mac"* ]]
	done
	assert_match "$(rawqp "eth.dst=$near_mac" -- sh -c \
		"ip link set near address $mac; bridge fdb show dev near")" "$near_mac"
	ip link set near address "$near_mac"
	assert_equal "$(bridge fdb show dev near)" "$before" "the filter"
	rawqp "eth.dst=$mac" -- rdma link delete hwcnt0 || :
	assert_equal "$(bridge fdb show dev near)" "$before" "the filter after the device"
}

# bound_count COMMAND: what the sets show of 7 frames that come after COMMAND.
bound_count()
{
	rawqp trap -- sh -c "$1; traffic roce far 7 4 0; sleep 0.05; rdma -j statistic qp show >sets
		hwcnt show --qps --json >hwcnt.json" >/dev/null
	jq -c 'map(.rx_buffer)' sets
}

test_counter_sets_of_qps()
{
	local mode

	veth_pair
	add_hwcnt
	for mode in type pid; do
		rdma statistic qp set link hwcnt0/1 auto "$mode" on
		assert_equal "$(bound_count :)" "[7]" "automatic by $mode"
		rdma statistic qp set link hwcnt0/1 auto off
	done
	# shellcheck disable=SC2016
	assert_equal "$(bound_count 'traffic roce far 2 4 0; rdma statistic qp bind link hwcnt0/1 lqpn \
		$(rdma -j resource show qp type RAW_PACKET | jq ".[0].lqpn")')" "[7]" "bound by hand"
	assert_equal "$(jq -c '[.. | .counter_sets?[]?.raw["hw_counters/rx_buffer"]]' hwcnt.json)" \
		"[7]" "libhwcnt"
	read_counters port hwcnt0
	assert_equal "${port[rx_buffer]}" 23 "the port's total"
}
