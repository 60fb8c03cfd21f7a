# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Networks and traffic inside scripts/vm's guest, for the demo and the tests.

set -euo pipefail

fail()
{
	echo "$*" >&2
	exit 1
}

[[ -d /run/vm/job ]] || fail "this changes the network, so it runs only under scripts/vm"

# The two ends of every test network. hwcnt0 counts on "near".
near_mac=02:00:00:00:00:01
far_mac=02:00:00:00:00:02
near_ip=192.0.2.1
far_ip=192.0.2.2

patience=${HWCNT_PATIENCE:-60}

# wait_for COMMAND...: repeats COMMAND until it succeeds, for $patience seconds.
wait_for()
{
	local deadline=$((SECONDS + patience))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.05
	done
}

# Makes new interfaces send nothing of their own accord: no IPv6, no ARP probes.
silence_network()
{
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	echo 3600 >/proc/sys/net/ipv4/neigh/default/delay_first_probe_time
	echo 3600 >/proc/sys/net/ipv4/neigh/default/base_reachable_time
}

# "near" and "far", both in the initial namespace and with no address.
veth_pair()
{
	ip -batch - <<-END
		link add name near address $near_mac type veth peer name far address $far_mac
		link set near up
		link set far up
	END
}

add_hwcnt()
{
	rdma link add hwcnt0 type hwcnt netdev near
}

has_ipv4_gid()
{
	[[ $(<"/sys/class/infiniband/$1/ports/1/gids/1") == *:ffff:* ]]
}

# rxe_near and rxe_far on a veth pair. Soft-RoCE works only in the initial namespace, so each end
# has to accept a source address that is also local.
soft_roce_pair()
{
	local end

	modprobe rdma_rxe
	veth_pair
	ip address add "$near_ip/24" dev near
	ip address add "$far_ip/24" dev far
	for end in near far; do
		echo 1 >"/proc/sys/net/ipv4/conf/$end/accept_local"
		rdma link add "rxe_$end" type rxe netdev "$end"
		wait_for has_ipv4_gid "rxe_$end"
	done
}

is_listening()
{
	[[ -n $(ss -Hltn "sport = :$1") ]]
}

# pingpong PROGRAM [OPTION...]: runs one of the ibv_*_pingpong programs across soft_roce_pair.
pingpong()
{
	local server

	"$@" -d rxe_far -g 1 >/dev/null &
	server=$!
	wait_for is_listening 18515
	"$@" -d rxe_near -g 1 127.0.0.1 >/dev/null
	wait "$server"
}
