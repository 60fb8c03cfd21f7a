# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt check --launch, on hosts that are sysfs trees."""

import json
import os
import signal
import subprocess
from pathlib import Path

from cluster import CLUSH, ClusterTest, needs, wait_for
from host import Host
from slurm import needs_slurm, start_slurm

HOSTS = [f"gpu{number}" for number in range(1, 7)]
EACH = "each {}"


class Check(ClusterTest):
    def setUp(self):
        super().setUp()
        self.hosts = {name: Host(self.root / name, 2) for name in HOSTS}
        # One host after another, as with a fan-out of 1.
        self.script("bin/each", """hosts=$1; shift
            for host in $(echo "$hosts" | tr , ' '); do HWCNT_HOST=$host "$@"; done""")

    def command(self, launcher, *options, hosts="gpu[1-6]"):
        return [self.program, "check", "--hosts", hosts, "--launch", launcher, "--sysfs", ".",
                "--interval", "1ms", "--timeout", "100s", *options]

    def check(self, launcher, *options, **keys):
        """Returns the verdict, and the findings by their kind and hosts."""
        result = self.run_here(*self.command(launcher, "--json", *options, **keys))
        self.errors, document = result.stderr, json.loads(result.stdout)
        wait_for(lambda: not self.tasks())
        return document["status"], {(finding["kind"], *finding["hosts"]): finding["text"]
                                    for finding in document["findings"]}

    def lacks_hwcnt(self, host):
        self.profile(host, "PATH=/nonexistent; exec hwcnt")

    def test_healthy(self):
        self.assertEqual((self.check(EACH), self.errors), (("OK", {}), ""))

    def test_a_pasted_newline(self):
        self.assertEqual(self.check(f"{EACH}\r\n"), ("OK", {}))

    def test_the_same_as_saved(self):
        self.hosts["gpu3"].unplug("c1")
        for number, name in enumerate(HOSTS * 2):
            shown = json.loads(self.run_here(self.program, "show", "--json", "--sysfs", name).stdout)
            (self.root / f"{number}.json").write_text(json.dumps(shown | {"host": name}))
        saved = self.run_here(self.program, "check", "--json", "--saved", *self.root.glob("*.json"))
        launched = self.run_here(*self.command(EACH, "--json"))
        self.assertEqual((launched.returncode, json.loads(launched.stdout)["findings"]),
                         (2, json.loads(saved.stdout)["findings"]))

    def troubled_cluster(self, launcher):
        for name in HOSTS:
            self.profile(name, r"printf '*** Authorised use only ^^ ***\r\nLast login: never'")
        self.hosts["gpu2"].unplug("c1")
        self.profile("gpu4", "exec sleep 1000")
        self.lacks_hwcnt("gpu5")
        status, findings = self.check(launcher, "--timeout", "10s")
        self.assertEqual((status, set(findings)), ("CRITICAL", {
            ("port_down", "gpu2"), ("host_silent", "gpu4"), ("host_silent", "gpu5")}))
        self.assertIn("did not answer in time", findings["host_silent", "gpu4"])
        self.assertIn("127", findings["host_silent", "gpu5"])
        self.assertNotRegex(self.errors, r"launcher: gpu\d: \n")

    @needs("clush")
    def test_clush(self):
        self.troubled_cluster(CLUSH.replace(" -w ", " --fanout 2 -w "))

    @needs_slurm
    def test_srun(self):
        start_slurm(self, HOSTS)
        self.troubled_cluster("srun --overlap -w {}")

    def killed(self, launcher):
        """The agents would watch for 1,000 s."""
        for number in signal.SIGINT, signal.SIGKILL:
            with self.subTest(number):
                command = self.command(launcher, "--interval", "1000s")
                with subprocess.Popen(command, env=self.environment, cwd=self.root,
                                      start_new_session=True) as process:
                    wait_for(lambda: len(self.tasks()) == len(HOSTS))
                    os.killpg(process.pid, number)
                wait_for(lambda: not self.tasks())

    @needs("clush")
    def test_killed_under_clush(self):
        self.killed(CLUSH)

    @needs_slurm
    def test_killed_under_srun(self):
        start_slurm(self, HOSTS)
        self.profile("gpu4", "exec sleep 1000")
        self.killed("srun -w {}")
        wait_for(lambda: not self.run_here("squeue", "-h").stdout)

    def test_killed_with_agents_out_of_reach(self):
        """As under ssh, no signal gets to them."""
        self.script("bin/far", """hosts=$1; shift
            for host in $(echo "$hosts" | tr , ' '); do HWCNT_HOST=$host setsid "$@" | cat & done
            wait""")
        self.killed("far {}")

    def test_another_release(self):
        version = self.run_here(self.program, "--version").stdout.split()[1]
        other = self.root / "bin/other"
        other.write_bytes(Path(self.program).read_bytes().replace(
            f"{version}\0".encode(), f"9{version[1:]}\0".encode()))
        other.chmod(0o755)
        self.profile("gpu6", f'exec {other} "$@"')
        _, findings = self.check(EACH)
        self.assertEqual(list(findings), [("host_silent", "gpu6")])
        self.assertIn(f"has hwcnt 9{version[1:]}, and not {version}", findings["host_silent", "gpu6"])

    def test_a_host_says_why_it_failed(self):
        self.hosts["gpu1"].remove("c1")
        self.hosts["gpu2"].remove("c1")
        _, findings = self.check(EACH, "c1")
        self.assertEqual(list(findings), [("host_silent", "gpu1", "gpu2")])
        self.assertIn("no RDMA device or port matches 'c1'", findings["host_silent", "gpu1", "gpu2"])

    @needs("clush")
    def test_the_launchers_label_names_an_alias(self):
        self.assertEqual(self.check(f"{CLUSH} HWCNT_HOST=other-name"), ("OK", {}))

    def test_this_host_does_not_pass_for_another(self):
        self.environment["SLURMD_NODENAME"] = "gpu1"
        status, findings = self.check("env NODE=gpu1", hosts="gpu1")
        self.assertNotEqual(status, "OK")
        self.assertEqual(list(findings), [("host_silent", "gpu1")])
        self.assertIn("a host called localhost answered", self.errors)

    def test_no_such_launcher(self):
        self.assertNotEqual(self.check("no-such-launcher {}")[0], "OK")
        self.assertRegex(self.errors, "no-such-launcher.*not found")

    def keep(self, *names):
        for name in names:
            kept = self.run_here(self.program, "show", "--keep", "--sysfs", name, "--store", f"{name}/kept")
            self.assertEqual(kept.returncode, 0, kept.stderr)

    def test_since(self):
        since = "--since", "2h", "--store", "kept"
        self.keep(*HOSTS[:4])
        self.assertEqual(self.check(EACH, *since), ("UNKNOWN", {}))
        self.assertIn("gpu[5-6]: no snapshot of the past", self.errors)
        self.keep(*HOSTS[4:])
        self.assertEqual(self.check(EACH, *since), ("OK", {}))

        self.hosts["gpu3"].count(link_downed=5)
        self.assertEqual([key[1:] for key in self.check(EACH, *since)[1]], [("gpu3",)])
        # A reset hides that from the first and last snapshots.
        self.keep("gpu3")
        self.hosts["gpu3"].count(link_downed=0)
        status, findings = self.check(EACH, *since)
        self.assertEqual((status, list(findings)), ("CRITICAL", [("link_flapping", "gpu3")]))
        self.assertIn("link_downs +5", findings["link_flapping", "gpu3"])
        (self.root / "conf").write_text("")
        self.assertEqual(self.check(EACH, *since, "--config", "conf"), ("UNKNOWN", {}))
        self.assertIn("gpu3: the kept snapshots show more", self.errors)

    def test_refusals(self):
        for cause, *options in (("--launch needs --hosts", "--launch", "env"),
                                ("name a launcher", "--hosts", "a", "--launch", " "),
                                ("--hosts", "--hosts", "a;b", "--launch", "echo {}"),
                                ("--hosts", "--hosts", "-oX", "--launch", "echo {}"),
                                ("--saved", "--hosts", "a", "--launch", "env", "--saved", "x"),
                                ("--timeout goes with --launch", "--timeout", "1s"),
                                ("--agent is only", "--agent=zz")):
            with self.subTest(options):
                result = self.run_here(self.program, "check", *options)
                self.assertEqual(result.returncode, 3)
                self.assertIn(cause, result.stderr)
