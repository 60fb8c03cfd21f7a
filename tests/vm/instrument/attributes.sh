# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The attribute or the limit that is named when the kernel refuses a call.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_soft_roce()
{
	soft_roce_pair
	hwcnt stat --verbs -- test_failed_calls 1 rxe_near "${near_ip%.*}.77"
}
