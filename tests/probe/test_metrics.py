# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The file of "hwcnt probe --output" and its alerts, under promtool."""

import json
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from simulated import ANY, INBOUND_ADDRESS, Clos, loss

ALERTS = Path(__file__).resolve().parents[2] / "monitoring/alerts.yml"
CLOS = Clos()
UPLINK = CLOS.leaf(2), CLOS.spine(1)


class Metrics(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def promtool(self, *arguments, **options):
        result = subprocess.run(["promtool", *arguments], capture_output=True, check=False, **options)
        self.assertEqual((result.returncode, result.stderr), (0, b""), result.stdout)

    def probe(self, *faults, clos=CLOS, **settings):
        file = self.directory / "probe.prom"
        clos.probe(*faults, output=file, **settings)
        self.promtool("check", "metrics", input=file.read_bytes())
        samples = [line.rsplit(" ", 1) for line in file.read_text().splitlines() if line[0] != "#"]
        self.series = {name: float(value) for name, value in samples}
        self.assertEqual(len(self.series), len(samples), "a series is there twice")

    def labels(self, metric):
        return [dict(re.findall(r'(\w+)="((?:\\.|[^"\\])*)"', name)) | {"value": value}
                for name, value in self.series.items() if name.startswith(f"hwcnt_probe_{metric}{{")]

    def assert_firing(self, expected, minute=10):
        """The file was written at minute 0. Counts the alerts of each name."""
        series = self.series | {"hwcnt_probe_timestamp_seconds": 0}
        test = {
            "interval": "2m",
            "input_series": [{"series": name, "values": f"{value}+0x{minute // 2}"} for name, value in series.items()],
            "promql_expr_test": [{
                "expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": f"{minute}m",
                "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": count}
                                for name, count in expected.items()]}],
        }
        file = self.directory / "test.json"
        file.write_text(json.dumps({"rule_files": [str(ALERTS)], "evaluation_interval": "10m", "tests": [test]}))
        self.promtool("test", "rules", file)

    def test_a_sound_fabric_is_quiet_until_its_file_is_stale(self):
        self.probe()
        self.assertEqual([self.series[f"hwcnt_probe_{name}"] for name in ("health", "ports", "routers", "links")],
                         [0, 12, 7, 24])
        self.assertAlmostEqual(self.series["hwcnt_probe_timestamp_seconds"], time.time(), delta=600)
        self.assertEqual([name for name in self.series if "{" in name], [])
        self.assert_firing({}, minute=24 * 60)
        self.assert_firing({"ProbeStale": 1}, minute=26 * 60)

    def test_routers_that_may_be_seen_twice_are_not_counted(self):
        self.probe(clos=Clos(leaves=2), answers=INBOUND_ADDRESS)
        self.assertEqual({"hwcnt_probe_routers", "hwcnt_probe_links"} & set(self.series), set())

    def test_a_link_has_the_names_of_its_ends(self):
        self.probe(loss(UPLINK, 0.05), loss((1, CLOS.leaf(0)), 0.005))
        self.assertEqual([(each["from"], each.get("from_device"), each["to"], each["level"])
                          for each in self.labels("finding")],
                         [("leaf2", None, "spine1", "critical"), ("gpu1", "mlx5_0", "leaf0", "warning")])
        losses = {each["from"]: each["value"] for each in self.labels("link_loss_ratio")}
        self.assertAlmostEqual(losses["leaf2"], 0.05, delta=0.01)
        self.assertAlmostEqual(losses["gpu1"], 0.005, delta=0.002)
        self.assert_firing({"ProbeCritical": 1, "ProbeWarning": 1})

    def test_a_switch_is_one_alert(self):
        self.probe(loss((CLOS.spine(1), ANY), 0.05), lanes=2, answers=INBOUND_ADDRESS)
        self.assertEqual({each["to"] for each in self.labels("finding")}, {f"leaf{i}" for i in range(4)})
        self.assert_firing({"ProbeCritical": 1})

    def test_a_host(self):
        self.probe(loss((ANY, 7), 1))
        self.assertEqual([(each["kind"], each["host"], each["device"], each["port"]) for each in self.labels("finding")],
                         [("unreachable", "gpu7", "mlx5_0", "1")])

    def test_a_finding_on_many_hosts_has_few_series(self):
        self.probe(loss((ANY, ANY), 0.002), clos=Clos(leaves=5, hosts=20))
        self.assertEqual((len(self.labels("finding")), self.series["hwcnt_probe_series_left_out"]), (64, 36))

    def test_a_run_that_judged_nothing_is_an_alert(self):
        self.probe(no_ports=True)
        self.assertNotIn("hwcnt_probe_least_loss_ratio", self.series)
        self.assert_firing({"ProbeHealthUnknown": 1})

    def test_any_name_is_a_valid_label(self):
        for name, label in (('a"\\\n}', r'a\"\\\n}'), ("Zürich €😀", "Zürich €😀"), ("Z\udcfcrich", r"Z\\xfcrich"),
                            ("cut\udce2\udc82", r"cut\\xe2\\x82"), ("\udced\udca0\udc80", r"\\xed\\xa0\\x80")):
            self.probe(loss(UPLINK, 0.05), spine_name=name)
            self.assertEqual(self.labels("finding")[0]["to"], label)
