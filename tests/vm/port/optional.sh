# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Optional counters, as "rdma statistic" switches them.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

cnp=0x81 uc_send=0x24 ce=3

switch_on()
{
	rdma statistic set link hwcnt0/1 optional-counters "$1"
}

test_they_count_only_while_on()
{
	veth_pair
	add_hwcnt
	traffic roce far 2 $cnp 0
	read_counters port hwcnt0
	assert_equal "${port[rx_cnp_pkt]} ${port[cc_rx_cnp_pkts]-absent}" '2 absent' 'while off'

	switch_on cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts
	traffic roce far 3 $cnp 0
	traffic roce near 5 $cnp 0
	traffic roce far 7 $uc_send $ce
	rdma statistic unset link hwcnt0/1 optional-counters
	traffic roce far 11 $cnp $ce
	switch_on cc_rx_ce_pkts,cc_rx_cnp_pkts,cc_tx_cnp_pkts
	read_counters port hwcnt0
	assert_equal "${port[cc_rx_cnp_pkts]} ${port[cc_tx_cnp_pkts]} ${port[cc_rx_ce_pkts]}" \
		'3 5 7' 'CNPs received and sent, and marks'
}

test_a_dropping_rule_hides_nothing()
{
	veth_pair
	add_hwcnt
	switch_on cc_rx_cnp_pkts
	start_counting udp.dst=4791,drop
	traffic roce far 4 $cnp 0
	stop_counting
	read_counters port hwcnt0
	assert_equal "${counts[0]}" '4 400' dropped
	assert_equal "${port[cc_rx_cnp_pkts]}" 4 cc_rx_cnp_pkts
}

test_icrc_check()
{
	ordered_soft_roce_pair
	add_hwcnt
	switch_on rx_icrc_errors
	rc_pair rxe_far rxe_near write 10 2501 "$ack_timeout_4_s"
	traffic roce far 3 $uc_send 0
	read_counters port hwcnt0
	assert_equal "${port[rx_rc_pkt]} ${port[rx_icrc_errors]}" '30 3' 'good and bad packets'
}

test_wrong_ports_are_refused()
{
	veth_pair
	add_hwcnt
	assert_fails . rdma statistic set link hwcnt0/0 optional-counters cc_rx_ce_pkts
	assert_fails . rdma statistic set link hwcnt0/2 optional-counters cc_rx_ce_pkts
}
