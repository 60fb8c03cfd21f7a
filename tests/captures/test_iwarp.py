# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The iWARP connections that fail."""

import struct
import subprocess

from packets import pcap
from test_inputs import HANDSHAKE, UNITS, framed, host_ip, segment
from test_replay import TSHARK, ReplayTest


def reply(flags, port=5001, client_port=40000):
    tcp = struct.pack("!HHIIHHI", port, client_port, 80, 0, 0x5008, 999, 0)
    return framed(host_ip(tcp + b"MPA ID Rep Frame" + bytes([flags, 1, 0, 0]), 6, back=True))


def terminate(layer, kind, code, queue=2):
    return struct.pack("!HBB4xIIIBB2x4x", 22, 0x41, 0x47, queue, 1, 0, layer << 4 | kind, code)


class Iwarp(ReplayTest):
    def findings(self, frames, **options):
        return self.report(self.write("in", pcap(frames, **options)))["findings"]

    def test_a_reject(self):
        frames = [HANDSHAKE[0], reply(0x20), reply(0x20), reply(0x60, client_port=40001)]
        [found] = self.findings(frames)
        self.assertEqual((found["kind"], found["requester"]["address"], found["responder"]["address"]),
                         ("setup_failed", "10.0.0.1", "10.0.0.2"))
        self.assertIn("2 iWARP connections to port 5001", found["text"])
        self.assertEqual(len(self.tshark_lengths(self.write("in", pcap(frames[:2])), "iwarp_mpa.rej_flag == 1")), 1)
        self.assertEqual(self.findings([segment(80, b"MPA ID Req Frame\x20\1\0\0"), reply(0xC0)]), [])

    def test_more_failures_than_are_listed(self):
        found = self.findings([reply(0x20, port) for port in range(1, 131)])
        self.assertEqual(sum("2 more iWARP" in each["text"] for each in found), 1)

    def test_a_terminate_however_it_is_segmented(self):
        stream = UNITS[0] + terminate(1, 2, 5)
        whole = [segment(100, UNITS[0], True), segment(100 + len(UNITS[0]), terminate(1, 2, 5), True)]
        parts = [segment(100 + at, stream[at : at + 3], True) for at in range(0, len(stream), 3)]
        for frames in whole + whole, whole[1:], parts, parts[::-1], whole + [segment(100, terminate(0, 0, 0))]:
            [found] = self.findings(HANDSHAKE + frames)
            self.assertEqual((found["kind"], found["severity"], found["cause"]),
                             ("connections_failed", "critical", "application"))
            self.assertRegex(found["text"], r"server terminated 1 .*layer 1, type 2, code 0x05")
        fields = [f"-eiwarp_rdma.term_{name}" for name in ("layer", "etype_ddp", "errcode_ddp_untagged")]
        output = subprocess.check_output([*TSHARK, "-r", self.write("in", pcap(HANDSHAKE + whole)), "-Tfields",
                                          *fields], stderr=subprocess.DEVNULL)
        self.assertEqual([int(each, 0) for each in output.split()], [1, 2, 5])

    def test_a_terminate_that_was_cut(self):
        [found] = self.findings(HANDSHAKE + [segment(100, terminate(1, 2, 5))], snap_length=74)
        self.assertEqual(found["cause"], "unknown")
        self.assertRegex(found["text"], "client terminated .* lacks the reason")

    def test_payload_after_a_break_is_no_terminate(self):
        self.assertEqual(self.findings(HANDSHAKE + [segment(500, terminate(1, 2, 5, queue=77))]), [])
