# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The shipped HealthCheckProgram, under a real Slurm.

. "${BASH_SOURCE[0]%/*}/lib.sh"

healthcheck=$(realpath "${BASH_SOURCE[0]%/*}/../../../monitoring/slurm/healthcheck")

# Slurm goes on starting checks, and each does its work only when check_once has asked for one.
start_slurm_with_checks()
{
	# Here neither hwcnt nor Slurm is where a script with no environment would look.
	cat >program <<-END
		#!/bin/bash
		cd $PWD
		mv wanted taken 2>/dev/null || exit 0
		. ./environment
		$healthcheck --config conf
		echo \$? >status.new
		mv status.new status
	END
	chmod +x program
	: >conf
	start_slurm "HealthCheckProgram=$PWD/program" HealthCheckInterval=2
	declare -p PATH LD_LIBRARY_PATH SLURM_CONF >environment
	wait_for node_is 'idle none'
}

# Prints the program's status, and then the node's state and reason.
check_once()
{
	rm -f status
	: >wanted
	wait_for test -e status
	echo "$(<status) $(node_state)"
}

node_state()
{
	sinfo --noheader --format '%T %E'
}

node_is()
{
	[[ $(node_state) == "$1" ]]
}

# ports_are STATE
ports_are()
{
	(($(rdma link show | grep -c "state $1 ") == 2))
}

test_a_fault_drains_the_node()
{
	local odd=$'a\'"$(b)`c`&*;'

	start_network
	start_slurm_with_checks
	assert_equal "$(check_once)" '0 idle none' 'a healthy node'
	echo 'no such line' >conf
	assert_equal "$(check_once)" '3 idle none' 'a healthy node with a typo'

	ip link set far down
	wait_for ports_are DOWN
	assert_match "$(check_once)" '^0 drained hwcnt: rxe_(far|near)/1.*DOWN'

	: >conf
	scontrol update NodeName=node State=DRAIN Reason='new fans'
	assert_equal "$(check_once)" '0 drained new fans' "an administrator's drain"

	scontrol update NodeName=node State=RESUME
	rdma link delete rxe_far
	rdma dev set rxe_near name "$odd"
	assert_match "$(check_once)" '^0 drained hwcnt: a'
	[[ $(node_state) == *"hwcnt: $odd/1: "* ]] || fail "the name has changed in: $(node_state)"
	assert_match "$("$healthcheck" --print)" $'^hwcnt: a"[^\'&\n]*$'

	scontrol update NodeName=node State=RESUME
	rdma link delete "$odd"
	assert_match "$(check_once)" '^0 drained hwcnt: .*no RDMA'
}
