# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# A Slurm of one node, with no systemd and no authentication. "start" has unpacked it.

slurm_cgroup=/sys/fs/cgroup/system.slice

# start_slurm [SETTING...]: lines for slurm.conf.
start_slurm()
{
	local root=${HWCNT_SLURM:?run this suite with its start script}/usr
	local plugins=$root/lib/x86_64-linux-gnu/slurm-wlm parent

	export PATH=$PATH:$root/bin:$root/sbin LD_LIBRARY_PATH=$plugins:${plugins%/*}
	export SLURM_CONF=$PWD/slurm/slurm.conf
	hostname localhost
	mkdir -p slurm/{state,spool} "$slurm_cgroup"
	for parent in /sys/fs/cgroup "$slurm_cgroup"; do
		echo '+cpu +cpuset +memory' >"$parent/cgroup.subtree_control"
	done
	printf '%s\n' CgroupPlugin=cgroup/v2 IgnoreSystemd=yes >slurm/cgroup.conf
	cat - <(printf '%s\n' "$@") >"$SLURM_CONF" <<-END
		ClusterName=test
		SlurmctldHost=localhost(127.0.0.1)
		AuthType=auth/none
		CredType=cred/none
		PluginDir=$plugins
		StateSaveLocation=$PWD/slurm/state
		SlurmdSpoolDir=$PWD/slurm/spool
		SlurmctldPidFile=$PWD/slurm/slurmctld.pid
		SlurmdPidFile=$PWD/slurm/slurmd.pid
		MailProg=/bin/true
		MessageTimeout=60
		ProctrackType=proctrack/cgroup
		TaskPlugin=task/cgroup
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerType=sched/builtin
		SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
		SlurmdParameters=config_overrides
		NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
		PartitionName=all Nodes=node Default=YES
	END
	slurmctld -D &
	wait_for is_listening 6817
	slurmd -D -N node -d "$root/sbin/slurmstepd" &
	wait_for is_listening 6818
}

# slurmd and the jobs leave the test's cgroup, so the runner would not end them.
stop_slurm()
{
	[[ ! -d $slurm_cgroup ]] || remove_cgroup "$slurm_cgroup"
}

# submit NAME COMMAND: prints the job's id. Its output goes to NAME.log.
submit()
{
	sbatch --parsable --job-name "$1" --output "$PWD/$1.log" --wrap "$2"
}

# has_ended JOB: its epilog too.
has_ended()
{
	[[ $(squeue --noheader --states all --jobs "$1" --format %T) == COMPLETED ]]
}
