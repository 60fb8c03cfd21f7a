# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The exporter, confined as monitoring/kubernetes.yml has it.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

manifest=${BASH_SOURCE[0]%/*}/../../../monitoring/kubernetes.yml

# Prints the value of a key that has a line to itself in the manifest.
setting()
{
	sed -n "s/^ *$1: //p" "$manifest"
}

# run_as_pod ARGUMENT...: runs hwcnt. This needs a mount namespace of its own.
run_as_pod()
{
	local directory

	mkdir -p root
	mount -t tmpfs -o mode=755 none root
	mkdir -p root/{usr,proc,sys,etc/hwcnt,var/log/pods,opt/bin,opt/lib}
	cp -P /lib /lib64 root
	mount --bind -o ro /usr root/usr
	mount --bind -o ro "$HWCNT_BUILD/bin" root/opt/bin
	mount --bind -o ro "$HWCNT_BUILD/lib" root/opt/lib
	for directory in pods:var/log/pods secret:etc/hwcnt; do
		mount --bind -o ro "${directory%:*}" "root/${directory#*:}"
	done
	mount -t proc none root/proc
	mount -t sysfs -o ro none root/sys
	mount -o remount,ro root
	LD_LIBRARY_PATH=/opt/lib exec chroot root setpriv --no-new-privs --bounding-set -all \
		--inh-caps -all --reuid "$(setting runAsUser)" --regid "$(setting runAsGroup)" \
		--groups "$(setting supplementalGroups | tr -d '[]')" /opt/bin/hwcnt "$@"
}

# Leaves the exporter's PID in pod_pid.
start_pod()
{
	local arguments

	assert_equal "$(setting hostNetwork) $(setting hostPID) $(setting capabilities)" \
		'true true {drop: [ALL]}' 'what run_as_pod stands for'
	assert_equal "$(grep -o 'mountPath: [^,]*' "$manifest" | xargs)" \
		'mountPath: /var/log/pods mountPath: /etc/hwcnt' 'the mounts of run_as_pod'
	mapfile -t arguments < <(setting args |
		jq -r '.[] | sub("\\$\\(NODE_IP\\)"; "127.0.0.1")')
	mkdir -p pods secret
	chmod 750 pods
	ip link set lo up
	export -f run_as_pod setting
	manifest=$manifest unshare --mount --uts --ipc --cgroup \
		bash -ec 'run_as_pod "$@"' - "${arguments[@]}" &
	pod_pid=$!
	wait_for is_listening 9877
}

scrape()
{
	curl -fsS http://127.0.0.1:9877/metrics
}

# What is left of the metrics on standard input must be the same for every reader of an idle host.
port_series()
{
	grep '^hwcnt_' | grep -vE '^hwcnt_(scrape_duration|workload)'
}

test_the_pod_sees_what_root_sees()
{
	local metrics

	soft_roce_pair
	add_hwcnt
	traffic roce far 12 0x24 3
	start_pod
	assert_match "$(<"/proc/$pod_pid/status")" $'Uid:\t9877.*CapEff:\t0+\nCapBnd:\t0+\n'
	metrics=$(scrape | port_series)
	assert_match "$metrics" 'hwcnt_ecn_marked_total\{device="hwcnt0",port="1"\} 12'
	assert_equal "$metrics" "$(hwcnt export --once | port_series)" 'the metrics'
	kill "$pod_pid"
	wait "$pod_pid"
}

test_a_device_whose_interface_another_pod_holds()
{
	remote_pair
	ip netns exec far rdma link add held type hwcnt netdev far
	start_pod
	traffic roce near 5 0x24 0
	assert_match "$(scrape)" 'hwcnt_rx_packets_total\{device="held",port="1"\} 5'
}
