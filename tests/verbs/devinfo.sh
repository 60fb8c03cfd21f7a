#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Checks that stock ibv_devinfo shows $HWCNT_TEST_DEVICE, whose interface is up.
set -eu

info=$(ibv_devinfo -v -d "$HWCNT_TEST_DEVICE")
printf '%s\n' "$info"

for line in "hca_id:\s*$HWCNT_TEST_DEVICE" 'phys_port_cnt:\s*1' MANAGED_FLOW_STEERING \
	'state:\s*PORT_ACTIVE \(4\)' 'link_layer:\s*Ethernet'; do
	if ! printf '%s\n' "$info" | grep -Eqx "\s*$line"; then
		echo "ibv_devinfo printed no line like: $line" >&2
		exit 1
	fi
done
