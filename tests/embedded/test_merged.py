# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The kernel's merged buffers are counted and delivered as the packets that they are on a wire."""

import os
import struct
import subprocess
import sys

from harness import hwcnt_run
from network import NEAR_MAC, RAWQP, NetworkTest, ip

BUFFERS, SEGMENT, SIZE = 4, 1000, 20500
SENT = bytes(i % 251 for i in range(SIZE))
PRELUDE = f"from socket import *; data = bytes(i % 251 for i in range({SIZE}))\n"
UDP_SEGMENT = 103
# An older packet socket cannot give UDP's segment size.
SPLITS_UDP = tuple(map(int, os.uname().release.split("-")[0].split(".")[:2])) >= (6, 2)


def send_udp(family, address, segment=SEGMENT, size=SIZE):
    return PRELUDE + f"""
sender = socket({family}, SOCK_DGRAM)
sender.setsockopt(SOL_UDP, {UDP_SEGMENT}, {segment})
for _ in range({BUFFERS}):
    sender.sendto(data[:{size}], ("{address}", 7000))"""


class Merged(NetworkTest):
    def setUp(self):
        super().setUp()
        ip("address add 192.0.2.2/24 dev far")
        ip("address add 2001:db8::2/64 dev far nodad")
        for address in ("192.0.2.1", "2001:db8::1"):
            ip(f"neighbour add {address} lladdr {NEAR_MAC} dev far")

    def receive(self, rule, script, *fields):
        """Returns tshark's fields of what a QP gets. Each packet that matches must be delivered."""
        saved = self.directory / "received.pcap"
        output = self.run_well("--netdev", "near", "--", RAWQP, "-w", saved, rule, "--",
                               sys.executable, "-c", script)
        options = [f"-o{name}.check_checksum:TRUE" for name in ("ip", "udp", "tcp")]
        lines = subprocess.run(["tshark", "-r", saved, *options, "-Tfields",
                                *(f"-e{field}" for field in fields)],
                               capture_output=True, text=True, check=True).stdout.splitlines()
        self.assertEqual(output.split(), [str(len(lines)), str(len(lines)), "0"])
        return [line.split("\t") for line in lines]

    def assert_fails_with_cure(self, script):
        result = hwcnt_run("--netdev", "near", "--", RAWQP, "udp", "--", sys.executable, "-c", script)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("tx-udp-segmentation off", result.stderr)

    def test_udp(self):
        script = "\n".join([send_udp("AF_INET", "192.0.2.1"), send_udp("AF_INET6", "2001:db8::1"),
                            send_udp("AF_INET", "192.0.2.1", 100, 333),
                            send_udp("AF_INET", "192.0.2.1", 0, 333)])
        if not SPLITS_UDP:
            self.assert_fails_with_cure(script)
            return
        expected = []
        for is_ipv4, segment, size in ((True, SEGMENT, SIZE), (False, SEGMENT, SIZE),
                                       (True, 100, 333), (True, 333, 333)):
            expected += BUFFERS * [["1" if is_ipv4 else "", "1", SENT[:size][at:at + segment].hex()]
                                   for at in range(0, size, segment)]
        self.assertEqual(self.receive("udp", script, "ip.checksum.status", "udp.checksum.status",
                                      "udp.payload"), expected)

    def test_tcp(self):
        # A packet socket hands the kernel one buffer, with FIN and PSH, and its segment size.
        offloads = struct.pack("=BBHHHH", 1, 1, 54, SEGMENT, 34, 16)
        headers = (bytes.fromhex(NEAR_MAC.replace(":", "") + "020000000002" "0800") +
                   struct.pack("!BBHHHBBH4B4B", 0x45, 0, 40 + SIZE, 7, 0x4000, 64, 6, 0,
                               192, 0, 2, 2, 192, 0, 2, 1) +
                   struct.pack("!HHIIBBHHH", 7000, 7000, 2**32 - 1500, 1, 0x50, 0x19, 100, 1, 0))
        script = PRELUDE + f"""
sender = socket(AF_PACKET, SOCK_RAW)
sender.setsockopt(263, 15, 1)  # SOL_PACKET, PACKET_VNET_HDR
sender.sendto({offloads + headers} + data, ("far", 0x800))"""
        expected = [["1", "1", f"{7 + at // SEGMENT:#06x}", str((at - 1500) % 2**32),
                     "0x0010" if at + SEGMENT < SIZE else "0x0019", SENT[at:at + SEGMENT].hex()]
                    for at in range(0, SIZE, SEGMENT)]
        self.assertEqual(self.receive("tcp", script, "ip.checksum.status", "tcp.checksum.status",
                                      "ip.id", "tcp.seq_raw", "tcp.flags", "tcp.payload"), expected)
