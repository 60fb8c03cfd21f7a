# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Debian 12 for arm64, unpacked under build/ and unknown to the machine's dpkg. It is the sysroot of
# cmake/arm64.cmake, and the system of the arm64 guest. Source common.sh and packages.sh first.

. "${top:?}/scripts/lib/private-apt.sh"

arm64_root=$top/build/arm64-root
arm64_toolchain=$top/cmake/arm64.cmake

list_arm64_packages()
{
	printf '%s\n' "${build_packages[@]:?}" "${test_packages[@]:?}" | grep -e '-dev$'
	printf '%s\n' '?essential' mount usr-is-merged "${guest_packages[@]:?}" \
		"${guest_test_packages[@]:?}" kmod mawk tcpdump tmux tshark
}

# Given a tree's DEBIAN/shlibs and DEBIAN/symbols, dpkg-shlibdeps can tell who owns its libraries.
collect_library_records()
{
	local deb record

	mkdir DEBIAN
	for deb; do
		dpkg-deb --control "$deb" control
		for record in shlibs symbols; do
			[[ ! -e control/$record ]] || cat "control/$record" >>"DEBIAN/$record"
		done
		rm -r control
	done
}

# No package's installation script can run here, so this does what matters of their work.
finish_arm64_root()
{
	local link

	cp usr/share/base-passwd/passwd.master etc/passwd
	cp usr/share/base-passwd/group.master etc/group
	ln -s mawk usr/bin/awk
	# The linker would follow an absolute link out of the sysroot.
	find usr/lib/aarch64-linux-gnu -maxdepth 1 -lname '/*' | while read -r link; do
		ln -sfn "../../..$(readlink "$link")" "$link"
	done
}

# Starts afresh whenever the list of packages has changed.
fetch_arm64_root()
(
	local wanted

	mkdir -p "${arm64_root%/*}"
	exec 9>"$arm64_root.lock"
	flock 9
	! list_arm64_packages | cmp -s - "$arm64_root/packages" || return 0

	note "fetching Debian for arm64 into $arm64_root"
	rm -rf "$arm64_root"
	mkdir -p "$arm64_root/debs/partial"
	cd "$arm64_root" || return
	mapfile -t wanted < <(list_arm64_packages)
	private_apt_update bookworm:arm64
	quietly private_apt bookworm:arm64 apt-get install -y --download-only --no-install-recommends \
		-o Debug::NoLocking=1 -o "Dir::Cache::Archives=$PWD/debs" "${wanted[@]}"
	collect_library_records debs/*.deb
	unpack_debs . debs/*.deb
	rm -r debs
	finish_arm64_root
	list_arm64_packages >packages
)

prepare_arm64()
{
	install_missing "${arm64_packages[@]:?}" cmake ninja-build pkg-config python3
	fetch_arm64_root
}

# build_arm64_userspace DIR
build_arm64_userspace()
{
	prepare_arm64
	build_userspace "$1" --toolchain "$arm64_toolchain" -DHWCNT_WERROR=ON
}
