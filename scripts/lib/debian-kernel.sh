# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Recipes for kernels.sh that unpack Debian's packages into the current directory.

# dependencies PACKAGE REGEX [PREFIX...]: PREFIX goes before apt-cache, as private_apt SUITE does.
dependencies()
{
	"${@:3}" apt-cache depends "$1" 2>/dev/null | sed -n 's/^ *Depends: //p' | grep -E "$2"
}

# download_kernel FLAVOUR [PREFIX...]: downloads what the flavour's meta-packages point to.
download_kernel()
{
	local image headers parts packages

	image=$(dependencies "linux-image-$1" '^linux-image-' "${@:2}") &&
		headers=$(dependencies "linux-headers-$1" '^linux-headers-' "${@:2}") &&
		parts=$(dependencies "$headers" '^linux-(headers-.*-common|kbuild-)' "${@:2}") || return
	# A recent image is only a name for three other packages.
	parts+=$'\n'$(dependencies "$image" '^linux-(base|binary|modules)-[0-9]' "${@:2}" || :)
	mapfile -t packages < <(grep . <<<"$parts")
	quietly "${@:2}" apt-get download "$image" "$headers" "${packages[@]}"
}

unpack_kernel()
{
	local release

	unpack_debs . ./*.deb
	release=$(basename lib/modules/*)
	# Recent packages leave this copy to their installation scripts.
	if [[ ! -e boot/vmlinuz-$release ]]; then
		mkdir -p boot
		ln "lib/modules/$release/vmlinuz" "boot/vmlinuz-$release"
	fi
	sed -i "s|/usr/src/|$PWD/usr/src/|" "usr/src/linux-headers-$release/Makefile"
	# depmod would decompress each of these drivers, for hardware that no guest has.
	rm -rf "lib/modules/$release"/kernel/{sound,drivers/{comedi,gpu,hid,hwmon,iio,input,media}} \
		"lib/modules/$release"/kernel/drivers/{net/{ethernet,wireless},platform,scsi,staging,usb}
	# Every guest loads these, and the host is the faster at decompressing them.
	find "lib/modules/$release/kernel/drivers/infiniband"/{core,sw} -name '*.xz' -exec unxz {} +
	depmod -b "$PWD" "$release"
}

# fetch_stable_kernel FLAVOUR: Debian 12's, from the machine's own sources if it is that release.
fetch_stable_kernel()
{
	if ! grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
		private_apt_update bookworm
		download_kernel "$1" private_apt bookworm || die "Linux $1 can be had only on Debian 12"
	elif ! download_kernel "$1" 2>/dev/null; then
		# Mirrors drop superseded kernels, so old package lists are the usual cause.
		apt_get update
		download_kernel "$1" || die "cannot download linux-{image,headers}-$1"
	fi
	unpack_kernel
}

fetch_oldest_kernel()
{
	private_apt_update bullseye
	download_kernel amd64 private_apt bullseye || die "bullseye has no kernel"
	unpack_kernel
}

fetch_arm64_kernel()
{
	local kbuild

	private_apt_update bookworm:arm64
	download_kernel arm64 private_apt bookworm:arm64 || die "bookworm has no kernel for arm64"
	# Kbuild's programs run on this machine.
	kbuild=$(echo linux-kbuild-*.deb)
	rm "$kbuild"
	private_apt_update bookworm
	quietly private_apt bookworm apt-get download "${kbuild%%_*}"
	unpack_kernel
}

# A module needs the compiler that its kernel was built with. That and Kbuild's own programs need
# trixie's C library, so each is made to load a private copy. The assembler and the linker of
# Debian 12 will do.
add_trixie_toolchain()
{
	local root=$PWD/toolchain gcc=x86_64-linux-gnu-gcc-14 libraries program

	libraries=$root/usr/lib/x86_64-linux-gnu
	install_missing patchelf
	unpack_from_suite trixie "$root" {cpp,gcc}-14-x86-64-linux-gnu libc6 libelf1t64 libgmp10 \
		libisl23 libmpc3 libmpfr6 libzstd1 zlib1g
	for program in "$root/usr/bin/$gcc" "$root"/usr/libexec/gcc/*/14/cc1 \
		usr/lib/linux-kbuild-*/scripts/{basic/fixdep,genksyms/genksyms,mod/modpost*} \
		usr/lib/linux-kbuild-*/tools/objtool/objtool*; do
		# Unlike a RUNPATH, an RPATH also holds for the libraries' own libraries.
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
			--force-rpath --set-rpath "$libraries" "$program"
	done
	sed -i "\$a CC = $root/usr/bin/$gcc" usr/src/linux-headers-*-amd64/.kernelvariables
}

fetch_newest_kernel()
{
	private_apt_update trixie-backports
	download_kernel amd64 private_apt trixie-backports || die "trixie-backports has no kernel"
	unpack_kernel
	add_trixie_toolchain
}
