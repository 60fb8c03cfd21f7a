# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The relocatable archive of the command. Source common.sh and packages.sh first.

. "${top:?}/scripts/lib/debian-11.sh"

# The Debian source packages whose libraries the host supplies. rdma-core and libnl must match the
# host's providers.
host_sources='glibc|rdma-core|libnl3'

# Prints the path in the root of each library that the installed programs load from the system.
list_system_libraries()
{
	in_root "$debian_11" ldd /archive/bin/hwcnt /archive/lib/hwcnt/hwcnt-probe |
		awk '$2 == "=>" && $3 !~ "^/archive/" { print $3 }' | sort -u
}

# bundle_library PATH DIRECTORY: with its licence, and the version of its source.
bundle_library()
{
	local list package source

	list=$(grep -lxF -e ".$1" -e "./usr$1" -e ".${1#/usr}" "$debian_11"/lists/*) ||
		die "no package has $1"
	package=${list##*/}
	source=$(sed -n 1p "$list")
	[[ ! ${source% *} =~ ^($host_sources)$ ]] || return 0

	# Links are followed in the root, since they may be absolute.
	in_root "$debian_11" cat "$1" >"$2/lib/${1##*/}"
	in_root "$debian_11" cat "/usr/share/doc/$package/copyright" >"$2/licences/$package"
	echo "${1##*/}: $package, from the source package $source" >>"$2/licences/README"
}

# make_archive FILE.tar.gz: it unpacks to a directory FILE.
make_archive()
{
	local name directory libraries library

	name=$(basename "$1" .tar.gz)
	directory=$debian_11/tmp/$name
	build_on_debian_11 OFF hwcnt
	rm -rf "$debian_11/archive" "$directory"
	for library in libhwcnt tools; do
		quietly in_root "$debian_11" cmake --install "/build/$library" --prefix /archive
	done

	install -D -t "$directory/bin" "$debian_11/archive/bin/hwcnt"
	install -D -t "$directory/lib/hwcnt" "$debian_11/archive/lib/hwcnt/hwcnt-probe"
	install -D -t "$directory/lib" "$debian_11/archive/lib/libhwcnt.so.1"
	install -D -m 644 -t "$directory" "$top"/{COPYING,CHANGELOG}.md
	mkdir "$directory/licences"
	cp -r "$top/docs" "$directory"
	# Debian's copyright files refer to these texts, and do not repeat them.
	cp -rL "$debian_11/usr/share/common-licenses" "$directory/licences"
	cp "$debian_11/usr/share/doc/uthash-dev/copyright" "$directory/licences/uthash"
	cat >"$directory/licences/README" <<-END
		hwcnt's own licence is in ../COPYING.md. It is compiled with the headers of uthash.

		The other libraries in ../lib are Debian 11's, unchanged, and may be replaced. Each has its
		licence here, under its package's name. Debian publishes the source packages named below.

	END
	libraries=$(list_system_libraries)
	for library in $libraries; do
		bundle_library "$library" "$directory"
	done
	tar -C "${directory%/*}" --owner=0 --group=0 --mode=a+rX,go-w -czf "$1" "$name"
}
