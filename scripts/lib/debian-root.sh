# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Another release of Debian, unpacked under build/ to run commands in. Unpacking takes seconds, where
# debootstrap takes minutes. Source common.sh and packages.sh first.

. "${top:?}/scripts/lib/private-apt.sh"

# fetch_root SUITE ROOT PACKAGE...: with all that they depend on. Starts afresh when the list changes.
fetch_root()
(
	local suite=$1 root=$2

	shift 2
	mkdir -p "${root%/*}"
	exec 9>"$root.lock"
	flock 9
	! echo "$@" | cmp -s - "$root/packages" || return 0

	note "fetching Debian $suite into $root"
	rm -rf "$root"
	mkdir -p "$root/debs/partial"
	cd "$root" || return
	private_apt_update "$suite"
	quietly private_apt "$suite" apt-get install -y --download-only --no-install-recommends \
		-o Debug::NoLocking=1 -o "Dir::Cache::Archives=$PWD/debs" "$@"
	unpack_listed_debs debs/*.deb
	rm -r debs
	finish_root
	echo "$@" >packages
)

# Keeps in lists/PACKAGE what dpkg would know: a line for the source, and then the files.
unpack_listed_debs()
{
	local deb package

	mkdir lists
	for deb; do
		package=${deb##*/}
		# shellcheck disable=SC2016 # dpkg fills in the fields
		dpkg-deb -W --showformat '${source:Package} ${source:Version}\n' "$deb" >"lists/${package%%_*}"
		TAR_OPTIONS=--verbose unpack_debs . "$deb" >>"lists/${package%%_*}"
	done
}

# No package's installation script has run, so this does what matters of their work.
finish_root()
{
	mkdir -p dev etc proc sys tmp
	chmod 1777 tmp
	[[ -e lib64 ]] || ln -s usr/lib64 lib64
	[[ ! -e usr/bin/gcc ]] || ln -s gcc usr/bin/cc
	[[ ! -e usr/bin/mawk ]] || ln -s mawk usr/bin/awk
	echo root:x:0:0::/root:/bin/sh >etc/passwd
	echo root:x:0: >etc/group
	echo 127.0.0.1 localhost >etc/hosts
}

# in_root ROOT COMMAND...: runs in /src, which is the source tree and cannot be written. The mounts
# are in a namespace of their own, and so end with COMMAND.
in_root()
{
	local user=()

	((EUID == 0)) || user=(--map-root-user)
	mkdir -p "$1"/{host,src}
	# After chroot, unlike pivot_root, a test could not make a user namespace.
	# shellcheck disable=SC2016
	env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 unshare "${user[@]}" --mount sh -ec '
		mount --bind "$1" "$1"
		for dir in dev proc sys; do mount --rbind "/$dir" "$1/$dir"; done
		mount --bind -o ro "$0" "$1/src"
		pivot_root "$1" "$1/host"
		cd /src
		shift
		exec "$@"
	' "$top" "$@"
}
