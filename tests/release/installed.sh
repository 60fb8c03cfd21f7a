#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Runs at each boot of scripts/test-install's guest: installs at the first, and checks at the second.
set -Eeuo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND"; journalctl --no-pager -n 30 -u "hwcnt*"' ERR
export HOME=/root
cd

packages=(hwcnt hwcnt-dkms hwcnt-provider libhwcnt1 libhwcnt-dev libhwcntdv1 libhwcntdv-dev)

# wait_for COMMAND...
wait_for()
{
	for _ in {1..120}; do
		"$@" >/dev/null 2>&1 && return
		sleep 1
	done
	"$@"
}

has_parameter()
{
	grep -qx "$2" "/sys/class/infiniband/$1/ports/1/cc_params/rp_ai_rate"
}

install_all()
{
	rm -f /usr/sbin/policy-rc.d
	dpkg -i packages/{hwcnt,libhwcnt1}_*.deb >/dev/null
	hwcnt
	echo "the command works alone"
	dpkg -i --skip-same-version packages/*.deb >/dev/null
	dkms status | grep 'hwcnt.*installed'
	systemctl start hwcnt
	[[ ! -e /sys/module/hwcnt && $(systemctl is-enabled hwcnt hwcnt-export | xargs) == 'enabled disabled' ]]
	echo "installing has made no device"

	cat >>/etc/hwcnt/hwcnt.conf <<-END
		[interface eth0]
		device = first
		optional_counters = cc_rx_ce_pkts
		rp_ai_rate = 77
		[interface late-one]
		rp_ai_rate = 88
	END
	hwcnt apply --check
}

count_traffic()
{
	# shellcheck disable=SC2046 # the flags are several words
	cc -o count_roce /usr/share/doc/hwcnt/examples/count_roce.c $(pkg-config --cflags --libs libhwcntdv)
	echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6
	ip address add 192.0.2.1/24 dev eth0
	ip link set eth0 up
	ip neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev eth0
	# Five RC sends: a BTH, four bytes and an ICRC.
	./count_roce -d first -- bash -c \
		'for _ in 1 2 3 4 5; do printf "\4%019d" 0 >/dev/udp/192.0.2.2/4791; done' | tee counts
	grep -qE ' 5 +310\b' counts
}

check_all()
{
	wait_for has_parameter first 77
	hwcnt optional first | grep -E 'cc_rx_ce_pkts +on'
	echo "the device is there after a reboot"
	ip link add name late-one type veth
	wait_for has_parameter hwcnt_late-one 88
	echo "so is that of an interface that came later"
	hwcnt doctor
	count_traffic

	[[ $(systemctl is-enabled hwcnt-keep.timer) == enabled ]]
	systemctl start hwcnt-keep
	hwcnt check --since 1h first >verdict || :
	cat verdict
	grep -q '^OK' verdict
	echo "the timer's unit keeps a snapshot"

	systemctl start hwcnt-export
	wait_for curl -fsSo metrics http://127.0.0.1:9877/metrics
	grep 'hwcnt_port_info{device="first"' metrics
	grep -E '^hwcnt_read_errors_total 0$' metrics
	systemd-analyze security hwcnt-export | tail -n 1
	[[ -z $(systemctl list-units --failed --no-legend 'hwcnt*') ]]

	dpkg --purge "${packages[@]}" >/dev/null
	find / -xdev -iname '*hwcnt*' -not -path '/root/*' -not -path '/var/log/*' | tee left
	[[ ! -s left ]]
	[[ -z $(systemctl list-units --no-legend --state=active 'hwcnt*') ]]
	echo "purging has left nothing"
}

if [[ -e installed ]]; then
	check_all
	echo "all passed"
	systemctl poweroff --force
else
	install_all
	touch installed
	sync
	systemctl reboot --force
fi
