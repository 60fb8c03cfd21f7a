# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# hwcnt apply, hwcnt doctor, and the provider in a libibverbs that it does not know.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

state_of()
{
	hwcnt optional --json "$1" | jq -j '.optional[] | select(.on) | .name + " "'
	cat "/sys/class/infiniband/$1/ports/1/cc_params/rp_"{enable,ai_rate} | xargs
}

test_apply()
{
	local wanted='cc_rx_cnp_pkts 8 9'

	veth_pair
	ip link property add dev far altname distant
	cat >conf <<-END
		[interface NEAR]
		optional_counters = cc_rx_cnp_pkts
		rp_enable = 8
		rp_ai_rate = 9
		[interface distant]
		device = second
		rp_ai_rate = 6
		[interface later]
	END
	assert_match "$(hwcnt apply --check conf 2>&1)" ':8: note: there is no interface later'
	assert_fails CAP_NET_ADMIN as_user 1000 '' hwcnt apply conf
	assert_fails ':9: .*nothing was applied' hwcnt apply <(cat conf && echo x = 1)
	is_empty /sys/class/infiniband

	rmmod hwcnt
	hwcnt apply conf &
	hwcnt apply conf
	wait $!
	assert_equal "$(state_of hwcnt_near), $(state_of second)" "$wanted, 0 6" "at first"

	rdma dev set hwcnt_near name renamed
	hwcnt optional renamed cc_rx_ce_pkts=on cc_rx_cnp_pkts=off
	ip link add name later type veth
	assert_equal "$(hwcnt apply --only /sys/class/net/later conf)" "hwcnt_later: created on later" only
	assert_match "$(state_of renamed)" '^cc_rx_ce_pkts 8'
	assert_equal "$(hwcnt apply conf)" "" "a repeat"
	assert_equal "$(state_of renamed)" "$wanted" "after a repeat"

	assert_fails ':1: .*not Ethernet' hwcnt apply <(echo '[interface lo]')
	assert_fails ':1: .*has that name' hwcnt apply <(echo $'[interface veth0]\ndevice=second')
	assert_fails ":2: second/1: no optional counter 'x'" \
		hwcnt apply <(echo $'[device sec*]\noptional_counters=x')
}

test_an_interface_names_its_port()
{
	soft_roce_pair
	add_hwcnt
	assert_equal "$(hwcnt show -j near | jq -r '.devices[].name' | xargs)" 'hwcnt0 rxe_near' 'on near'
	assert_match "$(hwcnt check -i 1ms far)" '^OK: 1 RDMA port'
	hwcnt flow -j --device=near -i 1ms -n 1 all | jq -e .rules
}

# problems PREFIX...
problems()
{
	{ "$@" hwcnt doctor --json || :; } | jq -r '[.checks[] | select(.ok | not).check] | join(" ")'
}

test_doctor()
{
	veth_pair
	assert_equal "$(problems)" device "with no device"
	add_hwcnt
	hwcnt doctor
	assert_equal "$(problems env -u RDMAV_DRIVERS)" provider "with no provider"
	assert_equal "$(problems unshare --net)" namespace "in another namespace"
	assert_equal "$(problems unshare --user --map-root-user)" privilege "in a user namespace"
	chmod 600 /dev/infiniband/uverbs*
	assert_equal "$(problems as_user 1000 '')" "provider privilege" "for a user"
	rmmod hwcnt
	assert_equal "$(problems)" "module device" "with no module"
}

test_an_unknown_libibverbs_keeps_its_other_devices()
{
	soft_roce_pair
	add_hwcnt
	"${BASH_SOURCE[0]%/*}/../../release/unknown_verbs.sh" .
	LD_LIBRARY_PATH=$PWD ibv_devinfo -l >devices 2>message
	assert_equal "$(grep -oE 'rxe_\w+|hwcnt0' devices | sort | xargs)" "rxe_far rxe_near" devices
	assert_match "$(<message)" $'^hwcnt: no device, since libibverbs 1.99 [^\n]*$'
}
