# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""known_work on the embedded device. tests/vm/instrument runs it on Soft-RoCE and Soft-iWARP."""

import json
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from compare_work import compare

PATIENCE_S = 200


def run_cases(cases):
    """Returns the exit status, the expected lines and the report."""
    hwcnt = os.environ["HWCNT"]
    with tempfile.TemporaryDirectory() as directory:
        report = Path(directory, "report.json")
        result = subprocess.run(
            [hwcnt, "run", "--", hwcnt, "stat", "--verbs", "--json", "-o", report, "--",
             os.environ["KNOWN_WORK"], "127.0.0.1", "127.0.0.1", cases],
            stdout=subprocess.PIPE, text=True, timeout=PATIENCE_S, check=False)
        return result.returncode, result.stdout, json.loads(report.read_text())


class KnownWork(unittest.TestCase):
    def check(self, cases, finding=None, statuses=(0,)):
        status, expected, report = run_cases(cases)
        self.assertIn(status, statuses)
        self.assertNotIn("skipped", expected)
        wrong = compare(expected, report, finding)
        self.assertFalse(wrong, "\n".join(wrong))
        return expected, report

    def test_healthy(self):
        expected, _ = self.check("healthy")
        numbers = re.findall(r"(?m)^successive_qps: .*? qp=(\d+)", expected)
        self.assertLess(len(set(numbers)), len(numbers), "no QP number was reused")

    def test_faulty(self):
        self.check("faulty", "REM_ACCESS_ERR")

    def test_dead_peer(self):
        self.check("dead_peer", "IBV_WC_RETRY_EXC_ERR")

    def test_killed(self):
        self.check("killed", statuses=(-signal.SIGKILL, 128 + signal.SIGKILL))

    def test_in_program(self):
        subprocess.run([os.environ["HWCNT"], "run", "--", os.environ["KNOWN_WORK"], "--in-program",
                        "127.0.0.1", "127.0.0.1", "healthy", "faulty", "dead_peer"],
                       timeout=PATIENCE_S, check=True)

    def test_the_comparison_can_fail(self):
        expected, report = self.check("chained")
        requester = expected.splitlines()[0]
        self.assertTrue(compare(expected.replace("read_bytes=1600", "read_bytes=1601"), report))
        self.assertTrue(compare(expected.replace(" read_bytes=1600", ""), report))
        self.assertTrue(compare(requester, report))
        self.assertTrue(compare(expected + requester, report))
        self.assertTrue(compare(expected, report, "any"))
