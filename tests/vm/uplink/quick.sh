# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# As much as each run of the tests has time for.

. "${BASH_SOURCE[0]%/*}/lib.sh"

test_rping_under_loss()
{
	connect_devices
	lose_packets
	in_both_roles checked_pings 20
}

test_reads()
{
	connect_devices
	perftest rxe0 ib_read_bw -e -s 5001 -n 200
}
