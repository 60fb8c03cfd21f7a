# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Paths and helpers for every script. HWCNT_BUILD names the build directory.

set -euo pipefail

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck disable=SC2034
build=$(realpath -m "${HWCNT_BUILD:-$top/build}")
PATH=$PATH:/usr/sbin:/sbin

note()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	note "$@"
	exit 1
}

# Prints the comment at the head of the running script, and exits with status $1.
usage()
{
	sed -n '3,/^$/s/^# \?//p' "$0" >&$(($1 ? 2 : 1))
	exit "$1"
}

# quietly COMMAND...: shows the output only if COMMAND fails.
quietly()
{
	local output

	output=$("$@" 2>&1) || {
		echo "$output" >&2
		return 1
	}
}

# /dev/kvm can exist where the CPU cannot virtualize.
kvm_works()
{
	[[ -r /dev/kvm && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo
}

# configure DIR [CMAKE_OPTION...]
configure()
{
	local dir=$1 generator=()

	shift
	[[ -e $dir/CMakeCache.txt ]] || generator=(-G Ninja)
	quietly cmake -S "$top" -B "$dir" "${generator[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}

# build_userspace DIR [CMAKE_OPTION...]
build_userspace()
{
	note "building in $1"
	configure "$@"
	quietly cmake --build "$1" --parallel "$(nproc)"
}
