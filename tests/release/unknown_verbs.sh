#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: unknown_verbs.sh DIRECTORY
#
# Leaves a copy of libibverbs in DIRECTORY that claims a public version from the future.
set -euo pipefail

library=$(ldd "$(command -v ibv_devices)" | awk '$1 == "libibverbs.so.1" { print $3 }')
LC_ALL=C sed 's/IBVERBS_1\.14\x00/IBVERBS_1.99\x00/' "$library" >"$1/libibverbs.so.1"
