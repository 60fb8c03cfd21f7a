# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""librdmacm's calls do in a run what they do on Linux. The test has a network namespace."""

import os
import subprocess
import unittest

from harness import hwcnt_run

CALLS = os.environ["CM_CALLS"]


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


class Calls(unittest.TestCase):
    def run_well(self, *arguments):
        result = hwcnt_run(*arguments)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_case(self):
        for case in ("connection", "rejections", "ports", "datagram_service", "ib_space",
                     "descriptors", "waiting", "deaths", "rsockets"):
            with self.subTest(case):
                self.run_well("--", CALLS, case)

    def test_addresses(self):
        ip("link add near type veth peer name far")
        self.addCleanup(ip, "link delete far")
        ip("address add 192.0.2.1/24 dev near")
        ip("address add 2001:db8::1/64 dev near nodad")
        ip("link set near up")
        ip("link set far up")
        for source in ([], ["--like", "near"], ["--netdev", "near"]):
            for address in ("127.0.0.2", "::1", "192.0.2.1", "2001:db8::1"):
                with self.subTest(source=source, address=address):
                    self.run_well(*source, "--", CALLS, "connection", address)
