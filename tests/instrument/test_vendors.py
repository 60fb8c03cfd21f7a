# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Traffic that a vendor's library lets a program send with no verb is reported as unseen."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path


def count(*command):
    """Returns the command's result, and the report."""
    hwcnt = os.environ["HWCNT"]
    with tempfile.TemporaryDirectory() as directory:
        report = Path(directory, "report.json")
        result = subprocess.run(
            [hwcnt, "run", "--", hwcnt, "stat", "--verbs", "--json", "-o", report, "--", *command],
            capture_output=True, text=True, timeout=120, check=False)
        if result.returncode:
            raise AssertionError(result.stderr[-2000:])
        return result, json.loads(report.read_text())


def describe(qp):
    if qp["peer"]:
        return qp["peer"]["address"]
    if qp["unseen"] == ["direct_queues"] and not qp["counters"]:
        return "unseen"
    return "seen" if qp["counters"]["send_messages"] == 0 else qp


class FakeLibrary(unittest.TestCase):
    def test_each_call_marks_its_qps_and_no_others(self):
        result, report = count(*(os.environ[f"VENDOR_{name}"]
                                 for name in ("CALLS", "LIBRARY", "PLUGIN")))
        expected = dict(line.split() for line in result.stdout.splitlines())
        self.assertEqual(len(expected), 26)
        self.assertEqual({str(qp["qp"]): describe(qp) for qp in report["verbs"]}, expected)
        notes = {note["kind"]: note.get("count") for note in report["verbs_notes"]}
        self.assertEqual(notes["devx"], 3)


class Ucx(unittest.TestCase):
    def test_its_imports_are_bound_to_the_stand_ins(self):
        result, _ = count("env", "LD_BIND_NOW=1", "LD_DEBUG=bindings", "ucx_info", "-d")
        bound = re.findall(r"file \S*/libuct_\S+ \S+ to \S*/libhwcnt-verbs.so .* `(\w+)'",
                           result.stderr)
        self.assertLessEqual({"mlx5dv_init_obj", "mlx5dv_devx_obj_create", "mlx5dv_create_qp",
                              "rdma_connect", "rdma_accept"}, set(bound))
