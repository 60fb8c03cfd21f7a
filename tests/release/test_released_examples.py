# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The last release's examples, compiled with its headers, run on today's libraries."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from facts import TOP, run

RELEASE = "e0f39495f59af2709fde5f266f5ddf1c1e8e5467"
HEADERS = "libhwcnt/include", "providers/hwcnt/include"
HWCNT = Path(os.environ["HWCNT"])
LIB = HWCNT.parents[1] / "lib"


class ReleasedExamples(unittest.TestCase):
    def setUp(self):
        if subprocess.run(["git", "-C", TOP, "cat-file", "-e", RELEASE], check=False).returncode:
            self.skipTest("the released commit is not in this checkout's history")
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.tree = Path(directory.name)
        run("git", "-C", TOP, "archive", "-o", self.tree / "tar", RELEASE, "examples", *HEADERS)
        run("tar", "-C", self.tree, "-xf", self.tree / "tar")

    def build(self, name, *libraries, runpath=LIB):
        run("cc", "-o", self.tree / name, self.tree / f"examples/{name}.c",
            *(f"-I{self.tree / folder}" for folder in HEADERS), f"-L{LIB}", f"-Wl,-rpath,{runpath}",
            *libraries)
        return self.tree / name

    def count(self, program):
        return run(HWCNT, "run", "--pcap", self.tree / "examples/data/soft-roce.pcap", "--", program)

    def test_count_flows(self):
        program = self.build("count_flows", "-libverbs")
        self.assertRegex(self.count(program), r"all frames received +172 +58244\n")

    def test_count_roce_though_its_runpath_has_another_provider(self):
        run("cc", "-shared", "-xc", "-o", self.tree / "libhwcntdv.so.1", "-", input="int other;")
        program = self.build("count_roce", "-lhwcntdv", "-libverbs", runpath=self.tree)
        self.assertRegex(self.count(program), r"all RoCE +170 +58160 +0 +0\n")

    def test_rates(self):
        counters = self.tree / "sys/class/infiniband/card/ports/1/counters"
        counters.mkdir(parents=True)
        (counters / "port_rcv_data").write_text("5\n")
        self.assertEqual(run(self.build("rates", "-lhwcnt"), self.tree / "sys"), "card/1: 0.000 Gb/s\n")
