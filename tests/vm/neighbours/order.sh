# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# A program that names no device gets the real card, whenever the hwcnt device was made.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

warnings()
{
	hwcnt doctor --json |
		jq -r '[.checks[] | select(.warning).check] | if . == [] then "none" else join(" ") end'
}

# server_and_client PROGRAM [OPTION...]
server_and_client()
{
	"$@" >/dev/null &
	wait_for is_listening 18515
	"$@" 127.0.0.1 >/dev/null
	wait $!
}

# assert_defaults_work FIRST SECOND: each makes a device.
assert_defaults_work()
{
	modprobe -a ib_umad rdma_ucm
	veth_pair
	ip address add "$near_ip/24" dev near
	"$1"
	"$2"
	wait_for order_is 'card hwcnt0'
	wait_for has_ipv4_gid card

	server_and_client ibv_rc_pingpong -g 1 -n 10
	server_and_client ib_write_bw -s 1024 -n 10 -F
	rping -s -a "$near_ip" -C 3 &
	wait_for eval 'rdma resource show cm_id | grep -q LISTEN'
	rping -c -a "$near_ip" -C 3 -V
	wait $!
	assert_equal "$(warnings)" none 'the warnings'
}

test_hwcnt_first()
{
	assert_defaults_work add_hwcnt add_card
}

test_the_card_first()
{
	assert_defaults_work add_card add_hwcnt
}

state_of_renamed()
{
	local device=/sys/class/infiniband/renamed

	sleep 0.02
	cat "$device"/{node_guid,ports/1/cc_params/rp_{enable,ai_rate},ports/1/counters/port_rcv_packets}
	cat "$device"/{rdma_cm,device/net/near/ifindex,ports/1/gids/{0,1}}
	rdma link show renamed/1
	rdma statistic show link renamed/1
}

test_a_move_loses_nothing()
{
	local before

	veth_pair
	add_hwcnt
	rdma link add second type hwcnt netdev far
	wait_for link_is ACTIVE
	rdma statistic set link hwcnt0/1 optional-counters cc_rx_ce_pkts
	hwcnt cc set hwcnt0 rp_enable=8 rp_ai_rate=9
	rdma statistic qp set link hwcnt0/1 auto type on
	rawqp trap -- traffic roce far 7 4 3 >/dev/null
	rdma statistic qp set link hwcnt0/1 auto off
	echo 1 >/sys/class/infiniband/hwcnt0/rdma_cm
	rdma dev set hwcnt0 name renamed
	before=$(state_of_renamed)
	assert_match "$before" 'rx_buffer 7 .*cc_rx_ce_pkts 7'

	add_card
	wait_for order_is 'card renamed second'
	assert_equal "$(state_of_renamed)" "$before" 'the state'
	traffic roce far 2 4 3
	assert_match "$(state_of_renamed)" 'cc_rx_ce_pkts 9'
}

test_a_device_in_use_stays_and_doctor_says_so()
{
	modprobe -a ib_umad rdma_cm
	veth_pair
	add_hwcnt
	wait_for link_is ACTIVE
	start_counting count_only,udp.dst=4791
	add_card_behind hwcnt0
	traffic roce far 5 4 0
	stop_counting
	assert_equal "${counts[0]}" '5 500' 'the count'
	assert_equal "$(listed), $(warnings)" 'hwcnt0 card, order agent' 'while it is ahead'

	rdma link delete hwcnt0
	add_hwcnt
	assert_equal "$(listed), $(warnings)" 'card hwcnt0, none' 'after the cure'
}

test_doctor_warns_of_the_agent_while_no_card_is_active()
{
	modprobe -a ib_umad rdma_cm rdma_rxe
	veth_pair
	ip link add name unplugged type veth
	rdma link add card type rxe netdev unplugged
	add_hwcnt
	wait_for link_is ACTIVE
	assert_equal "$(warnings)" agent 'with the agent'
	rdma link delete card
	assert_equal "$(warnings)" agent 'with no card at all'

	rmmod hwcnt
	modprobe hwcnt agent=0
	add_hwcnt
	assert_equal "$(warnings)" none 'without it'
	rmmod hwcnt
}

# Soft-RoCE's provider cannot be linked as mlx5's can, so it is preloaded. For doctor, any library
# with the name that it would then have is enough.
test_doctor_warns_of_programs_that_link_a_provider()
{
	local linked=(env "LD_PRELOAD=$(echo /usr/lib/"$(uname -m)"-*/libibverbs/librxe-rdmav34.so)")

	veth_pair
	add_card
	add_hwcnt
	assert_equal "$(listed "${linked[@]}")" 'hwcnt0 card' 'the order in such a program'
	assert_equal "$(listed "${linked[@]}" env -u RDMAV_DRIVERS)" card 'after the cure'

	LC_ALL=C sed 's/libresolv\.so\.2\x00/librxe.so.1\x00\x00\x00\x00/' \
		/lib/"$(uname -m)"-*/libresolv.so.2 >librxe.so.1
	assert_match "$(LD_PRELOAD=$PWD/librxe.so.1 hwcnt doctor)" 'warning +order .*a program that links librxe'
}

# The core would take such a name for a format.
test_a_name_with_a_percent_sign_stays()
{
	veth_pair
	add_hwcnt
	rdma dev set hwcnt0 name 'a%s%n'
	add_card_behind 'a%s%n'
	assert_equal "$(listed)" 'a%s%n card' 'the order'
}

has_devices()
{
	(($(listed | wc -w) == $1))
}

test_moves_race_with_removals()
{
	local round

	modprobe rdma_rxe
	for round in 1 2 3 4 5 6; do
		veth_pair
		rdma link add second type hwcnt netdev far
		add_hwcnt
		add_card &
		sleep "0.$round"
		if ((round % 2)); then
			ip link delete near
			wait $! || :
		else
			ibv_devinfo >/dev/null || :
			wait $!
			wait_for has_devices 3
			ip link delete near
		fi
		wait_for is_empty /sys/class/infiniband
	done
}
