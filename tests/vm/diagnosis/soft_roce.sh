# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# "hwcnt replay" on real traffic agrees with the program, with Soft-RoCE's counters and with netem.
#
# What Soft-RoCE counts:
#
#   sent_pkts            every packet, also one that netem then drops
#   completer_retry_err  rewinds for a sequence NAK, an implied NAK or a timeout, all in one
#   out_of_seq_request   the sequence NAKs that the responder sent
#   rcvd_rnr_err         RNR NAKs. The rewind that follows each is counted nowhere
#
# The requests behind a refused one draw a sequence NAK. Soft-RoCE counts that as above, although it
# is no loss and causes no rewind of its own.
#
# Only its delay tells a NAK's rewind from a timeout's. So where both can occur, and the machine's
# speed would decide, the tests check the sum and a bound.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

declare -A near far
never_time_out=0

start_run()
{
	ordered_soft_roce_pair
	# Or else netem could lose or delay ARP.
	ip -batch - <<-END
		neighbour add $far_ip lladdr $far_mac dev near
		neighbour add $near_ip lladdr $near_mac dev far
	END
	start_capture near '' 128
}

finish_run()
{
	stop_captures
	read_counters near rxe_near
	read_counters far rxe_far
	declare -p near far >counters
	hwcnt replay near.pcap --json >replayed
}

# expect CONDITION: in jq, on the array of connections. $near and $far are Soft-RoCE's counters.
expect()
{
	local name ours='' theirs=''

	for name in "${!near[@]}"; do
		ours+="\"$name\": ${near[$name]},"
		theirs+="\"$name\": ${far[$name]},"
	done
	jq -e --argjson near "{${ours%,}}" --argjson far "{${theirs%,}}" ".connections | $1" \
		replayed >/dev/null ||
		fail "not so: $1"$'\n'"$(<counters)"$'\n'"$(jq -c '.connections[]' replayed)"
}

# expect_one MESSAGES SIZE CONDITION: on the only connection.
expect_one()
{
	expect "length == 1 and (.[0] | .messages == $1 and .payload_bytes == $1 * $2 and ($3))"
}

# Requests pass the capture point, and then netem with these options.
impair_requests_after_capture()
{
	modprobe ifb numifbs=0
	ip link add name detour up type ifb
	tc -batch - <<-END
		qdisc add dev detour root netem $*
		qdisc add dev far clsact
		filter add dev far ingress protocol ip matchall action mirred egress redirect dev detour
	END
}

# shellcheck disable=SC2016 # the variables are jq's
test_loss_after_the_capture_point()
{
	start_run
	impair_requests_after_capture loss 3%
	rc_pair rxe_near rxe_far write 200 2500 14
	finish_run
	expect_one 200 2500 '.resent_packets == $near.sent_pkts - 600 and .resent_packets > 0 and
		.resends.seq_nak + .resends.timeout == $near.completer_retry_err and
		.resends.seq_nak <= $far.out_of_seq_request and .resends.rnr_nak == 0 and
		.lost_before_capture == 0 and .missed_packets == 0'
}

# The capture lacks what was dropped, so a rewind can pass unseen, and so can a lost resend. A late
# rewind that goes back past an ACK looks as if that ACK was lost.
# shellcheck disable=SC2016
test_loss_before_the_capture_point()
{
	local dropped

	start_run
	tc qdisc add dev near root netem loss 3%
	rc_pair rxe_near rxe_far send 200 2500 14
	dropped=$(tc -s -j qdisc show dev near | jq '.[0].drops')
	tc qdisc delete dev near root
	finish_run
	expect_one 200 2500 ".packets == \$near.sent_pkts - $dropped"' and
		.resent_packets >= .packets - 600 and .resent_packets <= $near.sent_pkts - 600 and
		.resends.seq_nak + .resends.timeout <= $near.completer_retry_err and
		.resends.seq_nak <= $far.out_of_seq_request and .resends.rnr_nak == 0 and
		.lost_before_capture > 0 and .lost_after_capture <= .resends.timeout and
		.missed_packets == 0'
}

