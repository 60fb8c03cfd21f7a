# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Faults with a known truth, and beside each a healthy look-alike that must stay quiet."""

import importlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from table import HWCNT

ROWS = [row for path in sorted(Path(__file__).parent.glob("rows_*.py"))
        for row in importlib.import_module(path.stem).ROWS]


def judge(build):
    with tempfile.TemporaryDirectory() as directory:
        return build(Path(directory))


def relevant(row, findings):
    return [finding for finding in findings
            if finding["severity"] != "note" or (row.severity == "note" and finding["kind"] == row.kind)]


class Verdicts(unittest.TestCase):
    maxDiff = None

    def need_provider_for(self, row):
        if row.kind in ("device_unusable", "mistaken_for_card") and "FLOWCOUNT" not in os.environ:
            self.skipTest("libibverbs is too old for the provider")

    def test_each_fault_is_one_finding(self):
        for row in ROWS:
            with self.subTest(row.name):
                self.need_provider_for(row)
                found = relevant(row, judge(row.fault))
                self.assertEqual([(f["kind"], f["severity"], f["cause"]) for f in found],
                                 [(row.kind, row.severity, row.cause)], found)
                self.assertTrue(found[0]["text"] and found[0]["advice"])
                self.assertRegex(json.dumps(found[0]), row.says or ".")

    def test_each_look_alike_is_quiet(self):
        for row in ROWS:
            with self.subTest(row.name):
                self.need_provider_for(row)
                self.assertEqual(relevant(row, judge(row.look_alike)), [])

    def test_every_kind_has_a_row(self):
        listing = subprocess.run([HWCNT, "check", "--kinds"], capture_output=True, text=True, check=True)
        kinds = {line.split()[0] for line in listing.stdout.splitlines()[1:]}
        self.assertEqual(kinds, {row.kind for row in ROWS})
