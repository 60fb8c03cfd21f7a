# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Packages from a Debian suite that the machine does not follow, such as bookworm-backports. Each
# suite has an apt state of its own under build/apt, so the machine's sources stay as they are.
# A SUITE written as "bookworm:arm64" has that architecture's packages, and not the machine's.
# Source common.sh and packages.sh first.

private_apt_store=${top:?}/build/apt

# Prints where the machine gets Debian's main archive. Fails if apt has no lists yet.
debian_mirror()
{
	# shellcheck disable=SC2016 # apt fills in the field
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep .
}

# private_apt SUITE apt-get|apt-cache ARGUMENT...: sees that suite, and nothing that is installed.
private_apt()
{
	local state=$private_apt_store/${1/:/-} foreign=()

	[[ $1 != *:* ]] || foreign=(-o "APT::Architecture=${1#*:}" -o "APT::Architectures=${1#*:}")
	"$2" -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null \
		-o "Dir::Cache=$state/cache" -o APT::Default-Release= "${foreign[@]}" "${@:3}"
}

# private_apt_update SUITE: makes the state if need be, and fetches the suite's lists.
private_apt_update()
{
	local state=$private_apt_store/${1/:/-} mirror
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg

	debian_mirror >/dev/null || apt_get update
	mirror=$(debian_mirror) || die "apt's sources name no mirror of Debian"
	mkdir -p "$state"/{lists/partial,cache}
	echo "deb [signed-by=$keyring] $mirror ${1%:*} main" >"$state/sources.list"
	quietly private_apt "$1" apt-get update --error-on=any
}

# unpack_debs DIRECTORY DEB...: removes each DEB. Some packages use /lib and some /usr/lib, so the
# first is made a link to the second, as on an installed system.
unpack_debs()
{
	local name deb

	for name in bin lib sbin; do
		mkdir -p "$1/usr/$name"
		ln -sfn "usr/$name" "$1/$name"
	done
	for deb in "${@:2}"; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$1" --keep-directory-symlink
		rm "$deb"
	done
}

# unpack_from_suite SUITE DIRECTORY PACKAGE...: only those packages, and none that they depend on.
unpack_from_suite()
(
	private_apt_update "$1"
	mkdir -p "$2"
	cd "$2" || return
	quietly private_apt "$1" apt-get download "${@:3}"
	unpack_debs . ./*.deb
)

# unpack_slurm: under build/slurm, since installing it would start its daemons.
unpack_slurm()
(
	local store=$top/build/slurm name

	mkdir -p "${store%/*}"
	exec 9>"$store.lock"
	flock 9
	[[ ! -e $store ]] || return 0

	note "fetching Slurm into $store"
	rm -rf "$store.partial"
	unpack_from_suite bookworm "$store.partial" slurm-client slurm-wlm-basic-plugins slurmctld \
		slurmd libmunge2 libhwloc15 liblua5.1-0 libdbus-1-3
	# The packages leave these names to update-alternatives.
	for name in slurmctld slurmd slurmstepd; do
		ln -s "$name-wlm" "$store.partial/usr/sbin/$name"
	done
	mv "$store.partial" "$store"
)
