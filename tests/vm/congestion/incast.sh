# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Soft-RoCE senders that share a slow, marking bridge port, with DCQCN off and then on.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

senders=(1 2 3)
receiver=9
bottleneck_kbps=20000
# Each sender's window is 128 frames of 1082 bytes, so together they would queue 415 kB.
queue_bytes=200000
# The first windows overflow the queue before any CNP can come back, at a cost of some 250 frames
# on a fast host. A run must be long enough for the drops that pacing can prevent to outweigh them.
seconds=30

# Interface eN has rxeN and hwcntN, and its peer pN is a port of the bridge.
add_host()
{
	local peer

	ip link add "e$1" address "02:00:00:00:00:0$1" up type veth peer name "p$1" netns switch
	ip -n switch link set "p$1" master bridge up
	# A veth receives on whichever CPU sends, which reorders frames as no wire would.
	echo 1 >"/sys/class/net/e$1/queues/rx-0/rps_cpus"
	ip netns exec switch sh -c "echo 2 >/sys/class/net/p$1/queues/rx-0/rps_cpus"
	ip address add "192.0.2.$1/24" dev "e$1"
	echo 1 >"/proc/sys/net/ipv4/conf/e$1/accept_local"
	for peer in "${senders[@]}" $receiver; do
		echo "neighbour add 192.0.2.$peer lladdr 02:00:00:00:00:0$peer dev e$1"
	done | ip -batch -
	rdma link add "rxe$1" type rxe netdev "e$1"
	rdma link add "hwcnt$1" type hwcnt netdev "e$1"
	wait_for has_ipv4_gid "rxe$1"
}

# Sets drops and goodput_kbps. A QP that fails makes rc_pair fail.
run_incast()
{
	local sender pid pids=()

	tc -n switch -batch - <<-END
		qdisc add dev p$receiver root handle 1: tbf rate ${bottleneck_kbps}kbit burst 20000 limit 1000000
		qdisc add dev p$receiver parent 1: handle 2: red limit $queue_bytes min 20000 max 80000 avpkt 1082 burst 20 probability 0.1 bandwidth ${bottleneck_kbps}kbit ecn
	END
	for sender in "${senders[@]}"; do
		rc_pair "rxe$sender" rxe$receiver stream $seconds 16384 >"bytes$sender" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	drops=$(tc -n switch -s -j qdisc show dev p$receiver | jq '.[0].drops')
	goodput_kbps=$(cat bytes* | jq -s "add * 8 / 1000 / $seconds | floor")
	echo "figure: $1: $drops drops, $goodput_kbps kb/s of $bottleneck_kbps, bytes $(xargs <<<"$(cat bytes*)")"
	tc -n switch qdisc delete dev p$receiver root
}

# total STATISTIC
total()
{
	cat /sys/class/infiniband/hwcnt*/ports/1/cc_stats/"$1" | jq -s add
}

cnps_add_up()
{
	(($(total np_cnp_sent) == $(total rp_cnp_handled) + $(total rp_cnp_ignored)))
}

test_pacing_prevents_drops()
{
	local host drops goodput_kbps drops_when_off

	if [[ $(uname -r) == *-kasan ]]; then
		echo 'figure: skipped, since under KASAN the senders are too slow to fill the bottleneck'
		return
	fi
	modprobe rdma_rxe
	add_namespace switch
	ip -n switch link add bridge up type bridge mcast_snooping 0
	for host in "${senders[@]}" $receiver; do
		add_host "$host"
	done

	run_incast off
	drops_when_off=$drops
	assert_equal "$(total np_cnp_sent)" 0 'CNPs while off'

	for host in "${senders[@]}" $receiver; do
		hwcnt cc set "hwcnt$host" --preset soft-roce rp_enable=on np_enable=on
	done
	run_incast on
	hwcnt cc stats hwcnt1
	((10 * drops <= drops_when_off)) || fail 'too many drops'
	((10 * goodput_kbps >= 8 * bottleneck_kbps)) || fail 'too little goodput'
	(($(total rp_cnp_handled) > 0)) || fail 'no CNP was handled'
	wait_for cnps_add_up
	assert_match "$(hwcnt cc stats hwcnt1)" "192\.0\.2\.$receiver +[0-9]+ +[0-9.]+ +[01]\.[0-9]+"
}
