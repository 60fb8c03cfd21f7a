# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Assertions, networks and background programs for the case files. See also guest.sh.

. "${BASH_SOURCE[0]%/*}/../../scripts/lib/guest.sh"

# assert_equal ACTUAL EXPECTED WHAT
assert_equal()
{
	[[ $1 == "$2" ]] || fail "$3: got '$1', expected '$2'"
}

# assert_match TEXT REGEX
assert_match()
{
	[[ $1 =~ $2 ]] || fail "no match for '$2' in: $1"
}

# assert_fails REGEX COMMAND...: COMMAND must fail with a message that matches.
assert_fails()
{
	local output

	if output=$("${@:2}" 2>&1); then
		fail "unexpected success of: ${*:2}"
	fi
	assert_match "$output" "$1"
}

is_empty()
{
	! compgen -G "$1/*" >/dev/null
}

# file_has FILE TEXT
file_has()
{
	[[ -e $1 && $(<"$1") == *"$2"* ]]
}

# as_user UID CAPABILITIES COMMAND...: CAPABILITIES is empty or like ",+net_raw". Every user gets
# dac_read_search, since the build directory may be private.
as_user()
{
	local caps=+dac_read_search$2

	setpriv --reuid "$1" --regid "$1" --clear-groups --inh-caps "$caps" --ambient-caps "$caps" \
		"${@:3}"
}

# Of silence_network's settings, only that for IPv6 is separate in each namespace.
add_namespace()
{
	ip netns add "$1"
	ip netns exec "$1" sh -c 'echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6'
}

# "near" here and "far" in the namespace "far", with addresses.
remote_pair()
{
	add_namespace far
	ip link add name near address "$near_mac" type veth peer name far address "$far_mac" netns far
	add_addresses near far "$near_ip/24" "$far_ip/24"
}

# add_addresses NEAR_INTERFACE FAR_INTERFACE NEAR_ADDRESS FAR_ADDRESS: also brings both up.
add_addresses()
{
	ip -batch - <<<"address add $3 dev $1"$'\n'"link set $1 up"
	ip -n far -batch - <<<"address add $4 dev $2"$'\n'"link set $2 up"
}

# is_up NAMESPACE INTERFACE
is_up()
{
	[[ $(ip -n "$1" -brief link show dev "$2") == *' UP '* ]]
}

# As remote_pair, but through a bridge in the namespace "hop":
#
#	near -- port [bridge] wire -- far
#
# "near" sends GSO buffers and builds GRO buffers, while "wire" carries only single frames.
segmenting_path()
{
	local segment=(tso off tx-udp-segmentation off tx-udp_tnl-segmentation off
		tx-udp_tnl-csum-segmentation off)

	add_namespace far
	add_namespace hop
	ip link add name near address "$near_mac" type veth peer name port netns hop
	ip -n hop -batch - <<-END
		link add name wire type veth peer name far address $far_mac netns far
		link add name bridge up type bridge mcast_snooping 0
		link set port master bridge up
		link set wire master bridge up
	END
	ethtool -K near gso on tso on gro on
	# A veth applies GRO only to what a peer without TSO sends.
	ip netns exec hop ethtool -K port tso off
	ip netns exec hop ethtool -K wire "${segment[@]}"
	ip netns exec far ethtool -K far "${segment[@]}"
	add_addresses near far "$near_ip/24" "$far_ip/24"
	wait_for is_up hop port
	wait_for is_up hop wire
}

# For a filter's "random determ drop". A period that divides the number of packets outstanding drops
# the same packet at each retry, and Soft-RoCE retries for ever. So it has to be above that number,
# which is at most 192: 64 requests of three packets.
# shellcheck disable=SC2034
loss_period=199

# For rc_pair, where a stall of the guest must cause no resend.
# shellcheck disable=SC2034
ack_timeout_4_s=20

