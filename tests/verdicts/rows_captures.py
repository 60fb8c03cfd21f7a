# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts of hwcnt replay."""

import sys
from dataclasses import replace
from pathlib import Path

from table import Row, findings_of

sys.path.append(str(Path(__file__).parents[1] / "captures"))
from rc_model import CNP, MS, TIMEOUT, Connection, Ends, Packet, connect_request, mad, pcap  # noqa: E402


def replay(directory, *captures):
    for number, sightings in enumerate(captures):
        (directory / f"{number}.pcap").write_bytes(pcap(sightings, snap_length=160))
    return findings_of("replay", *(directory / f"{number}.pcap" for number in range(len(captures))),
                       "--config", "/dev/null")


def row(name, expected, fault, look_alike, says=""):
    def judge(sightings):
        return lambda directory: replay(directory, sightings())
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


def retries(count, size=8):
    """After one send that is answered."""
    return Connection(1, [("send", 8)]).taps["requester"] + [
        (MS + attempt * TIMEOUT, Packet(4, 1, size), Ends()) for attempt in range(count + 1)]


def answered(count, size=8):
    ack = Packet(17, 1, headers=bytes([0x1F, 0, 0, 2]), is_request=False)
    return retries(count, size) + [(2 * MS + count * TIMEOUT, ack, Ends())]


def one_way(is_request):
    return [each for each in writes() if each[1].is_request == is_request]


ROWS = [
    row("a peer that has died", "critical connections_failed peer", lambda: retries(7), lambda: answered(0)),
    row("a path with a smaller MTU", "critical connections_failed unknown", lambda: retries(7, 4096),
        lambda: answered(0, 4096), "MTU"),
    row("requests that are lost", "critical resends unknown", lambda: writes("requester", loss=0.1), writes),
    row("requests that are not ECN-capable", "note not_ecn_capable host",
        lambda: writes(ends=Ends(traffic_class=0)), writes),
    Row("each direction in a file of its own", "clocks_unaligned", "note", "unknown",
        lambda directory: replay(directory, one_way(True), one_way(False)),
        lambda directory: replay(directory, writes()), ""),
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
