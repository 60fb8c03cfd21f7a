# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Runs "hwcnt stat --verbs" with the embedded device."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HWCNT = os.environ["HWCNT"]
PATIENCE_S = 120
RUN = (HWCNT, "run", "--")


def nonzero(qp):
    return {name: value for name, value in qp["counters"].items() if value}


def exchanged(messages, size):
    return {"send_messages": messages, "send_bytes": messages * size,
            "receive_messages": messages, "receive_bytes": messages * size}


def total(report, name):
    return sum(qp["counters"][name] for qp in report["verbs"])


def notes(report):
    return {note["kind"]: note.get("count") for note in report["verbs_notes"]}


class StatTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        self.file = self.directory / "report"

    def command(self, program, options, outer=RUN):
        return [*outer, HWCNT, "stat", "--verbs", "-o", self.file, *options, "--", *program]

    def text(self, *program, options=(), outer=RUN, **environment):
        """Returns the report, and leaves the program's output in self.output."""
        log = self.directory / "log"
        with log.open("w") as output:
            result = subprocess.run(self.command(program, options, outer), cwd=self.directory,
                                    stdout=output, stderr=output, env=os.environ | environment,
                                    timeout=PATIENCE_S, check=False)
        self.output = log.read_text()
        self.assertEqual(result.returncode, 0, self.output)
        return self.file.read_text()

    def json(self, *program, **settings):
        return json.loads(self.text(*program, options=["--json"], **settings))
