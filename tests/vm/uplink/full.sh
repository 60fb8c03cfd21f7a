# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Each operation in both roles.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# The CM sets a timeout of 2 s, which each loss of a last packet costs.
test_rping_under_loss()
{
	connect_devices
	lose_packets
	in_both_roles checked_pings 5
}

test_sends_and_writes()
{
	connect_devices
	in_both_roles perftest ib_send_bw -s 5001
	in_both_roles perftest ib_write_bw
}

test_reads_and_atomics()
{
	connect_devices
	in_both_roles perftest ib_read_bw -s 5001 -n 200
	in_both_roles perftest ib_atomic_bw -n 200
}

test_unreliable()
{
	connect_devices
	in_both_roles perftest ib_send_lat -c UD -s 1
	in_both_roles perftest ib_write_lat -c UC -s 3000
}

test_cm_sends_and_writes()
{
	connect_devices
	in_both_roles perftest ib_send_bw -R -s 5001
	in_both_roles perftest ib_write_bw -R -s 5001
}

test_cm_reads_and_atomics()
{
	connect_devices
	in_both_roles perftest ib_read_bw -R -s 5001
	in_both_roles perftest ib_atomic_bw -R
}

test_lost_sends_and_writes()
{
	connect_devices
	lose_packets
	in_both_roles perftest ib_send_bw -s 20000
	in_both_roles perftest ib_write_bw -s 20000
}

test_lost_reads_and_atomics()
{
	connect_devices
	lose_packets
	in_both_roles perftest ib_read_bw -s 20000
	in_both_roles perftest ib_atomic_bw -n 200
}
