# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A capture feeds a QP's receive queue."""

import os
import subprocess

import packets
from harness import CaptureTest
from packets import data, eth, ipv4, pcap, udp

RAWQP = os.environ["RAWQP"]
FRAMES = [eth(ipv4(udp(data(size)))) for size in range(20, 1400)]


def dump(capture, *options):
    command = ["tcpdump", "-Z", "root"] if os.geteuid() == 0 else ["tcpdump"]
    command += ["-nr", capture, "-tt", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Receive(CaptureTest):
    def receive(self, capture, *options):
        self.received = self.directory / "received.pcap"
        return self.output(capture, RAWQP, "-w", self.received, *options, "trap").split()

    def test_every_frame_arrives_with_its_time_however_few_the_buffers(self):
        capture = self.write("a.pcap", pcap(FRAMES))
        count = str(len(FRAMES))
        for options in (["-b", "1"], ["-b", "2000"], ["-b", "3", "-e", count]):
            with self.subTest(options):
                self.assertEqual(self.receive(capture, *options), [count, count, "0"])
                self.assertEqual(dump(self.received, "-xx"), dump(capture, "-xx"))

    def test_a_raw_ip_packet_gets_an_ethernet_header(self):
        capture = self.write("a.pcap", pcap([ipv4(udp(data(30)))], packets.LINKTYPE_RAW))
        self.assertEqual(self.receive(capture), ["1", "1", "0"])
        self.assertEqual(dump(self.received, "-x"), dump(capture, "-x"))

    def test_a_frame_that_was_cut_short_is_lost_and_counted(self):
        whole, cut = self.write("a.pcap", pcap(FRAMES[:10])), self.directory / "cut.pcap"
        subprocess.run(["editcap", "-s", "65", whole, cut], check=True)
        self.assertEqual(self.receive(cut), ["4", "10", "6"])
