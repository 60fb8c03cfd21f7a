# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The port's file of streams, under Soft-RoCE.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

# sum_of COUNT CONDITION
sum_of()
{
	jq -s "map(select($2).$1) | add" streams
}

test_streams_add_up_to_the_port()
{
	local file=/sys/class/infiniband/hwcnt0/ports/1/streams

	ordered_soft_roce_pair
	add_hwcnt
	assert_equal "$(show_streams hwcnt0)" '' 'streams of a new device'
	pingpong ibv_ud_pingpong --iters 10 --size 500
	pingpong ibv_uc_pingpong --iters 5 --size 3000
	tc -batch - <<-END
		qdisc add dev far clsact
		filter add dev far ingress protocol ip matchall action pass random determ drop $loss_period
	END
	rc_pair rxe_near rxe_far write 100 2500
	tc qdisc delete dev far clsact
	rc_pair rxe_far rxe_near write 10 100 0

	read_counters port hwcnt0
	as_user 1000 '' show_streams hwcnt0 >streams
	assert_equal "$(sum_of packets '.sent == 1')" "${port[tx_pkt]}" 'packets sent'
	assert_equal "$(sum_of bytes '.sent == 0')" "${port[rx_bytes]}" 'bytes received'
	assert_equal "$(sum_of sequence_naks '.sent == 0')" "${port[rx_seq_nak]}" NAKs
	assert_equal "$(sum_of packets '.peer == "::" and .datagram == 1')" 20 datagrams
	assert_equal "$(jq -c 'select(.sent == 1 and .repeats > 0) | [.peer, .packets - .repeats]' \
		streams)" "[\"::ffff:$far_ip\",300]" 'first copies of the writes'

	assert_equal "$(wc -c <"$file")" $((104 * $(wc -l <streams))) 'size of the file'
	assert_fails 'Invalid argument' dd if="$file" of=/dev/null bs=103
	assert_fails 'No such file' show_streams rxe_near
}
