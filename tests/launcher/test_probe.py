# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt probe --launch, on hosts that share the embedded device of one run."""

import json
import os
import signal
import subprocess
from pathlib import Path

from cluster import CLUSH, ClusterTest, needs, wait_for
from slurm import needs_slurm, start_slurm

HOSTS = [f"gpu{number}" for number in range(1, 5)]
CLUSH = CLUSH.replace(" -w ", " --fanout 4 -w ")


@needs("clush")
class Probe(ClusterTest):
    def setUp(self):
        super().setUp()
        for name in HOSTS:
            (self.root / name).mkdir()

    def command(self, launcher, *options, run=()):
        return [self.program, "run", *run, "--", self.program, "probe", "--hosts", "gpu[1-4]",
                "--launch", launcher, "--time", "1s", "--timeout", "100s", "--json", *options]

    def probe(self, launcher, *options, **keys):
        """Returns the exit status, the ports judged, and the findings by their kind and hosts."""
        result = self.run_here(*self.command(launcher, *options, **keys))
        document = json.loads(result.stdout)
        wait_for(lambda: not self.tasks())
        return result.returncode, document["coverage"]["ports"], {
            (finding["kind"], *finding.get("hosts", ())): f"{finding['text']}. {finding['advice']}"
            for finding in document["findings"]}

    def test_sound(self):
        page, metrics = self.root / "page.html", self.root / "probe.prom"
        self.assertEqual(self.probe(CLUSH, "--html", page, "-o", metrics), (0, 4, {}))
        self.assertIn("gpu3", page.read_text())
        self.assertIn("hwcnt_probe_ports 4\n", metrics.read_text())

    def test_loss(self):
        status, ports, findings = self.probe(CLUSH, run=("--seed", "1", "--fault", "drop=20%"))
        self.assertEqual((status, ports, {key[0] for key in findings}), (2, 4, {"packets_lost"}))

    def test_one_port_is_no_verdict(self):
        result = self.run_here(self.program, "run", "--", self.program, "probe")
        self.assertEqual((result.returncode, result.stdout), (3, (
            "UNKNOWN: no two RDMA ports could probe each other\n\n"
            "Not probed: 1 port with no peer.\n")))

    def test_selection(self):
        self.assertEqual(self.probe(CLUSH, "hwcnt*/1", "-x", "other"), (0, 4, {}))
        status, ports, findings = self.probe(CLUSH, "-x", "*")
        self.assertEqual((status, ports), (1, 0))
        self.assertIn("leaves no RDMA port", findings[("host_silent", *HOSTS)])

    def test_no_input_for_one_host(self):
        self.profile("gpu2", "exec </dev/null")
        status, ports, findings = self.probe(CLUSH)
        self.assertEqual((status, ports, list(findings)), (1, 3, [("host_silent", "gpu2")]))
        self.assertIn("must copy its input", findings["host_silent", "gpu2"])

    def test_a_limit_on_fan_out(self):
        status, ports, findings = self.probe(CLUSH.replace("fanout 4", "fanout 3"),
                                             "--timeout", "10s")
        self.assertEqual((status, ports, [key[0] for key in findings]), (1, 3, ["host_silent"]))
        self.assertIn("clush -f", *findings.values())

    @needs_slurm
    def test_srun_with_a_host_that_stops_reading(self):
        """It gets the first two orders, each of which fills a block."""
        start_slurm(self, HOSTS)
        self.profile("gpu3", f'{{ head -c 131072; exec sleep 1000; }} | "{self.program}" "$@"; exit')
        status, ports, findings = self.probe("srun --overlap -w {}", "--timeout", "10s")
        self.assertEqual((status, ports, list(findings)), (1, 3, [("host_silent", "gpu3")]))

    def test_a_launcher_that_stops_taking_input(self):
        """Its pipe is full from the start, as if earlier orders waited there."""
        launcher = f"dd if=/dev/zero oflag=nonblock >/dev/stdin; sleep 1000 | {CLUSH}"
        status, ports, findings = self.probe(launcher, "--timeout", "10s")
        self.assertEqual((status, ports), (1, 0))
        self.assertIn("the launcher stopped taking input", findings[("host_silent", *HOSTS)])

    def started_agents(self):
        """The shell that becomes one has a single thread."""
        try:
            return sum(len(list(Path(f"/proc/{pid}/task").iterdir())) >= 3 for pid in self.tasks())
        except OSError:
            return 0

    def test_killed(self):
        for number in signal.SIGINT, signal.SIGKILL:
            with self.subTest(number):
                with subprocess.Popen(self.command(CLUSH, "--time", "3600s"), env=self.environment,
                                      cwd=self.root, start_new_session=True) as process:
                    wait_for(lambda: self.started_agents() == len(HOSTS))
                    os.killpg(process.pid, number)
                wait_for(lambda: not self.tasks())
