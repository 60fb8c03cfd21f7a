# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# A Clos of Linux routers and Soft-RoCE hosts, for the demo and the tests. Source guest.sh first.
#
# The routers are the namespaces leafN, spineN and coreN. Host gpuN has the device rxeN and the
# interface gpuN, and the hosts fill the leaves in order. A router's interface is called to-NEIGHBOUR.
# All hosts are in the initial namespace, since the Soft-RoCE of Linux 6.1 works in no other.

# "ADDRESS NAME" for each address of a router or a host.
clos_names=/run/clos.names
# Next hops are fixed, as with unnumbered BGP, so a lossy link cannot lose ARP.
router_mac=02:00:00:01:00:00

# The lines for "ip -batch" in each namespace, where "hosts" stands for the initial one.
declare -A clos_batches
# The next hops of each router's default route.
declare -A clos_uplinks
declare -A clos_numbers clos

# queue NAMESPACE LINE...
queue()
{
	local line

	for line in "${@:2}"; do
		clos_batches[$1]+=$line$'\n'
	done
}

# set_address NETWORK NUMBER: sets "address".
set_address()
{
	if [[ ${clos[family]} == 6 ]]; then
		address=2001:db8:$(($1 + 1))::$2
	else
		address=10.$1.0.$2
	fi
}

