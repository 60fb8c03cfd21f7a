# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Each kind of fault is named with its direction, and nothing else is.

. "${BASH_SOURCE[0]%/*}/lib.sh"

test_a_sound_fabric_is_quiet_beside_a_job()
{
	local job

	start_clos leaves=3 answers=inbound
	count_arrivals
	ibv_rc_pingpong -d rxe6 -g 1 --events -n 100000000 &
	wait_for is_listening 18515
	ibv_rc_pingpong -d rxe1 -g 1 --events -n 100000000 127.0.0.1 &
	job=$!
	wait_for probes_have_arrived
	launch "$each_host"

	kill -0 "$job"
	expect_findings 0
	expect '.coverage | .ports == 6 and .routers == 5 and .links == 12 and .traces > 0 and
		(.is_sprayed or .has_silent_routers | not)'
	assert_equal "$(arrivals traces)" 0 'traces that reached a host'
}

test_four_faults_where_routers_have_many_addresses()
{
	start_clos answers=inbound
	impair spine1 leaf3 loss 30%
	drop_large leaf2 spine2
	drop_class spine2 leaf4 104
	impair gpu1 leaf1 loss 30%
	count_arrivals
	hwcnt show --json >first.json
	hwcnt show --json >before.json
	probe
	hwcnt show --json >after.json

	expect_findings 2 'packets_lost spine1>leaf3' 'large_packets_lost leaf2>spine2' \
		'class_lost spine2>leaf4' 'packets_lost gpu1>leaf1'
	assert_equal "$(arrivals traces)" 0 'traces that reached a host'
	assert_equal "$(check_kinds first.json after.json)" "$(check_kinds first.json before.json)" \
		'what "hwcnt check" says after the probes'
}

test_a_switch_an_uplink_and_a_host_on_ipv6()
{
	local leaf

	start_clos family=6 leaves=5 spines=3 hosts=1
	# Only UDP is lost. If the spine's answers were too, a leaf's uplinks might not be counted.
	for leaf in leaf{1..5}; do
		echo "qdisc add dev to-$leaf clsact"
		echo "filter add dev to-$leaf egress protocol ipv6 u32 match ip6 protocol 17 0xff" \
			'action pass random netrand drop 3'
	done | tc -n spine1 -batch -
	route_over leaf2 spine1 spine2
	impair leaf5 gpu5 loss 100%
	impair gpu5 leaf5 loss 100%
	launch "$each_host"

	expect_findings 2 "packets_lost $(echo spine1\>leaf{1..4})" 'uplinks_missing leaf2>spine3' \
		'unreachable gpu5'
	expect 'any(.findings[]; .kind == "packets_lost" and .cause == "switch")'
}
