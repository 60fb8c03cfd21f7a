# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Other people's programs, under "hwcnt run"."""

import gzip
import shutil
from pathlib import Path

from harness import hwcnt_run
from network import NetworkTest, ip

RUN_SUITE = Path(__file__).parents[1] / "vm/queues/run_suite.py"


class Stock(NetworkTest):
    def test_rdma_core_suite(self):
        ip("address add 192.0.2.1/24 dev near")
        ip("link set lo up")
        tests = shutil.copytree("/usr/share/doc/rdma-core/tests", self.directory / "tests")
        # Debian compresses some of the files.
        for packed in tests.glob("*.gz"):
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        result = hwcnt_run("--netdev", "near", "--", "/usr/bin/python3", "-B", RUN_SUITE, "hwcnt0",
                           "embedded", cwd=self.directory)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        print(result.stdout)

    def test_ucx_info(self):
        result = hwcnt_run("--netdev", "near", "--", "ucx_info", "-d")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("Memory domain", result.stdout)
