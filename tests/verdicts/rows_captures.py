# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts of hwcnt replay."""

import sys
from dataclasses import replace
from pathlib import Path

from table import Row, findings_of

sys.path.append(str(Path(__file__).parents[1] / "captures"))
from rc_model import CNP, MS, Connection, Ends, Packet, connect_request, mad, pcap  # noqa: E402


def row(name, expected, fault, look_alike, says=""):
    def judge(sightings):
        def run(directory):
            (directory / "in.pcap").write_bytes(pcap(sightings(), snap_length=160))
            return findings_of("replay", directory / "in.pcap", "--config", "/dev/null")
        return run
    severity, kind, cause = expected.split()
    return Row(name, kind, severity, cause, judge(fault), judge(look_alike), says)


def writes(tap="responder", **options):
    return Connection(1, [("write", 4096)] * 20, **options).taps[tap]


def marked(every):
    return [(time, replace(packet, is_marked=packet.is_request and packet.psn % every == 0), ends)
            for time, packet, ends in writes()]


def set_up(answer):
    return [(0, connect_request(1, 17), Ends(1, 1)), (MS, answer, Ends(1, 1))]


def overtaken():
    return [(number * 1000, Packet(4, psn, 8), Ends()) for number, psn in enumerate((0, 2, 1, 3))] + [
        (9000, Packet(17, 3, headers=bytes([0x1F, 0, 0, 4]), is_request=False), Ends())]


ROWS = [
    row("nobody listens", "warning setup_failed application",
        lambda: set_up(mad(0x12, {4: bytes([0, 0, 0, 1]), 10: b"\0\x08"}, False)),
        lambda: set_up(mad(0x13, {0: b"peer", 4: bytes([0, 0, 0, 1]), 12: bytes([0, 0, 18])}, False))),
    row("marks that get no CNP", "warning cnp_missing peer", lambda: marked(1),
        lambda: marked(40) + [(MS, Packet(CNP, 0, 16, is_request=False), Ends())]),
    row("a packet that is overtaken", "note reordering switch", overtaken, writes),
    row("a packet that the capture missed", "note capture_loss host",
        lambda: [each for each in writes() if not (each[1].is_request and each[1].psn == 5)], writes),
    row("one direction alone", "note unpaired host",
        lambda: [each for each in writes() if each[1].is_request], writes),
]
