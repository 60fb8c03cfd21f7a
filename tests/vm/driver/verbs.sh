# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The verb semantics suite, over the kernel transport.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_verb_semantics()
{
	veth_pair
	add_hwcnt
	HWCNT_TEST_DEVICE=hwcnt0 HWCNT_TEST_NETDEV=near HWCNT_TEST_PEER=far test_verbs
}

test_completion_counters()
{
	if ! command -v test_raw_cntrs; then
		echo "figure: skipped, since rdma-core 65 is not installed"
		return
	fi
	veth_pair
	add_hwcnt
	HWCNT_TEST_DEVICE=hwcnt0 HWCNT_TEST_NETDEV=near HWCNT_TEST_PEER=far test_raw_cntrs
}
