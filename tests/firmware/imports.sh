#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: imports.sh OBJECT...
# The firmware may call its platform, and what a compiler calls by itself. Prints anything else.
set -euo pipefail

imports=$(nm --undefined-only --just-symbols "$@" | sort -u)
grep -qx fw_alloc <<<"$imports"
! grep -Ev '^(fw_|hwcnt_|mem(cpy|set|move|cmp)$|_GLOBAL_OFFSET_TABLE_$|__(stack_chk|.+san)_)' \
	<<<"$imports"
