#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: archive.sh ROOT DIRECTORY
#
# Checks the relocatable archive, which is unpacked in DIRECTORY of the system ROOT.

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../../scripts/lib/common.sh"
. "$top/scripts/lib/debian-root.sh"

root=$1
directory=$2

# expect STATUS REGEX ARGUMENT...: runs hwcnt through a link, as from a user's own bin.
expect()
{
	local output status=0

	output=$(in_root "$root" hwcnt "${@:3}" 2>&1) || status=$?
	[[ $status == "$1" && $output =~ $2 ]] ||
		die "hwcnt ${*:3} did not give $1 and /$2/, but $status and: $output"
}

make_port()
{
	local port=$root/tmp/sys/class/infiniband/mlx5_0/ports/1

	mkdir -p "$port/counters"
	echo '1: DOWN' >"$port/state"
	echo '2: Polling' >"$port/phys_state"
	echo InfiniBand >"$port/link_layer"
	echo 250 >"$port/counters/port_xmit_data"
}

for library in "$root$directory"/lib/lib*; do
	name=${library##*/}
	[[ ! $name =~ ^lib(c\.|ib|rdma|mlx|nl-|gnutls|ssl|crypto) ]] || die "$name must be the host's"
	[[ $name != libhwcnt.* ]] || continue
	package=$(sed -n "s/^$name: \([^,]*\),.*/\1/p" "$root$directory/licences/README")
	[[ -f $root$directory/licences/$package ]] || die "$name has no licence"
done

ln -sf "$directory/bin/hwcnt" "$root/usr/bin/hwcnt"
make_port
expect 0 '^hwcnt [0-9]' --version
# The counter's unit is 4 bytes.
expect 0 'tx_bytes +1,?000' show --sysfs /tmp/sys
expect 0 '"mlx5_0"' show --sysfs /tmp/sys --json
expect 2 'mlx5_0/1 +port_down' check --sysfs /tmp/sys
gzip -c "$top/examples/data/lossy.pcap" >"$root/tmp/lossy.pcap.gz"
expect 0 '3 of 5 connections lost at least 646 ms' replay /tmp/lossy.pcap.gz
# It is the agent that says this.
expect 3 "no RDMA device or port matches 'nothing'" probe -d nothing
expect 1 'hwcnt-export is missing; it comes with the package hwcnt,' export
expect 1 'comes with the package hwcnt-provider' run --pcap examples/data/lossy.pcap -- true
echo "archive: passed in ${root##*/}"
