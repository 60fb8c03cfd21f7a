# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The cases of tests/instrument/known_work.c.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# check_cases CASES [FINDING]
check_cases()
{
	"${stat[@]}" known_work "$near_ip" "$far_ip" "$1" >expected
	sed -n 's/^# /figure: /p' expected
	compare "${@:2}"
}

test_healthy_on_soft_roce()
{
	use_soft_roce
	check_cases healthy
}

test_healthy_on_soft_iwarp()
{
	use_soft_iwarp
	check_cases healthy
	[[ -n $(awk '/^successive_qps/ { print $3, $4 }' expected | sort | uniq -d) ]] ||
		fail "no QP number was reused"
}

test_faulty_on_soft_roce()
{
	use_soft_roce
	check_cases faulty REM_ACCESS_ERR
}

test_faulty_on_soft_iwarp()
{
	use_soft_iwarp
	check_cases faulty LOC_QP_OP_ERR
}

test_in_program_on_soft_roce()
{
	use_soft_roce
	known_work --in-program "$near_ip" "$far_ip" healthy faulty dead_peer
}

test_in_program_on_soft_iwarp()
{
	use_soft_iwarp
	known_work --in-program "$near_ip" "$far_ip" healthy faulty
}

test_dead_peer()
{
	use_soft_roce
	check_cases dead_peer "$far_ip.*IBV_WC_RETRY_EXC_ERR|IBV_WC_RETRY_EXC_ERR.*$far_ip"
}

test_sigkill()
{
	local status=0

	use_soft_roce
	"${stat[@]}" known_work "$near_ip" "$far_ip" killed >expected || status=$?
	assert_equal "$status" 137 'the exit status'
	compare
}
