# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Runs programs on a veth pair. The test has a network namespace of its own."""

import os
import shlex
import subprocess
import time

from harness import CaptureTest, hwcnt_run
from packets import data, eth, ipv4, pcap, udp

HWCNT, FORKS, RAWQP = (os.environ[name] for name in ("HWCNT", "FORKS", "RAWQP"))
NEAR_MAC = "06:11:22:33:44:55"


def ip(command):
    return subprocess.run(["ip", *command.split()], capture_output=True, text=True, check=True).stdout


def shell(*words):
    return shlex.join(map(str, words))


def from_far(count):
    return shell(HWCNT, "run", "--netdev", "far", "--", FORKS, "send", count)


class NetworkTest(CaptureTest):
    def setUp(self):
        super().setUp()
        ip(f"link add near address {NEAR_MAC} type veth peer name far")
        self.addCleanup(subprocess.run, ["ip", "link", "delete", "far"], capture_output=True)
        for link in ("near", "far"):
            ip(f"link set {link} addrgenmode none")
            ip(f"link set {link} up")
        while ip("link").count("state UP") < 2:
            time.sleep(0.05)

    def capture(self, frames):
        return self.write("a.pcap", pcap([eth(ipv4(udp(data(200))))] * frames))

    def run_well(self, *arguments):
        result = hwcnt_run(*map(str, arguments))
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout
