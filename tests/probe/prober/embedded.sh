#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: embedded.sh HWCNT TEST_PROBER
set -euo pipefail

hwcnt=$1 program=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"$hwcnt" run -- "$program" 'sound_*'
"$hwcnt" run --fault duplicate=30% --fault reorder=10% --seed 1 -- "$program" 'flows_*'
"$hwcnt" run --fault drop=25% --seed 1 -- "$program" 'dropped_*'
"$hwcnt" run --fault port-down -- "$program" 'down_*'

# Each flow has the source port that its traces would have, in both classes and both sizes.
"$hwcnt" run --write "$work/sent.pcap" -- "$program" 'flows_*' | tee "$work/output"
sed -n 's/^port //p' "$work/output" | while read -r port; do
	printf '%s\n' "$port 0x68 56" "$port 0x68 4120" "$port 0x20 56"
done | sort >"$work/expected"
tcpdump -qnvr - <"$work/sent.pcap" | paste - - |
	sed -E 's/.*\(tos (0x[0-9a-f]+).*\.([0-9]+) > .*length ([0-9]+)$/\2 \1 \3/' |
	sort -u | diff "$work/expected" -
