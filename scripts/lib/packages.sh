# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# The packages of Debian 12 and 13 that each job needs. Source common.sh first.

build_packages=(cmake gcc libc6-dev libibverbs-dev libpcap-dev ninja-build pkg-config
	libibmad-dev libibumad-dev libjson-c-dev libsmartcols-dev uthash-dev zlib1g-dev
	libinih-dev libmicrohttpd-dev libncurses-dev libnl-3-dev librdmacm-dev libunistring-dev
	libarchive-dev libcrypt-dev libgnutls28-dev libnl-genl-3-dev libnl-route-3-dev nettle-dev)
# Kbuild needs only libelf, but that package's name differs between the releases.
module_packages=(gcc-12 kmod libelf-dev make xz-utils)
arm64_packages=(gcc-aarch64-linux-gnu)
# What any guest runs, and what the host needs besides to boot one.
guest_packages=(busybox-static ibverbs-providers ibverbs-utils iproute2)
vm_packages=("${guest_packages[@]}" cpio procps qemu-system-x86 zstd)
test_packages=(chromium clang git ibverbs-providers ibverbs-utils iproute2 libcmocka-dev lz4 pandoc
	openssl prometheus prometheus-node-exporter python3 python3-pyverbs tcpdump tmux tshark
	ucx-utils valgrind zstd ibsim-utils infiniband-diags libumad2sim0 systemd
	fio libfabric-bin perftest qperf rdmacm-utils clustershell)
# What the suites of tests/vm run, beyond test_packages.
guest_test_packages=(curl ethtool infiniband-diags jq procps strace)
lint_packages=(clang-format clang-tidy git jq shellcheck sparse)

apt_get()
{
	local sudo=()

	((EUID == 0)) || sudo=(sudo)
	quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

# install_missing PACKAGE...
install_missing()
{
	local package installed missing=()

	if ! command -v apt-get >/dev/null; then
		note "installing nothing, since there is no apt; docs/install.md names the packages"
		return 0
	fi
	installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null) || true
	for package; do
		[[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	note "installing ${missing[*]}"
	apt_get update
	apt_get install -y --no-install-recommends "${missing[@]}"
}

# unpack_opensm
# Its package would start a subnet manager on each real port, now and at every boot.
unpack_opensm()
{
	local directory=${top:?}/build/opensm

	[[ ! -x /usr/sbin/opensm && ! -x $directory/usr/sbin/opensm ]] || return 0

	note "unpacking opensm in $directory"
	install_missing libopensm9 libosmcomp5 libosmvendor5 libwrap0
	apt_get update
	mkdir -p "$directory"
	(cd "$directory" && quietly apt-get download opensm && dpkg-deb -x opensm_*.deb .)
}

# install_kubernetes DIRECTORY
# Debian has no kube-apiserver. Without micromamba, the test that needs one is skipped.
install_kubernetes()
{
	[[ ! -x $1/bin/kube-apiserver ]] && command -v micromamba >/dev/null || return 0

	note "installing Kubernetes in $1"
	quietly micromamba create -y -p "$1" --override-channels -c conda-forge \
		etcd kubernetes-client kubernetes-server
}

# install_newer_rdma_core DIRECTORY
# It stands for a program's own copy. Without micromamba, the test that needs it is skipped.
install_newer_rdma_core()
{
	[[ ! -x $1/bin/ibv_devinfo ]] && command -v micromamba >/dev/null || return 0

	note "installing rdma-core in $1"
	quietly micromamba create -y -p "$1" --override-channels -c conda-forge 'rdma-core>=57,<66'
}
