# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The examples print the right counts."""

import os
import re

from harness import CaptureTest
from packets import arp, bth, eth, grh, ipv4, ipv6, pcap, tcp, udp

SEND = eth(ipv4(udp(bth(0x04))))
ACKNOWLEDGE = eth(ipv6(udp(bth(0x11))))
ROCE_V1_SEND = eth(grh(bth(0x05)))
TCP = eth(ipv4(tcp()))
ARP = eth(arp())
FRAMES = [SEND, ACKNOWLEDGE, ROCE_V1_SEND, TCP, ARP]


def traffic(*frames):
    return [len(frames), sum(len(frame.data) for frame in frames)]


class Examples(CaptureTest):
    def rows_with_traffic(self, program):
        output = self.output(self.write("a.pcap", pcap(FRAMES)), os.environ[program])
        rows = (re.split(r"\s{2,}", line) for line in output.splitlines()[1:])
        counts = {name: [int(cell) for cell in cells] for name, *cells in rows}
        return {name: cells for name, cells in counts.items() if any(cells)}

    def test_count_flows(self):
        expected = {
            "all frames received": traffic(*FRAMES),
            "IPv4 received": traffic(SEND, TCP),
            "RoCEv2 received": traffic(SEND, ACKNOWLEDGE),
            "TCP received": traffic(TCP),
            "ARP received": traffic(ARP),
        }
        self.assertEqual(self.rows_with_traffic("COUNT_FLOWS"), expected)

    def test_count_roce(self):
        expected = {
            "all RoCE": traffic(SEND, ACKNOWLEDGE, ROCE_V1_SEND) + traffic(),
            "RC send only": traffic(SEND, ROCE_V1_SEND) + traffic(),
            "RC acknowledge": traffic(ACKNOWLEDGE) + traffic(),
        }
        self.assertEqual(self.rows_with_traffic("COUNT_ROCE"), expected)
