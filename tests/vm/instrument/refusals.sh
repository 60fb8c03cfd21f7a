# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Calls of stock programs that the kernel refuses.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# first_finding_has TEXT...
first_finding_has()
{
	local finding text

	finding=$(jq -r '.findings[0] | "\(.severity) \(.kind): \(.text)"' report.json)
	[[ $finding != note* ]] || fail "only a note: $finding"
	for text; do
		assert_match "$finding" "$text"
	done
}

test_registration_above_the_memlock_limit()
{
	use_soft_roce
	chmod a+w . /dev/infiniband/uverbs*
	assert_fails "Couldn't register MR" as_user 1000 '' prlimit --memlock=65536 \
		"${stat[@]}" ibv_rc_pingpong -d rxe_near -g 1 -s 1048576
	first_finding_has regist memlock '64 KiB'
}

# RoCE needs a GRH, which the program leaves out unless it is given a GID index.
run_without_gid()
{
	ibv_rc_pingpong -d rxe_far >server.log 2>&1 &
	wait_for listens_on_tcp
	assert_fails "Couldn't read/write remote address" ibv_rc_pingpong -d rxe_near 127.0.0.1
	wait $! || :
	assert_match "$(<server.log)" 'Failed to modify QP to RTR'
}

test_change_of_state_without_a_grh()
{
	use_soft_roce
	counted run_without_gid
	first_finding_has RTR is_global
}
