# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A Slurm whose nodes all run on this machine, with no privilege and no authentication."""

import os
import pwd
import subprocess
import sysconfig
import unittest

from cluster import HERE, wait_for

# scripts/test unpacks Slurm there.
USR = HERE.parents[1] / "build/slurm/usr"
LIBRARIES = USR / "lib" / sysconfig.get_config_var("MULTIARCH")

needs_slurm = unittest.skipUnless((USR / "bin/srun").exists(), f"{USR} has no Slurm")


def start_slurm(test, hosts):
    """The test needs a network and a host name of its own, and a user other than root."""
    state, user = test.root / "bin", pwd.getpwuid(os.getuid()).pw_name
    nodes = "\n".join(f"NodeName={host} NodeHostname=localhost NodeAddr=127.0.0.1 Port={7000 + number}"
                      for number, host in enumerate(hosts))
    (state / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
PluginDir={LIBRARIES}/slurm-wlm
StateSaveLocation={state}/state
SlurmdSpoolDir={state}/spool-%n
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/%n.pid
MailProg=/bin/true
MessageTimeout=60
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SchedulerType=sched/builtin
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
KillOnBadExit=1
{nodes}
PartitionName=all Nodes=ALL Default=YES
""")
    test.environment |= {"SLURM_CONF": str(state / "slurm.conf"),
                         "PATH": f"{test.environment['PATH']}:{USR}/bin:{USR}/sbin",
                         "LD_LIBRARY_PATH": f"{LIBRARIES}/slurm-wlm:{LIBRARIES}"}

    def start(*command):
        daemon = subprocess.Popen(command, env=test.environment, cwd=test.root,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        test.addCleanup(daemon.wait)
        test.addCleanup(daemon.kill)

    start("slurmctld", "-D")
    wait_for(lambda: subprocess.check_output(["ss", "-Hlt", "sport = 6817"]))
    for host in hosts:
        start("slurmd", "-D", "-N", host, "-d", USR / "sbin/slurmstepd")
    wait_for(lambda: test.run_here("sinfo", "-Nh", "-o", "%t").stdout == "idle\n" * len(hosts))
