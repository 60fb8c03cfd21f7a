# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The port's counters agree with tshark, with Soft-RoCE's own, and with a replay.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

start_run()
{
	ordered_soft_roce_pair
	add_hwcnt
	start_capture near
}

both_ways()
{
	rc_pair rxe_near rxe_far "$@"
	rc_pair rxe_far rxe_near "$@"
}

assert_replayed()
{
	grep -Eq "\"hw_counters/$1\": ${port[$1]},?\$" replayed ||
		fail "$1 is ${port[$1]}, but replays as: $(grep "/$1" replayed)"
}

# finish_run NAME...: compares all the sources, but for gaps and duplicates. The counters NAME must
# not be 0.
finish_run()
{
	local name value

	stop_captures
	read_counters port hwcnt0
	read_counters rxe rxe_near
	for name; do
		((port[$name] > 0)) || fail "the traffic left $name at 0"
	done

	for name in "${!port[@]}"; do
		value=$(<"/sys/class/infiniband/hwcnt0/ports/1/hw_counters/$name")
		assert_equal "$value" "${port[$name]}" "$name in sysfs"
	done

	tshark -r near.pcap -Y infiniband -T fields -e ip.src -e frame.len \
		-e infiniband.bth.opcode -e infiniband.aeth.syndrome |
		awk -v local="$near_ip" -f "${BASH_SOURCE[0]%/*}/from_tshark.awk" >expected
	file_has expected rx_bytes
	while read -r name value; do
		assert_equal "${port[$name]}" "$value" "$name against tshark"
	done <expected

	hwcnt replay near.pcap --json --local "$near_ip" >replayed
	for name in "${!port[@]}"; do
		# A capture has no QP of the device's own, and no congestion control.
		[[ $name =~ ^([rn]p_|cq_|rx_buffer|out_of_|duplicate_) ]] || assert_replayed "$name"
	done

	assert_equal "${port[tx_pkt]}" "${rxe[sent_pkts]}" 'packets sent'
	assert_equal "${port[rx_pkt]}" "${rxe[rcvd_pkts]}" 'packets received'
	assert_equal "${port[tx_rnr_nak]}" "${rxe[send_rnr_err]}" 'RNR NAKs sent'
	assert_equal "${port[rx_rnr_nak]}" "${rxe[rcvd_rnr_err]}" 'RNR NAKs received'
}

assert_same_gaps_and_duplicates()
{
	assert_replayed out_of_sequence
	assert_replayed duplicate_request
	assert_equal "${port[out_of_sequence]}" "${rxe[out_of_seq_request]}" gaps
	assert_equal "${port[duplicate_request]}" "${rxe[duplicate_request]}" duplicates
}

test_every_transport()
{
	start_run
	pingpong ibv_rc_pingpong --iters 20 --size 3000
	pingpong ibv_uc_pingpong --iters 15 --size 3000
	pingpong ibv_ud_pingpong --iters 10 --size 500
	both_ways write 9 2500
	both_ways read 7 2500
	both_ways atomic 5 8
	both_ways forbidden 1 100
	finish_run {rx,tx}_{rc_pkt,uc_pkt,ud_pkt,{write,read,atomic}_requests,access_nak}
	assert_same_gaps_and_duplicates
}

# Frames vanish on the wire: after near's counters and its capture when it sends, and before them
# when it receives.
test_loss_and_a_refused_packet()
{
	start_run
	both_ways unready 1 100 0
	tc -batch - <<-END
		qdisc add dev far root netem loss 4%
		qdisc add dev far clsact
		filter add dev far ingress protocol ip matchall action pass random netrand drop 25
	END
	both_ways write 100 2500
	both_ways send 100 100
	finish_run {rx,tx}_{seq,rnr}_nak out_of_sequence
	assert_same_gaps_and_duplicates
	# Soft-RoCE leaves out the NAKs that acknowledge nothing new.
	((rxe[rcvd_seq_err] > 0 && rxe[rcvd_seq_err] <= port[rx_seq_nak]))
}

# With a NAK of each kind, Soft-RoCE may start a retry twice before its responder has answered the
# first. Only the responder then knows which copies it refused.
test_a_refused_burst()
{
	start_run
	both_ways unready 4 2000
	finish_run {rx,tx}_rnr_nak out_of_sequence
	((port[out_of_sequence] <= rxe[out_of_seq_request]))
	((port[duplicate_request] >= rxe[duplicate_request]))
}

test_rping_works_beside_it()
{
	modprobe -a ib_umad rdma_ucm
	soft_roce_pair
	add_hwcnt
	rping -s -a "$far_ip" -C 3 &
	wait_for eval 'rdma resource show cm_id | grep -q LISTEN'
	rping -c -I "$near_ip" -a "$far_ip" -C 3 -V
	read_counters port hwcnt0
	((port[rx_read_requests] >= 3 && port[tx_ud_pkt] > 0))
}
