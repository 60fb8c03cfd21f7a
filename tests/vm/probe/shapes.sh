# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Further fabrics and faults.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# three_tiers ANSWERS
three_tiers()
{
	start_clos pods=3 cores=2 leaves=2 hosts=1 "answers=$1"
	impair core2 spine3 loss 30%
	probe --time 30s
	expect_findings 2 'packets_lost core2>spine3'
}

test_three_tiers_with_one_address()
{
	three_tiers router
}

test_three_tiers_with_inbound_addresses()
{
	three_tiers inbound
}

test_three_tiers_with_outbound_addresses()
{
	three_tiers outbound
}

test_ipv6_with_outbound_addresses()
{
	start_clos family=6 answers=outbound hosts=1
	probe
	expect_findings 0
	impair spine2 leaf1 loss 30%
	probe
	expect_findings 2 'packets_lost spine2>leaf1'
}

test_a_dead_link()
{
	start_clos hosts=1
	impair leaf1 spine2 loss 100%
	probe
	expect_findings 2 'packets_lost leaf1>spine2'
}

test_a_cable_that_loses_both_ways_is_one_finding()
{
	start_clos hosts=1 answers=inbound
	impair leaf1 spine2 loss 20%
	impair spine2 leaf1 loss 20%
	probe
	expect_findings 2 'packets_lost leaf1>spine2 spine2>leaf1'
}

test_a_link_that_drops_the_other_class()
{
	start_clos hosts=1
	drop_class leaf3 spine1 0
	probe
	expect_findings 1 'class_lost leaf3>spine1'
}

test_a_leaf_that_is_cut_off()
{
	start_clos leaves=3
	ip -n leaf3 route delete default
	ip -n spine1 link set to-leaf3 down
	ip -n spine2 link set to-leaf3 down
	count_arrivals
	launch "$each_host"
	expect_findings 2 'unreachable gpu5 gpu6'
	assert_equal "$(arrivals traces)" 0 'traces that reached a host'
}

test_spines_that_do_not_answer()
{
	local spine

	start_clos
	for spine in spine1 spine2; do
		ip -n "$spine" rule add iif lo ipproto icmp blackhole
	done
	probe
	expect_findings 0
	expect '.coverage.has_silent_routers'
	impair spine1 leaf3 loss 40%
	probe
	expect_findings 2 'packets_lost ?>leaf3'
}

test_routers_that_limit_their_answers()
{
	local router

	start_clos answers=inbound hosts=1
	for router in leaf{1..4} spine{1,2}; do
		ip netns exec "$router" sysctl -qw net.ipv4.icmp_ratemask=6168 net.ipv4.icmp_ratelimit=100
	done
	probe
	expect_findings 0
	impair spine1 leaf3 loss 30%
	probe
	expect_findings 2 'packets_lost spine1>leaf3'
}

# Half of the packets are moved to the second uplink, at random.
test_spraying()
{
	local leaf

	start_clos
	for leaf in leaf{1..4}; do
		route_over "$leaf" spine1
		tc -n "$leaf" -batch - <<-END
			qdisc add dev to-spine1 clsact
			filter add dev to-spine1 egress matchall action pipe random netrand pass 2 \
				action mirred egress redirect dev to-spine2
		END
	done
	probe
	expect_findings 0
	expect '.coverage.is_sprayed'
	impair spine1 leaf3 loss 40%
	probe
	expect_findings 2 'packets_lost ?>leaf3'
}
