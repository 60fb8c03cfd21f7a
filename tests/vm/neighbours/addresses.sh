# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# A card keeps the addresses of its interface.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_a_card_goes_ahead_of_a_device_that_the_cm_may_give()
{
	modprobe rdma_ucm
	veth_pair
	ip address add "$near_ip/24" dev near
	add_hwcnt
	echo 1 >/sys/class/infiniband/hwcnt0/rdma_cm
	add_card
	wait_for order_is 'card hwcnt0'
	wait_for has_ipv4_gid card
	assert_equal "$(cm_bind "$near_ip")" card/1 'with the card'
	rdma link delete card
	assert_equal "$(cm_bind "$near_ip")" hwcnt0/1 'without it'
}

test_by_default_a_card_keeps_them_even_from_behind()
{
	modprobe rdma_ucm
	veth_pair
	ip address add "$near_ip/24" dev near
	add_hwcnt
	start_counting count_only,udp.dst=4791
	add_card_behind hwcnt0
	stop_counting
	wait_for has_ipv4_gid card
	assert_equal "$(cm_bind "$near_ip")" card/1 'by default'
	echo 1 >/sys/class/infiniband/hwcnt0/rdma_cm
	assert_equal "$(cm_bind "$near_ip")" hwcnt0/1 'when asked to'
}
