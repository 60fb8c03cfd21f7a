# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# GIDs, routes, ARP and MTU on Soft-RoCE, against what libibverbs says and what the kernel does.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

# add_rails ADDRESS...: the interfaces r0, r1... with the devices rxe0, rxe1... Each leads to the
# bridge "switch" in the namespace "far".
add_rails()
{
	local i=0 address

	modprobe rdma_rxe
	add_namespace far
	ip -n far link add name switch up type bridge
	for address; do
		ip -batch - <<-END
			link add name r$i address 02:00:00:00:00:0$i mtu 9000 type veth peer name p$i mtu 9000 netns far
			address add $address dev r$i
			link set r$i up
		END
		ip -n far link set "p$i" master switch up
		rdma link add "rxe$i" type rxe netdev "r$i"
		wait_for has_ipv4_gid "rxe$i"
		i=$((i + 1))
	done
}

# findings_are REGEX [OPTION...]: it matches all of the lines "DEVICE KIND TEXT".
findings_are()
{
	local output

	output=$(hwcnt check --json -i 1ms "${@:2}") || :
	assert_match "$output" '"findings"'
	assert_match "$(jq -r '.findings[] | "\(.device) \(.kind) \(.text)"' <<<"$output")" "^$1\$"
}

# gid_is DEVICE INDEX GLOB
gid_is()
{
	# shellcheck disable=SC2053 # it is a glob
	[[ $(<"/sys/class/infiniband/$1/ports/1/gids/$2") == $3 ]]
}

test_gids_and_mtu()
{
	local size shown

	add_rails 10.0.0.1/24 10.0.1.1/24
	hwcnt show --json >before.json
	findings_are ''

	for size in 4176 4175 1500; do
		ip link set r1 mtu "$size"
		shown=$(hwcnt show --setup rxe1)
		[[ $(ibv_devinfo -d rxe1) =~ active_mtu:[[:space:]]+([0-9]+) ]]
		assert_match "$shown" "interface.roce_mtu +${BASH_REMATCH[1]} bytes"
	done
	findings_are 'rxe1 mtu_mismatch the MTU is 1500 \(1024 for RoCE\), but 9000 [^'$'\n'']*'
	ip link set r1 mtu 9000

	ip address delete 10.0.1.1/24 dev r1
	wait_for gid_is rxe1 1 '0000:*:0000'
	findings_are 'rxe1 address_missing r1 has no IP address[^'$'\n'']*'

	ip -batch - <<-END
		address add 10.9.0.1/24 dev r1
		address add 10.0.1.1/24 dev r1
		address delete 10.9.0.1/24 dev r1
	END
	wait_for gid_is rxe1 2 '*:0a00:0101'
	wait_for gid_is rxe1 1 '0000:*:0000'
	assert_match "$(ibv_devinfo -v -d rxe1)" 'GID\[ +2\]:[[:space:]]+::ffff:10.0.1.1, RoCE v2'
	assert_match "$(hwcnt show --setup rxe1)" 'index 2, address 10.0.1.1, type RoCE v2, interface r1'
	findings_are 'rxe1 address_missing [a-zA-Z0-9 ]* index 2, but 1 on its twin rxe0/1'
	findings_are 'rxe1 address_missing .* has moved from index 1 to 2' --since before.json rxe1
}

# Prints the MAC addresses that answer a request from the far side for ADDRESS.
answers_to()
{
	ip netns exec far busybox arping -c 1 -w 1 -I switch "$1" |
		sed -n 's/.*reply from.*\[\(.*\)\].*/\1/p' | sort | xargs
}

test_shared_subnet()
{
	local conf=/proc/sys/net/ipv4/conf

	add_rails 10.0.0.1/24 10.0.0.2/24
	ip -n far address add 10.0.0.9/24 dev switch
	assert_match "$(ip route get 10.0.0.9 from 10.0.0.2)" 'dev r0'
	assert_equal "$(answers_to 10.0.0.2 | wc -w)" 2 'the answers to ARP'
	findings_are 'rxe0 route_wrong r0 shares 10.0.0.0/24 with r1, and answers ARP.*
rxe1 route_wrong the route from 10.0.0.2 to 10.0.0.0/24 leaves by r0, and not by r1; also, .*'

	echo 1 | tee "$conf"/r[01]/arp_ignore
	findings_are 'rxe1 route_wrong the route from [^;]* and not by r1'
	ip -batch - <<-END
		route add 10.0.0.0/24 dev r1 table 101
		rule add from 10.0.0.2 table 101
	END
	findings_are ''

	# With source rules, arp_filter does as well.
	echo 0 | tee "$conf"/r[01]/arp_ignore
	echo 1 | tee "$conf"/r[01]/arp_filter
	assert_equal "$(answers_to 10.0.0.2 | wc -w)" 1 'the answers to ARP'
	findings_are ''

	echo 0 >"$conf/r0/arp_filter"
	rdma link delete rxe0
	findings_are 'rxe1 route_wrong r0 is in 10.0.0.0/24 too, .*'
	ip rule delete from 10.0.0.2 table 101
}

test_routed_rails()
{
	add_rails 10.0.0.0/31 10.1.0.0/31 10.2.0.0/31
	ip -batch - <<-END
		route add 10.0.0.0/16 via 10.0.0.1
		route add 10.1.0.0/16 via 10.1.0.1
	END
	findings_are 'rxe2 route_wrong no gateway leads from 10.2.0.0/31 [a-z0-9, ]*'
	ip route add 10.2.0.0/16 via 10.2.0.1
	findings_are ''
	ip route flush dev r1
	findings_are 'rxe1 route_wrong there is no route from 10.1.0.0 to 10.1.0.0/31.*'
}

test_vrfs_and_a_cable_are_healthy()
{
	soft_roce_pair
	modprobe vrf
	add_rails 10.0.0.1/24 10.0.0.2/24
	ip -batch - <<-END
		link add name red up type vrf table 10
		link set r1 master red
		link set r0 mtu 1500
		link set r1 mtu 1500
	END
	wait_for has_ipv4_gid rxe1
	findings_are ''
	assert_match "$(hwcnt show --setup rxe1)" 'interface r1, leaves_by r1'
}
