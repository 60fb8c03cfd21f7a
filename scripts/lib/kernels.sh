# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The guests' kernels, kept under build/kernels and never installed. Every build directory shares
# them; remove build/kernels to get newer ones. Source common.sh and packages.sh first.
#
# Each is a tree with boot/vmlinuz-RELEASE, lib/modules/RELEASE and usr/src/linux-headers-RELEASE.
# Its file "release" is written last, and marks it complete.

. "${top:?}/scripts/lib/private-apt.sh"
. "$top/scripts/lib/debian-kernel.sh"
. "$top/scripts/lib/small-kernel.sh"

kernel_store=$(realpath -m "$top/build/kernels")

# Each is a command that fills the current directory. A name has a suffix, unless it is for amd64.
declare -A kernel_recipes=(
	[5.10]=fetch_oldest_kernel
	[6.1]='fetch_stable_kernel amd64'
	[6.12]='fetch_stable_kernel 6.12-amd64'
	[newest]=fetch_newest_kernel
	[kasan]='build_small_kernel kasan amd64'
	[6.1-arm64]=fetch_arm64_kernel
	[64k-arm64]='build_small_kernel 64k arm64'
)

# kbuild_options ARCHITECTURE: prints what make needs to be told, one to a line.
kbuild_options()
{
	[[ $1 == amd64 ]] || printf '%s\n' ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
}

make_kernel()
(
	local recipe

	mkdir -p "$kernel_store"
	exec 9>"$kernel_root.lock"
	flock 9
	[[ ! -e $kernel_root/release ]] || return 0

	note "putting Linux $1 into $kernel_root"
	rm -rf "$kernel_root"
	mkdir "$kernel_root"
	cd "$kernel_root" || return
	read -ra recipe <<<"${kernel_recipes[$1]}"
	"${recipe[@]}"
	basename boot/vmlinuz-* | sed 's/^vmlinuz-//' >release
)

# use_kernel NAME [ARCHITECTURE]: fetches or builds it if need be, and sets kernel_root and
# kernel_release.
use_kernel()
{
	local name=$1

	case ${2:-amd64} in
	amd64) ;;
	arm64) name+=-arm64 ;;
	*) die "unknown architecture '$2'; choose amd64 or arm64" ;;
	esac
	[[ -v kernel_recipes[$name] && $1 != *-arm64 ]] ||
		die "there is no kernel '$1' for ${2:-amd64}; see --help"
	[[ $name != *-arm64 ]] || install_missing "${arm64_packages[@]:?}"
	kernel_root=$kernel_store/$name
	[[ -e $kernel_root/release ]] || make_kernel "$name"
	# shellcheck disable=SC2034
	kernel_release=$(<"$kernel_root/release")
}