# shellcheck disable=SC2016
test_lost_read_responses()
{
	start_run
	tc qdisc add dev far root netem loss 3%
	rc_pair rxe_near rxe_far read 200 2500 14
	finish_run
	expect_one 200 2500 '.resent_packets == $near.sent_pkts - 200 and .resent_packets > 0 and
		(.resends | add) == $near.completer_retry_err and
		.resends.seq_nak == 0 and .resends.rnr_nak == 0'
}

# Nothing follows the last packet, so its loss draws no NAK.
# shellcheck disable=SC2016
test_timeout()
{
	start_run
	tc -batch - <<-END
		qdisc add dev far clsact
		filter add dev far ingress protocol ip matchall action pass random determ drop 30
	END
	rc_pair rxe_near rxe_far write 10 2500
	finish_run
	expect_one 10 2500 '.resent_packets == $near.sent_pkts - 30 and .resends.timeout > 0 and
		.resends == {seq_nak: 0, rnr_nak: 0, timeout: $near.completer_retry_err}'
}

# shellcheck disable=SC2016
test_late_receiver()
{
	start_run
	rc_pair rxe_near rxe_far unready 4 2500 "$never_time_out"
	finish_run
	expect_one 4 2500 '.resent_packets == $near.sent_pkts - 12 and .resends.rnr_nak > 0 and
		.resends.rnr_nak + .resends.timeout == $near.rcvd_rnr_err and .resends.seq_nak == 0'
}

# Only the delay beyond the capture point is part of the RTT. A slow machine adds to it, so the
# upper bound is what tcpdump shows between each request and its ACK.
test_delay()
{
	local least most

	start_run
	tc -batch - <<-END
		qdisc add dev near root netem delay 20ms
		qdisc add dev far root netem delay 50ms
	END
	rc_pair rxe_near rxe_far write 100 512 "$never_time_out"
	finish_run
	# A later Soft-RoCE stamps its frames with the time since boot, and the veth keeps that.
	if tcpdump -Z root -r near.pcap -nq -tt 2>/dev/null | awk '$1 < 1e9 { n++ } END { exit !n }'; then
		expect_one 100 512 '.resent_packets == 0 and .stalled_ns == null and .rtt_ns == null'
		return
	fi
	read -r least most < <(tcpdump -Z root -r near.pcap -nq -tt udp 2>/dev/null |
		awk -v requester="$near_ip." '
			{ sub(/\./, "", $1) }
			index($3, requester) == 1 { sent[requests++] = $1; next }
			{ print $1 - sent[acks++] }' | sort -n | sed -n '1p;$p' | paste -s)
	expect_one 100 512 ".resent_packets == 0 and .stalled_ns == 0 and .rtt_ns.min >= 50e6 and
		.rtt_ns.min == $least * 1000 and .rtt_ns.max == $most * 1000"
	echo "figure: RTT under a delay of 50 ms: $(jq -c '.connections[0].rtt_ns' replayed)"
}

# In each ping the client sends 16 bytes twice. The server reads, writes, and answers both sends.
test_connection_manager()
{
	local server

	modprobe rdma_ucm
	start_run
	rping -s -a "$far_ip" -C 5 -S 3000 &
	server=$!
	wait_for eval 'rdma resource show cm_id | grep -q LISTEN'
	rping -c -I "$near_ip" -a "$far_ip" -C 5 -S 3000 -V
	wait "$server"
	finish_run
	expect "map([.requester.address, .pairing, .setup, .messages, .payload_bytes]) | sort == [
		[\"$near_ip\", \"cm\", \"disconnected\", 5 * 2, 5 * 2 * 16],
		[\"$far_ip\", \"cm\", \"disconnected\", 5 * 4, 5 * 2 * (16 + 3000)]]"
}
