# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The embedded device works with conda-forge's libibverbs, whose layout is not the system's."""

import os
import shutil
import unittest
from pathlib import Path

from harness import CaptureTest, hwcnt_run

KERNEL_CALLS, LOAD, PLUGIN = (os.environ[name] for name in ("KERNEL_CALLS", "LOAD", "PLUGIN"))
PREFIX = Path(os.environ["NEWER_RDMA_CORE"])


@unittest.skipUnless(PREFIX.exists(), "conda-forge's rdma-core is not installed")
class NewerVerbs(CaptureTest):
    def run_well(self, *program):
        result = hwcnt_run("--", *program)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_its_own_program(self):
        self.assertIn("::ffff:127.0.0.1, RoCE v2", self.run_well(PREFIX / "bin/ibv_devinfo", "-v"))

    def test_calls_that_would_go_to_the_kernel(self):
        self.assertIn("127.0.0.1", self.run_well("env", f"LD_LIBRARY_PATH={PREFIX}/lib", KERNEL_CALLS))

    def test_a_plug_in_with_a_runpath(self):
        for library in PREFIX.glob("lib/lib*.so.*"):
            (self.directory / library.name).symlink_to(library)
        output = self.run_well(LOAD, "plugin", shutil.copy(PLUGIN, self.directory))
        self.assertEqual(output, f"hwcnt0\n{self.directory}/libibverbs.so.1\n")

    def test_two_layouts_in_one_process(self):
        newer = "dlvsym", PREFIX / "lib/libibverbs.so.1"
        system = "dlsym", self.run_well(LOAD, "dlsym", "libibverbs.so.1").split()[-1]
        output = self.run_well(LOAD, *newer, *system, *newer).split()
        self.assertEqual(output, ["hwcnt0"] * 3 + [str(newer[1]), system[1]])
