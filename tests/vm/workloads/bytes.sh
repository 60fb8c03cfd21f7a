# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# A workload's bytes are measured as its port's are.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# From the IP header on: a write of 2,048 bytes in two packets, and its ACK.
write_bytes=2152
ack_bytes=48

# has_writes COUNT LINK_HEADER: prints a condition on a row.
has_writes()
{
	echo "((rough(\"tx_bytes\") or rough(\"rx_bytes\") | not) and
		.counters.tx_bytes == $1 * ($write_bytes + 2 * $2) and
		.counters.rx_bytes == $1 * ($ack_bytes + $2))"
}

# expect_bytes LINK_HEADER. One sender is in no pod, so that a share too large would be taken from it.
expect_bytes()
{
	local device header

	add_hwcnt
	add_pod
	sh -c "$(sender other 60)" &
	in_pod sh -c "$(sender pod 100)" &
	await_senders other pod
	start_stat pod
	send other pod
	stop_stats
	for device in rxe_near hwcnt0; do
		header=$1
		! counts_from_ip_header "$device" || header=0
		assert_port pod.json "$device" "(row(.pod) | $(has_writes 50 "$header")) and
			(.counters.tx_bytes == null or (row(.unattributed) | $(has_writes 30 "$header")))"
	done
}

test_untagged()
{
	start_network
	expect_bytes 14
}

test_tagged()
{
	local end address

	modprobe 8021q
	start_network
	for end in near far; do
		address=${end}_ip
		ip -batch - <<-END
			address flush dev $end
			link add link $end name $end.5 up type vlan id 5
		END
		wait_for eval "! has_ipv4_gid rxe_$end"
		echo 1 >"/proc/sys/net/ipv4/conf/$end.5/accept_local"
		ip address add "${!address}/24" dev "$end.5"
		wait_for has_ipv4_gid "rxe_$end"
	done
	expect_bytes 18
}
