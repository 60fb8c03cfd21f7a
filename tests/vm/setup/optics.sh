# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Modules against "ethtool -m", FEC and why a link is down, all through the kernel.

. "${BASH_SOURCE[0]%/*}/../lib.sh"
. "${BASH_SOURCE[0]%/*}/testnic.sh"

# A 400G module with four lanes, of which the third is dim.
own_module=${BASH_SOURCE[0]%/*}/own_module.txt
check_options=()

port_setup()
{
	hwcnt show --json | jq '.devices[0].ports[0].setup'
}

# optics_findings [WRAPPER...]
optics_findings()
{
	{ "$@" hwcnt check --json --interval 10ms "${check_options[@]}" || :; } |
		jq -er '[.findings[] | select(.kind | test("optics|fec|port_down|overheating")) |
			"\(.kind) \(.cause) \(.text)"] | "[\(join("\n"))]"'
}

# Prints "LABEL<tab>VALUE" for all that hwcnt has read, with ethtool's labels.
as_ethtool_has_it()
{
	port_setup | jq -r '
		{temperature: "Module temperature", voltage: "Module voltage", bias: "Laser bias current",
		 tx_power: "Laser output power", rx_power: "Laser rx power"} as $limits |
		(.module[0] | to_entries[] | .value as $value | .key |
			({vendor: "Vendor name", part: "Vendor PN", serial: "Vendor SN"}[.] // $limits[.] //
			 (capture("(?<of>.*)_(?<side>high|low)_(?<level>.*)") |
			  "\($limits[.of]) \(.side) \(.level) threshold")) + "\t\($value)"),
		(.module_lane[]? | .lane as $lane | to_entries[] | .value as $value |
			({bias: "Laser tx bias current", tx_power: "Transmit avg optical power",
			  rx_power: "Rcvr signal avg optical power"}[.key] // empty) |
			"\(.) (Channel \($lane))\t\($value)")'
}

# The latched flags are at 3 to 21 in SFF-8636. In CMIS they are at 8 to 11, and on page 0x11.
assert_no_flag_was_read()
{
	awk -v is_cmis="$(grep -c '^lower 1[89e]' "$1")" '
		function overlaps(first, last) { return $2 <= last && $2 + $3 > first }
		NF && (is_cmis ? overlaps(8, 11) || ($1 == 17 && overlaps(134, 153)) : overlaps(3, 21)) {
			print "a latched flag was read: " $0
			exit 1
		}' "$testnic_files/t0/reads"
}

assert_equals_ethtool()
{
	plug_module t0 "$1"
	as_ethtool_has_it >ours
	assert_no_flag_was_read "$1"
	# ethtool 6.1 does not know a QSFP with CMIS, whose memory is that of a QSFP-DD.
	if grep -q '^lower 1e' "$1"; then
		plug_module t0 <(sed -E 's/^(lower|00) 1e/\1 18/' "$1")
	fi
	ethtool -m t0 | sed -E 's/^\t//; s/ *: /\t/; s/Receiver signal OMA/Rcvr signal avg optical power/
		s/power ?\(/power (/' >theirs
	awk -F '\t' -v file="${1##*/}" '
		NR == FNR { theirs[$1] = $2; next }
		{
			is_text = $1 ~ /^Vendor/
			tolerance = $1 ~ /temperature/ ? 0.0051 : 0.00001
			if (!($1 in theirs) ||
			    (is_text ? $2 != theirs[$1] : ($2 - theirs[$1]) ^ 2 > tolerance ^ 2)) {
				print file ": " $1 " is " $2 ", and ethtool has " theirs[$1]
				failed = 1
			}
			count++
		}
		END { print "figure: " file ": " count " values compared"; exit failed || !count }' theirs ours
}

