# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What releases 0.1 and 0.2 saved of stored_host() is still compared rightly with the host now."""

import contextlib
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from host import Host
from table import HWCNT


def stored_host(directory):
    host = Host(directory).add_card("c1", 1, layer="Ethernet").add_bond("c1", "eth0", "eth1")
    return host.count(symbol_error=500, packet_seq_err=2**32 - 3).count("c1", req_transport_retries_exceeded=4)


class Stored(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.host = stored_host(Path(stack.enter_context(tempfile.TemporaryDirectory())))

    def test_differences_and_verdicts(self):
        self.host.count(symbol_error=503, packet_seq_err=4).count("c1", req_transport_retries_exceeded=5)
        self.host.set("c0", rate="200 Gb/sec (4X HDR)").save(0)
        for release in "0.1", "0.2":
            with self.subTest(release):
                stored = Path(__file__).with_name(f"snapshot-{release}.json")
                difference = json.loads(subprocess.run([HWCNT, "diff", "--json", stored, self.host.root / "saved.json"],
                                                       capture_output=True, check=True).stdout)
                self.assertEqual([{name: value for name, value in device["ports"][0]["counters"].items() if value}
                                  for device in difference["devices"]],
                                 [{"symbol_errors": 3, "seq_nak_received": 7}, {"retries_exceeded": 1}])
                self.assertEqual([(change["name"], change["after"]) for change in difference["changes"]],
                                 [("rate", "200 Gb/s")])
                self.host.options = ["--since", stored]
                self.assertEqual([(finding["device"], finding["kind"]) for finding in self.host.check()],
                                 [("c0", "link_slow"), ("c1", "connections_failed")])
