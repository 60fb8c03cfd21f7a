# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# "hwcnt stat --verbs" between two Soft-RoCE or two Soft-iWARP devices.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

comparer=${BASH_SOURCE[0]%/*}/../../instrument/compare_work.py
stat=(hwcnt stat --verbs --json -o report.json --)

# A veth answers ARP before rdma_resolve_addr() begins to wait, which then takes its whole timeout.
add_neighbours()
{
	ip -batch - <<-END
		neighbour replace $far_ip lladdr $far_mac dev near
		neighbour replace $near_ip lladdr $near_mac dev far
	END
}

use_soft_roce()
{
	modprobe rdma_ucm
	ordered_soft_roce_pair
	add_neighbours
}

# siw_near and siw_far.
use_soft_iwarp()
{
	local end needed

	if [[ ! -d /sys/module/siw ]]; then
		: "${HWCNT_SIW:?run this suite with its start script}"
		IFS=, read -ra needed < <(modinfo -F depends "$HWCNT_SIW")
		modprobe -a rdma_ucm "${needed[@]}"
		insmod "$HWCNT_SIW"
	fi
	veth_pair
	ip address add "$near_ip/24" dev near
	ip address add "$far_ip/24" dev far
	add_neighbours
	for end in near far; do
		echo 1 >"/proc/sys/net/ipv4/conf/$end/accept_local"
		rdma link add "siw_$end" type siw netdev "$end"
	done
}

# compare [FINDING]: the file "expected" with the report.
# shellcheck disable=SC2120 # the suites pass it
compare()
{
	python3 -BS "$comparer" expected report.json "$@" || fail "$(<report.json)"
}

listens_on_cm()
{
	[[ $(rdma resource show cm_id) == *LISTEN* ]]
}

listens_on_tcp()
{
	[[ -n $(ss -Hltn) ]]
}

# is_ready cm|tcp PID
is_ready()
{
	[[ -d /proc/$2 ]] || fail "the server has ended: $(<server.log)"
	"listens_on_$1"
}

# pair cm|tcp SERVER CLIENT: each is a command, split at spaces.
pair()
{
	local server client

	read -ra server <<<"$2"
	read -ra client <<<"$3"
	"${server[@]}" >server.log 2>&1 &
	wait_for is_ready "$1" $!
	"${client[@]}" >client.log 2>&1 || fail "$3: $(cat client.log server.log)"
	wait $! || fail "$2: $(<server.log)"
}

# counted FUNCTION: of the calling file, with all its children under one "hwcnt stat --verbs".
counted()
{
	# shellcheck disable=SC2016 # the inner shell expands them
	"${stat[@]}" bash -c '. "$0"; "$1"' "${BASH_SOURCE[1]}" "$1"
}
