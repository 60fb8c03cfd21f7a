# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# As much as each run of the tests has time for.

. "${BASH_SOURCE[0]%/*}/lib.sh"

test_rping()
{
	connect_devices
	in_both_roles checked_pings 10
}

test_reads_under_loss()
{
	connect_devices
	lose_packets
	in_both_roles perftest ib_read_bw -e -s 20000
}
