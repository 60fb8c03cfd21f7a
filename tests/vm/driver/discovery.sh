# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# How programs find the device of an interface: by its GID, in sysfs, and through the RDMA CM.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

sysfs=/sys/class/infiniband/hwcnt0

# assert_only_gid GID
assert_only_gid()
{
	assert_equal "$(show_tables hwcnt0 | xargs)" \
		"gid $1 gid_ex 0 $1 IB gid_table 0 $1 IB pkey 0xffff" 'the tables'
}

test_the_gid_follows_the_mac()
{
	local guid

	veth_pair
	add_hwcnt
	guid=$(<$sysfs/node_guid)
	assert_only_gid fe80::ff:fe00:1
	# ibv_query_gid_type is private to rdma-core, and this is its caller.
	assert_match "$(ibv_devinfo -v)" 'GID\[ +0\]:\s+fe80:0000:0000:0000:0000:00ff:fe00:0001, RoCE v1'

	ip link set near address 00:11:22:33:44:55
	wait_for grep -qs 0211:22ff $sysfs/ports/1/gids/0
	assert_only_gid fe80::211:22ff:fe33:4455
	assert_equal "$(<$sysfs/node_guid)" "$guid" 'the GUID'
}

test_completion_vectors()
{
	veth_pair
	add_hwcnt
	check_vectors hwcnt0
}

test_sysfs_lists_the_interface()
{
	veth_pair
	add_hwcnt
	assert_equal "$(ls $sysfs/device/net)" near 'the interfaces'
	assert_equal "$(<$sysfs/device/net/near/ifindex)" "$(</sys/class/net/near/ifindex)" 'the index'
	assert_equal "$(hwcnt show --json | jq -r '.devices[].driver')" hwcnt 'the driver'

	ip link set near down
	ip link set near name renamed
	assert_equal "$(ls $sysfs/device/net)" renamed 'the interfaces after a rename'
	assert_equal "$(<$sysfs/device/net/renamed/address)" "$near_mac" 'the address'

	rdma link delete hwcnt0
	assert_equal "$(compgen -G '/sys/devices/hwcnt*' || :)" '' 'what is left'
}

test_sysfs_lists_an_interface_only_in_its_namespace()
{
	remote_pair
	ip netns exec far rdma link add hwcnt0 type hwcnt netdev far
	assert_equal "$(ip netns exec far cat $sysfs/device/net/far/address)" "$far_mac" 'the address'
	assert_equal "$(ls $sysfs/device/net && echo end)" end 'the interfaces here'
	add_namespace later
	assert_equal "$(ip netns exec later ls $sysfs/device/net && echo end)" end 'those in a new one'
}

test_the_cm_gives_the_device_only_when_asked_to()
{
	modprobe rdma_ucm
	veth_pair
	echo 0 >/proc/sys/net/ipv6/conf/near/disable_ipv6
	ip -batch - <<-END
		address add $near_ip/24 dev near
		address add 2001:db8::1/64 dev near nodad
		address add $far_ip/24 dev far
	END
	add_hwcnt
	rdma link add second type hwcnt netdev far
	assert_equal "$(cm_bind "$near_ip" 2001:db8::1)" 'none none' 'at first'
	assert_fails 'not permitted' setpriv --bounding-set -net_admin tee $sysfs/rdma_cm <<<1

	echo 1 >$sysfs/rdma_cm
	assert_equal "$(cm_bind "$near_ip" 2001:db8::1 "$far_ip")" 'hwcnt0/1 hwcnt0/1 none' 'when on'
	ip link set near address 00:11:22:33:44:55
	wait_for grep -qs ^0011:2233:4455 $sysfs/ports/1/gids/1
	assert_equal "$(cm_bind "$near_ip")" hwcnt0/1 'with another MAC'

	echo 0 >$sysfs/rdma_cm
	assert_equal "$(cm_bind "$near_ip")" none 'when off again'
}

test_apply_switches_the_cm()
{
	local section=$'[interface near]\ndevice = hwcnt0\n'

	modprobe rdma_ucm
	veth_pair
	ip address add "$near_ip/24" dev near
	hwcnt apply <(echo "${section}rdma_cm = on")
	hwcnt apply <(echo "$section")
	assert_equal "$(cm_bind "$near_ip")" hwcnt0/1 'after a file without the key'
	hwcnt apply <(echo "${section}rdma_cm = off")
	assert_equal "$(<$sysfs/rdma_cm)" 0 'the switch'

	rdma link delete hwcnt0
	echo 0 >/sys/module/hwcnt/parameters/agent
	add_hwcnt
	echo 1 >/sys/module/hwcnt/parameters/agent
	assert_fails ':3: hwcnt0: .*agent=0' hwcnt apply <(echo "${section}rdma_cm = on")
}

test_the_cm_makes_no_connection()
{
	modprobe rdma_ucm
	veth_pair
	ip address add "$near_ip/24" dev near
	ip link set lo up
	add_hwcnt
	echo 1 >$sysfs/rdma_cm
	check_no_connection "$near_ip"

	# The listener holds a GID that is first withdrawn, and then loses its device.
	rping -s -a "$near_ip" &
	wait_for eval 'rdma resource show cm_id | grep -q "hwcnt0.*LISTEN"'
	echo 0 >$sysfs/rdma_cm
	ip link delete near
	wait_for is_empty /sys/class/infiniband
}

# Prints the names in the device list of a program under "hwcnt run".
embedded_list()
{
	hwcnt run --wire -- ibv_devices | awk 'NR > 2 { print $1 }' | xargs
}

test_the_embedded_device_avoids_the_kernels_names()
{
	veth_pair
	assert_equal "$(embedded_list)" hwcnt0 'the list with no kernel device'
	add_hwcnt
	assert_equal "$(embedded_list)" 'hwcnt1 hwcnt0' 'the list with one'
	rdma link add hwcnt1 type hwcnt netdev far
	assert_match "$(embedded_list)" '^hwcnt2 hwcnt[01] hwcnt[01]$'

	# As in a container, which has the host's sysfs and none of its device nodes.
	export -f embedded_list
	assert_equal "$(unshare -m bash -c 'mount -t tmpfs none /dev/infiniband && embedded_list')" \
		hwcnt2 'the list with devices that cannot be opened'
}

test_a_run_has_its_own_connection_manager_beside_the_kernels()
{
	modprobe rdma_ucm
	veth_pair
	ip address add "$near_ip/24" dev near
	# With a device, the kernel gives librdmacm the number of its own rdma_cm.
	add_hwcnt
	timeout 60 hwcnt run --netdev near -- sh -c "rping -s -a $near_ip &
		until rping -c -V -C 1 -a $near_ip; do kill -0 \$! || exit; done"
}