test_a_module_equals_ethtool()
{
	add_testnic t0
	assert_equals_ethtool "$own_module"
	assert_equal "$(wc -l <ours)" 37 'values'
	assert_equal "$(port_setup | jq '.module[0].pre_fec_ber * 1e9 | round')" 31 'the error ratio'
}

test_public_modules_equal_ethtool()
{
	local file

	if [[ ! -d ${HWCNT_SHARED_DATA-}/optics ]]; then
		echo 'figure: skipped, since HWCNT_SHARED_DATA has no optics'
		return
	fi
	add_testnic t0
	for file in "$HWCNT_SHARED_DATA"/optics/*.txt; do
		assert_equals_ethtool "$file"
	done
}

test_without_privilege_the_kept_reading_serves()
{
	local dim='optics_degraded cable the module of t0 \(EXAMPLE DR4, serial S42' edit

	add_testnic t0
	plug_module t0 "$own_module"
	assert_match "$(optics_findings)" "$dim\) has a received power of -8.2 dBm on lane 3"
	check_options=(--store store)
	assert_equal "$(optics_findings as_user 1000 '')" '[]' 'with nothing kept'
	hwcnt show --keep --store store
	echo >"$testnic_files/t0/reads"
	assert_match "$(optics_findings as_user 1000 '')" "$dim, as read [0-9]+ s ago"

	hwcnt export --store store --output metrics
	assert_match "$(<metrics)" \
		'hwcnt_module_rx_power_watts\{device="rxe_t0",port="1",netdev="t0",lane="3"\} 0.00015'
	assert_match "$(<metrics)" 'hwcnt_module_info\{[^}]*part="DR4",serial="S42"\} 1'
	assert_equal "$(<"$testnic_files/t0/reads")" '' "the exporter's reads"

	cp store/latest.json sound.json
	for edit in "s/(\"time_ns\": *)[0-9]+/\1$((EPOCHSECONDS - 3600))000000000/" \
		's/("boot_id": *")[^"]*/\1another/'; do
		sed -E "$edit" sound.json >store/latest.json
		assert_equal "$(optics_findings as_user 1000 '')" '[]' "after $edit"
	done
	cp sound.json store/latest.json
	ip link set t0 carrier off
	ip link set t0 carrier on
	wait_for port_is ACTIVE
	assert_equal "$(optics_findings as_user 1000 '')" '[]' 'after the link was down'
}

test_fec_counts_equal_ethtool()
{
	add_testnic t0
	echo 5000000000 >"$testnic_files/t0/fec_bits"
	assert_match "$(ethtool -I --show-fec t0)" 'corrected_bits: 5000000000'
	assert_equal "$(port_setup | jq '.link[0].corrected_bits')" 5000000000 'corrected bits'
	if ! printf '6.18\n%s\n' "$(uname -r)" | sort -CV; then
		echo 'figure: the histogram is skipped, since it needs Linux 6.18'
		return
	fi
	echo 6000000000 >"$testnic_files/t0/fec_bin_0"
	hwcnt show --json >before.json
	echo 3 >"$testnic_files/t0/fec_bin_12"
	assert_equal "$(port_setup | jq -c '[.fec_histogram[] | [.min_errors, .codewords]]')" \
		'[[0,6000000000],[12,3],[15,0]]' 'the histogram'
	check_options=(--since before.json)
	assert_match "$(optics_findings)" 'fec_errors cable t0 had codewords with 10 or more .*\+3 '
}

port_is()
{
	[[ $(rdma link show rxe_t0/1) == *"state $1 "* ]]
}

test_why_a_link_is_down()
{
	add_testnic t0
	echo 2 >"$testnic_files/t0/down"
	echo 5 >"$testnic_files/t0/down_detail"
	ip link set t0 carrier off
	wait_for port_is DOWN
	assert_match "$(ethtool t0)" 'Logical mismatch, RS FEC is not locked'
	assert_match "$(optics_findings)" \
		'port_down unknown .*the ends do not match \(Reed-Solomon FEC has no lock\)'
}
