#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: prefix.sh TOP
#
# Installs a copy of the source to a prefix, removes the copy, and uses what was installed.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
prefix=$work/prefix

git clone -q "file://$1" source
cmake -S source -B source/build -DHWCNT_TESTS=OFF -DCMAKE_BUILD_TYPE=None >/dev/null
cmake --build source/build --parallel "$(nproc)" >/dev/null
cmake --install source/build --prefix "$prefix" >/dev/null
echo '[interface mine]' >"$prefix/etc/hwcnt/hwcnt.conf"
cmake --install source/build --prefix "$prefix" >/dev/null
rm -rf source

set -x
grep -q mine "$prefix/etc/hwcnt/hwcnt.conf"
grep -q "^ExecStart=$prefix/bin/hwcnt apply" "$prefix/lib/systemd/system/hwcnt.service"
test -e "$(cut -d' ' -f2 "$prefix/etc/libibverbs.d/hwcnt.driver")-rdmav34.so"
test -s "$prefix/share/man/man3/hwcnt_values_find.3"

examples=$prefix/share/doc/hwcnt/examples
libdir=$(dirname "$prefix"/lib*/pkgconfig)
export PKG_CONFIG_PATH=$libdir/pkgconfig
for example in count_flows:libibverbs count_roce:libhwcntdv rates:libhwcnt; do
	pkg-config --cflags --libs "${example#*:}" |
		xargs cc "-Wl,-rpath,$libdir" -o "${example%:*}" "$examples/${example%:*}.c"
done
run=("$prefix/bin/hwcnt" run --pcap "$examples/soft-roce.pcap" --)
"${run[@]}" ./count_flows | grep -E '^all frames received +172 '
"${run[@]}" ./count_roce | grep -E ' [1-9][0-9]* '
"$prefix/bin/hwcnt" flow --pcap "$examples/soft-roce.pcap" all | grep -w 172
