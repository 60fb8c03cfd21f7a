# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Counts equal tcpdump's, in packets and bytes and in both directions.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

# compare INTERFACE [RULE FILTER]... -- COMMAND...: while COMMAND runs, each flowcount RULE must
# count what the tcpdump FILTER selects from the capture of INTERFACE, which must not be nothing.
compare()
{
	local interface=$1 rules=() filters=() expected i

	shift
	while [[ $1 != -- ]]; do
		rules+=("$1" "egress,$1")
		filters+=("ether src $far_mac and ($2)" "ether src $near_mac and ($2)")
		shift 2
	done

	add_hwcnt
	start_counting "${rules[@]}"
	"${@:2}"
	stop_counting
	stop_captures

	for i in "${!rules[@]}"; do
		expected=$(captured "$interface" "${filters[i]}")
		[[ $expected != '0 0' ]] || fail "tcpdump saw nothing of: ${filters[i]}"
		assert_equal "${counts[i]}" "$expected" "${rules[i]}"
	done
}

# As compare on segmenting_path's wire, and proves that the device saw GSO and GRO buffers.
compare_segmented()
{
	local mac

	start_capture wire hop
	start_capture near
	compare wire "$@"

	assert_equal "$(captured wire 'greater 1519')" '0 0' 'unsegmented frames on the wire'
	for mac in "$near_mac" "$far_mac"; do
		[[ $(captured near "ether src $mac and greater 1519") != '0 0' ]] ||
			fail "no buffer from $mac held several segments"
	done
}

# Puts the interface "vlan" with ID 7 on each end. Its tag travels in metadata.
add_vlans()
{
	assert_match "$(ethtool -k near)" 'tx-vlan-offload: on'
	ip link add link near name vlan type vlan id 7
	ip -n far link add link far name vlan type vlan id 7
	add_addresses vlan vlan 198.51.100.1/24 198.51.100.2/24
}

test_soft_roce()
{
	soft_roce_pair
	start_capture near
	compare near \
		all 'greater 0' \
		udp.dst=4791 'udp dst port 4791' \
		count_only,rocev2.opcode=0x11 'udp dst port 4791 and udp[8] == 0x11' \
		-- pingpong ibv_rc_pingpong --iters 50 --size 3000
}

test_udp()
{
	remote_pair
	start_capture near
	compare near \
		all 'greater 0' \
		eth.type=0x806 arp \
		udp.dst=5000 'udp dst port 5000' \
		-- traffic udp far "$near_ip" "$far_ip"
}

tagged_and_untagged()
{
	traffic udp far 198.51.100.1 198.51.100.2
	traffic udp far "$near_ip" "$far_ip"
}

test_vlan_tags_in_metadata()
{
	remote_pair
	add_vlans
	start_capture near
	compare near \
		eth.vlan=7/0xfff 'vlan 7' \
		udp.dst=5000 'udp dst port 5000 or (vlan and udp dst port 5000)' \
		-- tagged_and_untagged
}

test_tcp_ipv4_gso_gro()
{
	segmenting_path
	compare_segmented all 'greater 0' tcp.dst=5000 'tcp dst port 5000' \
		-- traffic tcp far "$near_ip" "$far_ip"
}

add_ipv6()
{
	echo 0 >/proc/sys/net/ipv6/conf/near/disable_ipv6
	ip netns exec far sh -c 'echo 0 >/proc/sys/net/ipv6/conf/far/disable_ipv6'
	add_addresses near far '2001:db8::1/64 nodad' '2001:db8::2/64 nodad'
}

test_tcp_ipv6_gso_gro()
{
	segmenting_path
	add_ipv6
	compare_segmented ipv6,tcp 'ip6 and tcp' -- traffic tcp far 2001:db8::1 2001:db8::2
}

test_big_tcp()
{
	segmenting_path
	add_ipv6
	ip link set near gso_max_size 150000 gro_max_size 150000
	# Left alone, TCP sizes its buffers by the speed of the machine.
	ip route add 2001:db8::2 dev near initcwnd 200 initrwnd 200
	ip -n far route add 2001:db8::1 dev far initcwnd 200 initrwnd 200
	echo 100 >/proc/sys/net/ipv4/tcp_min_tso_segs
	compare_segmented ipv6,tcp 'ip6 and tcp' -- traffic tcp-big far 2001:db8::1 2001:db8::2
	echo 2 >/proc/sys/net/ipv4/tcp_min_tso_segs
	[[ $(captured near 'greater 65600') != '0 0' ]] || fail 'no buffer was longer than 64 KiB'
}

