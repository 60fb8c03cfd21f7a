# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What hwcnt probe makes of its options, its environment and the file of --names."""

import json
import os
import subprocess
import unittest

NAMES = "# rack 1\n10.0.0.1 leaf01 leaf01.example # top\n\nfd00::1 spine01\n10.0.0.1 later\n"


def probe(*options, **environment):
    """The launcher ends at once, so nothing is sent."""
    clean = {name: value for name, value in os.environ.items() if name[:4] not in ("NCCL", "UCX_")}
    return subprocess.run([os.environ["HWCNT"], "probe", "--hosts", "gpu[1-2]", "--launch", "true",
                           *options], env=clean | environment, capture_output=True, text=True,
                          check=False)


class Options(unittest.TestCase):
    def classes(self, *options, **environment):
        coverage = json.loads(probe("--json", *options, **environment).stdout)["coverage"]
        return coverage["job_class"], coverage["other_class"]

    def test_classes(self):
        self.assertEqual(self.classes(), (0, 106))
        self.assertEqual(self.classes("--tclass", "2"), (2, 106))
        self.assertEqual(self.classes("--tclass", "0x6a", NCCL_IB_TC="junk"), (106, 0))
        self.assertEqual(self.classes(NCCL_IB_TC="160", UCX_IB_TRAFFIC_CLASS="96"), (160, 0))
        self.assertEqual(self.classes(NCCL_IB_TC="-1", UCX_IB_TRAFFIC_CLASS="96\r"), (96, 0))
        self.assertEqual(self.classes(UCX_IB_TRAFFIC_CLASS="auto"), (0, 106))

    def test_wrong_values_name_their_option(self):
        for option, value in (("--tclass", "256"), ("--tclass", "-1"), ("--rate", "2k"),
                              ("--rate", "0"), ("--time", "10ms"), ("--time", "3601s"),
                              ("--gid-index", ""), ("--hosts", "gpu["), ("--names", "/nowhere"),
                              ("--html", "/nowhere/page"), ("--output", "/nowhere/metrics"),
                              ("--html", "/")):
            with self.subTest(option=option, value=value):
                result = probe(option, value)
                self.assertEqual(result.returncode, 3)
                self.assertIn(option, result.stderr)
        self.assertIn("NCCL_IB_TC: 'junk'", probe(NCCL_IB_TC="junk").stderr)

    def test_nothing_judged_never_passes(self):
        result = probe()
        self.assertEqual((result.returncode, result.stdout.splitlines()[0]),
                         (1, "WARNING: gpu[1-2]: did not answer"))
        self.assertEqual(probe("--fail-on", "critical").returncode, 3)


def look_up(text):
    return subprocess.run([os.environ["PRINT_NAMES"], "/dev/stdin", "10.0.0.1", "fd00::1", "10.0.0.2"],
                          input=text if isinstance(text, bytes) else text.encode(),
                          capture_output=True, check=False)


class Names(unittest.TestCase):
    def test_as_users_save_them(self):
        for text in (NAMES, NAMES.replace("\n", "\r\n"), NAMES.replace("\n", "\r"), f"\ufeff{NAMES}",
                     NAMES.replace(" ", "\t"), NAMES.replace(" ", "\u00a0"),
                     "Address,Name\n10.0.0.1,leaf01\nfd00::1,spine01",
                     '"10.0.0.1";"leaf01"\n;\n"fd00::1";"spine01"\n',
                     "  10.0.0.1/31 leaf01#top\nFD00:0::0001/127 spine01\n"):
            with self.subTest(text):
                self.assertEqual(look_up(text).stdout, b"leaf01\nspine01\n-\n")

    def test_faults_are_named(self):
        for text, cause in ((f"{NAMES}leaf02 10.0.0.2\n", "line 6: 'leaf02' is no IP address"),
                            ("\r\n10.0.0.256 leaf\r\n", "line 2: '10.0.0.256' is no IP address"),
                            ("10.0.0.1 # leaf\n", "has no name"),
                            ("10.0.0.1 \x1b[31mleaf\n", "control character"),
                            (f"10.0.0.1 {'x' * 101}\n", "more than 100 bytes"),
                            (b"10.0.0.1 k\xf6ln\n", "not UTF-8"),
                            (NAMES.encode("utf-16"), "UTF-16"),
                            ("# nothing\n", "has no line"), ("", "is empty")):
            with self.subTest(text):
                result = look_up(text)
                self.assertEqual(result.returncode, 2)
                self.assertIn(cause, result.stderr.decode())