add_router()
{
	clos_numbers[$1]=$((${#clos_numbers[@]} + 1))
	clos[cables]+="netns add $1"$'\n'
	queue "$1" 'link set lo up'
}

# add_port NAMESPACE INTERFACE ADDRESS NAME
add_port()
{
	queue "$1" "address add $3 dev $2 ${clos[address_flags]}" "link set $2 up"
	echo "$3 $4" >>"$clos_names"
}

# add_router_port ROUTER NEIGHBOUR NEIGHBOURS_MAC
add_router_port()
{
	local address number=1

	if [[ ${clos[answers]} != router ]]; then
		number=$((${clos[ports of $1]-0} + 1))
		clos[ports of $1]=$number
	fi
	set_address "${clos_numbers[$1]}" "$number"
	add_port "$1" "to-$2" "$address" "$1"
	queue "$1" "neighbour add ${clos[gateway]} lladdr $3 dev to-$2"
}

# add_cable LOWER UPPER
add_cable()
{
	local settings="address $router_mac mtu 4200"

	clos[cables]+="link add to-$2 netns $1 $settings type veth peer to-$1 netns $2 $settings"$'\n'
	add_router_port "$1" "$2" "$router_mac"
	add_router_port "$2" "$1" "$router_mac"
	clos_uplinks[$1]+=" $2"
}

# route_down ROUTER ADDRESS: from all the routers above ROUTER.
route_down()
{
	local upper

	for upper in ${clos_uplinks[$1]-}; do
		queue "$upper" "route add $2 via ${clos[gateway]} dev to-$1 onlink"
		route_down "$upper" "$2"
	done
}

# add_host NUMBER LEAF
add_host()
{
	local host=gpu$1 table=$((1000 + $1)) address mac

	printf -v mac 02:00:00:00:00:%02x "$1"
	clos[cables]+="link add $host address $mac mtu 4200 type veth"
	clos[cables]+=" peer to-$host netns $2 address $router_mac mtu 4200"$'\n'
	set_address 0 "$1"
	add_port hosts "$host" "$address" "$host"
	queue hosts "neighbour add ${clos[gateway]} lladdr $router_mac dev $host" \
		"route add default via ${clos[gateway]} dev $host onlink table $table" \
		"rule add preference 1 from $address iif lo table $table"
	add_router_port "$2" "$host" "$mac"
	queue "$2" "route add $address via ${clos[gateway]} dev to-$host onlink"
	route_down "$2" "$address"
}

# add_pod_of_leaves NUMBER: from 0.
add_pod_of_leaves()
{
	local leaf spine core host

	for ((spine = 0; spine < clos[spines]; spine++)); do
		add_router "spine$(($1 * clos[spines] + spine + 1))"
		for ((core = 1; core <= clos[cores]; core++)); do
			add_cable "spine$(($1 * clos[spines] + spine + 1))" \
				"core$((spine * clos[cores] + core))"
		done
	done
	for ((leaf = $1 * clos[leaves] + 1; leaf <= ($1 + 1) * clos[leaves]; leaf++)); do
		add_router "leaf$leaf"
		for ((spine = 1; spine <= clos[spines]; spine++)); do
			add_cable "leaf$leaf" "spine$(($1 * clos[spines] + spine))"
		done
		for ((host = 1; host <= clos[hosts]; host++)); do
			add_host $(((leaf - 1) * clos[hosts] + host)) "leaf$leaf"
		done
	done
}

# default_route NEIGHBOUR...: prints a line for "ip -batch".
default_route()
{
	printf 'route replace default'
	# shellcheck disable=SC2059 # the gateway is an address
	printf " nexthop via ${clos[gateway]} dev to-%s onlink" "$@"
}

# Policy 3 hashes the given fields, while policy 1 would reuse the hash that the sender's socket
# left in the packet. All routers have one seed, so spines leave the protocol out of the 5-tuple.
# Otherwise they would repeat their leaves' choice.
start_router()
{
	local fields=0x37 inbound=0 settings

	[[ $1 != spine* ]] || fields=0x33
	[[ ${clos[answers]} != inbound ]] || inbound=1
	settings=("net.ipv${clos[family]}."{conf.all.forwarding=1,fib_multipath_hash_policy=3}
		"net.ipv${clos[family]}.fib_multipath_hash_fields=$fields"
		net.ipv4.{icmp_ratemask=0,icmp_errors_use_inbound_ifaddr=$inbound}
		net.ipv6.icmp.ratemask=0)
	# shellcheck disable=SC2086 # a list of names
	[[ ! -v clos_uplinks[$1] ]] || queue "$1" "$(default_route ${clos_uplinks[$1]})"
	ip netns exec "$1" sysctl -qw "${settings[@]}"
	ip "-${clos[family]}" -n "$1" -batch - <<<"${clos_batches[$1]}"
}

# Every host's address is local, so the hosts' own tables must come before the local one.
start_hosts()
{
	local host

	sysctl -qw net.ipv4.conf.all.accept_local=1
	ip "-${clos[family]}" rule flush
	ip "-${clos[family]}" rule delete preference 0 2>/dev/null || :
	queue hosts 'rule add preference 2 table local' 'link set lo up'
	ip "-${clos[family]}" -batch - <<<"${clos_batches[hosts]}"
	for ((host = 1; host <= clos_host_count; host++)); do
		echo "link add rxe$host type rxe netdev gpu$host"
	done | rdma -b -
	for ((host = 1; host <= clos_host_count; host++)); do
		wait_for has_routable_gid "rxe$host"
	done
}

has_routable_gid()
{
	[[ $(<"/sys/class/infiniband/$1/ports/1/gids/1") == @(*:ffff:*|2001:*) ]]
}

# build_clos [KEY=VALUE]...
#
#	leaves, spines  in each pod
#	hosts           on each leaf
#	pods, cores     with several pods, each spine has so many cores above it
#	family          4 or 6
#	answers         the address that a router answers a trace from: "router" for its only one,
#	                or that of the port that the trace came in by ("inbound", for IPv4 only),
#	                or that the answer leaves by ("outbound")
build_clos()
{
	local setting number router

	clos=([leaves]=4 [spines]=2 [hosts]=2 [pods]=1 [cores]=0 [family]=4 [answers]=router
		[gateway]=169.254.0.1 [address_flags]='')
	for setting; do
		clos[${setting%=*}]=${setting#*=}
	done
	if [[ ${clos[family]} == 6 ]]; then
		clos+=([gateway]=fe80::1 [address_flags]=nodad)
	fi
	clos_batches=() clos_uplinks=() clos_numbers=()
	clos_host_count=$((clos[pods] * clos[leaves] * clos[hosts]))
	: >"$clos_names"
	for ((number = 1; number <= clos[spines] * clos[cores]; number++)); do
		add_router "core$number"
	done
	for ((number = 0; number < clos[pods]; number++)); do
		add_pod_of_leaves "$number"
	done

	modprobe -a veth rdma_rxe
	echo $((clos[family] == 4)) >/proc/sys/net/ipv6/conf/default/disable_ipv6
	ip -batch - <<<"${clos[cables]}"
	for router in "${!clos_numbers[@]}"; do
		start_router "$router"
	done
	start_hosts
}

# impair FROM TO NETEM_OPTION...: one direction of a cable.
impair()
{
	if [[ $1 == gpu* ]]; then
		tc qdisc add dev "$1" root netem "${@:3}"
	else
		tc -n "$1" qdisc add dev "to-$2" root netem "${@:3}"
	fi
}
