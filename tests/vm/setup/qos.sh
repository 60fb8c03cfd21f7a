# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# PFC, the app table and traffic classes, against dcb and ethtool.

. "${BASH_SOURCE[0]%/*}/../lib.sh"
. "${BASH_SOURCE[0]%/*}/testnic.sh"

# setup_of FILTER [WRAPPER...]
setup_of()
{
	"${@:2}" hwcnt show --json | jq -cr ".devices[0].ports[0].setup | $1"
}

# qos_findings [WRAPPER...]
qos_findings()
{
	{ "$@" hwcnt check --json -i 1ms || :; } |
		jq -r '.findings[] | select(.kind == "qos_mismatch") | .severity + " " + .text'
}

# Prints the priorities with PFC, and then each [DSCP, PRIORITY].
dcb_says()
{
	{ dcb -j pfc show dev "$1" && dcb -N -j app show dev "$1"; } |
		jq -sc '[(.[0].prio_pfc | indices(true)), (.[1].dscp_prio | sort)]'
}

test_dcb_and_pause()
{
	# shellcheck disable=SC2016 # these are jq's variables
	local as_dcb='.qos | [(.pfc / "," | map(tonumber)), [.dscp_map / " " | .[] / ":" |
		(.[0] / "-" | map(tonumber)) as $range | range($range[0]; $range[-1] + 1) as $dscp |
		.[1] / "," | [$dscp, (.[] | tonumber)] | .[0] as $first | .[1:][] | [$first, .]]]'

	add_testnic nic
	assert_equal "$(setup_of .qos)" '{"pfc":"none","dscp_map":"none","pause":"off"}' "at first"

	dcb pfc set dev nic prio-pfc 0:on 3:on 7:on
	dcb app add dev nic dscp-prio 0:1 1:1 2:1 24:3 26:3 27:3 48:6 48:7 63:5
	assert_equal "$(setup_of "$as_dcb" as_user 1000 '')" "$(dcb_says nic)" "DCB, for a user"

	dcb app add dev nic dgram-port-prio 4791:5
	ethtool -A nic rx on
	assert_equal "$(setup_of '.qos | [.trust, .roce_priorities, .pause]')" '["dscp","5","rx"]' "the rest"
	assert_match "$(qos_findings)" '^warning .*RoCE priority 5, and PFC is only on 0,3,7.*global pause'
}

test_expect_pfc()
{
	add_testnic nic
	dcb pfc set dev nic prio-pfc 3:on 4:on
	hwcnt check -i 1ms --config <(printf '[device *]\nexpect_pfc = 4, 3\n') >report || :
	! file_has report PFC || fail "a finding for the expected PFC: $(<report)"
	assert_fails '3,4, and expected to be none' \
		hwcnt check -i 1ms --config <(printf '[device *]\nexpect_pfc = None\n')
	assert_fails 'different priorities' \
		hwcnt check -i 1ms --config <(printf '[device *]\nexpect_pfc = 0,0,0,1,0,0,0,0\n')
}

test_a_bond_has_its_members_settings()
{
	modprobe bonding max_bonds=0
	add_testnic nic0
	rdma link delete rxe_nic0
	ip -batch - <<-END
		link add name both type bond
		link add name nic1 type testnic
		link set nic0 down
		link set nic0 master both
		link set nic1 master both
		link set both up
	END
	rdma link add rxe_bond type rxe netdev both
	dcb pfc set dev nic0 prio-pfc 3:on
	assert_match "$(qos_findings)" "^warning PFC or the DSCP map of nic1 "
	dcb pfc set dev nic1 prio-pfc 3:on
	assert_equal "$(qos_findings)" "" "equal members"
}

# start_program PORT VARIABLE=VALUE...: a program that has a QP, and waits for its peer.
start_program()
{
	env "${@:2}" ibv_rc_pingpong -d rxe_nic -g 0 -p "$1" >/dev/null &
	wait_for is_listening "$1"
}

test_traffic_classes()
{
	local cm=/sys/kernel/config/rdma_cm library

	add_testnic nic
	dcb pfc set dev nic prio-pfc 3:on
	dcb app add dev nic dscp-prio 8:1 26:3
	# Any library will do under these names.
	library=$(ldd "$(command -v ip)" | awk '/libmnl/ { print $3 }')
	cp "$library" libnccl.so.2
	cp "$library" libuct_ib.so.0

	start_program 2001 NCCL_IB_TC=32
	start_program 2002 NCCL_IB_TC=106 UCX_IB_TRAFFIC_CLASS=32 LD_PRELOAD=./libnccl.so.2
	assert_equal "$(setup_of '[.traffic_classes[] | [.source, .tos, .priority]]')" \
		'[["unknown",null,null],["NCCL_IB_TC",106,3]]' "classes"
	assert_equal "$(qos_findings)" "" "in the lossless class"
	assert_match "$(hwcnt check -i 1ms || :)" "skipped +some traffic classes: the kernel does not tell"

	start_program 2003 UCX_IB_TRAFFIC_CLASS=32 LD_PRELOAD=./libuct_ib.so.0
	assert_match "$(qos_findings)" \
		"^warning UCX_IB_TRAFFIC_CLASS of ibv_rc_pingpong .pid $!. asks for ToS 32 .*priority 1,"

	modprobe rdma_cm
	[[ -d $cm ]] || mount -t configfs none "${cm%/*}"
	mkdir "$cm/rxe_nic"
	echo 34 >"$cm/rxe_nic/ports/1/default_roce_tos"
	assert_match "$(qos_findings as_user 1000 '')" $'^note the connection manager .* ToS 34[^;]*$'
	rmdir "$cm/rxe_nic"
}
