# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The exporter must see other users' processes, confined as the packages ship it.

. "${BASH_SOURCE[0]%/*}/lib.sh"
. "${BASH_SOURCE[0]%/*}/../reading/pod.sh"

unit=${BASH_SOURCE[0]%/*}/../../../kernel-boot/hwcnt-export.service.in
systemd_cgroup=/sys/fs/cgroup/systemd

# Becomes a systemd that has only the units in ./units. This needs namespaces of its own.
run_systemd()
{
	mount -t tmpfs -o mode=755 none /run
	mount -t tmpfs none /var/tmp
	umount /sys/fs/cgroup
	mount -t cgroup2 none /sys/fs/cgroup
	cp -r units /run
	mkdir /run/{bin,lib,generators}
	mount --bind "$HWCNT_BUILD/bin" /run/bin
	mount --bind "$HWCNT_BUILD/lib" /run/lib
	container=test SYSTEMD_UNIT_PATH=/run/units SYSTEMD_GENERATOR_PATH=/run/generators \
		exec /lib/systemd/systemd --unit hwcnt-export.service --default-standard-output null
}

# start_unit OPTIONS: leaves the PID of systemd in systemd_pid.
start_unit()
{
	mkdir -p units/hwcnt-export.service.d "$systemd_cgroup"
	echo '[Unit]' >units/sysinit.target
	sed 's|@BINDIR@|/run/bin|' "$unit" >units/hwcnt-export.service
	printf '%s\n' '[Service]' "Environment=\"OPTIONS=$1\" LD_LIBRARY_PATH=/run/lib" \
		>units/hwcnt-export.service.d/options.conf
	export -f run_systemd
	(
		echo 0 >"$systemd_cgroup/cgroup.procs"
		exec unshare --pid --fork --mount-proc --cgroup --uts bash -ec run_systemd
	) &
	wait_for is_listening 9877
	systemd_pid=$(pgrep -P $!)
}

# has_series LABELS VALUE
has_series()
{
	scrape | grep -qFx "hwcnt_workload_tx_packets_total{device=\"rxe_near\",port=\"1\",$1} $2"
}

test_the_systemd_unit_gives_jobs_and_their_users()
{
	local systemd_pid job=$systemd_cgroup/slurm/uid_1/job_7

	start_network
	trap 'remove_cgroup "$systemd_cgroup"' EXIT
	start_unit '--by job'
	mkdir -p "$job"
	(
		echo 0 >"$job/cgroup.procs"
		exec nsenter --pid --target "$systemd_pid" setpriv --reuid 1 --regid 1 --clear-groups \
			--inh-caps +dac_read_search --ambient-caps +dac_read_search \
			sh -c "$(sender job 100)"
	) &
	await_senders job
	wait_for has_series 'slurm_job="7",user="daemon"' 0
	send job
	wait_for has_series 'slurm_job="7",user="daemon"' 100
}

# A pod of a StatefulSet is made again under its name, and the old one may linger.
test_the_daemon_set_gives_one_series_for_pods_of_one_name()
{
	local second_uid=${pod_uid/0f/aa} labels='pod="trainer",namespace="research"'

	start_network
	mkdir -p "$pod_cgroup" "${pod_cgroup/pod0f/podaa}" \
		pods/research_trainer_{"$pod_uid","$second_uid"}
	in_pod as_user 1 '' sh -c "$(sender first 100)" &
	pod_cgroup=${pod_cgroup/pod0f/podaa} in_pod as_user 1 '' sh -c "$(sender second 60)" &
	await_senders first second
	start_pod
	wait_for has_series "$labels" 0
	send first second
	wait_for has_series "$labels" 160
	assert_equal "$(scrape | grep -c 'workload_tx_packets_total.*rxe_near.*trainer')" 1 series
}

test_a_user_namespace_gives_no_false_names()
{
	start_network
	as_user 1 '' sh -c "$(sender other 0)" &
	await_senders other
	unshare --map-root-user hwcnt show --by process --json >process.json
	assert_port process.json rxe_near 'row(.command == "rc_pair").user == null'
}
