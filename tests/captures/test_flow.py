# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt flow on a capture, against tshark."""

import json
import os
import subprocess
import unittest
from pathlib import Path

CAPTURE = Path(__file__).resolve().parents[2] / "examples/data/soft-roce.pcap"


def flow(*arguments):
    command = [os.environ["HWCNT"], "flow", "--pcap", CAPTURE, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Flow(unittest.TestCase):
    def test_rules_count_what_tshark_finds(self):
        filters = {
            "all": "frame",
            "roce.opcode=0x11": "infiniband.bth.opcode == 17",
            "ip.src=192.0.2.0/31, udp.dst=4791": "ip.src == 192.0.2.0/31 && udp.dstport == 4791",
        }
        for found in json.loads(flow("--json", *filters).stdout)["rules"]:
            command = ["tshark", "-r", CAPTURE, "-Y", filters.pop(found["rule"]),
                       "-T", "fields", "-e", "frame.len"]
            lengths = subprocess.check_output(command, stderr=subprocess.DEVNULL).split()
            self.assertTrue(lengths)
            self.assertEqual(
                (found["packets"], found["bytes"]), (len(lengths), sum(map(int, lengths)))
            )
        self.assertEqual(filters, {})

    def test_a_wrong_word_is_named(self):
        for word in "drop", "udp.port=1", "udp.dst=65536", "udp.src=2", "roce.ecn=4", "ip.src=10.0.0.0/33":
            result = flow(f"udp.src=1,{word}")
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f": '{word}' is", result.stderr)
        self.assertIn("cannot be in one frame", flow("tcp,udp").stderr)
