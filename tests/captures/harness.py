# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Runs programs under "hwcnt run --pcap"."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

FLOWCOUNT = os.environ.get("FLOWCOUNT")  # None in a build without the provider


def hwcnt_run(*arguments, cwd=None):
    if not FLOWCOUNT:
        raise unittest.SkipTest("this build has no provider")
    command = [os.environ["HWCNT"], "run", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def parse_counts(output):
    """Returns (packets, bytes) for each line that flowcount printed."""
    return [tuple(map(int, line.split())) for line in output.splitlines()]


class CaptureTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, name, content):
        path = self.directory / name
        path.write_bytes(content)
        return path

    def output(self, capture, *program):
        """Returns what the program prints. It must succeed with no warning."""
        result = hwcnt_run("--pcap", capture, "--", *program)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def count(self, capture, *rules):
        return parse_counts(self.output(capture, FLOWCOUNT, *rules))

    def assert_refused(self, capture, cause):
        marker = self.directory / "program-ran"
        result = hwcnt_run("--pcap", capture, "--", "touch", marker)
        self.assertGreater(result.returncode, 0)
        self.assertIn(str(capture), result.stderr)
        self.assertRegex(result.stderr.replace(str(capture), ""), cause)
        self.assertFalse(marker.exists())
