# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Programs and devices end under traffic, with contexts open.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

start_floods()
{
	traffic flood near &
	traffic flood far &
}

# After COMMAND the device must be gone, and a program that keeps reading must get EIO.
assert_ends_device()
{
	local watcher

	veth_pair
	add_hwcnt
	start_floods
	watch_counters hwcnt0 >watcher &
	watcher=$!
	wait_for file_has watcher counting

	"$@"
	wait "$watcher"
	wait_for is_empty /sys/class/infiniband
}

test_link_deletion()
{
	assert_ends_device rdma link delete hwcnt0
}

test_interface_deletion()
{
	assert_ends_device ip link delete near
}

test_namespace_move()
{
	add_namespace elsewhere
	assert_ends_device ip link set near netns elsewhere up

	# A hook left on the interface would now be called with its module gone.
	rmmod hwcnt
	traffic mark far
	ip netns exec elsewhere traffic mark near
}

test_module_unload()
{
	assert_ends_device rmmod hwcnt

	modprobe hwcnt
	add_hwcnt
	assert_match "$(flowcount egress -- traffic mark near)" '^[1-9]'
}

# The management agent has a PD, a CQ and two QPs of its own.
holds_nothing()
{
	[[ $(rdma resource show hwcnt0) == *'pd 1 cq 1 qp 2 '*'ctx 0'* ]]
}

test_kill_frees_everything()
{
	remote_pair
	add_hwcnt
	traffic flood near &
	ip netns exec far traffic flood far &
	start_counting all egress udp.dst=5000,drop
	assert_fails 'no data arrived' traffic udp far "$near_ip" "$far_ip"

	kill -KILL "$counting_pid"
	wait_for holds_nothing
	traffic udp far "$near_ip" "$far_ip"
}
