# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Interfaces of module/testnic.c.

testnic_files=/sys/kernel/debug/testnic

# add_testnic NAME: an interface that is up, with the Soft-RoCE device rxe_NAME.
add_testnic()
{
	[[ -d /sys/module/testnic ]] || insmod "$HWCNT_TESTNIC"
	[[ -d $testnic_files ]] || mount -t debugfs none /sys/kernel/debug
	[[ -d /sys/module/rdma_rxe ]] || modprobe rdma_rxe
	ip link add name "$1" up type testnic
	rdma link add "rxe_$1" type rxe netdev "$1"
}

# plug_module NAME FILE: a line of FILE is "lower" or a page's number, and then 128 bytes, all in
# hexadecimal. The other pages read as zeros.
plug_module()
{
	local -a halves
	local page bytes i blank image=''

	while read -r page bytes; do
		[[ $page == lower ]] && i=0 || i=$((16#$page + 1))
		halves[i]=${bytes// /}
	done <"$2"
	printf -v blank '%0256d' 0
	for i in "${!halves[@]}"; do
		while ((${#image} < 256 * i)); do
			image+=$blank
		done
		image+=${halves[i]^^}
	done
	basenc --base16 -d <<<"$image" >"$testnic_files/$1/memory"
	echo >"$testnic_files/$1/reads"
}
