# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What only a live kernel tells of a card: its health reporters, and the processes that use it.

verdict()
{
	hwcnt check --interval 1ms "$@" || :
}

# A device that exists only in sysfs, on the function that module/testhealth.c has taken.
pretend_card()
{
	local port=/sys/class/infiniband/card/ports/1

	mount -t tmpfs none /sys/class/infiniband
	trap 'umount /sys/class/infiniband; rmmod testhealth' EXIT
	mkdir -p $port/counters
	ln -s /sys/bus/pci/devices/0000:00:00.0 /sys/class/infiniband/card/device
	echo '4: ACTIVE' >$port/state
	echo 0 >$port/counters/symbol_error
}

test_health_reporters()
{
	local fail=/sys/module/testhealth/parameters/fail

	modprobe ib_core
	insmod "${HWCNT_TESTNIC%/*}/testhealth.ko"
	pretend_card
	hwcnt show --json >before.json
	assert_match "$(verdict)" '^OK'

	echo and recover >$fail
	assert_match "$(verdict)" '^OK'
	assert_match "$(verdict --since before.json)" '^CRITICAL.*fw_fatal had 1 error in'

	echo and stay so >$fail
	assert_match "$(devlink health show)" 'state error error 2 recover 1'
	assert_match "$(as_user 1000 '' hwcnt show --json | tr -d ' \n')" \
		'"name":"fw_fatal","healthy":false,"errors":2,"recoveries":1'
	assert_match "$(verdict)" '^CRITICAL.*fw_fatal has had an error, and has not recovered'
}

# findings_with_holder PORT LIMIT CAPABILITIES
findings_with_holder()
{
	as_user 1000 "$3" prlimit --memlock="$2" ibv_rc_pingpong -d card -g 0 -p "$1" -r 1 >&2 &
	wait_for is_listening "$1"
	verdict --json | tr -d '\n'
	kill "$(ss -Hltnp "sport = $1" | grep -oPm1 'pid=\K[0-9]+')"
	wait
}

test_memlock()
{
	ip link add name near up type veth peer name far
	ip link set far up
	add_card
	modprobe ib_uverbs
	chmod a+rw /dev/infiniband/uverbs*

	assert_match "$(findings_with_holder 18515 65536 '')" \
		'"warning", *"kind": *"memlock_low".*has pinned [1-9][0-9]* of 64 KiB'
	assert_match "$(findings_with_holder 18516 8388608 '')" '"note", *"kind": *"memlock_low"'
	findings_with_holder 18517 65536 ,+ipc_lock >exempt.json
	assert_match "$(<exempt.json)" '"findings"'
	assert_equal "$(grep -c memlock_low exempt.json)" 0 "findings with CAP_IPC_LOCK"
}