# A veth receives on whichever CPU sends. So a sender that moves to another CPU can overtake its own
# frames, as on no wire, and that draws a NAK and a resend.
ordered_soft_roce_pair()
{
	local end

	soft_roce_pair
	for end in near far; do
		echo 1 >"/sys/class/net/$end/queues/rx-0/rps_cpus"
	done
}

# start_counting RULE...: returns once flowcount, whose PID is counting_pid, has made the rules.
start_counting()
{
	rm -f counting
	exec {counting_input}> >(
		exec flowcount -d hwcnt0 "$@" -- sh -c ': >counting; read -r _' >counts
	)
	counting_pid=$!
	wait_for test -e counting
}

# Leaves "PACKETS BYTES" for each rule in the array "counts".
stop_counting()
{
	echo >&"$counting_input"
	exec {counting_input}>&-
	wait "$counting_pid"
	# shellcheck disable=SC2034
	mapfile -t counts <counts
}

declare -A capture_pids

# start_capture INTERFACE [NAMESPACE [BYTES]]: records the start of each frame in INTERFACE.pcap.
start_capture()
{
	${2:+ip netns exec "$2"} tcpdump -Z root -p -i "$1" --immediate-mode -U -s "${3:-160}" -B 8192 \
		-w "$1.pcap" 2>"$1.log" &
	capture_pids[$1]=$!
	wait_for file_has "$1.log" 'listening on'
}

# tcpdump writes frames in order, so once it has written a last frame it has written them all.
stop_captures()
{
	local name

	traffic mark near
	for name in "${!capture_pids[@]}"; do
		wait_for grep -qa 'end of capture' "$name.pcap"
		kill -TERM "${capture_pids[$name]}"
		wait "${capture_pids[$name]}"
		assert_match "$(<"$name.log")" $'\n0 packets dropped by kernel'
	done
	capture_pids=()
}

# captured INTERFACE FILTER: prints "PACKETS BYTES", leaving out the frame of stop_captures.
captured()
{
	# A tunnelled frame goes on in a second line, which has no time.
	tcpdump -Z root -r "$1.pcap" -enq -tt "not ether proto 0x88b5 and ($2)" 2>/dev/null | awk '
		/^[0-9]+\.[0-9]+ / && match($0, /length [0-9]+/) {
			packets++
			bytes += substr($0, RSTART + 7, RLENGTH - 7)
		}
		END { print packets + 0, bytes + 0 }'
}

# shellcheck disable=SC2034
declare -A port rxe

# read_counters ARRAY DEVICE: fills the associative ARRAY from "rdma statistic".
read_counters()
{
	local -n values=$1
	local words i

	# The core keeps what it has read for 10 ms.
	sleep 0.02
	read -ra words < <(rdma statistic show link "$2/1")
	values=()
	for ((i = 2; i < ${#words[@]}; i += 2)); do
		# shellcheck disable=SC2004,SC2034 # the array is associative
		values[${words[i]}]=${words[i + 1]}
	done
}

# link_is STATE: of hwcnt0.
link_is()
{
	[[ $(rdma link show hwcnt0/1) == *"state $1 "* ]]
}

# Soft-RoCE on "near", standing for the interface's real card.
add_card()
{
	modprobe rdma_rxe
	rdma link add card type rxe netdev near
}

# listed [WRAPPER...]: the devices, in the order of libibverbs.
# shellcheck disable=SC2120 # the suites pass wrappers
listed()
{
	"$@" ibv_devices | awk 'NR > 2 { print $1 }' | xargs
}

# hwcnt devices move behind a new card only after the command that added it has returned.
order_is()
{
	[[ $(listed) == "$1" ]]
}

# add_card_behind DEVICE: for a hwcnt device that cannot move. The driver takes the oldest device
# first, so it has passed over DEVICE once a newer one has moved.
add_card_behind()
{
	rdma link add newer type hwcnt netdev far
	add_card
	wait_for order_is "$1 card newer"
	rdma link delete newer
}
