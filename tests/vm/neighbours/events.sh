# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Two devices on one interface each get each of its port's events, once.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

both_have_seen()
{
	(($(grep -c "$1" card.events) >= $2 && $(grep -c "$1" hwcnt0.events) >= $2))
}

# assert_each_event_once FIRST SECOND: each makes a device.
assert_each_event_once()
{
	local device round watchers=()

	veth_pair
	wait_for file_has /sys/class/net/near/operstate up
	"$1"
	"$2"
	wait_for order_is 'card hwcnt0'
	for device in card hwcnt0; do
		watch_events "$device" >"$device.events" &
		watchers+=($!)
		wait_for file_has "$device.events" watching
	done
	for round in 1 2; do
		ip link set far down
		wait_for both_have_seen 'port error' "$round"
		ip link set far up
		wait_for both_have_seen 'port active' "$round"
	done

	rdma link delete hwcnt0
	wait "${watchers[1]}"
	# Soft-RoCE cannot be deleted while it is open.
	kill "${watchers[0]}"
	for device in card hwcnt0; do
		assert_equal "$(grep '^port' "$device.events" | xargs)" \
			'port error port active port error port active' "the events of $device"
	done
}

test_hwcnt_first()
{
	assert_each_event_once add_hwcnt add_card
}

test_the_card_first()
{
	assert_each_event_once add_card add_hwcnt
}
