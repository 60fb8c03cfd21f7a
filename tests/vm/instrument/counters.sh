# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# hwcntdv_create_counters() on a device that is not ours, with its port's counters.

. "${BASH_SOURCE[0]%/*}/lib.sh"

test_soft_roce()
{
	use_soft_roce
	test_qp_counters rxe_near >log 2>&1 || fail "$(<log)"
	echo "figure: $(grep -c '^\[ *OK \]' log) passed, $(grep -c '^skipped' log) skipped"
}

test_example()
{
	use_soft_roce
	assert_match "$(count_qp rxe_near 1)" 'QP: +100 writes, 409600 bytes, 0 errors'
}
