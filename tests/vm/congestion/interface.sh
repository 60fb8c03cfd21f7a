# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Parameters, templates, privilege and lifetimes.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

ud_send=0x64 ce=3

# value DEVICE FILE
value()
{
	cat "/sys/class/infiniband/$1/ports/1/$2"
}

# hwcnt0 on "near" paces QP 5 at $1 Mb/s, since hwcnt1 on "far" has answered a mark.
pace_one_qp()
{
	veth_pair
	rdma link add hwcnt0 type hwcnt netdev near
	rdma link add hwcnt1 type hwcnt netdev far
	hwcnt cc set hwcnt0 rp_enable=on "rp_min_rate=$1" "rp_rate_to_set_on_first_cnp=$1" \
		rp_time_reset=131071 rp_threshold=31 rp_byte_reset=32767 rp_ai_rate=1
	hwcnt cc set hwcnt1 np_enable=on
	traffic roce near 1 $ud_send $ce
	assert_equal "$(value hwcnt0 hw_counters/rp_cnp_handled)" 1 'CNPs handled'
}

test_nothing_changes_until_enabled()
{
	veth_pair
	rdma link add hwcnt0 type hwcnt netdev near
	rdma link add hwcnt1 type hwcnt netdev far
	start_capture far
	traffic roce near 2 $ud_send 0
	traffic roce near 3 $ud_send $ce
	hwcnt cc set hwcnt0 rp_enable=on
	traffic roce near 7 $ud_send 4
	stop_captures
	assert_equal "$(captured far 'ip[1] = 0'), $(captured far 'ip[1] = 6')" '2 200, 7 700' 'by TOS'
	assert_equal "$(value hwcnt1 hw_counters/np_ecn_marked_roce_packets)" 3 marks
	assert_equal "$(value hwcnt1 hw_counters/tx_pkt)" 0 CNPs
}

test_hwcntdv_and_privilege()
{
	local file=/sys/class/infiniband/hwcnt0/ports/1/cc_params/rp_gd

	pace_one_qp 3
	check_cc hwcnt0
	assert_fails 'modify: Operation not permitted' as_user 1000 ,+net_raw check_cc hwcnt0
	assert_fails 'not permitted' setpriv --bounding-set -net_admin tee $file <<<10
	assert_fails 'not permitted' unshare --net tee $file <<<10
	assert_fails CAP_NET_ADMIN as_user 1000 '' hwcnt cc set hwcnt0 rp_gd=10
	assert_fails 'out of range' tee $file <<<12
	assert_equal "$(<$file)" 11 rp_gd
}

test_read_and_clear()
{
	local query='.devices[0].ports[0] | [.statistics["rp_cnp_handled", "sum_flows"], .flows[].qp]'

	pace_one_qp 3
	assert_equal "$(hwcnt cc stats hwcnt0 --clear --json | jq -c "$query")" '[1,1,5]' cleared
	assert_equal "$(hwcnt cc stats hwcnt0 --json | jq -c "$query")" '[0,0,5]' afterwards
	assert_match "$(hwcnt show -c 'cnp_[hs]*')" 'hwcnt0/1 +cnp_handled +1 .*hwcnt1/1 +cnp_sent +1 '
}

test_templates_and_stacked_interfaces()
{
	local name

	veth_pair
	ip -batch - <<-END
		link add link near name tagged type vlan id 7
		link add link tagged name guest type macvlan
	END
	for name in guest near tagged far; do
		rdma link add "on_$name" type hwcnt netdev $name
	done
	hwcnt cc set on_near rp_ai_rate=77
	rdma link delete on_near
	rdma link add on_near type hwcnt netdev near
	for name in guest near tagged; do
		assert_equal "$(value on_$name cc_params/rp_ai_rate)" 77 "the template of $name"
		assert_equal "$(value on_$name own_mac_id)" "$(value on_near own_mac_id)" "the id of $name"
	done
	assert_equal "$(value on_far cc_params/rp_ai_rate)" 5 'the template of far'
	[[ $(value on_far own_mac_id) != "$(value on_near own_mac_id)" ]]

	hwcnt cc set on_guest rp_enable=on
	assert_fails 'above or below' hwcnt cc set on_near rp_ai_rate=9 np_enable=on
	assert_equal "$(value on_near cc_params/rp_ai_rate)" 77 'after a refusal'
	hwcnt cc set on_far rp_enable=on
	hwcnt cc reset on_guest
	hwcnt cc set on_near rp_enable=on
	assert_fails 'above or below' hwcnt cc set on_tagged rp_enable=1

	ip link add name bridge type bridge
	rdma link add on_bridge type hwcnt netdev bridge
	hwcnt cc set on_bridge np_enable=on
	assert_fails 'above and below' ip link set far master bridge
	hwcnt cc reset on_far
	ip link set far master bridge
}

has_received()
{
	(($(value hwcnt1 hw_counters/rx_ud_pkt) == $1))
}

test_held_frames_survive_their_device()
{
	pace_one_qp 1
	traffic roce near 2000 $ud_send 0
	rdma link delete hwcnt0
	wait_for has_received 2001
}

test_the_interface_goes_under_held_frames()
{
	pace_one_qp 1
	traffic roce near 2000 $ud_send 0
	ip link delete near
	wait_for is_empty /sys/class/infiniband
}
