# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcntdv_create_counters() in its surroundings: other libraries, other hooks and a capture."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HWCNT, COUNT_QP, QP_COUNTERS, READ_PORT, LIBRARY = (
    Path(os.environ[name]) for name in ("HWCNT", "COUNT_QP", "QP_COUNTERS", "READ_PORT", "LIBHWCNTDV"))
NEWER = Path(os.environ["NEWER_RDMA_CORE"])
TOP = Path(__file__).resolve().parents[2]
WRITES = "QP:   100 writes, 409600 bytes, 0 errors\n"
# Each write is four packets, and the QP acknowledges at least the last.
COUNTS = f"^{WRITES}port: (40[1-9]|4[1-9].|500) packets sent"


class InProgram(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def run_well(self, *command):
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_the_example(self):
        self.assertRegex(self.run_well(HWCNT, "run", "--", COUNT_QP), COUNTS)

    def test_libhwcntdv_needs_only_libc(self):
        needed = [line.split()[1] for line in self.run_well("objdump", "-p", LIBRARY).splitlines()
                  if "NEEDED" in line]
        self.assertIn("libc.so.6", needed)
        self.assertEqual([name for name in needed
                          if not name.startswith(("libc.", "libdl.", "libpthread.", "ld-"))], [])

    def test_libhwcnt_is_that_of_the_same_installation(self):
        (self.directory / "libhwcnt.so.1").write_text("another installation's")
        output = self.run_well(HWCNT, "run", "--", "env", f"LD_LIBRARY_PATH={self.directory}", COUNT_QP)
        self.assertRegex(output, COUNTS)

    def test_a_read_plays_a_capture(self):
        capture = TOP / "examples/data/soft-roce.pcap"
        for names in ("rx_pkt", "rx_packets"), ("rx_bytes", "rx_bytes"):
            own, common = self.run_well(HWCNT, "run", "--pcap", capture, "--", READ_PORT, *names).split()
            self.assertGreater(int(own), 0)
            self.assertEqual(common, own)

    def test_beside_stat_verbs(self):
        report = self.directory / "report.json"
        stat = HWCNT, "stat", "--verbs", "--json", "-o", report, "--"
        self.assertRegex(self.run_well(HWCNT, "run", "--", *stat, COUNT_QP), COUNTS)
        (qp,) = json.loads(report.read_text())["verbs"]
        self.assertEqual(qp["counters"]["write_bytes"], 409600)
        self.run_well(HWCNT, "run", "--", *stat, QP_COUNTERS, "hwcnt0")
        self.run_well(*stat, HWCNT, "run", "--", QP_COUNTERS, "hwcnt0")

    def test_a_newer_libibverbs(self):
        if not NEWER.exists():
            self.skipTest("conda-forge's rdma-core is not installed")
        self.run_well(HWCNT, "run", "--", "env", f"LD_LIBRARY_PATH={NEWER}/lib", QP_COUNTERS, "hwcnt0")

    def test_an_unknown_libibverbs_gives_a_message(self):
        self.run_well(TOP / "tests/release/unknown_verbs.sh", self.directory)
        command = HWCNT, "run", "--", "env", f"LD_LIBRARY_PATH={self.directory}", COUNT_QP, "hwcnt0"
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertRegex(result.stderr, r"libibverbs 1\.99 .* is unknown")
