# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What the tests of hwcnt replay's diagnosis share."""

import json
import os
import random
import subprocess

from harness import CaptureTest
from rc_model import pcap

SEEDS = range(int(os.environ.get("HWCNT_SEEDS", 12)))


def workload(seed, operations=("send", "write"), count=60):
    draw = random.Random(seed)
    return [(draw.choice(operations), draw.choice([0, 1, 1024, draw.randrange(9000)]))
            for _ in range(count)]


class DiagnosisTest(CaptureTest):
    maxDiff = None

    def run_replay(self, sightings, *options, **format):
        command = [os.environ["HWCNT"], "replay", self.write("in.pcap", pcap(sightings, **format)), *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def report(self, sightings, **format):
        return json.loads(self.run_replay(sightings, "--json", **format))

    def only_connection(self, sightings, **format):
        (connection,) = self.report(sightings, **format)["connections"]
        return connection
