#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: unshare -Urnm routers.sh PROGRAM...
# Runs PROGRAM on a host whose "port" leads to the router "leaf". Behind that, "usual" takes all
# packets but those of one source port or one class, which go to "special". "mute" leads nowhere.
set -eu

mount -t tmpfs none /run
mkdir /run/netns

# address NAMESPACE INTERFACE SUBNET HOST
address()
{
	ip -n "$1" address add "10.0.$3.$4/24" dev "$2"
	ip -n "$1" address add "fd00:$3::$4/64" dev "$2" nodad
	ip -n "$1" link set dev "$2" up
}

# cable NAMESPACE INTERFACE NAMESPACE INTERFACE SUBNET
cable()
{
	ip -n "$1" link add name "$2" type veth peer name "$4" netns "$3"
	address "$1" "$2" "$5" 1
	address "$3" "$4" "$5" 2
}

# route NAMESPACE SUBNET VIA_SUBNET VIA_HOST [OPTION...]
route()
{
	namespace=$1 subnet=$2 via_subnet=$3 via_host=$4
	shift 4
	ip -n "$namespace" route add "10.0.$subnet.0/24" via "10.0.$via_subnet.$via_host" "$@"
	ip -n "$namespace" route add "fd00:$subnet::/64" via "fd00:$via_subnet::$via_host" "$@"
}

ip netns attach host $$
ip link set lo up
echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
echo 50 >/proc/sys/net/ipv4/ip_default_ttl
for router in leaf usual special void; do
	ip netns add $router
	ip netns exec $router sh -ec 'cd /proc/sys/net
		echo 1 >ipv4/ip_forward; echo 1 >ipv6/conf/all/forwarding
		echo 0 >ipv6/conf/default/accept_dad
		echo 0 >ipv4/icmp_ratemask; echo 0 >ipv6/icmp/ratelimit'
done
cable host port leaf below 1
cable leaf up0 usual below 2
cable leaf up1 special below 3
cable host mute void below 4
echo 40 >/proc/sys/net/ipv6/conf/port/hop_limit
ip netns exec void sh -c 'echo 0 >/proc/sys/net/ipv4/ip_forward'

# The preferred route to subnet 9 leaves by the wrong interface.
route host 9 4 2 metric 1
route host 9 1 2 metric 2
route host 8 1 2 hoplimit 33
route leaf 9 2 2
route leaf 9 3 2 table 7
for family in -4 -6; do
	ip -n leaf $family rule add ipproto udp sport 50001 dport 4791 table 7
	ip -n leaf $family rule add tos 0x10 table 7
done
route usual 1 2 1
route usual 9 2 1
route special 1 3 1
route special 9 3 1

# The kernel reports a carrier, and starts the queues, up to a second later.
for namespace in host leaf usual special void; do
	while ip -n $namespace -o link show type veth | grep -qv 'state UP'; do
		sleep 0.05
	done
done
exec "$@"
