#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: unshare -Urn embedded.sh HWCNT PROGRAM...
# Runs PROGRAM with an embedded device on one end of a silent veth pair.
set -eu

hwcnt=$1
shift

export HWCNT_TEST_DEVICE=hwcnt0 HWCNT_TEST_NETDEV=test0 HWCNT_TEST_PEER=test1

ip link add name "$HWCNT_TEST_NETDEV" type veth peer name "$HWCNT_TEST_PEER"
for link in "$HWCNT_TEST_NETDEV" "$HWCNT_TEST_PEER"; do
	# With no address, IPv6 sends nothing.
	ip link set dev "$link" addrgenmode none
	ip link set dev "$link" up
done
# The kernel reports a carrier, and starts the queues, up to a second later.
for link in "$HWCNT_TEST_NETDEV" "$HWCNT_TEST_PEER"; do
	until ip link show dev "$link" | grep -q 'state UP'; do
		sleep 0.05
	done
done

exec "$hwcnt" run --netdev "$HWCNT_TEST_NETDEV" -- "$@"