test_tcp_vlan_gso_gro()
{
	segmenting_path
	add_vlans
	compare_segmented eth.vlan=7/0xfff,tcp 'vlan 7 and tcp' \
		-- traffic tcp far 198.51.100.1 198.51.100.2
}

test_tcp_in_vxlan_gso_gro()
{
	# The inner frame starts 16 bytes into the UDP header.
	local inner_tcp='udp dst port 4789 and udp[28:2] == 0x0800 and udp[39] == 6'

	segmenting_path
	ip link add name tunnel type vxlan id 42 remote "$far_ip" dstport 4789 udpcsum dev near
	ip -n far link add name tunnel type vxlan id 42 remote "$near_ip" dstport 4789 udpcsum dev far
	add_addresses tunnel tunnel 203.0.113.1/24 203.0.113.2/24
	compare_segmented vxlan.vni=42,inner.tcp "$inner_tcp" \
		-- traffic tcp far 203.0.113.1 203.0.113.2
}

test_udp_gso_gro()
{
	segmenting_path
	compare_segmented udp.dst=5000 'udp dst port 5000' -- traffic udp-gso far "$near_ip" "$far_ip"
}

# add_tunnel IP_COMMAND LOCAL REMOTE
add_tunnel()
{
	local key=0x0123456789abcdef0123456789abcdef01234567

	$1 -batch - <<-END
		xfrm state add src $2 dst $3 proto esp spi 256 mode tunnel aead rfc4106(gcm(aes)) $key 128
		xfrm state add src $3 dst $2 proto esp spi 256 mode tunnel aead rfc4106(gcm(aes)) $key 128
		xfrm policy add src $2 dst $3 dir out tmpl src $2 dst $3 proto esp mode tunnel
		xfrm policy add src $3 dst $2 dir in tmpl src $3 dst $2 proto esp mode tunnel
	END
}

test_ipsec_tunnel_counts_once()
{
	local statistics=/sys/class/net/near/statistics

	remote_pair
	add_tunnel ip "$near_ip" "$far_ip"
	add_tunnel 'ip -n far' "$far_ip" "$near_ip"
	add_hwcnt
	start_counting all esp udp
	traffic udp far "$near_ip" "$far_ip"
	stop_counting

	assert_equal "${counts[0]}" "$(<$statistics/rx_packets) $(<$statistics/rx_bytes)" all
	assert_match "${counts[1]}" '^[1-9]'
	assert_equal "${counts[2]}" '0 0' 'decrypted datagrams'
}

# has_lines FILE COUNT
has_lines()
{
	(($(wc -l <"$1") >= $2))
}

await_reports()
{
	wait_for has_lines reports $(($(wc -l <reports) + $1))
}

# The rules select the same frames, so any difference is a frame that a report has split.
test_flow_reads_its_rules_at_one_instant()
{
	local online=/sys/devices/system/cpu/cpu1/online rules=() source packets flow cpu i

	veth_pair
	add_hwcnt
	for ((i = 0; i < 30; i++)); do
		rules+=(udp all)
	done
	# A flood ends after a minute, which a slow guest can outlast.
	for cpu in 0 1; do
		while taskset -c "$cpu" traffic flood far; do :; done &
	done
	for source in '--netdev near' '-d hwcnt0'; do
		: >reports
		# shellcheck disable=SC2086
		hwcnt flow $source --json -i 100ms "${rules[@]}" >>reports 2>errors &
		flow=$!
		await_reports 10
		if [[ $source == -d* ]]; then
			echo 0 >$online
			await_reports 3
			echo 1 >$online
			await_reports 3
		fi
		kill "$flow"
		wait "$flow"

		assert_equal "$(<errors)" '' "the warnings of flow $source"
		assert_equal "$(jq -sc 'map(.rules | unique_by(.packets, .bytes) | length) | unique' reports)" \
			'[1]' "different counts in one report of flow $source"
		packets=$(jq -sc 'map(.rules[0].packets)' reports)
		assert_equal "$packets" "$(jq -c sort <<<"$packets")" "the order of flow $source's counts"
		assert_equal "$(jq 'first < last' <<<"$packets")" true "traffic in $packets of flow $source"
	done
}
