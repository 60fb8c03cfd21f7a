# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Stock programs between Soft-RoCE, on "near", and the embedded device, on "far" in its namespace.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

declare -A address=([rxe0]=$near_ip [hwcnt0]=$far_ip) peer=([rxe0]=hwcnt0 [hwcnt0]=rxe0)
run_options=()
# Each pair of programs has its own, since a port stays taken for a while.
service=20000

connect_devices()
{
	# Writing straight to the host's files would slow each packet down.
	trap 'cp --backup=numbered ./*.pcap "${CAPTURES:-/tmp}"' EXIT
	modprobe -a rdma_rxe rdma_ucm
	remote_pair
	rdma link add rxe0 type rxe netdev near
	wait_for has_ipv4_gid rxe0
	# A veth receives on whichever CPU sends, which could reorder packets.
	echo 1 >/sys/class/net/near/queues/rx-0/rps_cpus
}

# Soft-RoCE fails a request whose packet its own interface drops, so our side loses those.
lose_packets()
{
	tc -n far qdisc add dev far root netem loss 3%
	run_options=(--fault drop=3%)
}

# on DEVICE COMMAND...
on()
{
	if [[ $1 == rxe0 ]]; then
		"${@:2}"
	else
		nsenter --net=/run/netns/far hwcnt run --netdev far "${run_options[@]}" \
			--write "$service.pcap" -- "${@:2}"
	fi
}

has_uplink()
{
	[[ -n $(ss -N far -Hlun 'sport = :4791') ]]
}

has_no_uplink()
{
	! has_uplink
}

# The embedded device takes its UDP port when an id first listens.
listens_on_cm()
{
	if [[ $1 == rxe0 ]]; then
		[[ $(rdma resource show cm_id) == *LISTEN*":$service "* ]]
	else
		has_uplink
	fi
}

listens_on_tcp()
{
	if [[ $1 == rxe0 ]]; then
		is_listening "$service"
	else
		[[ -n $(ss -N far -Hltn "sport = :$service") ]]
	fi
}

# serve DEVICE cm|tcp COMMAND...: returns once COMMAND, whose PID is "server", waits for a client.
serve()
{
	[[ $2 != cm ]] || wait_for has_no_uplink
	on "$1" "${@:3}" >server.log 2>&1 &
	server=$!
	wait_for "listens_on_$2" "$1"
}

# call SERVER_DEVICE COMMAND...: runs the client, and waits for the server.
# shellcheck disable=SC2154 # guest.sh sets patience
call()
{
	echo "server on $1: ${*:2}"
	on "${peer[$1]}" timeout "$patience" "${@:2}" >client.log 2>&1 ||
		fail "$(cat client.log server.log)"
	wait "$server" || fail "$(cat server.log)"
	service=$((service + 1))
}

# perftest SERVER_DEVICE PROGRAM [OPTION...]
perftest()
{
	local options=(-F -n 20 -p "$service" "${@:3}") meeting=cm

	if [[ " ${*:3} " != *' -R '* ]]; then
		meeting=tcp
		options+=(-x 1)
	fi
	serve "$1" "$meeting" "$2" -d "$1" "${options[@]}"
	call "$1" "$2" -d "${peer[$1]}" "${options[@]}" "${address[$1]}"
}

# checked_pings SERVER_DEVICE COUNT [ADDRESS]: each is a send, a read and a write, with data checked.
checked_pings()
{
	local options=(-V -C "$2" -S 5000 -p "$service" -a "${3:-${address[$1]}}")

	serve "$1" cm rping -s "${options[@]}"
	call "$1" rping -c -v "${options[@]}"
	# It also exits with 0 after some failures.
	assert_equal "$(grep -c '^ping data' client.log)" "$2" pings
}

# in_both_roles FUNCTION [ARGUMENT...]
in_both_roles()
{
	"$1" rxe0 "${@:2}"
	"$1" hwcnt0 "${@:2}"
}
