# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Builds on Debian 11, the oldest system that hwcnt supports. Its glibc is 2.31.
# Source common.sh and packages.sh first.

. "${top:?}/scripts/lib/debian-root.sh"

debian_11=$top/build/debian-11

# build_on_debian_11 ON|OFF TARGET: with or without the exporter, in the root's /build.
#
# Unlike a RUNPATH, an RPATH also serves the libraries that the archive's libraries need.
build_on_debian_11()
{
	fetch_root bullseye "$debian_11" "${build_packages[@]:?}" base-files bash coreutils dash \
		grep libc-bin libcmocka-dev ncurses-base python3 sed util-linux
	note "building on Debian 11"
	quietly in_root "$debian_11" cmake -B /build -G Ninja -DHWCNT_WERROR=ON "-DHWCNT_EXPORTER=$1" \
		-DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O2 -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags
	quietly in_root "$debian_11" cmake --build /build --parallel "$(nproc)" --target "$2"
}
