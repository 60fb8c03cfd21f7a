#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Usage: same_table.sh PAGE COMMAND...
#
# COMMAND prints a Markdown table. PAGE must hold the same under the same first line.
set -euo pipefail

expected=$("${@:2}")
diff -u <(awk -v RS= -v first="${expected%%$'\n'*}" 'index($0, first) == 1' "$1") - <<<"$expected"
