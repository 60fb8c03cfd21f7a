# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt replay --netdev, in a network namespace of its own."""

import json
import os
import signal
import socket
import subprocess
import time
import unittest

from test_inputs import FRAMES, ack
from test_replay import replay


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


def send(interface, frame):
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
        raw.sendto(frame.data, (interface, 0))


class Netdev(unittest.TestCase):
    def setUp(self):
        ip("link add name near type veth peer name far")
        self.addCleanup(subprocess.run, ["ip", "link", "del", "near"], capture_output=True)
        for name in "near", "far", "lo":
            ip(f"link set {name} up")

    def listen(self, interface):
        command = [os.environ["HWCNT"], "replay", "--netdev", interface, "--json", "-i", "20ms"]
        process = self.enterContext(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def last_report(self, process):
        report = json.loads(process.stdout.readlines()[-1])
        self.assertEqual(process.wait(), 0)
        return report | report["devices"][0]["ports"][0]

    def test_both_directions_until_interrupted(self):
        process = self.listen("near")
        for frame in FRAMES:
            send("near", frame)
        send("far", ack(3))
        while json.loads(process.stdout.readline())["capture"]["rdma_frames"] < 5:
            pass
        process.send_signal(signal.SIGINT)
        report = self.last_report(process)
        counts = [report["counters"][name] for name in ("tx_packets", "tx_bytes", "rx_packets")]
        self.assertEqual(counts, [4, 4 * 158, 1])
        self.assertEqual([got["messages"] for got in report["connections"]], [4])

    def test_loopback_counts_each_packet_once(self):
        process = self.listen("lo")
        for frame in FRAMES:
            send("lo", frame)
        while json.loads(process.stdout.readline())["frames"] < len(FRAMES):
            pass
        process.terminate()
        report = self.last_report(process)
        self.assertEqual((report["frames"], report["counters"]["rx_packets"]), (4, 4))

    def test_an_interface_that_goes_keeps_its_last_frames(self):
        process = self.listen("near")
        process.send_signal(signal.SIGSTOP)
        send("near", FRAMES[0])
        ip("link del near")
        process.send_signal(signal.SIGCONT)
        self.assertEqual(self.last_report(process)["counters"]["tx_packets"], 1)
        self.assertIn(b"near has gone", process.stderr.read())

    def test_an_interface_that_goes_while_it_is_down(self):
        process = self.listen("near")
        ip("link set near down")
        time.sleep(0.05)
        ip("link del near")
        self.assertEqual(self.last_report(process)["counters"]["tx_packets"], 0)

    def test_no_such_interface(self):
        result = replay("--netdev", "absent")
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"absent: no such interface", result.stderr)
