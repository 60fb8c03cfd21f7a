# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Packets that are not the run's own probes change no count.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# No real probe reaches gpu1, so any that is counted was forged.
test_forged_probes_do_not_count()
{
	local -A counters

	start_clos leaves=3 hosts=1
	drop leaf1 gpu1
	ip netns exec leaf1 python3 "$here/forge.py" to-gpu1 10.0.0.1 >forger &
	wait_for file_has forger ready
	probe

	read_counters counters rxe1
	((counters[rcvd_pkts] >= 20)) || fail "Soft-RoCE took only ${counters[rcvd_pkts]} forgeries"
	expect '[.findings[] | [.kind, .device]] == [["unreachable", "rxe1"]]'
}

# If a copy counted, more would arrive than were sent.
test_duplicates_hide_no_loss()
{
	start_clos leaves=3 hosts=1
	impair spine1 leaf3 loss 30%
	impair leaf3 gpu3 duplicate 100%
	probe
	expect_findings 2 'packets_lost spine1>leaf3'
}

# The devices can be opened from every namespace, but their addresses are the hosts'.
test_the_addresses_of_another_namespace_are_not_used()
{
	start_clos leaves=2 hosts=1
	count_arrivals
	assert_fails 'no RoCE v2 GID' ip netns exec leaf1 hwcnt probe
	assert_equal "$(arrivals probes)" 0 'probes that arrived'
}
