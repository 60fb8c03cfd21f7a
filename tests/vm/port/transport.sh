# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Soft-RoCE keeps the rules of tests/transport, which shows that they are not only our reading.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_transport_rules()
{
	if [[ $(uname -r) == 6.1.* ]]; then
		echo "figure: skipped, since the suite knows only the newest Soft-RoCE's departures"
		return
	fi
	soft_roce_pair
	test_transport rxe_near >log 2>&1 || fail "$(<log)"
	echo "figure: $(grep -c '^\[ *OK \]' log) passed, $(grep -c '^skipped' log) skipped"
}
