# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Hosts that are folders of this machine, and launchers that reach them."""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLUSH = "clush --worker exec -w {} env NODE=%h"


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.02)


class ClusterTest(unittest.TestCase):
    """On each host, "hwcnt" runs the host's profile, and then `program` in the host's folder."""

    maxDiff = None
    program = os.environ["HWCNT"]

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        (self.root / "bin").mkdir()
        # The tests give --sysfs, which must name a tree here too.
        (self.root / "class").mkdir()
        self.script("bin/hwcnt", f"""
            cd "{self.root}/${{NODE:-${{HWCNT_HOST:-$SLURMD_NODENAME}}}}" || exit
            [ ! -e profile ] || . ./profile
            exec "{self.program}" "$@" """)
        self.environment = os.environ | {"PATH": f"{self.root}/bin:{os.environ['PATH']}",
                                         "LC_ALL": "C", "CLUSTER": str(self.root)}

    def script(self, name, text):
        (self.root / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.root / name).chmod(0o755)

    def profile(self, host, text):
        (self.root / host / "profile").write_text(f"{text}\n")

    def tasks(self):
        """The processes that work in a host's folder."""
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            try:
                if self.root in link.readlink().parents:
                    found.append(int(link.parent.name))
            except OSError:
                pass
        return found

    def run_here(self, *command, **options):
        return subprocess.run(command, env=self.environment, cwd=self.root, text=True,
                              capture_output=True, check=False, **options)
