# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Debian's kernels, unpacked under build/kernels and never installed. Every build directory shares
# them; remove build/kernels to get newer ones. Source common.sh and packages.sh first.

declare -A kernel_flavours=([6.1]=amd64 [6.12]=6.12-amd64)
kernel_store=${top:?}/build/kernels

# dependencies PACKAGE REGEX
dependencies()
{
	apt-cache depends "$1" 2>/dev/null | sed -n 's/^ *Depends: //p' | grep -E "$2"
}

# Downloads into the current directory what the meta-packages of flavour $1 point to.
download_kernel()
{
	local image headers parts

	image=$(dependencies "linux-image-$1" '^linux-image-') &&
		headers=$(dependencies "linux-headers-$1" '^linux-headers-') &&
		parts=$(dependencies "$headers" '^linux-(headers-.*-common|kbuild-)') &&
		quietly xargs apt-get download "$image" "$headers" <<<"$parts"
}

# Unpacks the packages in directory $1 there. The "release" file marks a complete tree.
unpack_kernel()
{
	local dir=$1 deb release

	# Some packages use /lib and some /usr/lib.
	mkdir -p "$dir/usr/lib"
	for deb in "$dir"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
	if [[ -d $dir/lib ]]; then
		cp -al "$dir/lib/." "$dir/usr/lib"
		rm -r "${dir:?}/lib"
	fi
	ln -s usr/lib "$dir/lib"

	release=$(basename "$dir"/boot/vmlinuz-*)
	release=${release#vmlinuz-}
	sed -i "s|/usr/src/|$dir/usr/src/|" "$dir/usr/src/linux-headers-$release/Makefile"
	depmod -b "$dir" "$release"
	echo "$release" >"$dir/release"
}

fetch_kernel()
(
	local version=$1 dir=$kernel_store/$1

	mkdir -p "$kernel_store"
	exec 9>"$dir.lock"
	flock 9
	[[ ! -e $dir/release ]] || return 0

	note "fetching Linux $version into $dir"
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir" || return
	if ! download_kernel "${kernel_flavours[$version]}" 2>/dev/null; then
		# Mirrors drop superseded kernels, so old package lists are the usual cause.
		apt_get update
		download_kernel "${kernel_flavours[$version]}" ||
			die "cannot download linux-{image,headers}-${kernel_flavours[$version]}"
	fi
	unpack_kernel "$dir"
)

# use_kernel VERSION: fetches it if need be, and sets kernel_root and kernel_release.
use_kernel()
{
	kernel_root=$kernel_store/$1
	[[ -v kernel_flavours[$1] || -e $kernel_root/release ]] ||
		die "unknown kernel '$1'; choose from ${!kernel_flavours[*]}"
	[[ -e $kernel_root/release ]] || fetch_kernel "$1"
	# shellcheck disable=SC2034
	kernel_release=$(<"$kernel_root/release")
}
