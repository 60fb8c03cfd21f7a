# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# hwcnt check, on faults that really happen.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

# Prints the exit status and "DEVICE:KIND" for each finding since the file "before", with no privilege.
findings()
{
	local report status=0

	report=$(as_user 1000 '' hwcnt check --json --since before "$@") || status=$?
	echo "$status" "$(jq -r '[.findings[] | "\(.device):\(.kind)"] | join(" ")' <<<"$report")"
}

near_is()
{
	link_is "$1" && [[ $(rdma link show rxe_near/1) == *"state $1 "* ]]
}

test_a_flap_and_a_dead_link()
{
	ordered_soft_roce_pair
	add_hwcnt
	hwcnt show --json >before
	rc_pair rxe_near rxe_far write 20 2500 "$ack_timeout_4_s"
	assert_equal "$(findings)" '0 ' 'a healthy host'

	ip link set far down
	wait_for near_is DOWN
	assert_match "$(findings rxe_near hwcnt0)" '^2 hwcnt0:port_down rxe_near:port_down'
	ip link set far up
	wait_for near_is ACTIVE
	assert_equal "$(findings rxe_near hwcnt0)" '1 hwcnt0:link_flapping rxe_near:link_flapping' 'a flap'

	rdma link delete hwcnt0
	assert_match "$(findings)" '^2 hwcnt0:device_missing'
}

test_injected_loss()
{
	soft_roce_pair
	add_hwcnt
	hwcnt show --json >before
	tc qdisc add dev far root netem loss 10%
	rc_pair rxe_far rxe_near write 100 8000
	assert_match "$(findings)" '^1 hwcnt0:resends rxe_far:resends rxe_near:resends'
	assert_match "$(hwcnt check --since before rxe_near || :)" 'out_of_sequence \+[0-9]+ \(approximate\)'
}
